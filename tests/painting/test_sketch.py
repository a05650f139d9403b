"""When a diffusion painter paints over the composition, and how."""

import pytest
import torch
from tiny.helpers import REQUEST, load, paint

from fairycraft.book.character import Character, Lock
from fairycraft.book.composition import Composition, Element, Figure
from fairycraft.painting.diffusion.conditioning import WHOLE, Conditioning, Subject
from fairycraft.painting.recipe import Recipe
from fairycraft.painting.sketch import sketch_for
from fairycraft.progress import Progress

TOM, MIA = Character(name="Tom"), Character(name="Mia", lock=Lock(portraits=["0.jpg"]))


def composed(left=0, pinned=False):
    area = WHOLE.but(left=left, right=left + 0.4)
    return Composition(elements=[Element(what="Mia", area=area, figure=Figure(), pinned=pinned)])


@pytest.mark.parametrize(
    ("figures", "composition", "setting", "is_sketched"),
    [
        ([MIA], composed(), "auto", False),
        ([TOM, TOM], composed(), "auto", False),
        ([MIA, TOM], composed(), "auto", True),
        ([MIA.but(kind="animal")], composed(), "auto", True),
        ([], composed(pinned=True), "auto", True),
        ([], composed(), "always", True),
        ([MIA, TOM], composed(), "never", False),
        ([MIA, TOM], None, "always", False),
    ],
)
def test_a_sketch_is_used_where_places_matter(figures, composition, setting, is_sketched):
    request = REQUEST.but(figures=figures, composition=composition)
    assert bool(sketch_for(request, Recipe(sketch=setting), (8, 8))) == is_sketched


@pytest.mark.parametrize("family", ["lcm"])
def test_a_draft_is_of_the_same_sketch(models, tmp_path):
    painter, arranged = load("tiny-lcm"), composed(pinned=True)
    (file := tmp_path / "latent").write_bytes(
        painter.draft(REQUEST.but(composition=arranged), Progress()).latent
    )
    finished = painter.finish(file, REQUEST.size, Progress())
    assert finished == paint(painter, composition=arranged) != paint(painter)


@pytest.mark.parametrize("family", ["klein"])
def test_klein_takes_the_sketch_as_its_first_reference(models):
    painter, seen = load("tiny-klein", steps=1), []
    painter._family.denoiser.register_forward_pre_hook(
        lambda _, __, inputs: seen.append(inputs["hidden_states"].chunk(2, dim=1)), with_kwargs=True
    )
    for left in (0, 0.6):
        paint(painter, composition=composed(left, pinned=True))
    assert list(map(torch.equal, *seen)) == [True, False]  # the same noise, another sketch
    edit = Conditioning("a hill", Recipe(), [Subject("a girl", ["a"])], edit="img2img")
    assert painter._family.full_prompt(edit).endswith("a hill. Image 2 shows a girl.")
