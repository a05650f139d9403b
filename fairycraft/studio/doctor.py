"""A short real run of every installed model."""

from collections.abc import Callable, Iterator
from time import perf_counter
from typing import NamedTuple

from PIL import Image
from skimage.data import astronaut

from fairycraft.book.character import Character
from fairycraft.book.model import Book
from fairycraft.book.scene import Scene
from fairycraft.errors import explain
from fairycraft.llm.protocol import Prompt, Sampling
from fairycraft.models.catalogue import Catalogue, Model, Role
from fairycraft.progress import Progress
from fairycraft.studio.requests import request_for
from fairycraft.studio.toolbox import Toolbox


class Finding(NamedTuple):
    model: str
    works: bool
    seconds: float
    detail: str


def examine(catalogue: Catalogue, progress: Progress) -> Iterator[Finding]:
    """Adapters, VAEs, LoRAs and the safety checker are tried with their painter."""
    for model in catalogue.models.values():
        trial = _TRIALS.get(model.role)
        if trial and catalogue.installed(model) and not _is_a_part(model, catalogue):
            progress.heading, started = model.id, perf_counter()
            try:
                works, detail = True, trial(Toolbox(**{model.role: model.id}), progress)
            except Exception as error:  # the other models still get their turn
                works, detail = False, explain(error)
            yield Finding(model.id, works, perf_counter() - started, detail)


def _is_a_part(model: Model, catalogue: Catalogue) -> bool:
    return any(model.id in other.needs for other in catalogue.models.values())


def _writer(tools: Toolbox, progress: Progress) -> str:
    prompt = Prompt("You tell stories.", ("Tell me one.",), "Once upon a time")
    with tools.llm(progress) as llm:
        [written] = llm.generate([prompt], Sampling(max_tokens=8), progress)
    return f"wrote “{prompt.prefill}{written.text}”"


def _embedder(tools: Toolbox, progress: Progress) -> str:
    wolf, dog, kettle = tools.embedder(progress)(["wolf", "wild dog", "kettle"])
    return f"a wolf is like a wild dog {wolf @ dog:.2f}, like a kettle {wolf @ kettle:.2f}"


def _painter(tools: Toolbox, progress: Progress) -> str:
    book = Book(cast=(Character(name="Fox", kind="animal", description="a fox"),))
    request = request_for(tools, book, Scene(characters=("Fox",), place="forest"), "", 0, progress)
    with tools.painter(tools.model("painter"), progress) as painter:
        width, height = painter.paint(request, progress).size
    return f"painted {width} by {height} pixels"


def _faces(tools: Toolbox, progress: Progress) -> str:
    find_faces = tools.face_finder(progress)
    return f"found {len(find_faces(_portrait()))} face(s) in a portrait of one"


def _restorer(tools: Toolbox, progress: Progress) -> str:
    from fairycraft.identity.box import Box

    with tools.restorer(progress) as restore:
        restore(_portrait(), [Box(175, 65, 275, 175)])
    return "mended a face"


def _upscaler(tools: Toolbox, progress: Progress) -> str:
    with tools.upscaler(progress) as upscale:
        return f"enlarged 64 pixels to {upscale(_portrait().reduce(8), progress).width}"


def _image_encoders(tools: Toolbox, progress: Progress) -> str:
    with tools.image_encoders(progress) as encoders:
        upright, turned = encoders.dino.images([_portrait(), _portrait().rotate(10)])
        encoders.classifier.predictions([_portrait()])
    return f"a portrait is like itself tilted {upright @ turned:.2f}"


def _matcher(tools: Toolbox, progress: Progress) -> str:
    with tools.clip(progress) as clip:
        right, wrong = clip.texts(["an astronaut", "a kettle"]) @ clip.images([_portrait()])[0]
    return f"an astronaut matches her name {right:.2f}, a kettle's {wrong:.2f}"


def _portrait() -> Image.Image:
    return Image.fromarray(astronaut())


_TRIALS: dict[Role, Callable[[Toolbox, Progress], str]] = {
    "writer": _writer,
    "embedder": _embedder,
    "painter": _painter,
    "faces": _faces,
    "restorer": _restorer,
    "upscaler": _upscaler,
    "eye": _image_encoders,
    "matcher": _matcher,
}
