import re

import numpy as np
import pytest
from PIL import Image
from staging import CAST, request_of, staged

from fairycraft.book.character import Lock
from fairycraft.book.composition import Composition, Framing, Prop
from fairycraft.book.schema import Area
from fairycraft.errors import Stopped
from fairycraft.painting.collage.art import drawing, gallery, places
from fairycraft.painting.collage.cutout import render
from fairycraft.painting.collage.layers import layers_of, view_box
from fairycraft.painting.collage.painter import CollagePainter
from fairycraft.paths import asset_table
from fairycraft.progress import Progress


def flat(composition, height=60):
    svg = "".join(layer.svg for layer in layers_of(composition, {}))
    size = round(height * composition.framing.aspect), height
    return np.asarray(render(svg, view_box(composition), size), int)


def test_a_stored_composition_is_the_same_picture_at_any_size_whatever_the_scene(embed):
    composition = staged(embed, "Mia rides a bike")
    request = request_of("", size=(400, 400)).but(composition=composition, style="watercolour")
    other = request.but(size=(800, 800), scene=request.scene.but(place="cave", action=""))
    small, large = (
        np.asarray(
            CollagePainter().paint(one, Progress()).resize((25, 25), Image.Resampling.BOX), int
        )
        for one in (request, other)
    )
    assert np.abs(small - large).max() < 25


def test_every_place_fills_a_spread_and_differs():
    pictures = [flat(Composition(place=name, framing=Framing(aspect=2.6)), 24) for name in places()]
    assert all(picture[..., 3].min() > 250 for picture in pictures)
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)


def test_a_place_keeps_its_look_within_a_book_and_not_between_books():
    books = [flat(Composition(place="bedroom", scenery_seed=seed)) for seed in (1, 1, 2)]
    assert np.array_equal(books[0], books[1])
    assert np.abs(books[0] - books[2]).mean() > 2


def test_night_and_storms_are_darker():
    day = Composition(place="park")
    assert (
        flat(day).mean()
        > flat(day.but(weather="storm")).mean()
        > flat(day.but(time="night")).mean()
    )


def test_scenery_gives_way_to_words():
    words = Area(left=0.08, top=0.07, right=0.92, bottom=0.4)
    plain = Composition(place="forest")
    busy, calm = (
        np.abs(np.diff(flat(one, 100)[8:38, 8:92, :3], axis=1)).mean()
        for one in (plain, plain.but(framing=Framing(words=words)))
    )
    assert calm < busy / 3


def test_all_art_is_drawn_and_all_that_is_listed_exists():
    assert all(min(drawing(name).width, drawing(name).height) > 4 for name in gallery())
    used = {
        name
        for table in ("marks", "motions", "conditions", "tools", "seats")
        for name in asset_table("collage/actions.toml")[table]
    }
    for place in places().values():
        used |= {*place.pieces, *place.far, *place.near, place.seat, place.table, place.vessel}
        used |= {place.high, place.fence, place.sides, place.skyline}
        assert place.outside in places()
    assert used - {""} <= gallery().keys()


def test_the_bedclothes_are_a_layer_in_front_of_the_sleeper(embed):
    layers = layers_of(staged(embed, "Mia lies in bed", place="bedroom"), {})
    assert [layer.element for layer in layers] == ["", "bed 0", CAST[0].id, "bed 0"]


def test_art_from_another_version_is_left_out(embed):
    composition = staged(embed, "Mia stands by a tree")
    odd = [
        one.but(prop=Prop(art="<script>")) if one.prop else one.but(figure=one.figure.but(pose="?"))
        for one in composition.elements
    ]
    layers = layers_of(composition.but(place="nowhere", elements=odd), {})
    assert [layer.element for layer in layers] == ["", CAST[0].id]


def test_a_locked_cutout_appears_as_itself(embed, tmp_path):
    Image.new("RGBA", (40, 40), "#ff00ff").save(file := tmp_path / "1.png")
    fox = CAST[2].but(lock=Lock(portraits=["2.jpg"], cutout=file.name))
    request = request_of("Fox sits").but(figures=[fox])
    red, green, blue = np.asarray(CollagePainter().paint(request, Progress(), {"Fox": [file]})).T
    assert ((red > 200) & (green < 70) & (blue > 200)).mean() > 0.04


def test_painting_can_be_stopped(embed):
    (progress := Progress()).stop.set()
    with pytest.raises(Stopped):
        CollagePainter().paint(request_of("Mia waves"), progress)


def test_nothing_is_drawn_in_a_way_that_is_slow_at_print_size(embed):
    night = staged(embed, "Mia rides a bike", time="night")
    svg = "".join(layer.svg for layer in layers_of(night, {}))
    svg += "".join(drawing(name).whole.svg for name, art in gallery().items() if not art.emoji)
    assert not re.search(r" opacity=|Gradient|filter", svg)
