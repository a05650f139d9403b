"""A command that skips a page finishes the rest, and then fails."""

from pathlib import Path

import pytest
from PIL import Image

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import UnfitPicture
from fairycraft.studio import characters, illustrating, planning
from fairycraft.studio.requests import UnfitPrompt

TEXTS = "A hen.", "A fox.", "A barn."


@pytest.fixture(autouse=True, params=[UnfitPrompt, UnfitPicture])
def painter_that_refuses_page_two(request, tmp_path, monkeypatch):
    def request_for(_self, book, page, _variation):
        if book.index_of(page.id) == 1:
            raise request.param("Reword it.")
        return PictureRequest(
            painter="collage", prompt="", scene=Scene(), figures=(), style="", seed=0, size=(8, 8)
        )

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(characters, "discover", lambda *_, **__: None)
    monkeypatch.setattr(planning, "plan_scenes", lambda *_: None)
    monkeypatch.setattr(illustrating.Illustrating, "_request", request_for)
    monkeypatch.setattr(illustrating, "carry_out", lambda *_: Image.new("RGB", (8, 8)))


def painted():
    return [bool(page.picture) for page in BookFolder(Path("book")).load().pages]


def test_paint_fails_after_printing_the_other_pages(fairycraft, capsys):
    BookFolder.create(Path("book"), Book(pages=list(map(Page.of, TEXTS))))
    with pytest.raises(SystemExit, match="Skipped page 2;"):
        fairycraft("paint", "book")
    printed = capsys.readouterr()
    assert [Path(line).is_file() for line in printed.out.splitlines()] == [True, True]
    assert "Page 2 was not painted. Reword it." in printed.err
    assert painted() == [True, False, True]


def test_make_fails_after_exporting(fairycraft, capsys):
    Path("story.txt").write_text("\n##\n".join(TEXTS))
    with pytest.raises(SystemExit, match="Skipped page 2;"):
        fairycraft("make", "story.txt", "-o", "out.html", "--book", "book")
    assert capsys.readouterr().out == "out.html\n"
    assert "A barn." in Path("out.html").read_text(encoding="utf-8")
    assert painted() == [True, False, True]
