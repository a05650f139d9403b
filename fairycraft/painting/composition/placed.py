"""An actor with its place and size on the stage, and the geometry of their boxes."""

from dataclasses import dataclass

from fairycraft.book.schema import Edges
from fairycraft.painting.collage.art import Point
from fairycraft.painting.collage.sprites import Sprite
from fairycraft.painting.composition.actors import Actor


@dataclass(eq=False)
class Placed:
    """Lengths are in centimetres from the middle of the stage, with y down."""

    actor: Actor
    sprite: Sprite
    scale: float
    way: int  # 1 if it faces right, else -1
    x: float = 0
    y: float = 0
    level: float | None = None  # below which it is hidden
    grounded: bool = False

    def at(self, spot: Point) -> Point:
        return self.x + self.way * self.scale * spot[0], self.y + self.scale * spot[1]

    def edges(self, own: Edges) -> Edges:
        (one, top), (other, bottom) = self.at(own[:2]), self.at(own[2:])
        return min(one, other), top, max(one, other), bottom

    @property
    def box(self) -> Edges:
        return self.edges(self.sprite.box)

    @property
    def face(self) -> Edges | None:
        return self.sprite.face and self.edges(self.sprite.face)

    @property
    def head(self) -> Edges | None:
        """The face with its hair, or with its snout."""
        if not (face := self.sprite.face):
            return None
        left, top, right, bottom = face
        rim = (right - left) * 0.1
        snout = 0 if self.actor.has_hands else min(self.sprite.box[2] - right, right - left)
        return self.edges((left - rim, top - rim, right + max(rim, snout), bottom))

    @property
    def width(self) -> float:
        return self.sprite.width * self.scale

    @property
    def height(self) -> float:
        return self.sprite.height * self.scale

    def art_point(self, point: Point) -> Point:
        """Where one of its `Art`'s points is."""
        size, (x, y) = self.actor.art.size if self.actor.art else 1, self.sprite.origin
        return self.at((x - point[0] * size, y - point[1] * size))

    def move(self, across: float, down: float) -> None:
        self.x, self.y = self.x + across, self.y + down
        self.level = None if self.level is None else self.level + down

    def pin(self, own: Point, spot: Point) -> None:
        """Move it so that a spot of its own lies on `spot`."""
        x, y = self.at(own)
        self.move(spot[0] - x, spot[1] - y)


def union(boxes: list[Edges]) -> Edges:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def shared_area(one: Edges, other: Edges) -> float:
    across = min(one[2], other[2]) - max(one[0], other[0])
    return max(across, 0) * max(min(one[3], other[3]) - max(one[1], other[1]), 0)


def middle(box: Edges) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
