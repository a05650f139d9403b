import os
import sys
from pathlib import Path

import pytest
import skimage.data
from fakes import plan_by_keywords, write_three_pages
from PIL import Image
from watch import sitecustomize as watch

from fairycraft.models.catalogue import Catalogue
from fairycraft.progress import Progress
from fairycraft.studio.environment import settle_environment

SHARED = Path(__file__).parents[2] / "shared"
NO_ENCODER = '[dinov2-small]\npath = "absent"'


def pytest_configure():
    settle_environment()


@pytest.fixture(scope="session")
def unavailable():
    """Skips on a contributor's computer; fails in the project's CI, which must run everything."""
    return pytest.fail if os.environ.get("FAIRYCRAFT_REQUIRE_ALL_TESTS") else pytest.skip


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty data folder, with a space and an accent in its path."""
    folder = tmp_path / "Zoë's home"
    folder.mkdir()
    monkeypatch.setenv("FAIRYCRAFT_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def outside_calls(tmp_path_factory, monkeypatch):
    """Fails any test in which this Python, or one that it starts, reaches for the network."""
    log = tmp_path_factory.mktemp("watch") / "calls.txt"
    log.touch()
    monkeypatch.setenv(watch.LOG, str(log))
    monkeypatch.setenv("PYTHONPATH", str(Path(watch.__file__).parent), prepend=os.pathsep)
    yield log
    assert log.read_text(encoding="utf-8") == ""


@pytest.fixture
def add_models(home):
    """Append entries to the user's own models.toml."""

    def add(toml):
        file = home / "models.toml"
        before = file.read_text(encoding="utf-8") if file.exists() else ""
        before = before.replace(NO_ENCODER, "") if "[dinov2-small]" in toml else before
        file.write_text(f"{before}{toml}\n", encoding="utf-8")

    return add


@pytest.fixture
def no_encoder(add_models, home):
    """A lock fetches nothing and reads only colours, unless the test installs DINOv2."""
    add_models("")
    if "[dinov2-small]" not in (home / "models.toml").read_text(encoding="utf-8"):
        add_models(NO_ENCODER)


@pytest.fixture(scope="session")
def fetched(pytestconfig):
    """Download a real model once, keep it between runs, and return its entry."""

    from fairycraft.models.download import install

    def fetch(model_id):
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv(watch.LOG, raising=False)
            patch.setenv("FAIRYCRAFT_HOME", str(pytestconfig.cache.mkdir("fairycraft")))
            model = Catalogue.load()[model_id]
            install(model, Progress())
            return model.but(path=model.location)

    return fetch


@pytest.fixture
def use_real(fetched, add_models):
    """Install real models in this test's data folder."""

    def use(*model_ids):
        for model in map(fetched, model_ids):
            add_models(f'[{model.id}]\npath = "{model.location.as_posix()}"')

    return use


@pytest.fixture
def starters(use_real, add_models, monkeypatch):
    """The smallest language model. It plans badly, so in this process keywords plan for it."""
    from fairycraft.llm.llamacpp import LlamaCppModel

    use_real("minilm", "smollm2-135m")
    add_models("[story-model]\nquality = -2")
    monkeypatch.setattr(LlamaCppModel, "generate_json", plan_by_keywords)


@pytest.fixture
def three_pages(starters, monkeypatch):
    """The language model in this process writes one fixed story."""
    monkeypatch.setattr("fairycraft.llm.llamacpp.LlamaCppModel.generate", write_three_pages)


@pytest.fixture
def story_model(fetched, add_models):
    """The default language model, for a test that needs a story to be understood."""
    model = fetched("story-model")
    add_models(
        f'[tuned]\nrole = "writer"\npath = "{model.location.as_posix()}"\n'
        f'adapter = "{model.adapter.as_posix()}"'
    )


@pytest.fixture
def encoders_installed(use_real):
    use_real("dinov2-small", "resnet18")


@pytest.fixture(scope="session")
def embed(fetched):
    from fairycraft.models.embedder import Embedder

    return Embedder(fetched("minilm"))


@pytest.fixture(scope="session")
def llm(fetched):
    from fairycraft.llm.llamacpp import LlamaCppModel

    return LlamaCppModel(fetched("smollm2-135m"))


@pytest.fixture
def tiny(tmp_path_factory, add_models):
    """The random-weight diffusion painter "tiny", installed in this test's data folder."""
    from tiny import tiny_models_toml

    add_models(tiny_models_toml(tmp_path_factory.getbasetemp() / "tiny"))


@pytest.fixture
def models(family, tmp_path_factory, add_models):
    """The tiny painter of the test's `family`, installed; gives its folder."""
    from tiny import family_toml

    root = tmp_path_factory.getbasetemp() / "families"
    add_models(family_toml(root, family))
    return root / family


@pytest.fixture
def fairycraft(monkeypatch, capsys):
    """Run a command. Gives its standard output, or raises SystemExit with its one message."""
    from fairycraft.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fairycraft", *map(str, arguments)])
        try:
            main()
        except SystemExit as ended:
            if ended.code:
                raise
        out, run.notices = capsys.readouterr()
        return out

    return run


@pytest.fixture
def photo(tmp_path, no_encoder):
    """A real face: the public-domain NASA portrait that scikit-image ships."""
    path = tmp_path / "portrait.jpg"
    Image.fromarray(skimage.data.astronaut()).save(path)
    return path


@pytest.fixture(scope="session")
def data(unavailable):
    """Real tales and photos, which live outside the project."""
    if not (SHARED / "data").is_dir():
        unavailable("needs the sample data in ../shared/data")
    return SHARED / "data"
