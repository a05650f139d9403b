import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import ExifTags, Image

from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.models.catalogue import Model
from fairycraft.painting import library
from fairycraft.painting.library import best_matches
from fairycraft.progress import Progress

TINY_CLIP = {
    "embed_dim": 16,
    "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
    "text_cfg": {"context_length": 77, "vocab_size": 49408, "width": 16, "heads": 2, "layers": 1},
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "Zoë's pictures").mkdir()
    return tmp_path / "Zoë's pictures"


@pytest.fixture(scope="module")
def clip_model(tmp_path_factory):
    """Random weights, laid out as the real model's folder is."""
    import open_clip
    import torch
    from safetensors.torch import save_file

    place = tmp_path_factory.mktemp("clip")
    torch.manual_seed(0)
    save_file(open_clip.CLIP(**TINY_CLIP).state_dict(), place / "open_clip_model.safetensors")
    (place / "open_clip_config.json").write_text(json.dumps({"model_cfg": TINY_CLIP}))
    return Model(id="tiny-clip", name="Tiny CLIP", role="matcher", path=place)


@pytest.fixture
def clip(clip_model):
    from fairycraft.models.vision import Clip

    return Clip(clip_model)


def draw(path, colour="red", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (40, 30), colour).save(path, **options)
    return path


def names(folder, words, matcher, progress=None):
    return [
        match.path.name for match in best_matches(folder, words, matcher, progress or Progress())
    ]


def test_every_kind_of_caption_is_searched(folder, embed):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = "A birthday cake with candles"
    draw(folder / "IMG_1.JPG", exif=exif)
    for name in ["2.png", "trip/3.png", "trip/4.png", "sailingBoat_05.webp", "dragons/6.png"]:
        draw(folder / name)
    (folder / "2.txt").write_text("A fox in the snow", encoding="utf-16")
    (folder / "captions.json").write_text('{"trip/3.png": "A steam train"}', encoding="utf-8-sig")
    (folder / "trip/captions.json").write_text('{"4.png": "An owl at night"}')
    pages = {
        "Mia was six today, and had a party.": "IMG_1.JPG",
        "The vixen crept out one winter morning.": "2.png",
        "The engine puffed into the railway station.": "3.png",
        "A bird hooted in the dark.": "4.png",
        "Their ship crossed the sea.": "sailingBoat_05.webp",
        "The dragon breathed fire.": "6.png",
    }
    assert {words: names(folder, words, embed)[0] for words in pages} == pages


def test_an_edited_caption_takes_effect(folder, embed):
    draw(folder / "horse.png")
    draw(folder / "1.png").with_suffix(".txt").write_text("A teapot")
    assert names(folder, "A pony", embed)[0] == "horse.png"
    (folder / "1.txt").write_text("A little pony")
    assert names(folder, "A pony", embed)[0] == "1.png"


def test_pictures_that_say_nothing_point_to_clip(folder, embed):
    draw(folder / "DCIM/IMG_0042.jpg")
    with pytest.raises(FairyCraftError, match="Fetch OpenCLIP"):
        names(folder, "A fox", embed)
    draw(folder / "fox.png")
    (folder / "captions.json").write_text("[not json")
    progress = Progress()
    assert names(folder, "A fox", embed, progress) == ["fox.png"]
    assert "captions.json was not used" in progress.notices[0]
    assert "Fetch OpenCLIP" in progress.notices[1]


@pytest.mark.parametrize("matcher", ["embed", "clip"])
def test_unreadable_pictures_are_skipped_with_one_notice(folder, matcher, request):
    draw(folder / "hen.png")
    draw(folder / ".thumbnails/fox.png")
    for name in ["fox.jpg", "foxes.png", "._hen.png"]:
        (folder / name).write_text("no picture")
    before = sorted(folder.rglob("*"))
    progress = Progress()
    assert names(folder, "A fox", request.getfixturevalue(matcher), progress) == ["hen.png"]
    [notice] = progress.notices
    assert "fox.jpg" in notice
    assert "foxes.png" in notice
    assert "hen" not in notice
    assert sorted(folder.rglob("*")) == before


def test_clip_ranks_by_the_similarity_of_words_and_pictures(folder, clip):
    colours = ["red", "green", "blue", "white", "black"]
    pictures = [Image.open(draw(folder / f"{colour}.png", colour)) for colour in colours]
    seen, [read] = clip.images(pictures), clip.texts(["A fox."])
    assert np.linalg.norm([*seen, read], axis=1) == pytest.approx(1, abs=1e-5)
    expected = [f"{colours[index]}.png" for index in np.argsort(-seen @ read)[:3]]
    assert names(folder, "A fox.", clip) == expected


def test_clip_reads_the_end_of_a_long_page(folder, clip):
    draw(folder / "1.png")
    opening = "The sun rose over the hills. " * 15
    fox, boat = (
        best_matches(folder, opening + end, clip, Progress()) for end in ["A fox.", "A boat."]
    )
    assert fox != boat


def test_only_new_and_changed_pictures_are_indexed_again(folder, clip, monkeypatch):
    for name in "abc":
        draw(folder / f"{name}.png")
    names(folder, "A fox", clip)
    looked, look = [], clip.images
    monkeypatch.setattr(clip, "images", lambda images: looked.extend(images) or look(images))
    os.utime(draw(folder / "a.png", "blue"), (1, 1))
    draw(folder / "d.png", "white")
    (folder / "b.png").unlink()
    assert sorted(names(folder, "A fox", clip)) == ["a.png", "c.png", "d.png"]
    assert [image.getpixel((0, 0)) for image in looked] == [(0, 0, 255), (255, 255, 255)]


def test_a_damaged_index_is_made_again(folder, clip, home):
    draw(folder / "1.png")
    before = best_matches(folder, "A fox", clip, Progress())
    [kept] = home.rglob("*.npy")
    kept.write_bytes(b"")
    assert best_matches(folder, "A fox", clip, Progress()) == before


def test_clip_without_weights_is_refused(clip_model, tmp_path):
    from fairycraft.models.vision import Clip

    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": TINY_CLIP}))
    with pytest.raises(FairyCraftError, match="safetensors"):
        Clip(clip_model.but(path=tmp_path))


def test_bad_requests_name_their_cause(folder, embed, monkeypatch):
    with pytest.raises(FairyCraftError, match="no folder"):
        names(folder / "missing", "A fox", embed)
    with pytest.raises(FairyCraftError, match="holds no pictures"):
        names(folder, "A fox", embed)
    draw(folder / "fox.png")
    with pytest.raises(FairyCraftError, match="no words"):
        names(folder, " \n", embed)
    stopped = Progress()
    stopped.stop.set()
    with pytest.raises(Stopped):
        names(folder, "A fox", embed, stopped)
    draw(folder / "hen.png")
    monkeypatch.setattr(library, "MOST_PICTURES", 1)
    with pytest.raises(FairyCraftError, match="smaller folder"):
        names(folder, "A fox", embed)


def test_torch_waits_for_a_model():
    imports = "import sys, fairycraft.painting.library, fairycraft.painting.consistency"
    subprocess.run(
        [sys.executable, "-c", f"{imports}; sys.exit('torch' in sys.modules)"], check=True
    )
