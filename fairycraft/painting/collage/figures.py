"""Draws one character, or a group of them, feeling and doing what the scene says."""

import math
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from typing import Literal

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader
from jinja2.environment import TemplateModule
from PIL import ImageColor

from fairycraft.book.scene import Feeling
from fairycraft.painting.appearance import Traits
from fairycraft.painting.collage.art import Art, gallery
from fairycraft.painting.collage.cutout import Cutout, cut_out, mix, shade
from fairycraft.paths import asset, cache_folder


@dataclass(frozen=True)
class Pose:
    feeling: Feeling | Literal["grave"] = "calm"  # an onlooker does not smile at trouble
    moving: bool = False
    flying: bool = False
    swimming: bool = False
    lying: bool = False
    in_bed: bool = False
    held: str = ""  # what is in the leading hand, as SVG around that hand


@dataclass(frozen=True)
class Figure:
    """A character as the collage knows it: a person if it has no `art`."""

    name: str
    art: Art | None
    members: tuple[Traits, ...]

    @property
    def body(self) -> str:
        """The macro of figures.svg.jinja that draws it, if any. Animals in clothes stand up."""
        if self.art is None or (self.art.body == "on_all_fours" and "dressed" in self.members[0]):
            return "upright"
        return self.art.body

    @property
    def has_hands(self) -> bool:
        return self.body == "upright" and len(self.members) == 1

    @property
    def is_fierce(self) -> bool:
        return "fierce" in self.members[0]

    @property
    def belonging(self) -> Art | None:
        """What is in the hand when the scene puts nothing there."""
        return gallery().get(str(self.members[0].get("carries"))) if self.has_hands else None

    def drawn(self, pose: Pose) -> Cutout:
        first, *others = (self._member(traits, pose) for traits in self.members)
        return _huddle(first, others, close=bool(self.body)) if others else first

    def _member(self, own: Traits, pose: Pose) -> Cutout:
        traits = own | vars(pose)
        size = float(own.get("size", 1))
        if self.art and not self.body:
            drawing = self.art.but(dye=own.get("dye")).cutout(Random(0)).scaled(size)
            return drawing if self.art.role == "creature" else _with_a_face(drawing, traits)
        drawing = cut_out(_draw("in_bed" if pose.in_bed else self.body, traits))
        return drawing.scaled(size * (self.art.size if self.art else 1))


def _with_a_face(thing: Cutout, traits: Traits) -> Cutout:
    """A teapot or an oak that is a character needs a face to be seen as one."""
    face = Cutout(_draw("face", traits | {"skin": "#fbe9c4"}), 0, 0)
    face = face.scaled(min(thing.width, thing.height) / 105)
    return replace(thing, svg=thing.svg + face.at(0, -thing.height * 0.54))


def _huddle(first: Cutout, others: list[Cutout], close: bool) -> Cutout:
    """One in front and two behind, far enough apart for every face to show."""
    if first.width < first.height * 0.9:
        aside, up = first.width * 0.72, first.height * 0.1
    else:
        aside, up = first.width * (0.42 if close else 0.58), first.height * (0.6 if close else 0.95)
    behind = [other.scaled(0.9) for other in others]
    svg = "".join(other.at(side * aside, -up) for side, other in zip((-1, 1), behind, strict=True))
    width = 2 * aside + max(other.width for other in behind)
    height = max(first.height, *(up + other.height for other in behind))
    return Cutout(svg + first.svg, width, height).scaled(0.92)


def _draw(macro: str, traits: Traits) -> str:
    return str(getattr(_template(), macro)(traits))


def _is_dark(colour: str) -> bool:
    return sum(ImageColor.getrgb(colour)) < 330


@cache
def _template() -> TemplateModule:
    compiled = cache_folder() / "collage"  # compiling takes as long as painting a picture
    compiled.mkdir(parents=True, exist_ok=True)
    # Only checked colours and numbers reach the template, never a writer's text.
    environment = Environment(
        loader=FileSystemLoader(asset("collage")),
        bytecode_cache=FileSystemBytecodeCache(str(compiled)),
    )
    environment.filters |= {"mix": mix, "shade": shade}
    environment.tests["dark"] = _is_dark
    environment.globals |= {"cos": math.cos, "sin": math.sin, "tau": math.tau}
    return environment.get_template("figures.svg.jinja").module
