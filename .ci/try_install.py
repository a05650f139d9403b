"""Installs FairyCraft as a user would, then makes a book and opens the app.

    python .ci/try_install.py WHEEL_OR_GIT_URL

It needs uv. The environment is new and holds only the declared dependencies. It lies outside
the checkout, under a path with spaces and accents, and is deleted afterwards.
"""

import json
import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

STORY = """Zoë and the Fox

A girl called Zoë sat by the river.
##
A red fox came out of the forest.
"""
SAVE_A_PORTRAIT = "from skimage import data, io; io.imsave('Zoë at six.jpg', data.astronaut())"
# Much of the package loads only with a model that is too large to fetch here.
IMPORT_EVERYTHING = """
import importlib, pkgutil, fairycraft
for module in pkgutil.walk_packages(fairycraft.__path__, "fairycraft."):
    importlib.import_module(module.name)
"""


def try_install(source: str, place: Path) -> None:
    venv.create(place / "env")
    programs = place / "env" / ("Scripts" if os.name == "nt" else "bin")
    install = ["uv", "pip", "install", "--quiet", "--python", str(programs / "python"), source]
    subprocess.run([sys.executable, "-m", *install], check=True)
    os.environ.pop("PYTHONPATH", None)
    os.environ["FAIRYCRAFT_HOME"] = str(place / "données")

    def run(program: str, *arguments: str) -> bytes:
        return subprocess.check_output([programs / program, *arguments], cwd=place)

    run("python", "-c", IMPORT_EVERYTHING)
    run("python", "-c", SAVE_A_PORTRAIT)
    (place / "Zoë's story.txt").write_text(STORY, encoding="utf-8")
    make = "make", "Zoë's story.txt", "-o", "Zoë's book.pdf", "--character", "Zoë=Zoë at six.jpg"
    run("fairycraft", *make)
    assert (place / "Zoë's book.pdf").read_bytes().startswith(b"%PDF")

    [folder] = (place / "données" / "books").iterdir()
    book = json.loads(run("fairycraft", "show", str(folder)))
    assert [Path(page["picture"]).is_file() for page in book["pages"]] == [True, True]
    assert [member["name"] for member in book["cast"] if member["locked"]] == ["Zoë"]
    try_the_app([programs / "fairycraft", "--no-browser"], folder)


def try_the_app(command: list[Path | str], book: Path) -> None:
    with subprocess.Popen(command, cwd=book, stdout=subprocess.PIPE, encoding="utf-8") as app:
        try:
            link = re.search(r"http://\S+", app.stdout.readline())[0]
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            with browser.open(link) as welcome:
                address = welcome.url.rstrip("/")
            for path, expected in {
                "/": "FairyCraft",
                "/app/desk.js": "export function",
                f"/read?id={quote(book.name)}": "Zoë and the Fox",
            }.items():
                with browser.open(address + path) as reply:
                    assert expected in reply.read().decode(), path
        finally:
            app.terminate()


if __name__ == "__main__":
    with TemporaryDirectory(prefix="Zoë's café ") as place:
        try_install(sys.argv[1], Path(place))
    print(f"Installed from {sys.argv[1]}: `make` and the app both ran.")
