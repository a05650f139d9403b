"""What one actor can do to another: face it, hold it, or be on, in or under it."""

from fairycraft.painting.collage.art import drawing
from fairycraft.painting.composition.actors import MOVING, Actor, Relation
from fairycraft.painting.composition.casting import Casting
from fairycraft.painting.composition.parsing import Noun
from fairycraft.painting.composition.vocabulary import listed, meaning

_HOLDING = {"stand": "hold", "walk": "carry"}
_MOUTHFUL = 36  # centimetres; what is thicker would hide an animal's face


def face(actor: Actor, other: Actor | None, touching: bool = False) -> None:
    """The first thing faced stays so, unless a figure is named later."""
    if other and (not actor.target or (other.figure and not actor.target.figure)):
        actor.target, actor.touches = other, touching


def follow_suit(actor: Actor, pose: str) -> None:
    """Until the action gives it a verb of its own."""
    if not actor.has_verb and actor.pose == "stand":
        actor.change(pose="walk" if pose == "carry" else pose)


def chase(chaser: Actor, chased: Actor) -> None:
    if chased.figure:
        chased.target, chased.flees = chaser, True
        follow_suit(chased, chaser.pose if chaser.pose in MOVING else "walk")


def tow(actor: Actor, vehicle: Actor) -> None:
    actor.change(pose="walk")
    actor.target, actor.touches, actor.flees = vehicle, True, True
    vehicle.target = actor


def board(actor: Actor, bearer: Actor) -> None:
    actor.attach("in" if bearer.art and bearer.art.front else "on", bearer)


def hold(holder: Actor, thing: Actor, casting: Casting) -> bool:
    """A prop becomes part of the figure that holds it, so that the hand closes on it."""
    figure = holder.figure
    if not figure or thing.to or thing is holder:
        return False
    if holder.species and not holder.has_hands and _is_bulky(thing):
        return holder.pose in MOVING and thing.attach("on", holder)
    is_apart = thing.figure or thing.size > 1 or casting.attached(thing)
    if is_apart or figure.as_itself or figure.body:
        is_held = thing.attach("held", holder)
    elif is_held := not figure.held and thing in casting.actors:
        holder.change(held=thing.prop)
        casting.drop([thing])
    if is_held and holder.pose in _HOLDING:
        is_one_handed = thing.art and (thing.art.overhead or thing.art.aloft)
        holder.change(pose=holder.pose if is_one_handed else _HOLDING[holder.pose])
    return is_held


def _is_bulky(thing: Actor) -> bool:
    """A basket or a bag is not, since it hangs by its handle."""
    if not thing.art or thing.art.front or thing.art.aloft or thing.art.overhead:
        return False
    art = drawing(thing.art.name)
    return min(art.width, art.height) * thing.size > _MOUTHFUL


def can_take(actor: Actor, thing: Actor, verb: str) -> bool:
    """Whether the verb puts its object in the hand, where it is drawn small."""
    if thing.figure and not thing.is_toy:
        is_light = verb in ("carry", "lift", "hoist") or thing.height < 0.5 * actor.height
        return verb in listed("objects", "lifts") and is_light
    if thing.role == "held":
        return verb not in listed("objects", "regards") + listed("objects", "chases")
    is_portable = thing.role in ("loose", "hung", "sky", "furniture") and thing.height < 130
    return is_portable and verb in listed("objects", "handles")


def relation_of(actor: Actor, verb: str, word: str, thing: Actor, noun: Noun) -> Relation:
    """What a preposition means here. Empty where the art cannot show it."""
    kind, art = meaning("prepositions", word), thing.art
    if kind == "over":
        is_aloft = not actor.figure or actor.pose in ("jump", "fly", "fall", "climb")
        return "over" if is_aloft else ""
    if kind == "behind":
        return "behind" if art or actor.pose == "hide" else ""
    if not art:
        return _relation_to_figure(actor, word, thing, noun)
    if kind == "under" and art.pillow and noun.words[-1:] != [art.name]:  # under the quilt
        return "in"
    if kind == "under":
        return "under" if thing.role != "held" else ""
    if kind == "at" and art.top and art.role == "furniture":
        return "at" if actor.figure else "on"
    is_small = actor.species and actor.height < 80 and word in ("in", "inside", "into")
    if is_small and art.name in listed("words", "containers"):
        return "in"
    if kind in ("on", "in") and _can_bear(thing, actor, verb, word):
        return "in" if art.front or art.encloses else "on"
    return ""


def _relation_to_figure(actor: Actor, word: str, other: Actor, noun: Noun) -> Relation:
    if word in ("in", "into"):
        return "held" if noun.is_one_of("arms") else ""
    is_on = word in ("on", "onto", "astride") and (not noun.owner or noun.is_one_of("backs"))
    return "on" if is_on and actor.height < 2.2 * other.height else ""


def _can_bear(thing: Actor, actor: Actor, verb: str, word: str) -> bool:
    if not (art := thing.art) or thing.is_toy:
        return False
    if not actor.figure:
        is_topping = actor.role == art.role == "held" and word in ("on", "onto")
        return bool(art.seat or art.top or is_topping)
    if art.role == "held" and actor.height > 1.7 * thing.height:
        return False
    if actor.pose in MOVING and word in ("through", "along", "across", "up", "down"):
        return bool(art.seat) and (art.pose in ("stand", "climb") or verb == "slide")
    # Few people get onto a table or a sink: "turns on the tap" is likelier.
    is_meant = actor.species or verb in ("stand", "sit", "climb", "jump", "dance")
    return bool(art.seat or (art.top and is_meant))
