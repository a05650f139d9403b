"""All that is settled about a figure before a line of it is drawn."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from fairycraft.book.appearance import Appearance
from fairycraft.book.scene import Feeling
from fairycraft.book.schema import Frozen
from fairycraft.painting.collage.cutout import INK, Cutout
from fairycraft.painting.collage.rig.parts import Palette, Part, parts
from fairycraft.painting.collage.rig.poses import Arm, Pose, Stance, stances
from fairycraft.painting.colours import lightness, mix
from fairycraft.painting.species import Species
from fairycraft.paths import asset_table

_GIRTH = {"slim": 0.88, "plump": 1.25}
_CREAM, _BLACK, _UNDYED = "#fff6e6", "#120a0c", "#8fa3bb"


class Plan(Frozen):
    """A body's proportions. Widths are radii."""

    rig: Literal["upright", "level", "whole"]
    head: float = 50
    neck: float = 0
    spine: float = 0
    chest: float = 0
    hips: float = 0
    leg: float = 0
    leg_width: float = 0
    arm: float = 0
    arm_width: float = 0
    legs: int = 4
    neck_width: float = 0
    neck_angle: float = 145
    waist: float = 1  # a share of its usual girth
    stoop: float = 0  # an upright body's lean, or the rise of a bird's
    tail: float = 1  # the tail's scale


@dataclass(frozen=True)
class Model:
    look: Appearance
    species: Species | None
    plan: Plan
    pose: Pose
    lower: Pose  # the pose of the legs
    feeling: Feeling
    held: Cutout | None
    worn: Cutout | None
    gaze: float = 0  # degrees above level
    aim: float | None = None  # of the leading arm

    @property
    def stance(self) -> Stance:
        own = stances()[self.lower.animal]
        return own.but(head=own.head - 0.7 * self.gaze, neck=own.neck - 0.5 * self.gaze)

    @property
    def arms(self) -> tuple[Arm, Arm]:
        near, far = (self.pose.holding if self.held else None) or self.pose.arms
        return near, far if self.aim is None else (self.aim - 9, self.aim + 9)

    @property
    def eyes(self) -> str:
        """Empty where they are the feeling's own."""
        if self.pose.eyes:  # glad ones would hide a sorrow
            suits = self.pose.eyes != "glad" or self.feeling in ("calm", "happy")
            return self.pose.eyes if suits else ""
        if abs(self.gaze) < 14 or self.feeling not in ("calm", "happy", "surprised"):
            return ""
        return "raised" if self.gaze > 0 else "lowered"

    @property
    def is_low(self) -> bool:
        """Whether head, ears and tail droop."""
        return self.feeling in ("sad", "afraid", "sleepy")

    def part(self, kind: str, usual: str = "") -> Part | None:
        """The species' own part of this kind."""
        name = self.species.parts.get(kind, usual) if self.species else usual
        return parts(kind)[name] if name else None


@dataclass(frozen=True)
class Anchors:
    """Spots on the canvas."""

    ground: float  # how far down it is once the canvas is turned
    head: complex
    head_radius: float
    hands: tuple[complex, complex]
    seat: complex
    back: complex
    top: complex


def plan_of(look: Appearance, species: Species | None) -> Plan:
    if species is None:
        numbers = _plans()[look.age or "adult"]
    else:
        is_dressed = look.outfit not in (None, "none")
        stands = is_dressed and species.plan == "four-legged" and not species.pet
        numbers = _plans()["upright"] if stands else _plans()[species.plan] | species.shape
    plan = Plan(**numbers)
    girth = _GIRTH.get(look.build or "", 1)
    changes = {"hips": plan.hips * girth, "chest": plan.chest * girth**0.6}
    if species and look.age in ("baby", "child") and plan.rig != "whole":
        changes["head"] = plan.head * 1.18
    if not species and look.age in ("teen", "adult", "old") and look.sex == "female":
        changes |= {"chest": changes["chest"] * 0.86, "leg": plan.leg * 0.94}
    return plan.model_copy(update=changes)


def palette_of(look: Appearance, species: Species | None) -> Palette:
    """The colours that parts name."""
    skin = (look.coat if species else look.skin) or "#b08a63"
    hair = look.hair_colour or "#4d3226"
    face = species.colours.get("face", skin) if species else skin
    palette = {
        "skin": skin,
        "coat": skin,
        "limb": skin,
        "ear": skin,
        "hair": hair,
        "ink": "#d9d0cc" if species and lightness(face) < 0.33 else INK,
        "brow": mix(hair, INK, 0.25 if lightness(skin) > 0.5 else 0.75),
        "shadow": mix(skin, "#8a3a24", 0.2),
        "blush": "#f0686c",
        "white": "#fffdf8",
        "mouth": "#7c2b35",
        "shirt": "#fdf8ec",
        "top": look.top_colour or _UNDYED,
        "bottom": look.bottom_colour or _UNDYED,
        "shoe": look.shoe_colour or _UNDYED,
        "hat": look.headwear_colour or _UNDYED,
        "neck": look.neckwear_colour or _UNDYED,
        "over": look.overwear_colour or _UNDYED,
    }
    if lightness(skin) < 0.42 and not species:  # so that feelings show on a dark face
        palette |= {"ink": _BLACK, "brow": _BLACK, "white": "#efe2d4", "mouth": "#4a141d"}
        palette |= {"lip": mix(skin, "#e09a86", 0.4)}
    if species:
        mark = look.marking_colour or _CREAM
        palette |= {
            "pale": mix(skin, _CREAM, 0.2 if lightness(skin) < 0.33 else 0.62),
            "hair": mix(skin, INK, 0.55),
            "brow": palette["ink"] if lightness(face) < 0.33 else mix(face, INK, 0.65),
            "nose": "#33262b",
            "inner": "#f0a9a6",
            "horn": "#f3e3c0",
            "beak": "#f2a33a",
            "wing": mix(skin, INK, 0.16),
            **species.colours,
            look.markings or "plain": mark,
        }
        palette |= {"bib": {"pale": mark}, "points": {"ear": mark, "paw": mark}}.get(
            look.markings or "", {}
        )
        palette.setdefault("paw", mark if look.markings == "bib" else palette["limb"])
        palette["face"] = face
    else:
        palette["fringe"] = hair
    return palette


@cache
def _plans() -> dict[str, dict[str, Any]]:
    return dict(asset_table("collage/rig/bodies.toml")["plans"])
