"""A room behind the figures: walls, floor and furniture."""

from fairycraft.painting.collage.cutout import line, oval, shade, shape, tinted
from fairycraft.painting.collage.view import View
from fairycraft.painting.colours import mix

_DADO, _CEILING = 72, 196  # centimetres up the wall
_BOARDS, _TRIM = "#ddb583", "#fdf6e6"


def room(view: View) -> str:
    place = view.place
    wall = view.random("wall").choice(place.walls)
    svg = shape(view.across(view.top - 5, view.bottom + 5), wall) + _pattern(view, wall)
    svg += _dado(view, wall) + _floor(view, wall)
    pieces = view.row()
    if place.high:
        step = 144 if place.high == "bunting" else 330
        spots = ((n + 0.25) * step for n in view.steps(step))
        pieces += "".join(view.hung(place.high, x, -_CEILING) for x in spots)
    # A little paler than the figures, so that they stand out.
    svg += tinted(pieces + _rug(view), wall, 0.2 + view.composition.camera.haze)
    return svg + (_arch(view, place.arch) if place.arch else "")


def _pattern(view: View, wall: str) -> str:
    pattern = view.random("pattern").choice(view.place.patterns)
    rows = range(int(view.top // 30) - 1, 0)
    upright = "".join(f"M{n * 30} {view.top:.0f}V0" for n in view.steps(30))
    spots = [((n + row % 2 / 2) * 36, row * 30) for row in rows for n in view.steps(36)]
    pale, dark = mix(wall, "#ffffff", 0.4), mix(wall, "#4a2c3a", 0.1)
    level = "".join(f"M{view.left:.0f} {row * 30}H{view.right:.0f}" for row in rows)
    match pattern:
        case "stripes":
            return line(upright, pale, 11, 0.6)
        case "planks":
            return line(upright, dark, 1.5)
        case "tiles":
            return line(upright + level, pale, 1.5)
        case "dots":
            return line("".join(f"M{x} {y}h0" for x, y in spots), pale, 6)
        case "diamonds":
            return shape("".join(f"M{x} {y}l4 6l-4 6l-4-6z" for x, y in spots), pale)
        case "stone":
            return line(level + "".join(f"M{x} {y}v30" for x, y in spots), dark, 1.2, 0.7)
    return ""


def _dado(view: View, wall: str) -> str:
    if view.place.dado == "none":
        return ""
    if view.place.dado == "tiles":
        height, colour = 108, mix(wall, "#8cc4d4", 0.45)
        joints = "".join(f"M{n * 18} {-height}V0" for n in view.steps(18))
        joints += "".join(f"M{view.left:.0f} {-y}H{view.right:.0f}" for y in range(0, height, 18))
        detail = line(joints, "#ffffff", 1.2, 0.8)
    else:
        height, colour = _DADO, mix(wall, "#8a6a70", 0.18)
        panels = "".join(f"M{n * 48 + 7} -18h34v-42h-34z" for n in view.steps(48))
        detail = line(panels, mix(colour, "#ffffff", 0.25), 1.5)
    trims = view.across(-height - 4, -height) + view.across(-8, 0)
    return shape(view.across(-height, 0), colour) + detail + shape(trims, _TRIM)


def _floor(view: View, wall: str) -> str:
    place, deepest = view.place, max(view.bottom, 0) + 5
    plain = {"boards": _BOARDS, "chequered": "#f3ead8", "plain": "#cdb596"}[place.floor]
    colour = place.ground or plain
    svg = shape(view.across(0, deepest), colour)

    def spread(x: float, y: float) -> str:
        """A point on the floor, whose lines part as they come nearer."""
        return f"{x * (1 + y / 170):.1f} {y:.1f}"

    if place.floor == "boards":
        joints = "".join(f"M{n * 30} 0L{spread(n * 30, deepest)}" for n in view.steps(30, 60))
        svg += line(joints, shade(colour), 1.1, 0.7)
    elif place.floor == "chequered":
        tiles, y, row = "", 0.0, 0
        while y < deepest:
            below = y + 13 + y * 0.16
            for x in (n * 40 for n in view.steps(40, 60) if (n + row) % 2):
                corners = ((x, y), (x + 40, y), (x + 40, below), (x, below))
                tiles += "M" + "L".join(spread(*corner) for corner in corners) + "z"
            y, row = below, row + 1
        svg += shape(tiles, mix(wall, "#8a8a96", 0.25), 0.7)
    return svg + shape(view.across(0, 12), "#4a2c3a", 0.08)


def _rug(view: View) -> str:
    if not view.place.rug:
        return ""
    colour = view.random("rug").choice(("#d0786c", "#74a2ba", "#8bae7e", "#b08cbc"))
    rings = ((1, colour), (0.9, "#f6e8c8"), (0.84, mix(colour, "#f6e8c8", 0.3)))
    middle = view.ground * 0.92
    return "".join(oval(0, middle, 175 * ring, middle * 0.42 * ring, fill) for ring, fill in rings)


def _arch(view: View, rock: str) -> str:
    """Rock or earth, closing in from the corners."""
    width, height = view.right - view.left, -view.top
    middle, svg = (view.left + view.right) / 2, ""
    for size, colour in ((0.92, mix(rock, view.place.walls[0], 0.5)), (1.08, rock)):
        across, up = width * 0.5 * size, height * size
        mouth = (
            f"M{middle - across} 14C{middle - across} {-up * 0.7} {middle - across * 0.7} {-up} "
            f"{middle} {-up}S{middle + across} {-up * 0.7} {middle + across} 14"
        )
        svg += shape(
            f"{mouth}H{view.right + width}V{view.top - height}H{view.left - width}V14z", colour
        )
    return svg
