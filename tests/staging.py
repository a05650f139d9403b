"""A small cast, and a short way to compose a scene with it."""

from fairycraft.book.character import Character
from fairycraft.book.composition import Framing
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.painting.composition.composing import compose

CAST = (
    Character(name="Mia", description="a girl in a red coat"),
    Character(name="Dad", description="a man with a beard"),
    Character(name="Fox", description="a fox", kind="animal"),
    Character(name="Star", description="a pony", kind="animal"),
    Character(name="Hens", description="four hens", kind="animal", group=True),
)


def request_of(action, *, seed=1, size=(200, 200), framing=None, **scene):
    figures = sorted(
        (one for one in CAST if one.name in action), key=lambda one: action.index(one.name)
    )
    size = (round(size[1] * framing.aspect), size[1]) if framing else size
    return PictureRequest(
        painter="collage",
        prompt="",
        scene=Scene(
            action=action, characters=[one.name for one in figures], **{"place": "garden"} | scene
        ),
        figures=figures,
        style="cartoon",
        seed=seed,
        size=size,
        framing=framing or Framing(aspect=size[0] / size[1]),
    )


def staged(embed, action, *, neighbours=(), earlier=None, **more):
    return compose(
        request_of(action, **more), lambda: embed, cast=CAST, neighbours=neighbours, earlier=earlier
    )


def one(composition, what):
    (element,) = (element for element in composition.elements if element.what == what)
    return element


def bearer(composition, what):
    element = one(composition, what)
    return element.relation, next(
        other.what for other in composition.elements if other.id == element.to
    )
