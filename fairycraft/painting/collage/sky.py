"""The time of day and the weather: the sky, its light on the land, and what falls from it."""

from dataclasses import dataclass

from fairycraft.painting.collage.cutout import line, oval, shape, tinted
from fairycraft.painting.collage.view import HEIGHT, View
from fairycraft.painting.colours import mix

# The sky overhead and at the horizon, the light's colour, and how much of it the land takes.
_TIMES = {
    "day": ("#97d0ee", "#eaf6ee", "#ffffff", 0),
    "sunrise": ("#b0cbec", "#ffe0b5", "#ffc9a3", 0.14),
    "sunset": ("#c39ecb", "#ffc478", "#f59a62", 0.17),
    "night": ("#27346b", "#5a6ca8", "#2c3f85", 0.42),
}
_GLOOM = {"cloudy": 0.3, "snow": 0.3, "rain": 0.55, "storm": 0.85}


@dataclass(frozen=True)
class Light:
    overhead: str
    horizon: str
    colour: str
    strength: float

    @classmethod
    def of(cls, view: View) -> "Light":
        time, weather = view.composition.time, view.composition.weather
        overhead, horizon, colour, strength = _TIMES[time]
        if view.place.airless:
            return cls("#171c45", "#39407c", colour, 0)
        if view.place.water == "under":
            return cls("#4fb2d2", "#b2e6e2", "#6cc4d6", 0.12)
        if time == "night" or not (gloom := _GLOOM.get(weather)):
            return cls(overhead, horizon, colour, strength)
        greyed = mix(overhead, "#68738c", gloom), mix(horizon, "#b4bcc8", gloom)
        return cls(*greyed, "#59678a", gloom * 0.25)

    def on(self, svg: str, exposure: float = 1) -> str:
        return tinted(svg, self.colour, self.strength * exposure) if self.strength else svg


def sky(view: View, light: Light) -> str:
    composition, place = view.composition, view.place
    end = 1 if place.groundless else min(max(composition.camera.back - 0.1, 0.2), 1)
    svg = (
        f'<linearGradient id="sky" x2="0" y2="{end:.2f}"><stop stop-color="{light.overhead}"/>'
        f'<stop offset="1" stop-color="{light.horizon}"/></linearGradient>'
    )
    svg += shape(view.across(view.top - 5, view.bottom + 5), "url(#sky)")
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
        svg += view.hung(lamp, view.x(random.choice((0.16, 0.84))), view.y(height), unit * 1.1)
    if place.airless:
        return svg
    for x, own in view.scattered("clouds", (190 if gloom else 430) * unit, 100):
        scale = (own.uniform(0.8, 1.4) + gloom) * unit
        cloud = view.hung("cloud", x, view.y(own.uniform(0.1, 0.5) * end + 0.04), scale)
        svg += light.on(tinted(cloud, "#66708a", gloom * 0.7), 1.6)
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
