"""Small drawings of what the writer may choose, each a whole SVG document."""

from typing import Literal, NamedTuple

from fairycraft.book.composition import Composition, Figure, Prop
from fairycraft.book.schema import Edges
from fairycraft.models.embedder import Embedder
from fairycraft.painting.collage.art import gallery
from fairycraft.painting.collage.layers import layers_of, view_box
from fairycraft.painting.collage.sprites import figure_sprite, prop_sprite
from fairycraft.painting.composition.matching import Matcher
from fairycraft.painting.phrases import singulars, words_of
from fairycraft.painting.species import species_words

_MOST_ANIMALS, _MOST_PROPS = 3, 18
_BEFORE_SEARCHING = (
    "balloon",
    "book",
    "cake",
    "flower",
    "kite",
    "present",
    "teddy",
    "umbrella",
)


class Found(NamedTuple):
    kind: Literal["animal", "prop"]
    name: str


def search(text: str, embed: Embedder) -> list[Found]:
    """The likeliest first."""
    if not (query := " ".join(words_of(text))):
        return [Found("prop", name) for name in _BEFORE_SEARCHING if name in gallery()]
    named = [word for word in singulars(query.split()[-1]) if word in species_words()]
    begun = sorted((word for word in species_words() if word.startswith(query)), key=len)
    props = Matcher(lambda: embed).search(query)[:_MOST_PROPS]
    found = [
        *(Found("animal", word) for word in named[:1]),
        *(Found("prop", art.name) for art in props[:3]),
        *(Found("animal", word) for word in begun[:_MOST_ANIMALS]),
        *(Found("prop", art.name) for art in props),
    ]
    return list(dict.fromkeys(found))


def of_found(found: Found, seed: int) -> str:
    if found.kind == "animal":
        return of_figure(Figure(appearance=species_words()[found.name]), seed)
    sprite = prop_sprite(Prop(art=found.name), seed)
    assert sprite  # only listed art is found
    return _document(f"<style>.snow{{display:none}}</style>{sprite.svg}{sprite.front}", sprite.box)


def of_figure(figure: Figure, seed: int, only_face: bool = False) -> str:
    sprite = figure_sprite(figure, seed)
    return _document(sprite.svg, sprite.face if only_face and sprite.face else sprite.box)


def of_backdrop(composition: Composition) -> str:
    bare = composition.but(elements=(), framing={}, water=None)
    return _document(layers_of(bare, {})[0].svg, view_box(bare), margin=0)


def _document(svg: str, box: Edges, margin: float = 0.08) -> str:
    left, top, right, bottom = box
    side = max(right - left, bottom - top) * (1 + 2 * margin)
    view = f"{(left + right - side) / 2} {(top + bottom - side) / 2} {side} {side}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{svg}</svg>'
