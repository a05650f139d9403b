"""The composition as a flat drawing, which a diffusion painter paints over to keep its layout."""

from PIL.Image import Image

from fairycraft.book.picture import PictureRequest
from fairycraft.painting.recipe import Recipe


def sketch_for(request: PictureRequest, recipe: Recipe, size: tuple[int, int]) -> Image | None:
    """None where the painter is free, since a sketch holds it to what the collage can draw."""
    wanted = _places_matter(request) if recipe.sketch == "auto" else recipe.sketch == "always"
    if not (wanted and (composition := request.composition)):
        return None
    from fairycraft.painting.collage.cutout import render
    from fairycraft.painting.collage.layers import layers_of, view_box

    svg = "".join(layer.svg for layer in layers_of(composition, {}))
    return render(svg, view_box(composition), size).convert("RGB")


def _places_matter(request: PictureRequest) -> bool:
    """The writer has arranged it, or injection will look for someone where they were put."""
    composition, figures = request.composition, request.figures
    if composition and (composition.removed or any(one.pinned for one in composition.elements)):
        return True
    is_found_by_face = len(figures) == 1 and figures[0].kind == "person"
    return any(one.lock for one in figures) and not is_found_by_face
