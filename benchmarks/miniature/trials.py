"""Pages drawn with strangers in place of the locked children, and the score for mending them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random
from typing import Self

import numpy as np
from PIL.Image import Image
from skimage.color import rgb2lab

from fairycraft.book.character import Character
from fairycraft.book.composition import Composition, Element, Figure
from fairycraft.book.folder import BookFolder
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Area
from fairycraft.identity.box import Box
from fairycraft.identity.faces import FaceFinder
from fairycraft.identity.lock import lock_character
from fairycraft.painting.collage.sprites import figure_sprite
from fairycraft.progress import Progress

from .drawing import SEEN, SHIRTS, SIDE, STYLE, Drawing, Identity, close_up, scene_caption
from .observers import Verdict

TRAITS = ("hair", "skin", "glasses", "fringe")

_PHOTOS = 3


@dataclass(frozen=True)
class Child:
    truth: Identity  # never shown to the product
    character: Character

    @classmethod
    def locked(
        cls, name: str, truth: Identity, find_faces: FaceFinder, folder: BookFolder, dice: Random
    ) -> Self:
        photos = [folder.path / f"{name} {number}.png" for number in range(_PHOTOS)]
        for photo in photos:
            drawing = Drawing.of([truth], dice)
            drawing.picture(close_up(drawing.figures[0].face, dice), 2 * SIDE).save(photo)
        character = lock_character(Character(name=name), photos, find_faces, folder, Progress())
        return cls(truth, character)


@dataclass(frozen=True)
class Trial:
    children: tuple[Child, ...]  # from left to right
    drawing: Drawing
    request: PictureRequest

    @classmethod
    def of(cls, children: Sequence[Child], dice: Random) -> Self:
        """As a painter would, the page follows the descriptions and invents all else.

        Two children are told apart by one thing only: their hair or, as often, their shirts.
        """
        hairs = [child.truth.hair_word for child in children]
        by_hair = len(set(hairs)) == 2 and dice.random() < 0.5
        kinds = [[kind for kind in SEEN if kind[0] == hair or not by_hair] for hair in hairs]
        drawing = Drawing.of([Identity.of(dice.choice(some), dice) for some in kinds], dice)
        shirts = dice.sample(list(SHIRTS), len(children))
        dressed = [replace(f, shirt=s) for f, s in zip(drawing.figures, shirts, strict=True)]
        figures = [
            child.character.but(
                description=f"a child with {hair} hair"
                if by_hair
                else f"a child in a {shirt} shirt"
            )
            for child, hair, shirt in zip(children, hairs, shirts, strict=True)
        ]
        dice.shuffle(figures)
        request = PictureRequest(
            painter="miniature",
            prompt="",
            scene=Scene(feeling=dressed[0].feeling, place=drawing.place),
            figures=figures,
            style=STYLE,
            seed=dice.getrandbits(31),
            size=(SIDE, SIDE),
        )
        return cls(tuple(children), replace(drawing, figures=tuple(dressed)), request)

    @classmethod
    def alike(cls, children: Sequence[Child], dice: Random) -> Self:
        """Only the composition says who is where: words, drawn children and sketch are alike."""
        drawing = Drawing.of([Identity.of(dice.choice(SEEN), dice)] * len(children), dice)
        first = drawing.figures[0]
        twins = tuple(replace(figure, shirt=first.shirt) for figure in drawing.figures)
        # A colour in the photos would tell them apart too.
        locks = (child.character.lock.but(seen={}) for child in children)
        figures = [c.character.but(lock=lock) for c, lock in zip(children, locks, strict=True)]
        elements = [_element(one.name, twin.face) for one, twin in zip(figures, twins, strict=True)]
        dice.shuffle(figures)
        request = PictureRequest(
            painter="miniature",
            prompt=scene_caption(["a person"] * len(twins), first.feeling, drawing.place),
            scene=Scene(feeling=first.feeling, place=drawing.place),
            figures=figures,
            style=STYLE,
            seed=dice.getrandbits(31),
            size=(SIDE, SIDE),
            composition=Composition(elements=elements),
        )
        return cls(tuple(children), replace(drawing, figures=twins), request)

    @property
    def ideal(self) -> Image:
        """The page with the true children drawn in it."""
        pairs = zip(self.drawing.figures, self.children, strict=True)
        figures = tuple(replace(figure, identity=child.truth) for figure, child in pairs)
        return replace(self.drawing, figures=figures).picture()


class Yardstick:
    """Error in each trait, in units of how far two children picked at random differ in it."""

    def __init__(self) -> None:
        crowd = [Identity.of(kind, Random(number)) for number, kind in enumerate(SEEN)]
        self._strangers = np.mean([_differences(*pair) for pair in combinations(crowd, 2)], axis=0)

    def errors(self, seen: Verdict, truth: Identity) -> np.ndarray:
        """A lost face is no more like the child than a stranger is."""
        return _differences(seen, truth) / self._strangers if seen.is_a_face else np.ones(4)


def _element(name: str, face: Box) -> Element:
    """A collage child, placed so that their face is at `face`."""
    sprite = figure_sprite(Figure(), 0, None)
    drawn = Box(*sprite.face)
    origin, scale = np.tile(drawn.centre, 2), face.side / drawn.side
    whole = (np.array(sprite.box) - origin) * scale + np.tile(face.centre, 2)
    area, head = (
        Area(**dict(zip(Box._fields, np.divide(edges, SIDE), strict=True)))
        for edges in (whole, face)
    )
    return Element(what=name, area=area, face=head, figure=Figure(), facing="right")


def _differences(one: Verdict | Identity, other: Identity) -> np.ndarray:
    ours, theirs = rgb2lab(np.divide([[one.hair, one.skin], [other.hair, other.skin]], 255))
    hair, skin = np.linalg.norm(ours - theirs, axis=1)
    return np.array([hair, skin, one.glasses != other.glasses, one.fringe != other.fringe])
