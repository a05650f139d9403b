from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import permutations
from unittest.mock import Mock

import numpy as np
import pytest
import tiny
import torch
from PIL import Image, ImageDraw
from tiny.helpers import REQUEST, changed, load, paint

from fairycraft.book.character import Character, Lock
from fairycraft.book.composition import Composition, Element
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.book.schema import Area
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.identity.assignment import assign
from fairycraft.identity.box import Box
from fairycraft.identity.faces import load_face_finder
from fairycraft.identity.injection import inject
from fairycraft.identity.regions import Region
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.latents import Step
from fairycraft.painting.safety_checker import SafetyChecker
from fairycraft.progress import Progress

LEFT, RIGHT = Box.square(40, 45, 36), Box.square(80, 50, 28)  # cheek to cheek
GREY = Image.new("RGB", REQUEST.size, "grey")


@pytest.fixture
def folder(tmp_path):
    return BookFolder.create(tmp_path / "book", Book())


@pytest.fixture
def cast(folder):
    def locked(name, *colours):
        portraits = [folder.add_portrait(Image.new("RGB", (64, 64), colour)) for colour in colours]
        return Character(name=name, lock=Lock(portraits=portraits))

    return locked("Mia", "red", "red"), locked("Tom", "blue"), locked("Ada", "green")


@pytest.fixture
def progress():
    return Progress()


@pytest.fixture
def injected(folder, progress):
    def run(painter, figures, faces=(RIGHT, LEFT), boxes=None, page=GREY, cycles=1):
        request = REQUEST.but(
            figures=figures, settings={} if cycles is None else {"cycles": cycles}
        )
        find_faces = faces if callable(faces) else lambda _: list(faces)
        return inject(page, request, painter, find_faces, folder, progress, boxes or {})

    return run


@pytest.fixture
def painter(tiny):
    return load("tiny")


def under_mask(face, faces=(LEFT, RIGHT)):
    return np.asarray(Region(face).mask(REQUEST.size, map(Region, faces))) > 0


@dataclass
class Scripted:
    """A painter whose latents are pixels, and whose cycles give these colours in turn."""

    colours: list[str] = field(default_factory=lambda: ["red"] * 9)
    began_from: list = field(default_factory=list)
    id, side, face_strength, accepts_portraits, has_draft_decoder = "scripted", 64, 0.5, True, False
    face_size: int = 64
    settings: dict = field(default_factory=dict)

    @property
    def safety_checker(self):
        return self

    def first_passing(self, attempt, seed, *_):
        return attempt(seed)

    @contextmanager
    def denoising(self, *_):
        yield self

    def encode(self, picture):
        return torch.from_numpy(np.array(picture)).permute(2, 0, 1)[None].float()

    def decode(self, latents):
        return Image.fromarray(latents[0].permute(1, 2, 0).byte().numpy())

    encode_draft, decode_draft = encode, decode

    def denoise_face(self, latents, strength, seed, after_step):
        before = self.decode(latents)
        self.began_from.append(before.getpixel((before.width / 2, before.height / 2)))
        drawn = self.encode(Image.new("RGB", before.size, self.colours.pop(0)))
        return after_step(Step(drawn, latents, 1))


def unless_black(image):
    """Finds a face in the middle of any picture, unless it has been painted out."""
    x, y = image.width / 2, image.height / 2
    return [Box.square(x, y, image.height / 2.2)] if any(image.getpixel((x, y))) else []


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_each_face_follows_its_own_portraits_and_nothing_leaks(
    family, tmp_path_factory, add_models, cast, injected, progress
):
    add_models(tiny.family_toml(tmp_path_factory.getbasetemp() / "families", family))
    painter, (mia, tom, ada) = load(f"tiny-{family}", steps=2), cast
    page = paint(painter)
    with_tom = injected(painter, [mia, tom], page=page)
    differs = changed(with_tom, injected(painter, [mia, ada], page=page))
    assert differs[under_mask(RIGHT)].any()
    assert not differs[~under_mask(RIGHT)].any()
    assert changed(page, with_tom)[under_mask(LEFT)].any()
    assert paint(painter) == page
    assert not progress.notices


@pytest.mark.parametrize("face", [LEFT, Box.square(3, 105, 40), Box.square(64, 48, 200)])
def test_only_the_head_changes_wherever_it_is(painter, cast, injected, face):
    after = injected(painter, cast[:1], [face])
    differs, mask = changed(GREY, after), under_mask(face, [face])
    assert differs[mask].mean() > 0.7
    assert not differs[~mask].any()
    assert injected(painter, cast[:1], [face]) == after


def test_masks_are_feathered_and_never_overlap():
    assert not (under_mask(LEFT) & under_mask(RIGHT)).any()
    assert (under_mask(LEFT, []) & under_mask(RIGHT, [])).any()
    row = np.asarray(Region(LEFT).mask(REQUEST.size), int)[42]
    assert row.max() == 255
    assert np.abs(np.diff(row)).max() < 50


@pytest.mark.parametrize(
    ("colours", "kept"),
    [
        (["#808060", "#c04040", "#f01010"], "#f01010"),
        (["#c04040", "black", "black"], "#c04040"),
        (["black", "#c04040", "blue"], "#c04040"),
        (["#c04040", "#bf4040"], "#bf4040"),
    ],
    ids=["nearer each time", "face lost", "drifted", "as near as before"],
)
def test_the_best_cycle_is_kept(cast, injected, colours, kept):
    painter = Scripted(list(colours))
    after = injected(painter, cast[:1], unless_black, cycles=len(colours))
    assert after.getpixel((72, 56)) == Image.new("RGB", (1, 1), kept).getpixel((0, 0))
    assert not painter.colours


def test_cycles_are_checked_on_drafts_and_the_one_kept_is_decoded_in_full(cast, injected):
    class Drafting(Scripted):
        has_draft_decoder = True

        def decode_draft(self, latents):
            return self.decode(latents // 2)

    after = injected(Drafting(["#c04040", "black"]), cast[:1], unless_black, cycles=2)
    assert after.getpixel((72, 56)) == (192, 64, 64)


def test_a_cycle_goes_on_from_the_last_one_kept(cast, injected):
    painter = Scripted(["#c04040", "black", "red"])
    injected(painter, cast[:1], unless_black, cycles=3)
    assert painter.began_from == [(128, 128, 128), (192, 64, 64), (192, 64, 64)]


@pytest.mark.parametrize(
    ("colours", "unused"), [(["#c04040", "#bf4040", "red"], 1), (["#808060", "#c04040", "red"], 0)]
)
def test_unless_the_writer_sets_them_cycles_end_when_one_gains_nothing(
    cast, injected, colours, unused
):
    injected(painter := Scripted(list(colours)), cast[:1], unless_black, cycles=None)
    assert len(painter.colours) == unused


@pytest.mark.parametrize(("face", "side"), [(10, 32), (22, 48), (50, 64)])
def test_a_close_up_is_no_larger_than_it_need_be(cast, injected, face, side):
    painter = Scripted(face_size=32)
    painter.encode_draft = Mock(wraps=painter.encode)
    injected(painter, cast[:1], [Box.square(72, 56, face)])
    assert painter.encode_draft.call_args.args[0].size == (side, side)


def test_a_picture_is_never_given_back_faceless(cast, injected, progress):
    assert injected(Scripted(["black"] * 2), cast[:1], unless_black, cycles=2) == GREY
    assert "The face was lost" in progress.notices[0]


@pytest.mark.parametrize("cycles", [0, 9, "many"])
def test_cycles_out_of_range_are_refused(cast, injected, cycles):
    with pytest.raises(FairyCraftError, match="setting cycles"):
        injected(Scripted(), cast[:1], cycles=cycles)


def test_the_writer_is_told_of_a_missing_face_and_can_draw_it(cast, injected, progress):
    assert injected(Scripted(), cast[:1], []) == GREY
    assert "No face was found for Mia" in progress.notices[0]
    assert progress.missed == ["Mia"]
    after = injected(Scripted(), cast[:1], [], {"Mia": RIGHT})
    assert after.getpixel(RIGHT.centre) == (255, 0, 0)


def test_a_drawn_box_takes_its_face_out_of_the_others_reach(cast, injected):
    nearly_right = Box.square(82, 48, 31)
    after = injected(Scripted(["red", "blue"]), cast[:2], boxes={"Mia": nearly_right})
    assert [after.getpixel(face.centre) for face in (RIGHT, LEFT)] == [(255, 0, 0), (0, 0, 255)]


def test_a_pet_is_injected_only_in_a_drawn_box(cast, injected, progress):
    dog, box = cast[0].but(kind="animal"), Box(40, 70, 110, 100)
    assert injected(Scripted(), [dog]) == GREY
    assert "draw a box" in progress.notices[0]
    differs = changed(GREY, injected(Scripted(), [dog], [Box.square(100, 80, 14)], {"Mia": box}))
    assert differs[70:100, 40:110].all()
    assert not differs[:60].any()


@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        ({"Zed": LEFT}, "Zed is not in this picture"),
        ({"Mia": Box(9, 9, 9, 30)}, "too small"),
        ({"Mia": Box(30, 30, 9, 9)}, "too small"),
        ({"Mia": Box.square(500, 20, 30)}, "outside"),
    ],
)
def test_a_bad_box_is_explained(cast, injected, boxes, message):
    with pytest.raises(FairyCraftError, match=message):
        injected(Scripted(), cast[:1], boxes=boxes)


def test_a_painter_without_an_adapter_says_what_it_needs(tiny, cast, injected, progress):
    assert injected(load("tiny", adapter=""), cast[:1]) == GREY
    assert "Lock the character deeply" in progress.notices[0]


def test_a_missing_portrait_costs_only_that_likeness(folder, cast, injected, progress):
    folder.portrait(cast[0].lock.portraits[0]).unlink()
    differs = changed(GREY, injected(Scripted(), cast[:2]))
    assert differs[under_mask(RIGHT)].any()
    assert not differs[under_mask(LEFT)].any()
    assert "without the likeness of Mia" in progress.notices[0]


@pytest.mark.parametrize("script", [[False] * 3, [True, False] * 3], ids=["whole", "close-up"])
def test_a_flagged_face_is_never_returned(painter, cast, injected, progress, monkeypatch, script):
    verdicts = iter(script)
    monkeypatch.setattr(SafetyChecker, "passes", lambda *_: next(verdicts))
    assert injected(painter, cast[:1]) == GREY
    assert "without the likeness of Mia" in progress.notices[-1]


def test_stop_ends_at_that_step_and_leaves_no_trace(painter, cast, injected, progress):
    page, step = paint(painter), progress.step

    def stop_halfway(label, fraction=None):
        step(label, fraction)
        if fraction == 0.5:
            progress.stop.set()

    progress.step = stop_halfway
    with pytest.raises(Stopped):
        injected(painter, cast, cycles=2)
    assert (progress.label, progress.fraction) == ("Painting a face", 0.5)
    assert paint(painter) == page


def test_injection_runs_with_retinaface(painter, cast, injected, progress):
    assert injected(painter, cast, load_face_finder(Catalogue.load().choose("faces"))) != GREY
    assert not progress.notices


def line_up(*looks):
    """People of equal size, each with a hair colour and a coat colour."""
    picture, faces = Image.new("RGB", (160 * len(looks), 240), "#9cc4e4"), []
    draw = ImageDraw.Draw(picture)
    for place, (hair, coat) in enumerate(looks):
        x = 80 + 160 * place
        draw.rectangle((x - 40, 125, x + 40, 240), coat)
        draw.ellipse((x - 34, 58, x + 34, 120), hair)
        draw.ellipse((x - 25, 74, x + 25, 130), "#d9a47f")
        faces.append(Box.square(x, 100, 60))
    return picture, faces


def test_three_people_are_told_apart_by_coat_hair_and_photos(cast):
    mia, tom, ada = cast
    people = [
        mia.but(description="a girl in a green coat"),
        tom.but(description="a boy with red hair"),
        ada.but(lock=ada.lock.but(seen={"hair_colour": "#e0c070"})),
    ]
    looks = {"Mia": ("#201810", "#3c9048"), "Tom": ("#b05020", "grey"), "Ada": ("#d8b868", "grey")}
    for order in permutations(looks):
        picture, faces = line_up(*(looks[name] for name in order))
        assert assign(picture, people, faces) == dict(zip(order, faces, strict=True))


def test_twins_stand_in_the_order_of_the_scene_and_a_crowd_keeps_its_faces(cast):
    picture, (first, second) = line_up(*[("#201810", "grey")] * 2)
    faces = [second, Box.square(10, 20, 14), first, Box.square(310, 20, 14)]
    assert assign(picture, cast[:2], faces) == {"Mia": first, "Tom": second}


def test_the_only_face_is_the_locked_ones_unless_it_is_clearly_anothers(cast):
    picture, faces = line_up(("#c8c8c8", "#8058a8"))
    mia = cast[0].but(description="a girl in a green coat")
    gran = Character(name="Gran", description="a woman with grey hair in a purple dress")
    assert list(assign(picture, [Character(name="Gran"), cast[0]], faces)) == ["Mia"]
    assert list(assign(picture, [mia, gran], faces)) == ["Gran"]


def staged(what, left, right):
    return Element(what=what, area=Area(left=left, top=0, right=right, bottom=1.5))


def test_the_composition_says_who_is_where_and_a_pet_needs_no_box(cast, folder, monkeypatch):
    mia, tom, pet = *cast[:2], cast[2].but(kind="animal")
    page, repainted = Image.new("RGB", (200, 100), "grey"), []
    elements = [staged("Tom", 0, 0.3), staged("Mia", 0.3, 0.6), staged("Ada", 0.7, 1.2)]
    request = REQUEST.but(figures=[mia, tom, pet], composition=Composition(elements=elements))
    monkeypatch.setattr(
        "fairycraft.identity.injection._Injection.repaint",
        lambda _, picture, region, *rest: repainted.append(region) or picture,
    )
    painter = Mock(id="any", settings={})

    inject(page, request, painter, lambda _: [LEFT, RIGHT], folder, Progress())
    assert repainted == [Region(RIGHT), Region(LEFT), Region(Box(140, 0, 200, 100), False)]

    repainted.clear()
    inject(
        page, request.but(composition=None), painter, lambda _: [LEFT, RIGHT], folder, Progress()
    )
    assert repainted == [Region(LEFT), Region(RIGHT)]
