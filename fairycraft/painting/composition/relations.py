"""What one actor can do to another: face it, hold it, or be on, in or under it."""

from fairycraft.painting.collage.art import drawing
from fairycraft.painting.composition.actors import MOVING, Actor, Relation
from fairycraft.painting.composition.casting import Casting, dressed_in
from fairycraft.painting.composition.parsing import Noun
from fairycraft.painting.composition.vocabulary import listed, meaning

_HOLDING = {"stand": "hold", "walk": "carry"}
_MOUTHFUL = 36  # centimetres; what is thicker would hide an animal's face
_ARMFUL = 50  # what is taller is not made smaller to be held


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


def wear(actors: list[Actor], words: list[str], casting: Casting) -> bool:
    """False if the words name nothing that can be worn."""
    is_worn = False
    for actor in actors:
        if look := actor.figure and dressed_in(actor.figure.appearance, " ".join(words)):
            actor.change(appearance=look)
            is_worn = True
    casting.worn += words[-1:] * is_worn
    return is_worn


def hold(holder: Actor, thing: Actor, casting: Casting) -> bool:
    """A prop becomes part of the figure that holds it, so that the hand closes on it."""
    figure = holder.figure
    if not figure or thing.to or thing is holder:
        return False
    if holder.species and not holder.has_hands and _is_bulky(thing):
        return holder.pose in MOVING and thing.attach("on", holder)
    is_ridden = thing.height > 0.78 * holder.height or (holder.species and not holder.has_hands)
    if thing.figure and not thing.is_toy and holder.pose == "carry" and is_ridden:
        return thing.attach("on", holder)
    if thing.what == "rope" and holder.pose in ("pull", "walk", "run") and holder.has_hands:
        thing.put_in_state("taut")
        holder.change(pose="pull" if holder.pose == "pull" else "give", legs=holder.pose)
        return thing.attach("held", holder)
    is_large = thing.size > 1 or (thing.role != "held" and thing.height > _ARMFUL)
    is_large &= not casting.place.vessel  # apart from its holder, it would cover the car's side
    if thing.figure or is_large or casting.attached(thing) or figure.as_itself or figure.body:
        is_held = thing.attach("held", holder)
    elif is_held := not figure.held and thing in casting.actors:
        alike = [one for one in casting.actors if one.prop == thing.prop and not one.to]
        is_armful = holder.pose in listed("words", "armfuls") and not thing.is_counted
        alike = alike if is_armful else [thing]
        holder.change(held=thing.prop and thing.prop.but(count=min(len(alike), 3)))
        casting.drop(alike)
        thing.holder = holder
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
        is_light |= thing.body_role == "held"
        is_handled = not thing.figure.character and verb in listed("objects", "handles")
        return (is_handled or verb in listed("objects", "lifts")) and is_light
    if verb == "play":
        return thing.role == "held" and thing.what not in listed("words", "games")
    if actor.pose == "blow":
        return thing.what in (*listed("words", "winds"), "balloon", "dandelion")
    if thing.role == "held":
        return (
            verb not in listed("objects", "regards") + listed("objects", "chases")
            or verb == "point"
        )
    is_portable = thing.role in ("loose", "hung", "sky", "furniture") and thing.height < 170
    is_hugged = thing.role == "loose" and verb in listed("objects", "lifts")
    return is_portable and (is_hugged or verb in listed("objects", "handles"))


def relation_of(actor: Actor, verb: str, word: str, thing: Actor, noun: Noun) -> Relation:
    """What a preposition means here. Empty where the art cannot show it."""
    kind, art = meaning("prepositions", word), thing.art
    if kind == "over":
        is_aloft = not actor.figure or actor.pose in ("jump", "fly", "fall", "climb")
        return "over" if is_aloft else ""
    if actor.pose == "hang" and art and art.seat and art.seat[1] > 100:
        return "on"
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
    is_small = (actor.species or actor.body_role) and actor.height < 80 and kind == "in"
    if is_small and art.name in listed("words", "containers"):
        return "in"
    if kind in ("on", "in") and _can_bear(thing, actor, verb, word):
        return "in" if art.front or art.encloses else "on"
    return ""


def _relation_to_figure(actor: Actor, word: str, other: Actor, noun: Noun) -> Relation:
    if noun.is_one_of("arms") or noun.is_one_of("laps"):
        is_held = word in ("in", "into") or (word in ("on", "onto") and other.has_hands)
        return "held" if is_held else ""
    is_on = word in ("on", "onto", "astride") and (not noun.owner or noun.is_one_of("backs"))
    is_on &= actor.pose != "lean"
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
    is_tiny = actor.species and actor.height < 1.2 * thing.height and word in ("on", "onto", "from")
    return bool(art.seat or (art.top and is_meant) or (is_tiny and art.role == "held"))
