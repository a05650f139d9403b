"""The marks that make a deed readable: notes for a song, lines for speed, drips for a wetting."""

from fairycraft.painting.composition.actors import Actor
from fairycraft.painting.composition.casting import Casting
from fairycraft.painting.composition.vocabulary import meaning

_MOST_MARKS = 3


def add_marks(casting: Casting) -> None:
    """A sound or a thought is marked once. A movement is marked on everyone who makes it."""
    marks: list[tuple[str, Actor]] = []
    for actor in casting.figures:
        if any(one.relation == "mark" for one in casting.attached(actor)):
            continue
        voice = next(filter(None, (meaning("marks", verb) for verb in actor.verbs)), "")
        voice = "" if any(voice == name for name, _ in marks) else voice
        marks += [(name, actor) for name in (actor.condition, voice or _motion(actor)) if name]
    for name, actor in marks[:_MOST_MARKS]:
        casting.add_prop(name).attach("mark", actor)


def _motion(actor: Actor) -> str:
    if actor.to and actor.to.what in ("puddle", "mud") and actor.pose in ("jump", "stamp", "run"):
        return "splashes"
    mark = meaning("motions", actor.pose) if actor.has_verb and not actor.in_water else ""
    is_held = actor.is_holding
    is_false = {"stream": not is_held, "puff": is_held, "clods": "dig" not in actor.verbs}.get(mark)
    return "" if is_false or (actor.to and mark in ("speed", "clods")) else mark
