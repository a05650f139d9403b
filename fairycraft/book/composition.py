"""Where everything stands in a picture."""

from fairycraft.book.schema import Area, Frozen


class Framing(Frozen):
    """What the page asks of its picture."""

    aspect: float = 1  # width over height
    words: Area | None = None  # to be left calm, since words are set on it
    gutter: bool = False  # a fold runs down the middle
    vignette: bool = False  # it fades to white paper


class Element(Frozen):
    """A figure or a prop."""

    what: str
    area: Area
    face: Area | None = None


class Composition(Frozen):
    elements: tuple[Element, ...] = ()  # from back to front
    not_drawn: tuple[str, ...] = ()  # what the plan asks for and the picture lacks
