"""The time of day and the weather: the sky, its light on the land, and what falls from it."""

from dataclasses import dataclass
from random import Random

from fairycraft.book.scene import Scene
from fairycraft.painting.collage.art import Place, gallery
from fairycraft.painting.collage.casting import Casting
from fairycraft.painting.collage.cutout import Frame, line, mix, oval, tinted

# The sky overhead and at the horizon, the light's colour, and how much of it the land takes.
_TIMES = {
    "day": ("#8fcbec", "#e9f5ee", "#ffffff", 0),
    "sunrise": ("#a9c6ea", "#ffe0b5", "#ffc9a3", 0.14),
    "sunset": ("#b793c6", "#ffc478", "#f59a62", 0.17),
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
    def of(cls, scene: Scene, place: Place) -> "Light":
        overhead, horizon, colour, strength = _TIMES[scene.time]
        if place.airless:
            return cls("#171c45", "#39407c", colour, 0)
        if place.water == "under":
            return cls("#5cbcd6", "#b9ebe6", "#6cc4d6", 0.12)
        if scene.time == "night" or not (gloom := _GLOOM.get(scene.weather)):
            return cls(overhead, horizon, colour, strength)
        greyed = mix(overhead, "#68738c", gloom), mix(horizon, "#b4bcc8", gloom)
        return cls(*greyed, "#59678a", gloom * 0.25)

    def on(self, svg: str, exposure: float = 1) -> str:
        return tinted(svg, self.colour, self.strength * exposure)


def sky(scene: Scene, casting: Casting, light: Light, frame: Frame, random: Random) -> str:
    width, height = frame.width, frame.height
    svg = (
        f'<linearGradient id="sky" x2="0" y2=".55"><stop stop-color="{light.overhead}"/>'
        f'<stop offset="1" stop-color="{light.horizon}"/></linearGradient>'
        f'<rect width="{width}" height="{height}" fill="url(#sky)"/>'
    )
    specks = [(random.random() * width, random.random() ** 1.4 * height * 0.55) for _ in range(44)]
    if casting.place.water == "under":
        bubbles = ((x, y, random.uniform(4, 14)) for x, y in specks[:24])
        return svg + "".join(oval(x, y, size, size, "#ffffff", 0.35) for x, y, size in bubbles)

    gloom = _GLOOM.get(scene.weather, 0)
    if casting.place.airless or (scene.time == "night" and not gloom):
        stars = ((x, y, random.uniform(1.5, 4)) for x, y in specks)
        svg += "".join(oval(x, y, size, size, "#fdf1bd") for x, y, size in stars)
    slots = [width * (share + random.uniform(-0.05, 0.05)) for share in (0.26, 0.43, 0.6, 0.77)]
    random.shuffle(slots)
    if casting.place.airless:
        return svg + gallery()["earth"].cutout(random).at(slots[0], height * 0.24)
    lamp = gallery()["moon" if scene.time == "night" else "sun"]
    low = scene.time in ("sunrise", "sunset")
    if scene.time == "day" and lamp not in casting.things and random.random() < 0.5:
        lamp = gallery()["swallows"]  # a sun on every page grows dull
    if not gloom and not any(figure.art and figure.art.role == "sky" for figure in casting.figures):
        svg += lamp.cutout(random).scaled(1.2).at(slots[0], height * (0.38 if low else 0.23))
    for x in slots[1:3] if not gloom else [width * share / 5 for share in range(6)]:
        cloud = gallery()["cloud"].cutout(random).scaled(random.uniform(0.9, 1.5) + gloom)
        drawn = cloud.mirrored(random.random() < 0.5).at(x, height * random.uniform(0.12, 0.26))
        svg += light.on(tinted(drawn, "#66708a", gloom * 0.7), 1.4)
    extras = [art for art in casting.things_for("sky") if art.name not in ("sun", "moon", "cloud")]
    return svg + "".join(art.cutout(random).at(slots[3], height * 0.28) for art in extras[:1])


def weather(scene: Scene, frame: Frame, random: Random) -> str:
    """Rain, snow or wind, in front of the scenery."""
    spots = [(random.random() * frame.width, random.random() * frame.height) for _ in range(110)]
    if scene.weather == "snow":
        flakes = ((x, y, random.uniform(3, 7)) for x, y in spots)
        return "".join(oval(x, y, size, size, "#ffffff", 0.92) for x, y, size in flakes)
    if scene.weather in ("rain", "storm"):
        slant = -16 if scene.weather == "storm" else -6
        return "".join(line(f"M{x} {y}l{slant} 28", "#eaf4fd", 3, 0.65) for x, y in spots)
    if scene.weather == "wind":
        gust = "q60 -22 120 0t110 -6a20 20 0 1 0 -26 -22"
        return "".join(line(f"M{x - 120} {y * 0.6}{gust}", "#ffffff", 4, 0.8) for x, y in spots[:6])
    return ""
