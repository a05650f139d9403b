"""The land and water behind the figures, from the skyline to the flowers at their feet."""

from fairycraft.painting.collage.art import drawing
from fairycraft.painting.collage.cutout import line, oval, shade, shape, tinted
from fairycraft.painting.collage.view import View
from fairycraft.painting.colours import mix

WATER = "#74c0e0"

_HORIZON = -46  # centimetres, like every length here
_SNOW, _GRASS, _DEEP_WATER = "#f6f9fd", "#a8cd72", "#55a8d4"


def land(view: View, haze: str) -> str:
    place, more = view.place, view.composition.camera.haze
    if place.groundless and place.airless:
        return ""
    if place.groundless:
        clouds = _far(view, view.bottom + 10, 1.5) + _far(view, view.bottom + 50, 2.2)
        return tinted(clouds, haze, 0.2)
    ground = _ground_colour(view)
    hills = "#cfdfee" if view.is_snowy else place.hills
    if place.water in ("sea", "open"):
        svg = shape(view.across(-96, view.bottom + 5), _DEEP_WATER)
        svg += tinted(_far(view, -88, 0.32), haze, 0.2) + _band(view, -58, 5, WATER, 70)
        svg += _ripples(view, -80, view.bottom if place.water == "open" else -24)
        if place.water == "open":
            return svg
        svg += _band(view, -20, 6, "#eef9fb", 110) + _band(view, -12, 5, ground, 150)
    else:
        is_pale = place.skyline == "flats" and view.composition.time != "night"
        svg = tinted(_skyline(view), haze, 0.5 if is_pale else 0.15)
        if place.skyline != "flats":
            svg += _band(view, _HORIZON - 62, 34, mix(hills, haze, 0.5), 300)
        svg += _band(view, _HORIZON - 24, 18, mix(hills, haze, 0.18), 240)
        svg += _band(view, _HORIZON, 4, mix(ground, hills, 0.4), 200)
        svg += tinted(_far(view, _HORIZON + 10, 0.3 + place.thickness / 90), haze, 0.3 + more / 2)
        svg += _band(view, -16, 6, ground, 260)
        svg += _band(view, view.ground * 1.05, 12, mix(ground, hills, 0.2), 280) + _way(view)
    if place.fence:
        step = drawing(place.fence).width * 0.68
        fence = "".join(view.piece(place.fence, n * step, -10, 0.7) for n in view.steps(step))
        svg += tinted(fence, haze, 0.15 + more)
    bay = view.composition.water if place.water == "sea" else None
    row = view.row(bay and (view.x(bay[0]), view.x(bay[1])))
    svg += water(view) + tinted(row, haze, 0.1 + 0.7 * more)
    return svg + _sides(view) + _strewn(view) + _foreground(view)


def water(view: View) -> str:
    """A river or a pond behind the figures, and the bay that comes forward to any swimmer."""
    kind, reach = view.place.water, view.composition.water
    near, svg = view.ground * 0.66, ""
    if kind in ("river", "pond"):
        if kind == "pond":
            svg += oval(0, near / 2 + 8, 330, near / 2 - 4, WATER)
        else:
            svg += _band(view, 14, 0 if view.place.walls else 3, WATER, 170, until=near)
        svg += _ripples(view, 24, near - 12, 260 if kind == "pond" else None)
    if reach:
        left, right = view.x(reach[0]), view.x(reach[1])
        if kind:
            top, foot = -24 if kind == "sea" else near / 2, view.bottom + 40
            shore = f"M{left - 60} {top}C{left + 20} {near} {left - 10} {near} {left - 30} {foot}"
            shore += f"H{right + 30}C{right + 10} {near} {right - 20} {near} {right + 60} {top}z"
            svg += shape(shore, WATER)
        else:
            svg += oval((left + right) / 2, view.ground * 0.9, (right - left) / 2 + 30, near, WATER)
    if kind == "pond":
        for x, random in view.scattered("lilies", 120, 40):
            y = random.uniform(0.45, 0.8) * near
            svg += view.piece("lily", x, y, 0.55) if abs(x) < 240 else ""
    return svg


def _ground_colour(view: View) -> str:
    if view.is_snowy:
        return _SNOW
    season = view.random("season").choice(("#e9d970", "#6fbf8f"))
    return view.place.ground or mix(_GRASS, season, 0.15)


def _band(
    view: View, top: float, swell: float, colour: str, step: float, until: float | None = None
) -> str:
    """Everything below a rolling line."""
    crests = [
        (n * step, top + (-1) ** n * swell * view.random(f"{step} {n}").uniform(0.3, 1))
        for n in view.steps(step)
    ]
    curves = "".join(f"S{x - step / 2} {y:.1f} {x} {y:.1f}" for x, y in crests[1:])
    foot = until or max(view.bottom, top + swell) + 5
    return shape(f"M{crests[0][0]} {foot}V{crests[0][1]:.1f}{curves}V{foot}z", colour)


def _skyline(view: View) -> str:
    if not (name := view.place.skyline):
        return ""
    return "".join(
        view.piece(name, x, _HORIZON, random.uniform(0.42, 0.7), random.randrange(4))
        for x, random in view.scattered("skyline", drawing(name).width * 0.5, 300)
    )


def _far(view: View, y: float, size: float) -> str:
    place = view.place
    spots = view.scattered(f"far {size}", 600 / place.thickness, 100) if place.far else ()
    pieces = sorted(
        (random.uniform(-4, 8), random.choice(place.far), x, random.uniform(0.8, 1.15))
        for x, random in spots
    )
    return "".join(
        view.piece(name, x, y + depth, size * scale, round(x) % 4)
        for depth, name, x, scale in pieces
    )


def _ripples(view: View, top: float, bottom: float, reach: float | None = None) -> str:
    marks = ""
    for row in range(max(1, round((bottom - top) / 45))):
        for x, random in view.scattered(f"ripples {row}", 110, 0):
            y = min(top + (row + random.random()) * 45, bottom)
            marks += f"M{x:.0f} {y:.0f}q7 5 14 0q7 5 14 0" if abs(x) < (reach or 1e6) else ""
    return line(marks, "#ffffff", 1.6, 0.65)


def _way(view: View) -> str:
    near, foot = view.ground, max(view.bottom, view.ground) + 10
    match view.place.way:
        case "path":
            outline = f"M-14 -18C-110 {near * 0.2} -20 {near * 0.4} -300 {foot}H260"
            outline += f"C150 {near * 0.4} -10 {near * 0.25} 16 -18z"
            return shape(outline, "#e3e9f3" if view.is_snowy else "#ecdaab")
        case "road":
            is_driven = bool(view.place.vessel)
            top, bottom = (26, foot) if is_driven else (26, near * 0.68)
            dashes = "".join(f"M{n * 80} {(top + bottom) / 2:.0f}h36" for n in view.steps(80))
            kerbs = view.across(top - 4, top) + view.across(bottom, bottom + 5)
            road = shape(view.across(top, bottom), "#d4dae4" if view.is_snowy else "#9a9dab")
            return road + line(dashes, "#fbf3e0", 3) + shape(kerbs, "#efe9de")
        case "platform":
            edge = shape(view.across(30, 36), "#f6cd55")
            return (
                shape(view.across(2, 24), "#8f8a8c") + shape(view.across(8, 12), "#5f586c") + edge
            )
        case "pitch":
            stripes = "".join(view.across(y, y + 22) for y in range(20, int(foot), 44))
            marks = f"M{view.left} 14H{view.right}M-260 14L-330 {near * 0.6}H60L20 14"
            return shape(stripes, shade(_ground_colour(view)), 0.3) + line(marks, "#ffffff", 2.5)
    return ""


def _sides(view: View) -> str:
    """Tall trees, half out of the picture, that frame it."""
    name = view.place.sides
    edges = (view.left - 20, view.right + 20) if name else ()
    return "".join(view.hung(name, x, view.ground * 0.55, 1.6) for x in edges)


def _strewn(view: View) -> str:
    names = () if view.is_snowy else view.place.near
    reach, svg = view.composition.water, ""
    nearest = 0.8 if view.place.water in ("river", "pond") else 0.25
    for row, (start, end) in enumerate(((nearest, 0.9), (1.0, 1.5)) if names else ()):
        for x, random in view.scattered(f"near {row}", 88, 20):
            depth = random.uniform(start, end)
            is_wet = reach and view.x(reach[0]) - 50 < x < view.x(reach[1]) + 50
            is_trodden = view.place.way in ("path", "road") and abs(x) < 220 * depth
            piece = random.choice(names), x, view.ground * depth, 0.4 + 0.4 * depth
            if not (is_wet or is_trodden or view.is_in_the_way(*piece)):
                svg += view.piece(*piece)
    return svg


def _foreground(view: View) -> str:
    """Large, dark plants in the bottom corners, which give the picture depth."""
    names, composition = view.place.foreground if view.place.near else (), view.composition
    if not names or view.is_snowy or composition.framing.vignette:
        return ""
    svg, unit = "", composition.camera.span / 500
    wet = composition.water or (1, 0)
    for edge, way in ((0, 1), (1, -1)):
        random = view.random(f"foreground {edge} {composition.camera.pan}")
        count = round(random.choice((2, 4)) * composition.framing.aspect)
        for n in range(0 if wet[0] - 0.2 < edge < wet[1] + 0.2 else count):
            name = names[n % len(names)]
            height = (105 - 62 * n / count) * random.uniform(0.8, 1.1) * unit
            x = view.x(edge) + way * (8 + 30 * n) * unit
            scale = height / max(drawing(name).height, 42)
            if not view.is_in_the_way(name, x, view.bottom + 8 * unit, scale):
                svg += view.piece(name, x, view.bottom + 8 * unit, scale, n)
    return tinted(svg, "#24504a", 0.14)
