"""Dresses a skeleton, piece by piece. The outfits are in assets/collage/rig/clothes.toml."""

from dataclasses import dataclass
from functools import cached_property

from fairycraft.painting.collage.cutout import shade
from fairycraft.painting.collage.rig.geometry import Axes, Shape, hull, oval, rounded, taper, unit
from fairycraft.painting.collage.rig.limbs import Limb
from fairycraft.painting.collage.rig.model import Model
from fairycraft.painting.collage.rig.parts import Brush, Part, parts
from fairycraft.painting.collage.rig.skeleton import Skeleton
from fairycraft.painting.colours import lightness, mix

_EASE = 0.8  # between skin and cloth
_FLAT_FOOTED = 0.78  # a shin at least this upright keeps its foot level


@dataclass(frozen=True)
class Dresser:
    model: Model
    brush: Brush
    bones: Skeleton

    @cached_property
    def outfit(self) -> Part:
        look = self.model.look
        name = look.outfit or "none"
        name = "swimsuit" if name == "none" and not self.model.species else name
        outfit = {"top": "top", "sleeve": "top", "trousers": "bottom"} | parts("outfit")[name]
        is_bare_legged = self.model.species and name not in (
            "dungarees",
            "overalls",
            "pyjamas",
            "spacesuit",
        )
        return outfit | {"legs": 0} if is_bare_legged else outfit

    def arm(self, arm: Limb, start: float = 0) -> None:
        """From `start` on, with no outline across it there, so that it joins what is behind."""
        palette, sleeve = self.brush.palette, self.outfit.get("sleeves", 0)
        is_top = self.outfit["sleeve"] == "top"
        if sleeve < 0.9:
            self._joined(arm, max(start, sleeve - 0.1), 1, 0, palette["limb"])
        self.hand(arm)
        if sleeve < 0.9:  # no line across the wrist
            self.brush.canvas.flat(arm.shape(0.86, 1), palette["limb"])
        if sleeve > start:
            cloth = self._joined(arm, start, sleeve, _EASE, palette[self.outfit["sleeve"]])
            self._pattern(cloth if is_top else None)

    def hand(self, arm: Limb) -> None:
        pose = self.model.pose
        kind = pose.hand if pose.hand != "point" or arm is self.bones.arms[1] else "loose"
        kind = "loose" if self.model.held else kind
        part = self.model.part("hand", "paw" if self.model.species else kind)
        size = self.model.plan.arm_width / 10
        axes = Axes(arm.end, arm.way * -1j * size, arm.way * size)
        self.brush.draw(part, "art", axes)

    def leg(self, leg: Limb, is_far: bool) -> None:
        look, canvas, covered = self.model.look, self.brush.canvas, self.outfit.get("legs", 0)
        lit = shade if is_far else str
        canvas.solid(leg.shape(), self.brush.palette["limb"])
        if look.shoes != "boots":
            self._foot(leg)
        if covered:
            cloth = leg.sleeve(0, covered, _EASE)
            canvas.solid(cloth, lit(self.brush.palette[self.outfit["trousers"]]))
            self._pattern(cloth if self.outfit["trousers"] == "top" else None)
        if look.shoes == "boots":
            shaft = Limb(leg.end, leg.joint, leg.root, leg.radii[::-1]).sleeve(0, 0.28, _EASE * 1.8)
            canvas.solid(shaft, self.brush.palette["shoe"])
            self._foot(leg)

    def seat(self) -> None:
        """Joins the tops of the trouser legs."""
        if self.outfit.get("legs"):
            plan = self.model.plan
            pelvis = self.bones.spine.shape([oval(0, plan.hips * 0.96, plan.leg_width * 1.3)])
            self.brush.canvas.flat(pelvis, self.brush.palette[self.outfit["trousers"]])
            self._pattern(pelvis if self.outfit["trousers"] == "top" else None)

    def fishtail(self) -> None:
        plan, leg = self.model.plan, self.bones.legs[0]
        knee, tip = leg.joint - leg.root, leg.end - leg.root
        fin = Axes(tip, leg.way * -1j * plan.hips / 20, leg.way * plan.hips / 20)
        self.brush.draw(parts("marks")["fin"], "art", fin)
        spine = [(0j, plan.hips * 1.05), (knee, plan.hips * 0.8), (tip, plan.hips * 0.25)]
        self.brush.canvas.solid([taper(spine)], "#3fb0a0")

    def torso(self) -> None:
        brush, bones, outfit = self.brush, self.bones, self.outfit
        colour = brush.palette[outfit["top"]]
        length = 0 if self.model.look.fishtail else outfit.get("skirt", 0)
        skirt = self._skirt(length, outfit.get("flare", 0.3)) if length else []
        is_one_piece = outfit.get("skirt_colour", "top") == outfit["top"]
        cloth = bones.torso + skirt if is_one_piece else bones.torso
        brush.canvas.solid(cloth, colour)
        if outfit["top"] == "top":
            self._pattern(cloth)
        elif self.model.species:
            brush.draw(parts("marks")["belly"], "art", bones.chest, cloth)
        if skirt and not is_one_piece:
            brush.canvas.solid(skirt, brush.palette[outfit["skirt_colour"]])
        brush.draw(outfit, "art", bones.chest, cloth)

    def cloak(self) -> None:
        plan, spine = self.model.plan, self.bones.spine
        is_moving = self.model.lower.lift or self.model.lower.turn > 0
        hem = complex(-plan.hips * (2 if is_moving else 0.4), 0)
        hem += 1j * max(self.bones.legs[0].joint.imag, plan.leg_width)
        collar = [spine(side * plan.chest * 0.95 - plan.spine * 0.98j) for side in (-1, 1)]
        corners = hull([*collar, hem - plan.hips * 2.2, hem + plan.hips * 2.2 + 2j])
        self.brush.canvas.solid([rounded(corners, 6)], shade(self.brush.palette["over"]))

    def _skirt(self, length: float, flare: float) -> Shape:
        """Stretched over both legs, in one panel down to the knees and another below them."""
        plan, spine = self.model.plan, self.bones.spine
        upper = [spine(side * plan.hips * 0.98 - plan.spine * 0.3j) for side in (-1, 1)]
        upper += [spine(side * plan.hips * 1.08 + 2j) for side in (-1, 1)]
        panels = []
        for share in (0.5, length) if length > 0.5 else (length,):
            lower = []
            for leg in self.bones.legs:
                point, radius = leg.at(share)
                way = unit(leg.joint - leg.root) if share <= 0.5 else leg.way
                width = radius + 1.5 + flare * plan.hips * share * 2 * max(way.imag, 0.25)
                lower += [point + way * 1j * width, point - way * 1j * width]
                if share < length:  # round the knee
                    lower += oval(point, radius + 2)[::3]
            panels.append(rounded(hull(upper + lower), 3))
            upper = lower
        return panels

    def _foot(self, leg: Limb) -> None:
        model = self.model
        is_level = leg.way.imag > _FLAT_FOOTED and not model.lower.turn
        is_planted = (
            leg.end.imag > max(one.end.imag for one in self.bones.legs) - model.plan.leg * 0.06
        )
        down = (
            1j
            if is_planted and (is_level or leg.way.imag > 0.55) and not model.lower.turn
            else leg.way
        )
        size = model.plan.leg_width / 10
        shod = model.look.shoes in ("shoes", "boots")
        part = (
            parts("foot")["shoe"]
            if shod
            else model.part("foot", "long" if model.species else "bare")
        )
        self.brush.draw(part, "art", Axes(leg.end, down * -1j * size, down * size))

    def _joined(self, limb: Limb, start: float, stop: float, ease: float, colour: str) -> Shape:
        cut = limb.sleeve if ease else limb.shape
        shape = cut(start, stop, ease)
        self.brush.canvas.solid(cut(min(start + 0.14, stop - 0.02), stop, ease), colour)
        self.brush.canvas.flat(shape, colour)
        return shape

    def _pattern(self, cloth: Shape | None) -> None:
        name = "" if self.outfit.get("plain") else self.model.look.pattern or ""
        if cloth and (pattern := parts("pattern").get(name)):
            top = self.brush.palette["top"]
            print_ = mix(top, "#fffaf0", 0.75) if lightness(top) < 0.82 else "#6f9bd1"
            self.brush.but(print=print_).draw(pattern, "art", self.bones.chest, cloth)
