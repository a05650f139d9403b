import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
# diffusers and transformers load these.
NOT_IMPORTED = {"accelerate", "peft"}
# Fonts are found by their package's name.
FONTS = ("fontpkg-", "manimgx-fonts", "noto-cjk-")


def imported_modules():
    for file in (ROOT / "fairycraft").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_what_is_declared_is_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    lines = project["dependencies"] + extras["codeformer"] + extras["voice"]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    providers = packages_distributions()
    libraries = set(imported_modules()) - sys.stdlib_module_names - {"fairycraft"}
    imported = {canonicalize_name(providers[module][0]) for module in libraries}
    assert imported | NOT_IMPORTED | {one for one in declared if one.startswith(FONTS)} == declared
