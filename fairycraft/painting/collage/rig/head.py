"""A head, of a person or an animal, with its face, hair and hat."""

from dataclasses import dataclass
from functools import cached_property

from fairycraft.painting.collage.rig.geometry import Axes, oval, polyline
from fairycraft.painting.collage.rig.model import Model
from fairycraft.painting.collage.rig.parts import Brush, Part, parts
from fairycraft.painting.colours import lightness

RADIUS = 50  # of every head, in its own coordinates
_DROOP = 28


@dataclass(frozen=True)
class Head:
    model: Model
    brush: Brush
    axes: Axes

    @cached_property
    def part(self) -> Part:
        return parts("head")["person"] | (self.model.part("head", "person") or {})

    def spot(self, name: str) -> complex:
        return self.axes(complex(*self.part[name][:2]))

    def draw_back(self) -> None:
        """What hangs behind the body."""
        self.brush.draw(self._hat, "back", self._hat_axes)
        for part in (self._hair, *self._extras):
            self.brush.draw(part, "back", self.axes)

    def draw(self) -> None:
        brush, axes = self.brush, self.axes
        for extra in self._extras:
            brush.draw(extra, "behind", axes)
        brush.draw(self._hat, "behind", self._hat_axes)
        self._ears("art")
        brush.draw(self.part, "art", axes)
        if self.model.species is None:
            self._complexion()
        draw_face(self.model, brush, axes, self.part)
        brush.draw(self.part, "over", axes)
        self._ears("over")
        self._fringe()
        for extra in self._extras:
            brush.draw(extra, "over", axes)
        if self.model.look.glasses:
            self._glasses()
        brush.draw(self._hat, "art", self._hat_axes)
        if worn := self.model.worn:
            brush.canvas.paste(worn, self.spot("hat"), 0.22, axes.angle)

    @cached_property
    def _hat(self) -> Part:
        name = "none" if self.model.worn else self.model.look.headwear or "none"
        return parts("headwear")[name]

    @property
    def _hat_axes(self) -> Axes:
        x, y, scale = self.part["hat"]
        if self._hat.get("hides") == "ears":  # it goes round the face
            return self.axes
        rise = 0 if "hides" in self._hat else self._hair.get("rise", 0)
        return self.axes.within(complex(x, y - rise), scale).within(RADIUS * 1j)

    @cached_property
    def _hair(self) -> Part:
        look, styles = self.model.look, parts("hair")
        if (
            self.model.species
            or look.hair_length == "none"
            or self._hat.get("hides") in ("hair", "ears")
        ):
            return styles["none"]
        style = look.hairstyle if look.hairstyle not in (None, "loose") else look.hair_length
        if look.age == "baby" and style == "short":
            return styles["baby"]
        if self._hat.get("hides") == "crown" and style in ("bun", "spiky"):
            style = "short"
        return styles.get(f"{style} {look.hair_texture}") or styles[style or "short"]

    @cached_property
    def _extras(self) -> list[Part]:
        species, is_young = self.model.species, self.model.look.age in ("baby", "child")
        names = species.parts.get("extras", "").split(", ") if species else []
        extras = [parts("extras")[name] for name in names if name]
        return [extra for extra in extras if not (is_young and extra.get("grown"))]

    def _ears(self, layer: str) -> None:
        if ear := self.model.part("ears"):
            near_x, near_y, far_x, far_y, scale = self.part["ears"]
            droop = _DROOP if self.model.is_low and not ear.get("fixed") else 0
            far = self.axes.within(complex(far_x, far_y), scale * 0.94, droop).mirrored()
            near = self.axes.within(complex(near_x, near_y), scale, -droop)
            if layer == "art":
                self.brush.draw(ear, "art" if "art" in ear else "over", far)
            self.brush.draw(ear, layer, near)

    def _complexion(self) -> None:
        look, marks = self.model.look, parts("marks")
        if look.age == "old":
            self.brush.draw(marks["wrinkles"], "art", self.axes)
        if look.freckles:
            self.brush.draw(marks["freckles"], "art", self.axes)
        if look.facial_hair:
            self.brush.draw(parts("beard")[look.beard or "short"], "art", self.axes)

    def _fringe(self) -> None:
        look, marks = self.model.look, parts("marks")
        if self.model.species is None:
            if look.facial_hair:
                self.brush.draw(parts("beard")[look.beard or "short"], "over", self.axes)
            name = self._hair.get("fringe", "")
            fringe = parts("fringe").get(f"{name} {look.hair_texture}") or parts("fringe").get(name)
            self.brush.draw(fringe, "art", self.axes)
            self.brush.draw(self._hair, "over", self.axes)
            if self._hat.get("hides") != "ears" and (look.hearing_aid or "ears" not in self._hair):
                self.brush.draw(marks["ear"], "art", self.axes)
        if look.hearing_aid and self._hat.get("hides") != "ears":
            self.brush.draw(marks["hearing aid"], "art", self.axes)

    def _glasses(self) -> None:
        near_x, near_y, far_x, far_y, scale = self.part["eyes"]
        near, far, radius = complex(near_x, near_y), complex(far_x, far_y), 15 * scale
        lenses = self.axes.shape([oval(near, radius), oval(far, radius * 0.92, radius)])
        bars = [[near + radius, far - radius * 0.92], [near - radius, near - radius - 22 - 4j]]
        colour = "#e9c46a" if lightness(self.brush.palette["skin"]) < 0.36 else "#4a3540"
        self.brush.canvas.flat(lenses, "#ffffff", 0.16)
        frames = lenses + self.axes.shape(list(map(polyline, bars)))
        self.brush.canvas.line(frames, colour, 2.8 * self.axes.scale)


def draw_face(model: Model, brush: Brush, axes: Axes, head: Part) -> None:
    """Eyes, brows and mouth, at the spots that `head` gives."""
    near_x, near_y, far_x, far_y, scale = head["eyes"]
    feeling = parts("feeling")[model.feeling]
    eye = parts("eye")[model.eyes or feeling["eye"]]
    brow = parts("brow")[eye.get("brow") or feeling["brow"]]
    lashes = model.look.sex == "female" and model.look.age != "baby"
    eyes = brush.but(ink=brush.palette.get("lid", brush.palette["ink"]))
    for x, y, is_far in ((near_x, near_y, False), (far_x, far_y, True)):
        spot = axes.within(complex(x, y), scale * (0.95 if is_far else 1))
        inward = spot.mirrored() if is_far else spot
        eyes.draw(eye, "art", spot)
        eyes.draw(eye, "mirrored", inward)
        eyes.draw(eye if lashes else None, "lashes", inward)
        brush.draw(brow, "art", inward)
    x, y, scale, *angle = head["mouth"]
    name = model.pose.mouth or feeling["mouth"]
    if "beak" in head:
        beak = model.part("beak", "small")
        is_open = parts("mouth")[name].get("open")
        brush.draw(beak, "open" if is_open else "shut", axes.within(complex(x, y), scale))
        brush.draw(beak, "art", axes.within(complex(x, y), scale))
    else:
        lips = brush.but(ink=brush.lips)
        lips.draw(parts("mouth")[name], "art", axes.within(complex(x, y), scale, *angle))
