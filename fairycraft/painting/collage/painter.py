"""Draws a composition, and gives it the book's finish."""

from PIL.Image import Image

from fairycraft.book.picture import PictureRequest
from fairycraft.painting.collage.cutout import render
from fairycraft.painting.collage.layers import layers_of, view_box
from fairycraft.painting.composition.composing import compose
from fairycraft.painting.finish import finish
from fairycraft.painting.painter import NO_REFERENCES, Painter, References
from fairycraft.painting.styles import style_of
from fairycraft.progress import Progress


class CollagePainter(Painter):
    side = 1024

    def fits(self, prompt: str) -> bool:
        """Always: a collage is made from the composition, not from the prompt."""
        return True

    def paint(
        self, request: PictureRequest, progress: Progress, references: References = NO_REFERENCES
    ) -> Image:
        progress.step("Pasting the collage", 0)
        cutouts = {name: files[0] for name, files in references.items() if files}
        composition = request.composition or compose(request, None, cutouts=cutouts)
        svg = "".join(layer.svg for layer in layers_of(composition, cutouts))
        flat = render(svg, view_box(composition), request.size)
        progress.step("Painting over it", 0.5)
        return finish(flat, style_of(request.style), request.seed)

    def img2img(self, picture: Image, request: PictureRequest, progress: Progress) -> Image:
        progress.step("Painting over it")
        return finish(picture, style_of(request.style), request.seed)
