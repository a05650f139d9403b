"""Bodies in one piece, which act by tilting: fish, snails, and things that are characters."""

from functools import lru_cache

import numpy as np

from fairycraft.painting.collage.cutout import INK, Cutout, render
from fairycraft.painting.collage.rig.canvas import Canvas
from fairycraft.painting.collage.rig.geometry import Axes, capsule, oval
from fairycraft.painting.collage.rig.head import RADIUS, Head, draw_face
from fairycraft.painting.collage.rig.limbs import Limb
from fairycraft.painting.collage.rig.model import Anchors, Model
from fairycraft.painting.collage.rig.parts import Brush, parts
from fairycraft.painting.colours import lightness

_PIXELS = 40  # across the picture in which a face's place is found
_WIDEST, _TALLEST = 1.3, 120  # with limbs; a bus or an oak has none


def whole_height(model: Model, brush: Brush) -> float:
    levels = [point.imag for point in brush.edge_of(model.part("head"))]
    return max(levels) - min(levels)


def draw_whole(model: Model, brush: Brush) -> Anchors:
    canvas, head = brush.canvas, Head(model, brush, Axes(0))
    head.draw_back()
    head.draw()
    ground, top = canvas.lowest(), min(point.imag for point in canvas.points)
    mouth, face = head.spot("mouth"), (head.spot("eyes") + head.spot("mouth")) / 2
    collar = Axes.at(mouth + 22j * head.part["mouth"][2], 0.7)
    brush.draw(parts("neckwear")[model.look.neckwear or "none"], "art", collar)
    if model.held:
        canvas.paste(model.held, mouth + 14, 0.85)
    ground += model.stance.lift * (ground - top)
    back = complex(*head.part.get("rider", (0, top)))
    return Anchors(ground, face, 36, (mouth, mouth), ground * 1j, back, head.spot("hat"))


def draw_thing(model: Model, brush: Brush, body: Cutout) -> Anchors:
    """A drawing gets a face. A photo has its own."""
    canvas, is_photo = brush.canvas, "<image" in body.svg
    middle, radius, colour = (body.height * -0.7j, body.width / 4, INK) if is_photo else _face(body)
    hands = (middle - body.width / 2, middle + body.width / 2)
    has_limbs = not is_photo and body.width < _WIDEST * body.height and body.height < _TALLEST
    if has_limbs:
        hands = _draw_limbs(model, canvas, middle, body)
    canvas.paste(body, 0, angle=0)
    ground = canvas.lowest()
    if not is_photo:
        canvas.flat([oval(middle, radius * 0.95, radius * 0.85)], colour)
        ink = INK if lightness(colour) > 0.3 else "#f3ece4"
        face = brush.but(ink=ink, brow=ink, skin=colour, pale=colour)
        axes = Axes.at(middle, radius / 40)
        face.draw(parts("head")["thing"], "art", axes)
        draw_face(model, face, axes, parts("head")["thing"])
    top = complex(middle.real, -body.height)
    hat = Axes.at(top, radius / RADIUS).within(40j)
    brush.draw(parts("headwear")[model.look.headwear or "none"], "art", hat)
    for thing, spot, grip in ((model.worn, top, 0.2), (model.held, hands[1], 0.36)):
        if thing:
            canvas.paste(thing, spot, grip)
    ground += model.stance.lift * body.height
    return Anchors(ground, middle, radius, hands, 0j, body.height * -0.9j, top)


def _draw_limbs(
    model: Model, canvas: Canvas, middle: complex, body: Cutout
) -> tuple[complex, complex]:
    size, hands = (body.width + body.height) / 2, []
    radii = (size * 0.022,) * 3
    for side, arm, leg in zip((-1, 1), model.pose.arms, model.lower.legs, strict=True):
        angles = arm if len(arm) == 2 else (side * 60, side * 170)
        angles = (side * max(abs(angles[0]), 48), angles[1])  # clear of a wide body
        shoulder = middle + side * body.width * 0.25 + body.height * 0.08j
        upper = Limb.bent(shoulder, angles, body.width * 0.3 + size * 0.36, radii)
        hip = middle.real + side * body.width * 0.13 - size * 0.1j
        lower = Limb.bent(hip, leg, size * 0.4, radii)
        joins = [capsule(middle, radii[0], limb.root, radii[0]) for limb in (upper, lower)]
        canvas.flat(upper.shape() + lower.shape() + joins, "#4a3a40")
        canvas.solid([oval(upper.end, size * 0.055)], "#fdf8ec")
        canvas.solid([oval(lower.end + size * 0.04, size * 0.09, size * 0.048)], "#b5453c")
        hands.append(upper.end)
    return hands[0], hands[1]


@lru_cache(maxsize=64)
def _face(body: Cutout) -> tuple[complex, float, str]:
    """The largest circle that fits in the drawing, towards its front, and its commonest colour."""
    side = max(body.width, body.height)
    image = render(body.svg, (-side / 2, -side, side, side), (_PIXELS, _PIXELS)).convert("RGBA")
    pixels = np.pad(np.asarray(image), ((1, 1), (1, 1), (0, 0)))
    rows, columns = np.indices(pixels.shape[:2])
    spots = np.asarray(columns - 0.5 + (rows - 0.5) * 1j, dtype=complex)
    is_solid = pixels[..., 3] > 127
    if not is_solid.any():
        return body.height * -0.5j, side / 4, "#fbe9c4"
    is_light = is_solid & (pixels[..., :3].max(axis=-1) > 90)  # not a tyre
    is_solid = is_light if is_light.sum() > is_solid.sum() / 3 else is_solid
    inside = spots[is_solid]
    room = np.abs(inside[:, None] - spots[~is_solid]).min(axis=1)
    best = (
        room + 0.08 * inside.real * (body.width > _WIDEST * body.height) - 0.03 * inside.imag
    ).argmax()
    near = pixels[is_solid][np.abs(inside - inside[best]) <= room[best]][:, :3]
    colours, counts = np.unique(near, axis=0, return_counts=True)
    step = side / _PIXELS
    middle = complex(inside[best]) * step - side / 2 - side * 1j
    radius = max(float(room[best]) * 0.8 * step, side * 0.13)
    return middle, radius, "#" + bytes(colours[counts.argmax()]).hex()
