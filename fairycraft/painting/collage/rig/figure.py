"""One figure, with the spots by which it is placed among others."""

from dataclasses import dataclass

from fairycraft.book.appearance import Appearance
from fairycraft.book.scene import Feeling
from fairycraft.book.schema import Edges
from fairycraft.painting.collage.cutout import Cutout, oval
from fairycraft.painting.species import species_of

Spot = tuple[float, float]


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
) -> Drawn:
    """`appearance` is as `appearance_of` gives it, and the cutouts are in the figure's units.

    `worn` goes on the head. `body` is the drawing of a thing that is a character. `legs` names a
    second pose for the lower body, for one who reads on a seat or waves from a bicycle.
    """
    tall = species_of(appearance)[0].height if appearance.species else 170
    tall = 115 if appearance.age == "child" and not appearance.species else tall
    svg = oval(0, -tall * 0.35, tall * 0.15, tall * 0.35, appearance.top_colour or "#888888")
    svg += oval(0, -tall * 0.85, tall * 0.15, tall * 0.15, appearance.skin or "#b08a63")
    half = tall * 0.15
    return Drawn(
        Cutout(svg, 2 * half, tall),
        (-half, -tall, half, 0),
        (-half, -tall, half, -tall * 0.7),
        ((-half, -tall * 0.4), (half, -tall * 0.4)),
        (0, -tall * 0.3),
        (0, -tall * 0.6),
        (0, -tall),
    )


def portrait_svg(appearance: Appearance) -> str:
    """A whole SVG document of the figure, for choosing its looks."""
    drawn = draw_figure(appearance, "wave", "happy")
    left, top, right, bottom = drawn.box
    side = 1.08 * max(right - left, bottom - top)
    view = f"{(left + right - side) / 2:.1f} {(top + bottom - side) / 2:.1f} {side:.1f} {side:.1f}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{drawn.cutout.svg}</svg>'
