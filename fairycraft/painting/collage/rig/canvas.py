"""Collects a figure's shapes from back to front, and writes them as SVG."""

from dataclasses import dataclass, field
from zlib import crc32

from fairycraft.painting.collage.cutout import Cutout, outline_of
from fairycraft.painting.collage.rig.geometry import Axes, Shape, clockwise, on_curve, wound


@dataclass
class Canvas:
    """Its contents are scaled and turned as a whole when the figure is placed."""

    scale: float = 1
    turn: float = 0
    outline: float = 0.75
    points: list[complex] = field(default_factory=list)  # on the edges of all that is drawn
    _svg: list[str] = field(default_factory=list)
    _clips: set[str] = field(default_factory=set)

    def solid(self, shape: Shape, colour: str) -> None:
        """Filled, with one outline round the whole shape."""
        stroke = _stroke(outline_of(colour), 2 * self.outline)
        self._add(shape, f'd="{_closed(shape)}" fill="{colour}" {stroke} paint-order="stroke"')

    def flat(self, shape: Shape, colour: str, opacity: float = 1) -> None:
        self._add(shape, f'd="{_closed(shape)}" fill="{colour}" fill-opacity="{opacity}"')

    def line(self, shape: Shape, colour: str, width: float) -> None:
        self._add(shape, f'd="{_data(shape, "")}" fill="none" {_stroke(colour, width)}')

    def inside(self, clip: Shape, shape: Shape, colour: str, opacity: float = 1) -> None:
        """Filled only where it overlaps `clip`."""
        data = _closed(clip)
        name = f"clip{crc32(data.encode()):x}"  # the same in any picture that shares a page
        if name not in self._clips:
            self._clips.add(name)
            self._svg.append(f'<clipPath id="{name}"><path d="{data}"/></clipPath>')
        paint = f'fill="{colour}" fill-opacity="{opacity}" clip-path="url(#{name})"'
        self._svg.append(f'<path d="{_closed(shape)}" {paint}/>')

    def paste(
        self, cutout: Cutout, at: complex, grip: float = 0, angle: float | None = None
    ) -> None:
        """At its own size, and upright unless given an angle. `grip` is a share of its height."""
        angle = -self.turn if angle is None else angle
        axes = Axes.at(at, 1 / self.scale, angle).within(grip * cutout.height * 1j)
        half, top = cutout.width / 2, cutout.height * -1j
        self.points += map(axes, (-half, half, top - half, top + half))
        self._svg.append(_group(axes, cutout.svg))

    def lowest(self, start: int = 0) -> float:
        """Once turned, of the points from this one on."""
        turn = clockwise(self.turn)
        return max((point * turn).imag for point in self.points[start:])

    def svg(self, axes: Axes) -> str:
        return _group(axes, "".join(self._svg))

    def _add(self, shape: Shape, attributes: str) -> None:
        self.points += (point for path in shape for point in on_curve(path))
        self._svg.append(f"<path {attributes}/>")


def _group(axes: Axes, svg: str) -> str:
    matrix = " ".join(f"{one.real:.4f} {one.imag:.4f}" for one in (axes.x, axes.y, axes.origin))
    return f'<g transform="matrix({matrix})">{svg}</g>'


def _stroke(colour: str, width: float) -> str:
    ends = 'stroke-linecap="round" stroke-linejoin="round"'
    return f'stroke="{colour}" stroke-width="{width:.2f}" {ends}'


def _closed(shape: Shape) -> str:
    return _data(list(map(wound, shape)), "Z")


def _data(shape: Shape, end: str) -> str:
    paths = ([f"{point.real:.1f} {point.imag:.1f}" for point in path] for path in shape)
    return "".join(f"M{path[0]}C{' '.join(path[1:])}{end}" for path in paths)
