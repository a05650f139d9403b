"""One figure, with the spots by which it is placed among others."""

from dataclasses import dataclass

from fairycraft.book.appearance import Appearance
from fairycraft.book.scene import Feeling
from fairycraft.book.schema import Edges
from fairycraft.painting.collage.cutout import Cutout
from fairycraft.painting.collage.rig.canvas import Canvas
from fairycraft.painting.collage.rig.geometry import Axes, clockwise
from fairycraft.painting.collage.rig.level import draw_level, level_height
from fairycraft.painting.collage.rig.model import Anchors, Model, palette_of, plan_of
from fairycraft.painting.collage.rig.parts import Brush
from fairycraft.painting.collage.rig.poses import POSES
from fairycraft.painting.collage.rig.upright import draw_upright, upright_height
from fairycraft.painting.collage.rig.whole import draw_thing, draw_whole, whole_height
from fairycraft.painting.species import Species, species_of

Spot = tuple[float, float]

_PEOPLE = {"tiny": 0.45, "small": 0.8, "big": 1.06, "giant": 1.9}
_ANIMALS = {"tiny": 0.7, "small": 0.85, "big": 1.15, "giant": 1.9}
_TINY = 55  # a toy elephant is no taller
_YOUNG = 0.68
_THICKEST = 1.3  # an outline, in the figure's units


@dataclass(frozen=True)
class Drawn:
    """It faces right, with the origin on the ground under it and y growing downwards.

    A grown-up is 170 tall.
    """

    cutout: Cutout
    box: Edges  # what it really covers, which is seldom centred on the origin
    face: Edges
    hands: tuple[Spot, Spot]  # the near one, then the leading one; an animal's mouth
    seat: Spot  # what touches a chair or a saddle
    back: Spot  # where a rider sits
    top: Spot  # of the head
    stand_in: str = ""  # the species drawn, if it is not the one asked for


def draw_figure(
    appearance: Appearance,
    pose: str = "stand",
    expression: Feeling = "calm",
    *,
    held: Cutout | None = None,
    worn: Cutout | None = None,
    body: Cutout | None = None,
    legs: str | None = None,
    gaze: float = 0,
    aim: float | None = None,
) -> Drawn:
    """`appearance` is as `appearance_of` gives it, and the cutouts are in the figure's units.

    `worn` goes on the head. `body` is the drawing of a thing that is a character. `legs` names a
    second pose for the lower body, for one who reads on a seat or waves from a bicycle. `gaze`
    and `aim` turn the head and the leading arm.
    """
    species, is_exact = species_of(appearance) if appearance.species else (None, True)
    plan, upper = plan_of(appearance, species), POSES[pose]
    lower = POSES[legs] if legs and not upper.turn else upper
    is_wheeled = bool(appearance.wheelchair) and plan.rig == "upright" and not body
    is_wheeled = (
        is_wheeled and lower.animal not in ("lie", "sleep", "swim") and lower is not POSES["ride"]
    )
    lower = POSES["sit on seat"] if is_wheeled else lower
    if is_wheeled and upper.turn:
        upper = POSES["cheer"]
    model = Model(appearance, species, plan, upper, lower, expression, held, worn, gaze, aim)
    brush = Brush(Canvas(), palette_of(appearance, species), appearance.hair_texture or "straight")
    canvas = brush.canvas
    if body:
        canvas.turn, canvas.outline = model.stance.tilt / 2, body.height / 150
        return _placed(canvas, draw_thing(model, brush, body), "")
    if plan.rig == "upright":
        _fit(canvas, appearance, species, upright_height(plan), lower.turn)
        anchors = draw_upright(model, brush, is_wheeled)
    elif plan.rig == "level":
        _fit(canvas, appearance, species, level_height(plan), 0)
        anchors = draw_level(model, brush)
    else:
        _fit(canvas, appearance, species, whole_height(model, brush), model.stance.tilt * 0.6)
        anchors = draw_whole(model, brush)
    return _placed(canvas, anchors, species.name if species and not is_exact else "")


def portrait_svg(appearance: Appearance) -> str:
    """A whole SVG document of the figure, for choosing its looks."""
    drawn = draw_figure(appearance, "wave", "happy")
    left, top, right, bottom = drawn.box
    side = 1.08 * max(right - left, bottom - top)
    view = f"{(left + right - side) / 2:.1f} {(top + bottom - side) / 2:.1f} {side:.1f} {side:.1f}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{drawn.cutout.svg}</svg>'


def _fit(
    canvas: Canvas, look: Appearance, species: Species | None, tall: float, turn: float
) -> None:
    """Scales the canvas, on which the figure stands `tall`, to the figure's real height."""
    if species:
        height = species.height * _ANIMALS.get(look.size or "", 1)
        height *= _YOUNG if look.age in ("baby", "child") else 1
        canvas.scale = (min(height, _TINY) if look.size == "tiny" else height) / tall
    else:
        canvas.scale = _PEOPLE.get(look.size or "", 1)
    canvas.turn = turn
    canvas.outline = min(tall / 150, 0.8 if not species else _THICKEST / canvas.scale)


def _placed(canvas: Canvas, anchors: Anchors, stand_in: str) -> Drawn:
    turn = canvas.scale * clockwise(canvas.turn)
    axes = Axes(anchors.ground * canvas.scale * -1j, turn, turn * 1j)

    def spot(point: complex) -> Spot:
        return axes(point).real, axes(point).imag

    (points,) = axes.shape([canvas.points])
    across, down = [point.real for point in points], [point.imag for point in points]
    box = (min(across) - 1, min(down) - 1, max(across) + 1, max(down))
    (x, y), radius = spot(anchors.head), anchors.head_radius * canvas.scale
    return Drawn(
        Cutout(canvas.svg(axes), 2 * max(-box[0], box[2]), -box[1]),
        box,
        (x - radius, y - radius, x + radius, y + radius),
        (spot(anchors.hands[0]), spot(anchors.hands[1])),
        spot(anchors.seat),
        spot(anchors.back),
        spot(anchors.top),
        stand_in,
    )
