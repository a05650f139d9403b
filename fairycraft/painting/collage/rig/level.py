"""Animals whose spine lies level: beasts, reptiles, insects and birds."""

import math
from dataclasses import dataclass

from fairycraft.painting.collage.cutout import shade
from fairycraft.painting.collage.rig.geometry import (
    Axes,
    Shape,
    curve,
    scalloped,
    spiked,
    taper,
    towards,
    unit,
)
from fairycraft.painting.collage.rig.head import RADIUS, Head
from fairycraft.painting.collage.rig.limbs import Limb
from fairycraft.painting.collage.rig.model import Anchors, Model, Plan
from fairycraft.painting.collage.rig.parts import Brush, parts

_STEEPEST = 0.86  # the sine of a sitting animal's pitch
_LEG_ROOT, _FOLDED_ROOT = 0.35, 0.52  # how far below the spine a leg starts, in radii


@dataclass(frozen=True)
class _Frame:
    """An animal's joints, with the middle of its spine at the origin."""

    trunk: Axes  # 50 reaches its front, and its underside
    rump: complex
    chest: complex
    legs: list[tuple[Limb, Limb]]  # near and far, from back to front
    ground: float


def level_height(plan: Plan) -> float:
    rise = -towards(plan.neck_angle, plan.neck).imag
    return plan.leg + plan.leg_width + plan.chest * _LEG_ROOT + max(rise + plan.head, plan.chest)


def draw_level(model: Model, brush: Brush) -> Anchors:
    plan, stance, canvas, frame = model.plan, model.stance, brush.canvas, _frame(model)
    middle = frame.chest + towards(plan.neck_angle - stance.neck - 10 * model.is_low, plan.neck)
    chin = plan.head * (model.part("head") or {}).get("chin", 48) / RADIUS
    middle = complex(middle.real, min(middle.imag, frame.ground - chin))
    head = Head(model, brush, Axes.at(middle, plan.head / RADIUS, stance.head + 7 * model.is_low))
    way = unit(middle - frame.chest)
    bend = (frame.chest + middle) / 2 + way * 1j * plan.neck * 0.04
    spine = [
        (frame.chest, plan.neck_width * 1.3),
        (bend, plan.neck_width),
        (middle, plan.neck_width * 0.9),
    ]
    neck = [taper(spine)]
    body = [_barrel(plan, frame)]

    _draw_wing(model, brush, frame, 1)
    _draw_tail(model, brush, frame)
    brush.draw(model.part("back"), "behind", frame.trunk)
    for _, far in frame.legs:
        _draw_leg(model, brush, far, is_far=True)
    for near, _ in frame.legs:
        _draw_leg(model, brush, near, is_far=False)
    _draw_mane(model, brush, spine, way)
    canvas.solid(body + neck, brush.palette["coat"])
    if brush.palette["face"] != brush.palette["coat"] and plan.legs == 2:
        canvas.inside(neck, [taper(spine[1:])], brush.palette["face"])
    is_long = plan.neck > 1.9 * plan.head and plan.legs == 4
    brush.draw(parts("marks")["trunk"], "art", frame.trunk, body if is_long else body + neck)
    if is_long:
        along = Axes(
            bend + way * plan.chest * 0.5,
            way * (plan.neck - plan.chest) / 100,
            way * 1j * plan.neck_width / 32,
        )
        brush.draw(parts("marks")["neck"], "art", along, neck)
    if plan.legs == 4 and brush.palette["limb"] == brush.palette["coat"]:
        for near, _ in frame.legs:
            _draw_over_body(model, brush, near, frame.trunk)
    if model.look.outfit not in (None, "none") or model.look.overwear == "cloak":
        cloth = brush.palette["over" if model.look.overwear == "cloak" else "top"]
        brush.but(top=cloth).draw(parts("marks")["jacket"], "art", frame.trunk, body)
    brush.draw(model.part("back"), "art", frame.trunk)
    _draw_wing(model, brush, frame, 0)
    head.draw_back()
    collar = Axes.at(middle - way * plan.head * 0.92, plan.neck_width / 19, 0)
    collar = collar.within(0, 1, math.degrees(math.atan2(way.real, -way.imag)) * 0.7)
    brush.draw(parts("neckwear")[model.look.neckwear or "none"], "art", collar)
    head.draw()
    mouth = head.spot("mouth")
    if model.held:
        canvas.paste(
            model.held, mouth + plan.head * 0.2 + model.held.width / canvas.scale * 0.35, 0.88
        )
    lift = stance.lift * level_height(plan)
    seat, back = frame.trunk(-15 + 50j), frame.trunk(-6 - 48j)
    return Anchors(
        frame.ground + lift, middle, plan.head, (mouth, mouth), seat, back, head.spot("hat")
    )


def _frame(model: Model) -> _Frame:
    plan, stance = model.plan, model.stance
    hind, fore = _pair(plan, stance.hind, plan.hips), _pair(plan, stance.fore, plan.chest)
    if plan.legs == 2:
        pitch = plan.stoop * (model.lower.rests != "air") - stance.tilt
    elif stance.pitch is not None:
        pitch = stance.pitch
    else:
        rise = (_drop(plan, fore, plan.chest) - _drop(plan, hind, plan.hips)) / plan.spine
        pitch = math.degrees(math.asin(max(-_STEEPEST, min(rise, _STEEPEST))))
    ahead = towards(90 + pitch)
    rump, chest = -ahead * plan.spine / 2, ahead * plan.spine / 2
    length, girth = plan.spine + plan.chest + plan.hips, plan.chest + plan.hips
    trunk = Axes(
        ahead * (plan.chest - plan.hips) / 2, ahead * length / 100, ahead * 1j * girth / 100
    )
    is_tucked = plan.legs == 2 and (len(stance.hind[0]) > 2 or model.lower.animal == "fly")
    rows = {
        2: [(0j, hind)],
        4: [(rump, hind), (chest, fore)],
        6: [(rump, hind), (0j, fore[::-1]), (chest, fore)],
    }
    legs = [
        (near.moved(at), far.moved(at))
        for at, (near, far) in ([] if is_tucked else rows[plan.legs])
    ]
    if plan.legs == 6:
        legs = [
            (_splayed(near, row), _splayed(far, row)) for row, (near, far) in enumerate(legs, -1)
        ]
    feet = [leg.lowest + plan.leg_width * 0.3 for pair in legs for leg in pair]
    return _Frame(
        trunk, rump, chest, legs, max(rump.imag + plan.hips, chest.imag + plan.chest, *feet)
    )


def _pair(plan: Plan, angles: tuple[tuple[float, ...], ...], radius: float) -> tuple[Limb, Limb]:
    width = plan.leg_width
    thigh = max(radius * 0.55, width * 1.15) if plan.legs == 4 else width
    near, far = (
        Limb.bent(
            complex(aside * radius, radius * (_FOLDED_ROOT if len(bones) > 2 else _LEG_ROOT)),
            bones,
            plan.leg * (*bones, 1)[2],
            (thigh, width * 1.08, width * 0.92),
        )
        for aside, bones in zip((-0.16, 0.3), angles, strict=True)
    )
    return near, far


def _splayed(leg: Limb, side: int) -> Limb:
    out = side * abs(leg.joint - leg.root)
    return Limb(leg.root, leg.joint + out * 0.75 + 4, leg.end + out, leg.radii)


def _draw_tail(model: Model, brush: Brush, frame: _Frame) -> None:
    """Raised as far as it takes to clear the ground."""
    tail, root = model.part("tail"), frame.trunk(-45 - 12j)
    swing = round(model.stance.tail - 30 * model.is_low + frame.trunk.angle * 0.3)
    edge = [point for point in brush.edge_of(tail) if abs(point) > 28]
    for angle in range(swing, 80, 8):
        axes = Axes.at(root, model.plan.tail, angle)
        if all(axes(point).imag <= frame.ground + 1 for point in edge):
            break
    brush.draw(tail, "art", axes)


def _drop(plan: Plan, pair: tuple[Limb, Limb], radius: float) -> float:
    return max(radius, *(leg.lowest + plan.leg_width * 0.3 for leg in pair))


def _barrel(plan: Plan, frame: _Frame) -> list[complex]:
    ahead = unit(frame.chest - frame.rump)
    ring = [frame.chest + ahead * towards(angle, plan.chest) for angle in (180, 135, 90, 45, 0)]
    ring.append(ahead * 1j * (plan.chest + plan.hips) * 0.52 * plan.waist)
    ring += [frame.rump + ahead * towards(angle, plan.hips) for angle in (0, -45, -90, -135, -180)]
    ring.append(
        ahead * -1j * (plan.chest + plan.hips) * (0.48 if plan.legs == 4 else 0.53) * plan.waist
    )
    return curve(ring, closed=True)


def _draw_leg(model: Model, brush: Brush, leg: Limb, is_far: bool, start: float = 0) -> None:
    lit = shade if is_far else str
    colours = {role: lit(brush.palette[role]) for role in ("limb", "paw")}
    shape = leg.shape(start)
    brush.canvas.solid(shape, colours["limb"])
    if colours["paw"] != colours["limb"]:
        brush.canvas.inside(shape, leg.shape(0.82, 1, 1), colours["paw"])
    if stripes := brush.palette.get("stripes"):
        bands = [leg.at(share) for share in (0.42, 0.6, 0.78)]
        across = leg.way * 1j
        shapes = [
            taper([(at + across * 9, 2), (at - across * radius * 0.5, 0.5)]) for at, radius in bands
        ]
        brush.canvas.inside(shape, shapes, stripes)
    down = 1j if leg.way.imag > 0.85 or leg.way.real > 0.97 else leg.way
    size = model.plan.leg_width / 10
    shod = model.look.shoes in ("shoes", "boots")
    size = max(size, 0.5) if shod else size
    foot = parts("foot")["shoe"] if shod else model.part("foot", "paw")
    down = leg.way if foot and foot.get("rigid") else down
    brush.but(**colours).draw(foot, "art", Axes(leg.end, down * -1j * size, down * size))


def _draw_over_body(model: Model, brush: Brush, leg: Limb, trunk: Axes) -> None:
    """A near leg again, with no outline where it joins the body."""
    is_folded = unit(leg.joint - leg.root).real > 0.9
    _draw_leg(model, brush, leg, is_far=False, start=0 if is_folded else 0.16)
    thigh = leg.shape(0, 0.3)
    brush.canvas.flat(thigh, brush.palette["limb"])
    brush.draw(parts("marks")["neck"], "art", trunk, thigh)


def _draw_mane(
    model: Model, brush: Brush, spine: list[tuple[complex, float]], way: complex
) -> None:
    if model.species and (kind := model.species.parts.get("mane")):
        crest = taper([(at - way * 1j * radius * 0.85, radius * 0.8) for at, radius in spine])
        shape: Shape = [scalloped(crest, 12, 0.35) if kind == "flowing" else spiked(crest, 8, 0.5)]
        brush.canvas.solid(shape, brush.palette["hair"])


def _draw_wing(model: Model, brush: Brush, frame: _Frame, side: int) -> None:
    """`side` is 0 for the near one."""
    wing = model.part("wings") or (parts("wings")["feathered"] if model.look.wings else None)
    if not wing:
        return
    angle, plan = model.stance.wings[side], model.plan
    if not angle and plan.legs == 2:
        brush.draw(wing if side == 0 else None, "folded", frame.trunk)
        return
    size = (plan.spine + plan.chest + plan.hips) / (62 if plan.legs == 2 else 100)
    root = frame.trunk(complex(8 + 8 * side, -8 if plan.legs == 2 else -36))
    if plan.legs != 2:
        angle = (-34, -4)[side] + 12 * bool(model.stance.wings[0])
    axes = Axes.at(root, size, angle)
    brush.draw(wing, "art", axes.mirrored() if angle > 30 else axes)
