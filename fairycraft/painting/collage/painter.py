"""Pastes sky, scenery and figures together, and gives them the book's finish."""

from dataclasses import replace
from functools import cached_property
from random import Random

from PIL.Image import Image

from fairycraft.book.picture import PictureRequest
from fairycraft.models.embedder import Embedder
from fairycraft.painting.collage.backdrop import Backdrop
from fairycraft.painting.collage.casting import Caster, Casting
from fairycraft.painting.collage.cutout import Frame, render
from fairycraft.painting.collage.sky import Light, sky, weather
from fairycraft.painting.collage.staging import clear_spots, stage
from fairycraft.painting.finish import finish
from fairycraft.painting.painter import NO_REFERENCES, Painter, References
from fairycraft.painting.styles import style_of
from fairycraft.progress import Progress


class CollagePainter(Painter):
    side = 1024

    def __init__(self, embed: Embedder) -> None:
        self._embed = embed

    @cached_property
    def _caster(self) -> Caster:
        return Caster(self._embed)

    def fits(self, prompt: str) -> bool:
        """Always: a collage is made from the scene, not from the prompt."""
        return True

    def paint(
        self, request: PictureRequest, progress: Progress, references: References = NO_REFERENCES
    ) -> Image:
        progress.step("Choosing the pieces", 0)
        casting = self._caster.cast(request.scene, request.figures)
        progress.step("Pasting the collage", 0.3)
        frame = Frame.of(request.size)
        svg = _pasted(request, casting, frame)
        flat = render(svg, (0, 0, frame.width, frame.height), request.size)
        progress.step("Painting over it", 0.6)
        return finish(flat, style_of(request.style), request.seed)

    def img2img(self, picture: Image, request: PictureRequest, progress: Progress) -> Image:
        progress.step("Painting over it")
        return finish(picture, style_of(request.style), request.seed)


def _pasted(request: PictureRequest, casting: Casting, frame: Frame) -> str:
    scene, place = request.scene, casting.place
    light = Light.of(scene, place)
    actors = stage(scene, casting, frame, Random(request.seed))
    # Scenery is placed as for a square, so that it stays put when the picture changes shape.
    random = Random(request.seed)
    spots = clear_spots(stage(scene, casting, Frame.of((1, 1)), random), random)
    tilt = actors[0].tilt if actors else 0
    backdrop = Backdrop(casting, frame, random, spots, tilt)
    cast = "".join(actor.svg for actor in actors)
    rules = f".sky{{fill:{light.overhead}}}"
    rules += "" if place.snowy else ".snow{display:none}"
    rules += ".pane{fill:#ffd76e}" if scene.time == "night" else ""
    if place.walls:
        room = backdrop.room(with_bed=not any(actor.in_bed for actor in actors))
        return f"<style>{rules}</style>{light.on(room, 0.4)}{cast}"
    sheltered = place.cave or place.airless or place.water == "under"
    layers = (
        sky(scene, casting, light, replace(frame, height=frame.height * (1 - 1.6 * tilt)), random),
        light.on(backdrop.land(haze=light.horizon)),
        "" if sheltered else weather(scene, frame, random),
        light.on(cast, 0.2),  # barely, so that a character's colours hold from page to page
        light.on(backdrop.foreground(zoom=actors[0].zoom if actors else 2)),
    )
    return f"<style>{rules}</style>{''.join(layers)}"
