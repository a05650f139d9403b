from itertools import product

import numpy as np
import pytest

from fairycraft.book.character import Character
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError
from fairycraft.painting.collage.painter import CollagePainter
from fairycraft.painting.consistency import (
    ODD,
    ImageFeatures,
    closest_set,
    extract_features,
    most_consistent,
    odd_one_out,
    oddest,
)
from fairycraft.progress import Progress


@pytest.fixture
def encoders(fetched, add_models):
    from fairycraft.models.catalogue import Catalogue
    from fairycraft.models.vision import ImageEncoders

    add_models(f'[resnet18]\npath = "{fetched("resnet18").location.as_posix()}"')
    return ImageEncoders(fetched("dinov2-small"), Catalogue.load())


@pytest.fixture(scope="module")
def collages(tmp_path_factory):
    """A fox's day, which ends in the only night scene."""
    folder, painter = tmp_path_factory.mktemp("collages"), CollagePainter()
    fox = Character(name="Fox", kind="animal", description="a fox")
    scenes = [Scene(characters=["Fox"], place=p) for p in ["meadow", "forest", "kitchen", "river"]]
    for number, scene in enumerate([*scenes, scenes[1].but(time="night")]):
        request = PictureRequest(
            painter="collage",
            prompt="",
            scene=scene,
            figures=[fox],
            style="watercolour",
            seed=number,
            size=(384, 384),
        )
        painter.paint(request, Progress()).save(folder / f"{number}.png")
    return sorted(folder.iterdir())


def apart(points):
    return np.linalg.norm(points[:, None] - points, axis=-1)


def test_a_photo_is_out_of_place_among_collages_and_a_night_is_not(collages, photo, encoders):
    assert odd_one_out(collages, encoders, Progress()) is None
    assert odd_one_out([collages[0], *collages, photo, photo], encoders, Progress()) == 6


def test_another_illustrator_is_out_of_place(data, encoders):
    potter = sorted(data.glob("pictures/tom-kitten/*.jpg"))[3:10]
    stranger = data / "pictures/golden-goose-book/g0039.jpg"
    assert odd_one_out([*potter[:2], stranger, *potter[2:]], encoders, Progress()) == 2


def test_the_alternatives_that_agree_are_chosen(collages, photo, encoders):
    pages = [[photo, collages[0]], [], [collages[1]], [collages[2], photo], [collages[4]]]
    assert most_consistent(pages, encoders, Progress()) == [1, None, 0, 0, 0]
    assert most_consistent([[], []], encoders, Progress()) == [None, None]


def test_a_picture_is_looked_at_once(photo, encoders, monkeypatch):
    first = extract_features([photo], encoders, Progress())
    assert np.exp(first.predictions).sum() == pytest.approx(1, abs=1e-4)
    assert np.linalg.norm(first.subjects) == pytest.approx(1, abs=1e-4)
    monkeypatch.setattr("fairycraft.painting.consistency.read_image", pytest.fail)
    assert np.array_equal(
        extract_features([photo], encoders, Progress()).style_vectors, first.style_vectors
    )


def test_too_few_or_damaged_pictures_are_refused(collages, photo, encoders):
    with pytest.raises(FairyCraftError, match="takes 4 pictures"):
        odd_one_out(collages[:3], encoders, Progress())
    photo.write_text("no picture")
    with pytest.raises(FairyCraftError, match=photo.name):
        odd_one_out([*collages, photo], encoders, Progress())


def test_divergence_is_kl_summed_both_ways():
    p, q = chances = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    both = (p * np.log(p / q)).sum() + (q * np.log(q / p)).sum()
    divergence = ImageFeatures(np.log(chances), chances, chances).divergence()
    assert divergence == pytest.approx(np.array([[0, both], [both, 0]]))


def test_two_strays_in_a_long_book_do_not_excuse_each_other():
    points = np.random.default_rng(0).normal(0, 0.1, (24, 4))
    assert oddest(apart(points))[1] < ODD
    points[[5, 9]] += 1
    index, oddness = oddest(apart(points))
    assert index in {5, 9}
    assert oddness > ODD


@pytest.mark.parametrize("seed", range(10))
def test_the_chosen_set_is_the_one_that_trying_all_would_find(seed):
    distance = apart(np.random.default_rng(seed).normal(size=(15, 4)))

    def summed(choices):
        rows = np.arange(0, 15, 3) + choices
        return distance[np.ix_(rows, rows)].sum()

    best = min(product(range(3), repeat=5), key=summed)
    assert tuple(closest_set(distance, [3] * 5, Progress())) == best
