"""Poses and stances, as listed in assets/collage/rig."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal

from fairycraft.book.schema import Frozen
from fairycraft.paths import asset_table

Bones = tuple[float, float]
Arm = Bones | tuple[Literal["face"], float, float]


class Pose(Frozen):
    """What a figure on two legs does, and which stance shows it on other bodies."""

    words: str  # the verbs and phrases that mean it, with commas between
    rests: Literal["ground", "seat", "air", "water"] = "ground"
    turn: float = 0  # of the whole figure, clockwise
    lean: float = 0
    head: float = 0  # on top of the lean
    arms: tuple[Arm, Arm] = ((-13, -2), (13, 20))
    holding: tuple[Arm, Arm] | None = None  # the arms, if they differ with a thing in hand
    legs: tuple[Bones, Bones] = ((-3, -3), (5, 3))
    lift: float = 0  # off the ground, as a share of the figure's height
    holds: Literal["far", "near", "both"] = "far"  # the hand that takes a thing
    tilt: float = 0  # of what is held, clockwise
    wields: bool = False  # what is held reaches down to the ground
    aims: bool = False  # the leading arm turns towards what the figure acts on
    prop: str = ""  # drawn in the hands when nothing else is held
    hand: Literal["loose", "open", "point"] = "loose"
    eyes: str = ""  # these two replace the feeling's own
    mouth: str = ""
    animal: str = "stand"

    @property
    def labels(self) -> list[str]:
        return self.words.split(", ")


@cache
def _poses() -> dict[str, Pose]:
    return {name: Pose(**pose) for name, pose in asset_table("collage/rig/poses.toml").items()}


class _Poses(Mapping[str, Pose]):
    """Read on first use."""

    def __getitem__(self, name: str) -> Pose:
        return _poses()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_poses())

    def __len__(self) -> int:
        return len(_poses())


POSES: Mapping[str, Pose] = _Poses()


class Stance(Frozen):
    """What an animal that is not upright does. A leg's third number shortens it, as when folded."""

    fore: tuple[tuple[float, ...], tuple[float, ...]] = ((-2, -2), (7, 5))
    hind: tuple[tuple[float, ...], tuple[float, ...]] = ((-2, -10), (16, -2))
    pitch: float | None = None  # of the spine, front up; if None, such that all feet are down
    neck: float = 0  # forwards and down from how it is usually carried
    head: float = 0
    tail: float = 0  # upwards
    wings: tuple[float, float] = (0, 0)  # clockwise from upright, or 0 if folded
    tilt: float = 0  # of a bird, a fish or a thing, clockwise
    lift: float = 0


@cache
def stances() -> dict[str, Stance]:
    table = asset_table("collage/rig/bodies.toml")["stances"]
    return {name: Stance(**stance) for name, stance in table.items()}
