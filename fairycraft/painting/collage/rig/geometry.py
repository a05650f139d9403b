"""Outlines as cubic Bézier paths. A point is a complex number, with y growing downwards."""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

Path = list[complex]  # a start, then two controls and an end for each curve
Shape = list[Path]

_QUARTER = 0.5523  # how far a quarter circle's controls lie from its ends


def towards(angle: float, length: float = 1) -> complex:
    """`angle` is in degrees from straight down, forwards being positive."""
    return cmath.rect(length, math.radians(90 - angle))


def clockwise(angle: float) -> complex:
    return cmath.rect(1, math.radians(angle))


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1j


@dataclass(frozen=True)
class Axes:
    """Where a part's own coordinates land."""

    origin: complex
    x: complex = 1
    y: complex = 1j

    @classmethod
    def at(cls, origin: complex, scale: float = 1, angle: float = 0) -> "Axes":
        across = scale * clockwise(angle)
        return cls(origin, across, across * 1j)

    def __call__(self, point: complex) -> complex:
        return self.origin + point.real * self.x + point.imag * self.y

    @property
    def scale(self) -> float:
        return (abs(self.x) + abs(self.y)) / 2

    @property
    def angle(self) -> float:
        return math.degrees(cmath.phase(self.x))

    def within(self, origin: complex, scale: float = 1, angle: float = 0) -> "Axes":
        inner = Axes.at(origin, scale, angle)
        start = self(origin)
        return Axes(start, self(origin + inner.x) - start, self(origin + inner.y) - start)

    def mirrored(self) -> "Axes":
        return Axes(self.origin, -self.x, self.y)

    def shape(self, shape: Shape) -> Shape:
        origin, x, y = self.origin, self.x, self.y
        return [[origin + point.real * x + point.imag * y for point in path] for path in shape]


def oval(centre: complex, across: float, down: float = 0, angle: float = 0) -> Path:
    x, y = across * clockwise(angle), (down or across) * 1j * clockwise(angle)
    path = [centre + x]
    for start, end in pairwise((x, y, -x, -y, x)):
        path += [centre + start + _QUARTER * end, centre + end + _QUARTER * start, centre + end]
    return path


def polyline(points: Sequence[complex]) -> Path:
    return [points[0], *(one for start, end in pairwise(points) for one in (start, end, end))]


def curve(points: Sequence[complex], *, closed: bool = False) -> Path:
    """A Catmull-Rom spline through the points."""
    ring = [points[-1], *points, *points[:2]] if closed else [points[0], *points, points[-1]]
    path = [points[0]]
    for before, start, end, after in zip(ring, ring[1:], ring[2:], ring[3:], strict=False):
        path += [start + (end - before) / 6, end - (after - start) / 6, end]
    return path


def rounded(corners: Sequence[complex], radius: float) -> Path:
    path: Path = []
    ring = [corners[-1], *corners, corners[0]]
    for before, corner, after in zip(ring, ring[1:], ring[2:], strict=False):
        start, end = (
            corner + unit(other - corner) * min(radius, abs(other - corner) / 2)
            for other in (before, after)
        )
        path += [path[-1], start, start] if path else [start]
        path += [(start + 2 * corner) / 3, (end + 2 * corner) / 3, end]
    return path


def capsule(start: complex, first: float, end: complex, last: float) -> Path:
    """Two circles, of radii `first` and `last`, and what lies between them."""
    return taper([(start, first), (end, last)])


def taper(spine: Sequence[tuple[complex, float]]) -> Path:
    """A smooth tube with round ends, through points that each have a radius."""
    points = [point for point, _ in spine]
    ring = [points[0], *points, points[-1]]
    ways = [unit(after - before) for before, after in zip(ring, ring[2:], strict=False)]
    left, right = (
        curve([at + side * way * radius for (at, radius), way in zip(spine, ways, strict=True)])
        for side in (-1j, 1j)
    )
    tip = oval(points[-1], spine[-1][1], angle=math.degrees(cmath.phase(ways[-1])) - 90)[1:7]
    root = oval(points[0], spine[0][1], angle=math.degrees(cmath.phase(ways[0])) + 90)[1:7]
    return [*left, *tip, *right[-2::-1], *root]


def on_curve(path: Path) -> Path:
    """Each curve's ends and middle."""
    curves = zip(path[::3], path[1::3], path[2::3], path[3::3], strict=False)
    return [*path[::3], *((a + d + 3 * (b + c)) / 8 for a, b, c, d in curves)]


def along(path: Path, step: float) -> list[complex]:
    """Points about `step` apart on a path, from its start to its end."""
    dense = [path[0]]
    for at in range(0, len(path) - 1, 3):
        a, b, c, d = path[at : at + 4]
        dense += [
            (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
            for t in (0.25, 0.5, 0.75, 1)
        ]
    length = sum(abs(end - start) for start, end in pairwise(dense))
    step = length / max(round(length / step), 3)
    points, due = [dense[0]], step
    for start, end in pairwise(dense):
        while due <= abs(end - start) + 1e-6:
            points.append(start + unit(end - start) * due)
            due += step
        due -= abs(end - start)
    return points


def scalloped(path: Path, step: float, depth: float = 0.5) -> Path:
    points = along(wound(path), step)
    edge = [points[0]]
    for start, end in pairwise(points):
        out = (end - start) * -1j * depth
        edge += [start + out + (end - start) * 0.1, end + out - (end - start) * 0.1, end]
    return edge


def spiked(path: Path, step: float, depth: float = 0.8) -> Path:
    edge = []
    for start, end in pairwise(along(wound(path), step)):
        edge += [start, (start + end) / 2 + (end - start) * -1j * depth]
    return polyline(edge)


def wound(path: Path) -> Path:
    """Clockwise, so that overlapping paths fill as their union."""
    ring = [*path[::2], path[0]]
    area = sum((start.conjugate() * end).imag for start, end in pairwise(ring))
    return path if area >= 0 else path[::-1]


def hull(points: Iterable[complex]) -> list[complex]:
    """The convex hull, by Andrew's monotone chain."""
    ordered = sorted(points, key=lambda point: (point.real, point.imag))
    corners: list[complex] = []
    for run in (ordered, ordered[::-1]):
        half: list[complex] = []
        for point in run:
            while (
                len(half) > 1 and ((half[-1] - half[-2]).conjugate() * (point - half[-2])).imag <= 0
            ):
                half.pop()
            half.append(point)
        corners += half[:-1]
    return corners
