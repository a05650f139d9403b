"""A painted portrait that the writer has approved stands in for the photos."""

import pytest

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.book.model import Book
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.diffusion.stable import StableDiffusion
from fairycraft.progress import Progress
from fairycraft.studio import characters
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.requests import carry_out, request_for
from fairycraft.studio.toolbox import Toolbox


def test_pages_take_the_approved_portrait_in_its_own_style(tiny, photo, tmp_path, monkeypatch):
    folder, tools, seen = BookFolder.create(tmp_path / "b", Book(style="ink")), Toolbox(), []
    photo = folder.add_portrait(read_image(photo))
    characters.edit(folder, "Mia", lock=Lock(portraits=[photo]))
    conditioned = StableDiffusion.conditioned

    def watched(family, conditioning, progress):
        seen.append(conditioning)
        return conditioned(family, conditioning, progress)

    def mia() -> Character:
        return folder.load().cast[0]

    def shown_for_a_page(**changes):
        """To the page, and then to its face."""
        book, scene = folder.load().but(likeness=1, **changes), Scene(characters=["Mia"])
        seen.clear()
        carry_out(tools, folder, request_for(tools, book, scene, "", 1, Progress()), Progress())
        return [(one.subjects[0].files[0].name, one.recipe.photo_style) for one in seen]

    monkeypatch.setattr(StableDiffusion, "conditioned", watched)
    illustrating = Illustrating(tools, folder, Progress(), 0)
    illustrating.preview("Mia")
    before, portrait = mia().look, mia().lock.preview
    assert shown_for_a_page() == [(photo, 0.25)] * 2

    characters.approve(folder, "Mia", portrait)
    assert mia().look != before  # so her pictures are out of date
    assert shown_for_a_page(style="chalk") == [(photo, 0.25)] * 2
    assert all(one.prompt.startswith("chalk") for one in seen)
    assert shown_for_a_page() == [(portrait, 1)] * 2

    seen.clear()
    illustrating.preview("Mia")
    assert {one.subjects[0].files[0].name for one in seen} == {photo}
    assert mia().look == before
    with pytest.raises(FairyCraftError, match="replaced"):
        characters.approve(folder, "Mia", portrait)
