"""Draws a person, an animal or a thing that acts, from an appearance, a pose and a feeling."""

from fairycraft.painting.collage.rig.figure import Drawn, draw_figure, portrait_svg
from fairycraft.painting.collage.rig.poses import POSES, Pose

__all__ = ["POSES", "Drawn", "Pose", "draw_figure", "portrait_svg"]
