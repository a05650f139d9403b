"""Giving a hero's part to a child: the child's own looks, in the hero's clothes and poses."""

from collections.abc import Sequence

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.book.composition import Composition, Element
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture
from fairycraft.painting.appearance import appearance_of, stated_appearance
from fairycraft.painting.composition.editing import redrawn
from fairycraft.painting.engines import can
from fairycraft.painting.family import family_of
from fairycraft.progress import Progress
from fairycraft.studio.class_list import Child
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.requests import request_for
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.pronouns import PRONOUNS, SEXES

_HAT = {"headwear", "headwear_colour"}
_COSTUME = _HAT | {
    "age", "size", "outfit", "top_colour", "bottom_colour", "pattern", "shoes", "shoe_colour",
    "neckwear", "neckwear_colour", "overwear", "overwear_colour", "wings", "fishtail",
}  # fmt: skip
_INHERITED = {"skin", "hair_colour", "hair_texture"}
_OWN_HEADWEAR = ("none", "hijab", "headscarf", "headwrap", "turban", "kippah", "kufi", "bow")
_IN_PLACE_OF = {"dress": "jumper", "skirt": "t-shirt", "gown": "robe", "sari": "tunic"}
_NOUNS = {True: ("a girl", "a boy", "a child"), False: ("a woman", "a man", "a person")}


def is_human(hero: Character) -> bool:
    return hero.kind == "person" and not appearance_of(hero).species


def played_by(child: Child, hero: Character, cast: Sequence[Character]) -> Character:
    """Still under the hero's name, by which plans and pictures know them, and not yet locked."""
    assert child.pronouns
    hero, sex = hero.but(lock=None), SEXES.get(child.pronouns)
    if not is_human(hero):
        return hero.but(appearance=hero.appearance.but(sex=sex))
    usual = appearance_of(hero, cast)
    kept = _COSTUME - _HAT if usual.headwear in _OWN_HEADWEAR else _COSTUME
    costume = Appearance(**usual.model_dump(include=kept), sex=sex, facial_hair=False)
    if sex != "female":
        costume = costume.but(outfit=_IN_PLACE_OF.get(usual.outfit or "", usual.outfit))
    noun = _NOUNS[usual.age not in ("adult", "old")][PRONOUNS.index(child.pronouns)]
    description = f"{noun} with {child.look}" if child.look else noun
    own = stated_appearance(Character(name=hero.name, description=description)).but(age=None)
    defaults = Appearance() if sex else Appearance(hair_length="medium", hairstyle="loose")
    return hero.but(description=description, appearance=own.over(costume), defaults=defaults)


def pages_showing(book: Book, hero: Character) -> list[Page]:
    """Those whose picture has the hero, or a relative, who takes after the hero."""
    family = {hero.id, *(one.id for one in family_of(hero, book.cast)[1])}
    return [
        page
        for page in book.pages_and_cover
        if (request := page.painted_as)
        if any((book.character(one.name) or one).id in family for one in request.figures)
    ]


def repainted(
    tools: Toolbox,
    folder: BookFolder,
    page: Page,
    hero: Character,
    original: Sequence[Character],
    progress: Progress,
) -> Picture:
    """The page's picture with the cast as it is in `folder`, in place of the `original` cast."""
    book, request = folder.load(), page.painted_as
    assert request
    figures = [book.character(one.name) or one.but(lock=None) for one in request.figures]
    composition = request.composition and _recast(request.composition, hero, original, book.cast)
    request = request.but(figures=figures, composition=composition)
    if not can(tools.catalogue.models.get(request.painter), "vector_art"):
        # Its prompt has the hero's looks in words.
        new = request_for(tools, book, request.scene, page.own_prompt, request.seed, progress)
        request = request.but(painter=new.painter, prompt=new.prompt, settings=new.settings)
    return Illustrating(tools, folder, progress).painted(request, page.source)


def _recast(
    composition: Composition,
    hero: Character,
    original: Sequence[Character],
    cast: Sequence[Character],
) -> Composition:
    members = {one.id: one for one in cast}
    family = {one.id for one in family_of(members[hero.id], cast)[1]}

    def recast(element: Element) -> Element:
        if not (figure := element.figure) or figure.character not in family | {hero.id}:
            return element
        member = members[figure.character]
        if member.id != hero.id:  # one of a group has an id of their own
            look = appearance_of(member.but(id=element.id) if member.group else member, cast)
            traits = look.model_dump(include=_INHERITED)
            return element.but(figure=figure.but(appearance=figure.appearance.but(**traits)))
        # What a page has dressed them in, such as pyjamas, stays.
        usual, shown = dict(appearance_of(hero, original)), dict(figure.appearance)
        worn = {trait: shown[trait] for trait in _COSTUME if shown[trait] != usual[trait]}
        look = appearance_of(member, cast).but(**worn)
        if element.relation in ("on", "in", "held"):  # something else bears them
            look = look.but(wheelchair=False)
        return redrawn(element, figure.but(appearance=look, as_itself=False), composition)

    return composition.but(elements=list(map(recast, composition.elements)))
