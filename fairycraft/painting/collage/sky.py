"""The time of day and the weather: the sky, its light on the land, and what falls from it."""

from dataclasses import dataclass

from fairycraft.painting.collage.cutout import line, lit, oval, shape, tinted
from fairycraft.painting.collage.view import HEIGHT, View
from fairycraft.painting.colours import mix

# The sky overhead and at the horizon, and the light's colour.
_TIMES = {
    "day": ("#97d0ee", "#eaf6ee", "#ffffff"),
    "sunrise": ("#b0cbec", "#ffe0b5", "#ffeedd"),
    "sunset": ("#c39ecb", "#ffc478", "#ffd9b8"),
    "night": ("#222f68", "#5f74b8", "#7288d4"),
}
_LAMPLIGHT, _DUSK_INDOORS, _SKY_BANDS = "#ffe3a0", "#989adc", 48
_GLOOM = {"cloudy": 0.3, "snow": 0.3, "rain": 0.55, "storm": 0.85}


@dataclass(frozen=True)
class Light:
    overhead: str
    horizon: str
    colour: str

    @classmethod
    def of(cls, view: View) -> "Light":
        time, weather, place = view.composition.time, view.composition.weather, view.place
        overhead, horizon, colour = _TIMES[time]
        if place.airless:
            return cls("#171c45", "#39407c", "#ffffff")
        if place.water == "under":
            return cls("#4fb2d2", "#b2e6e2", "#dcf6fc")
        if time == "night" and place.walls:  # lamps are lit, except where people sleep
            lit_share = (0.1 if place.seat == "bed" else 0.55) + 1.5 * view.composition.camera.haze
            return cls(overhead, horizon, mix(_DUSK_INDOORS, "#ffe8d0", min(lit_share, 1)))
        if time != "night" and (gloom := _GLOOM.get(weather)):
            overhead, horizon = mix(overhead, "#68738c", gloom), mix(horizon, "#b4bcc8", gloom)
            colour = mix(colour, "#a9b6d6", gloom * 0.6)
        return cls(overhead, horizon, mix(colour, "#ffffff", 0.7 if place.walls else 0))

    def on(self, svg: str, exposure: float = 1) -> str:
        colour = mix("#ffffff", self.colour, exposure)
        return svg if colour == "#ffffff" else lit(svg, colour)


def glow(view: View) -> str:
    """At night, a pool of light round the figures, from a lamp or from the moon."""
    areas = [one.area for one in view.composition.elements if one.figure]
    place = view.place
    if view.composition.time != "night" or not areas or place.groundless or place.airless:
        return ""
    left, right = view.x(min(one.left for one in areas)), view.x(max(one.right for one in areas))
    across = (right - left) / 2 + 90
    y, down = (-20, 105) if place.walls else (view.ground * 0.92, view.ground * 0.36)
    rings = (0.75, 0.9, 1.05, 1.2)
    return "".join(
        oval((left + right) / 2, y, across * ring, down * ring, _LAMPLIGHT, 0.075) for ring in rings
    )


def sky(view: View, light: Light) -> str:
    composition, place = view.composition, view.place
    end = 1 if place.groundless else min(max(composition.camera.back - 0.1, 0.2), 1)
    svg = shape(view.across(view.top - 5, view.bottom + 5), light.horizon)
    for n in range(_SKY_BANDS):
        band = view.across(view.y(end * (n - 1) / _SKY_BANDS), view.y(end * (n + 1) / _SKY_BANDS))
        svg += shape(band, mix(light.overhead, light.horizon, n / _SKY_BANDS))
    unit, random = composition.camera.span / HEIGHT, view.random(composition.camera.pan)
    count = round(50 * composition.framing.aspect)
    spots = [(view.x(random.random()), view.y(random.random() * end)) for _ in range(count)]
    spots = [(x, y) for x, y in spots if not view.is_under_words(x, y, x, y)]
    if place.water == "under":
        beams = "".join(f"M{n * 190} {view.top}h50L{n * 190 - 20} 0h-90z" for n in view.steps(190))
        bubbles = ((x, y, random.uniform(4, 13) * unit) for x, y in spots[::3])
        svg += shape(beams, "#ffffff", 0.12)
        return svg + "".join(oval(x, y, size, size, "#ffffff", 0.4) for x, y, size in bubbles)

    gloom = _GLOOM.get(composition.weather, 0)
    if place.airless or (composition.time == "night" and not gloom):
        stars = ((x, y, random.uniform(1.5, 4.5) * unit) for x, y in spots)
        svg += "".join(oval(x, y, size, size, "#fdf1bd") for x, y, size in stars)
    props = (one.prop or (one.figure and one.figure.body) for one in composition.elements)
    staged = {prop.art for prop in props if prop}
    lamp = "earth" if place.airless else "moon" if composition.time == "night" else "sun"
    if lamp == "sun" and composition.time == "day" and random.random() < 0.5:
        lamp = "swallows"  # a sun on every page grows dull
    if (place.airless or not gloom) and not staged & {"sun", "moon", "earth"}:
        height = end * 0.85 if composition.time in ("sunrise", "sunset") else 0.2
        sides = random.sample((0.16, 0.84), 2)
        lamps = (view.hung(lamp, view.x(side), view.y(height), unit * 1.1) for side in sides)
        svg += next(filter(None, lamps), "")
    if place.airless:
        for x, own in view.scattered("planets", 420 * unit, 0) if place.groundless else ():
            name, y = own.choice(place.far), view.y(own.uniform(0.55, 0.98))
            svg += tinted(view.hung(name, x, y, own.uniform(0.7, 1.5) * unit), light.horizon, 0.35)
        return svg
    for x, own in view.scattered("clouds", (190 if gloom else 430) * unit, 100):
        scale = (own.uniform(0.8, 1.4) + gloom) * unit
        cloud = view.hung("cloud", x, view.y(own.uniform(0.1, 0.5) * end + 0.04), scale)
        svg += light.on(tinted(cloud, "#66708a", gloom * 0.7))
    if composition.weather == "storm":
        svg += view.hung("lightning", view.x(0.8), view.y(0.36), unit * 2.2)
    return svg


def weather(view: View) -> str:
    """Rain, snow or wind, in front of the scenery."""
    kind, unit = view.composition.weather, view.composition.camera.span / HEIGHT
    if view.place.airless or view.place.water == "under":
        return ""
    random, count = view.random("weather"), round(130 * view.composition.framing.aspect)
    spots = [(view.x(random.random()), view.y(random.random())) for _ in range(count)]
    spots = [(x, y) for x, y in spots if not view.is_under_words(x, y, x + 40, y + 20)]
    if kind == "snow":
        flakes = ((x, y, random.uniform(3, 8) * unit) for x, y in spots)
        return "".join(oval(x, y, size, size, "#ffffff", 0.92) for x, y, size in flakes)
    if kind in ("rain", "storm"):
        slant = (-16 if kind == "storm" else -6) * unit
        drops = "".join(f"M{x:.0f} {y:.0f}l{slant:.1f} {32 * unit:.1f}" for x, y in spots)
        return line(drops, "#eef6fd", 3.5 * unit, 0.75)
    if kind == "wind":
        gust = "q30 -11 60 0t55 -3a10 10 0 1 0 -13 -11"
        gusts = "".join(f"M{x - 60:.0f} {y:.0f}{gust}" for x, y in spots[::10] if y < 0)
        return line(gusts, "#ffffff", 4.5 * unit, 0.85)
    return ""
