import pytest
import tiny
import torch
from PIL import Image
from tiny.helpers import REQUEST, load, paint

from fairycraft.book.character import Character, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.identity.box import Box
from fairycraft.identity.deep_lock import learn, read_token
from fairycraft.identity.injection import inject
from fairycraft.progress import Progress

PAGE = Image.new("RGB", REQUEST.size, "grey")


@pytest.fixture
def folder(tmp_path):
    return BookFolder.create(tmp_path / "book", Book())


@pytest.fixture
def mia(folder):
    portrait = folder.add_portrait(Image.new("RGB", (64, 80), "red"))
    return Character(name="Mia", lock=Lock(portraits=[portrait], learned={"old": "a.safetensors"}))


@pytest.fixture
def painter_of(tmp_path_factory, add_models):
    def painter(family="sd15", **settings):
        add_models(tiny.family_toml(tmp_path_factory.getbasetemp() / "families", family))
        quick = {"size": 64, "steps": 2, "learn_steps": 3, "adapter": "", "precision": "float32"}
        return load(f"tiny-{family}", **quick | settings)

    return painter


def token_of(character, painter, folder):
    return read_token(folder.portrait(character.lock.learned[painter.id]))


def injected(character, painter, folder, progress):
    request, boxes = REQUEST.but(figures=[character]), {"Mia": Box.square(60, 50, 30)}
    return inject(PAGE, request, painter, lambda _: [], folder, progress, boxes)


@pytest.mark.parametrize(("family", "encoders"), [("lcm", 1), ("sd15", 1), ("sdxl", 2)])
def test_only_the_token_learns_and_it_alone_guides_injection(
    painter_of, mia, folder, family, encoders
):
    painter, progress = painter_of(family), Progress()
    page = paint(painter)
    learned, other = (learn(mia, painter, folder, seed, progress) for seed in (1, 2))

    assert set(learned.lock.learned) == {"old", painter.id}
    token = token_of(learned, painter, folder)
    assert len(token) == encoders
    assert not any(map(torch.equal, token, token_of(other, painter, folder)))
    assert injected(learned, painter, folder, progress) != injected(
        other, painter, folder, progress
    )
    assert paint(painter) == page
    assert not progress.notices


def test_a_seed_gives_the_same_token(painter_of, mia, folder):
    painter = painter_of()
    twice = (token_of(learn(mia, painter, folder, 5, Progress()), painter, folder) for _ in "12")
    assert all(map(torch.equal, *twice))


def test_stop_saves_nothing(painter_of, mia, folder):
    class Impatient(Progress):
        def step(self, label, fraction=None):
            super().step(label, fraction)
            if label.startswith("Learning") and fraction:
                self.stop.set()

    progress = Impatient()
    with pytest.raises(Stopped):
        learn(mia, painter_of(), folder, 1, progress)
    assert progress.fraction == 1 / 3
    assert not list(folder.path.rglob("*.safetensors"))


@pytest.mark.parametrize(
    ("family", "settings", "locked", "message"),
    [
        ("klein", {}, True, "choose a Stable Diffusion painter"),
        ("sd15", {"learn_steps": 0}, True, "setting learn_steps"),
        ("sd15", {}, False, "no photos yet"),
    ],
)
def test_what_cannot_be_learned_is_explained(
    painter_of, mia, folder, family, settings, locked, message
):
    character = mia if locked else mia.but(lock=None)
    with pytest.raises(FairyCraftError, match=message):
        learn(character, painter_of(family, **settings), folder, 1, Progress())


def test_a_token_that_overflowed_is_not_saved(painter_of, mia, folder, monkeypatch):
    def overflowing(_loss, latents, _prompt, token, _seed):
        return latents * token[0].sum() * torch.inf

    monkeypatch.setattr(
        "fairycraft.painting.diffusion.textual_inversion.DenoisingLoss.errors", overflowing
    )
    with pytest.raises(FairyCraftError, match="overflowed"):
        learn(mia, painter_of(), folder, 1, Progress())
    assert not list(folder.path.rglob("*.safetensors"))


@pytest.mark.parametrize("content", [None, b"not a token", b"\x02\0\0\0\0\0\0\0{}"])
def test_a_damaged_token_never_costs_the_picture(painter_of, mia, folder, content):
    painter, progress = painter_of(), Progress()
    name = folder.add_token(content) if content else "0.safetensors"
    mia = mia.but(lock=mia.lock.but(learned={painter.id: name}))
    assert injected(mia, painter, folder, progress) == PAGE
    assert "missing or damaged" in progress.notices[0]
