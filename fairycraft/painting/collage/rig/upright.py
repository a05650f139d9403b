"""People, and animals that stand like them."""

from fairycraft.painting.collage.rig.clothes import Dresser
from fairycraft.painting.collage.rig.geometry import Axes, capsule, clockwise, curve, polyline
from fairycraft.painting.collage.rig.head import Head
from fairycraft.painting.collage.rig.model import Anchors, Model, Plan
from fairycraft.painting.collage.rig.parts import Brush, parts
from fairycraft.painting.collage.rig.skeleton import Skeleton


def upright_height(plan: Plan) -> float:
    return plan.leg + plan.leg_width + plan.spine + plan.neck + 1.86 * plan.head


def draw_upright(model: Model, brush: Brush, in_wheelchair: bool) -> Anchors:
    plan, canvas, bones = model.plan, brush.canvas, Skeleton.of(model)
    dresser, head = Dresser(model, brush, bones), Head(model, brush, bones.head)
    near, far = bones.arms
    chair = Axes.at(
        plan.leg_width * 1.1j, max((plan.leg / 2 + plan.leg_width) / 42, plan.hips / 22, 0.76)
    )

    _draw_behind(model, dresser)
    head.draw_back()
    brush.draw(parts("marks")["wheelchair"] if in_wheelchair else None, "back", chair)
    dresser.arm(far)
    canvas.solid(near.shape(0, 0.2, 0.8 * bool(dresser.outfit.get("sleeves"))), _sleeve(dresser))
    first = len(canvas.points)
    _draw_body(model, dresser)
    brush.draw(parts("marks")["wheelchair"] if in_wheelchair else None, "art", chair)
    ground = canvas.lowest(first)
    dresser.arm(near)
    brush.draw(parts("overwear")[model.look.overwear or "none"], "over", bones.chest)
    _draw_neckwear(model, dresser)
    head.draw()
    brush.draw(dresser.outfit, "head", bones.head)

    hands = [arm.end + arm.way * plan.arm_width * 0.9 for arm in bones.arms]
    far_arm = model.arms[1]
    if len(far_arm) == 3 or far_arm[1] < 0:  # it comes round in front
        dresser.arm(far, 0.42)
    if model.held and model.pose.wields:
        _draw_wielded(model, dresser, hands[1], ground)
    elif model.held:
        _draw_held(model, dresser, hands)
    elif model.look.walking_stick and not in_wheelchair and model.lower.animal in ("stand", "walk"):
        _draw_stick(dresser, hands[1], ground)
    elif model.pose.prop:
        prop = Axes.at((hands[0] + hands[1]) / 2 - plan.head * 0.2j, plan.head / 30, -8)
        brush.draw(parts("marks")[model.pose.prop], "art", prop)
        dresser.hand(far)
    if model.held or model.pose.prop or near.end.imag < near.root.imag + plan.arm_width * 2:
        dresser.arm(near, 0.5)
    seat = plan.leg_width * 1.1j
    back = bones.spine(-plan.chest - plan.spine * 0.6j)
    ground += model.lower.lift * upright_height(plan)
    return Anchors(
        ground, bones.head.origin, plan.head, (hands[0], hands[1]), seat, back, head.spot("hat")
    )


def _sleeve(dresser: Dresser) -> str:
    outfit = dresser.outfit
    return dresser.brush.palette[outfit["sleeve"] if outfit.get("sleeves") else "limb"]


def _draw_behind(model: Model, dresser: Dresser) -> None:
    plan, brush, bones = model.plan, dresser.brush, dresser.bones
    is_supine = model.lower.turn < -60
    has_wings = model.look.wings and not model.part("wings")
    if wings := parts("wings")["fairy"] if has_wings else model.part("wings"):
        root = bones.spine.within(plan.spine * -0.68j, plan.spine / 46)
        brush.draw(wings, "art", root.within(4, 0.9, 48).mirrored())
        brush.draw(wings, "art", root.within(-4, 1, -48))
    if model.look.overwear == "cloak" and not is_supine:
        dresser.cloak()
    if not is_supine:
        brush.draw(parts("overwear")[model.look.overwear or "none"], "behind", bones.chest)
    brush.draw(model.part("back"), "upright", bones.chest)
    swing = -75 if is_supine else -20 * model.is_low
    tail = Axes.at(bones.spine(-plan.hips * 0.72 - 3j), plan.tail * 0.8, swing)
    brush.draw(model.part("tail"), "art", tail)


def _draw_body(model: Model, dresser: Dresser) -> None:
    look, plan, brush, bones = model.look, model.plan, dresser.brush, dresser.bones
    if not look.fishtail:
        dresser.leg(bones.legs[1], is_far=True)
        dresser.leg(bones.legs[0], is_far=False)
        dresser.seat()
    dresser.torso()
    if look.fishtail:
        dresser.fishtail()
    collar = bones.spine.within(plan.spine * -1j, plan.head / 50)
    if model.species is None:
        width = plan.head * 0.27
        neck = capsule(collar(1 + 0j), width, bones.head(20j), width)
        brush.canvas.solid([neck], brush.palette["shadow"])
    brush.draw(dresser.outfit, "collar", collar)
    brush.draw(parts("overwear")[look.overwear or "none"], "art", bones.chest)


def _draw_neckwear(model: Model, dresser: Dresser) -> None:
    plan = model.plan
    collar = dresser.bones.spine.within(plan.spine * -1j, plan.head / 50)
    neckwear = parts("neckwear")[model.look.neckwear or "none"]
    dresser.brush.draw(neckwear, "art", collar.within(5j * bool(model.species)))


def _draw_held(model: Model, dresser: Dresser, hands: list[complex]) -> None:
    assert model.held
    canvas, holds = dresser.brush.canvas, model.pose.holds
    spot = {"near": hands[0], "far": hands[1], "both": (hands[0] + hands[1]) / 2}[holds]
    if model.held.grip is not None:
        canvas.paste(model.held, hands[holds != "near"], model.held.grip, -canvas.turn - 7)
        return
    if model.pose.tilt:
        canvas.paste(model.held, spot, 0.45, model.pose.tilt - canvas.turn)
        dresser.hand(dresser.bones.arms[1])
        return
    # A long thing is gripped low, and a big one must not hide the face.
    is_big = model.held.height / canvas.scale > model.plan.spine * 0.9
    spot += model.held.width / canvas.scale * 0.22 * is_big * clockwise(-canvas.turn)
    is_small = max(model.held.width, model.held.height) / canvas.scale < model.plan.head * 1.5
    grip = 0.12 if is_small else 0.3
    head = (dresser.bones.head.origin - spot) * clockwise(canvas.turn) * canvas.scale
    radius = model.plan.head * canvas.scale
    if abs(head.real) < model.held.width / 2 + radius * 0.7 and head.imag < 0:
        grip = min(max(grip, 1 + (head.imag + radius * 0.7) / model.held.height), 0.85)
    canvas.paste(model.held, spot, grip)
    if holds != "near" and not is_small:
        dresser.hand(dresser.bones.arms[1])


def _draw_wielded(model: Model, dresser: Dresser, hand: complex, ground: float) -> None:
    """A spade or a broom, from the hands down to the ground ahead."""
    assert model.held
    canvas, drop = dresser.brush.canvas, ground - hand.imag
    tool = model.held.scaled(1.45 * drop * canvas.scale / model.held.height)
    canvas.paste(tool, complex(hand.real + 0.45 * drop, ground), 0.04, -24)
    dresser.hand(dresser.bones.arms[1])


def _draw_stick(dresser: Dresser, hand: complex, ground: float) -> None:
    crook = curve([hand - 6 + 2j, hand - 3 - 3j, hand + 2 - 2j, hand + 3 + 5j])
    shaft = polyline([crook[-1], complex(hand.real + 6, ground - 1)])
    dresser.brush.canvas.line([crook, shaft], "#7a5234", 2.8)
    dresser.hand(dresser.bones.arms[1])
