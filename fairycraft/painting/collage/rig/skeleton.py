"""The joints of a figure on two legs, with its hips at the origin."""

from dataclasses import dataclass

from fairycraft.painting.collage.rig.geometry import Axes, Shape, clockwise, curve
from fairycraft.painting.collage.rig.head import RADIUS
from fairycraft.painting.collage.rig.limbs import Limb
from fairycraft.painting.collage.rig.model import Model

_HANGS = {"sad": 9, "sleepy": 7, "afraid": -4, "surprised": -5, "happy": -3}  # the head, by feeling


@dataclass(frozen=True)
class Skeleton:
    spine: Axes  # at the hips, and leaning
    chest: Axes  # 0 at the neck and 100 at the hips; 50 is half the width
    torso: Shape
    head: Axes
    arms: tuple[Limb, Limb]
    legs: tuple[Limb, Limb]

    @classmethod
    def of(cls, model: Model) -> "Skeleton":
        plan, pose = model.plan, model.pose
        lean = pose.lean if model.lower is pose else max(-6, min(pose.lean, 14))
        lean += 0 if model.lower.turn else plan.stoop
        spine = Axes.at(0, 1, lean)
        neck, width = plan.spine * -1j, (plan.chest + plan.hips) / 2
        chest = Axes(spine(neck), spine.x * width / 50, spine.y * plan.spine / 100)
        tilt = (model.lower if model.lower.turn else pose).head + _HANGS.get(model.feeling, 0)
        tilt += lean - plan.stoop - 0.5 * model.gaze
        middle = spine(neck - plan.neck * 1j) + clockwise((lean + tilt) / 2) * plan.head * (
            0.04 - 0.86j
        )
        head = Axes.at(middle, plan.head / RADIUS, tilt)

        shoulder, drop = plan.chest - plan.arm_width * 0.75, plan.arm_width * 1.45j
        shoulder *= spine.x.real**2  # a bent back turns side on
        near_arm = _arm(model, -1, spine(neck + drop - shoulder * 0.9), head)
        far_arm = _arm(model, 1, spine(neck + drop + shoulder * 0.9), head)
        hip, thigh = plan.hips - plan.leg_width * 1.2, plan.leg_width
        radii = (thigh * 1.12, thigh * 0.88, thigh * (0.8 if model.species else 0.64))
        near_leg, far_leg = (
            Limb.bent(side * hip, angles, plan.leg, radii)
            for side, angles in zip((-1, 0.9), model.lower.legs, strict=True)
        )
        torso = spine.shape([_torso(model)])
        return cls(spine, chest, torso, head, (near_arm, far_arm), (near_leg, far_leg))


def _arm(model: Model, side: int, shoulder: complex, head: Axes) -> Limb:
    width, arm = model.plan.arm_width, model.arms[side > 0]
    radii = (width * 1.08, width * 0.92, width * 0.76)
    if len(arm) == 2:
        angles = tuple(_cleared(model, side, angle) for angle in arm)
        return Limb.bent(shoulder, angles, model.plan.arm, radii)
    wrist = head(complex(arm[1], arm[2]) * RADIUS) + width * 1j
    return Limb.reaching(shoulder, wrist, side, model.plan.arm, radii)


def _cleared(model: Model, side: int, angle: float) -> float:
    """An arm's angle, opened out so that a round belly or a big head does not hide it."""
    plan = model.plan
    if abs(angle) < 30:
        return angle + side * 170 * max(plan.hips - plan.chest, 0) / plan.spine
    if side * angle > 100 and plan.head > plan.arm * 0.6:
        return side * (100 + (side * angle - 100) * 0.55)
    return angle


def _torso(model: Model) -> list[complex]:
    plan = model.plan
    top, low = -plan.spine, plan.leg_width * (1.1 if model.species else 0.1)
    waist = max((plan.chest + plan.hips) / 2 * 0.97, plan.hips * 1.02)
    side = [
        complex(plan.chest * 0.4, top),
        complex(plan.chest * 0.93, top + plan.arm_width * 1.3),
        complex(waist, top * 0.42),
        complex(plan.hips * (0.92 if model.species else 1.04), low - plan.leg_width * 0.8),
        complex(plan.hips * 0.62, low),
    ]
    return curve([*side, *(-point.conjugate() for point in reversed(side))], closed=True)
