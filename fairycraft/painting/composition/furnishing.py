"""What goes without saying: a sleeper has a bed, a diner a table, and a fish some water."""

from fairycraft.book.scene import Scene
from fairycraft.painting.collage.art import gallery
from fairycraft.painting.composition.actors import MOVING, Actor
from fairycraft.painting.composition.casting import Casting, noun_phrase
from fairycraft.painting.composition.posing import settle_pose, share_feeling
from fairycraft.painting.composition.relations import board, face, follow_suit, hold
from fairycraft.painting.composition.vocabulary import listed, meaning
from fairycraft.painting.phrases import phrases_of, singulars, words_of

_HANDLING = ("hold", "carry", "give", "eat", "read", "work", "throw", "pull", "reach")
_FREE_HANDED = ("stand", "walk", "run", "jump", "dance", "talk", "sit", "tiptoe", "search", "cheer")
_RESTING = ("stand", "talk", "sing", "read", "think", "shiver", "cry", "hug", "hold", "gasp")
_MOUNTED = ("ride", "climb", "lie")
_LOW = ("kick", "kneel", "crouch", "bend", "crawl", "run", "fall")
_SMALLEST_SHARE = 0.38  # of the tallest figure's height
_SMALL_ANIMAL, _SEAT_WIDTH = 45, 30  # centimetres


def add_things(scene: Scene, casting: Casting, absent: set[str]) -> None:
    """The plan's own list of things. Whatever has no art is noted."""
    place = casting.place
    for text in scene.things:
        words = noun_phrase(text)
        if not words or words[-1] in {*absent, *casting.worn} or casting.is_setting(words):
            continue
        is_water = place.water and set(singulars(words[-1])) & set(listed("words", "waters"))
        if not is_water and not casting.find(words, guess=True):
            casting.not_drawn.append(text)
    art = casting.matcher.art.named(phrases_of(scene.place)[0])  # "the old well"
    if art and art.role == "landmark" and not place.walls and art.name not in place.pieces:
        casting.find([art.name])


def furnish(scene: Scene, casting: Casting) -> None:
    for actor in sorted(
        casting.figures, key=lambda one: (not _tool(one), one.pose not in _HANDLING)
    ):
        _equip(actor, casting)
        _play(actor, casting)
        if actor.pose == "give" and actor.target and actor.figure and actor.figure.held:
            follow_suit(actor.target, "hold")
    for actor in casting.figures:
        _support(actor, scene, casting)
    for actor in casting.actors:
        _queue(actor, casting)
    if any(one.art and one.art.pillow for one in casting.actors):  # it has its own bedding
        loose = (one for one in casting.actors if not one.to and not casting.attached(one))
        casting.drop([one for one in loose if one.what in ("blanket", "pillow")])
    _lay_table(casting)
    for actor in list(casting.actors):
        _float(actor, casting)
    free = [actor for actor in casting.figures if not actor.is_toy and actor.relation != "held"]
    tallest = max((actor.height for actor in free), default=0)
    for actor in free:  # a mouse beside a bear must still be seen
        actor.size *= min(max(1, _SMALLEST_SHARE * tallest / actor.height), 2)
    for actor in casting.figures:
        settle_pose(actor, casting.place)
        _dress(actor)
    share_feeling(scene.feeling, [actor for actor in casting.figures if not actor.is_toy])


def _spare(casting: Casting, role: str) -> list[Actor]:
    """What is listed, but given nothing to do by the action."""
    idle = (one for one in casting.actors if not (one.to or one.is_named or casting.attached(one)))
    return [one for one in idle if one.role == role]


def _tool(actor: Actor) -> str:
    return next(filter(None, (meaning("tools", verb) for verb in actor.verbs)), "")


def _equip(actor: Actor, casting: Casting) -> None:
    if not actor.figure or actor.figure.held or actor.is_toy or not actor.has_verb:
        return
    tool = next(
        (one.what for one in _spare(casting, "held") if one.what in actor.verbs), _tool(actor)
    )
    spare = sorted(_spare(casting, "held"), key=lambda one: one.what != tool)
    is_busy = actor.touches and actor.pose != "give"
    is_free = actor.pose in _HANDLING or (actor.pose in _FREE_HANDED and actor.has_hands)
    if spare and (spare[0].what == tool or (is_free and not tool and not is_busy)):
        hold(actor, spare[0], casting)
    elif tool and not (actor.species and actor.species.pet):
        hold(actor, casting.add_prop(tool), casting)


def _play(actor: Actor, casting: Casting) -> None:
    held = actor.figure and actor.figure.held
    if held and "play" in actor.verbs and held.art in listed("words", "instruments"):
        actor.change(pose="hold")
        casting.add_prop("notes").attach("mark", actor)


def _support(actor: Actor, scene: Scene, casting: Casting) -> None:
    is_ridden = any(one.figure and one.relation == "on" for one in casting.attached(actor))
    if actor.to or actor.is_toy or actor.in_water or actor.on_floor or is_ridden:
        return
    place = casting.place
    is_pet = bool(actor.species) and any(not one.species for one in casting.figures)
    is_abed = actor.pose == "sleep" or actor.does("in_bed") or _is_bedtime(actor, scene, casting)
    is_perched = actor.species and actor.species.flies and actor.pose in _RESTING
    seats = _listed_seats(casting)
    beds = [one for one in seats if one.art and one.art.pillow]
    if place.vessel:
        bearers = _vessels(actor, scene, casting)
    elif is_abed and (beds or (place.bed and not is_pet)):
        bearers = beds or casting.find(["sofa" if place.seat == "sofa" else "bed"])
    elif seats and not actor.does("at_table") and (actor.is_sitting or actor.pose in _MOUNTED):
        bearers = seats
    elif is_perched:
        bearers = [one for one in seats if one.what in listed("words", "perches")]
    elif is_pet:
        bearers = []
    elif place.table and (actor.does("at_table") or (actor.is_sitting and not place.seat)):
        bearers = []
        actor.attach("at", _table(casting))
    else:
        must_sit = place.seated or (place.seats_child and actor.is_child)
        may_sit = actor.is_sitting and (place.walls or not actor.species)
        is_seated = may_sit or (must_sit and actor.pose not in MOVING)
        bearers = [_free_seat(place.seat, casting)] if place.seat and is_seated else []
    for bearer in bearers[:1]:
        board(actor, bearer)


def _queue(seat: Actor, casting: Casting) -> None:
    """Those for whom a seat has no room stay beside it. Small animals always fit."""
    if not seat.art or casting.place.vessel or seat.role in ("afloat", "sky"):
        return
    riders = [one for one in casting.attached(seat) if one.figure and one.relation == "on"]
    riders = [one for one in riders if one.height > _SMALL_ANIMAL]
    for actor in riders[max(1, int(seat.art.room // _SEAT_WIDTH)) :]:
        actor.relation, actor.to = "", None
        face(actor, seat)
        if seat.role != "vehicle" and actor.pose in (*_MOUNTED, "sit on seat", "jump"):
            actor.change(pose="sit" if actor.species else "stand")


def _is_bedtime(actor: Actor, scene: Scene, casting: Casting) -> bool:
    """In a bedroom at night, a child is in bed unless the action has them up."""
    is_up = actor.pose not in _RESTING or "stand" in actor.verbs or actor.touches
    return scene.time == "night" and casting.place.seat == "bed" and actor.is_child and not is_up


def _has_room(seat: Actor, casting: Casting) -> bool:
    sitters = sum(bool(one.figure) for one in casting.attached(seat))
    return bool(seat.art) and sitters < max(1, (seat.art.room if seat.art else 0) // 45)


def _listed_seats(casting: Casting) -> list[Actor]:
    """Not one that the action names for another purpose, such as to stand beside."""
    seats = (one for one in casting.actors if one.art and one.art.seat and one.role != "held")
    free = (one for one in seats if not one.to and _has_room(one, casting))
    return [one for one in free if not one.is_named or casting.attached(one)]


def _free_seat(name: str, casting: Casting) -> Actor:
    free = (one for one in casting.actors if one.what == name and _has_room(one, casting))
    return next(free, None) or casting.add_prop(name)


def _vessels(actor: Actor, scene: Scene, casting: Casting) -> list[Actor]:
    is_native = actor.species and actor.species.lives != "ground"
    if is_native or actor.pose in ("swim", "fly", "fall") or actor.body_role:
        return []
    if casting.place.groundless and actor.pose in MOVING:
        return []
    usual, named = gallery()[casting.place.vessel], casting.matcher.art.named(words_of(scene.place))
    vessel = named if named and named.role == usual.role and named.seat else usual
    there = [one for one in casting.actors if one.role == usual.role and one.art and one.art.seat]
    return there or casting.find([vessel.name])


def _tables(casting: Casting) -> list[Actor]:
    furniture = (one for one in casting.actors if one.role == "furniture")
    return [one for one in furniture if one.art and one.art.top and not one.art.seat]


def _table(casting: Casting) -> Actor:
    return (_tables(casting) or [casting.add_prop(casting.place.table)])[0]


def _lay_table(casting: Casting) -> None:
    """Small things go on a table, if there is one or the room is one to have it."""
    place, figures = casting.place, casting.figures
    at_foot = [one.target for one in figures if one.pose in _LOW or one.does("on_floor")]
    small = [one for one in casting.actors if one.role == "held" and one.prop and not one.to]
    small = [one for one in small if one.height < 60 and one not in at_foot]
    if small and (_tables(casting) or (place.table and not any(at_foot))):
        table = _table(casting)
        for one in small[:6]:
            one.attach("on", table)
    for actor in figures:
        is_seated = actor.is_sitting or actor.pose in ("eat", "read")
        if actor.to and actor.relation == "at" and is_seated:
            chairs = [one for one in _spare(casting, "furniture") if one.what == "chair"]
            chair = chairs[0] if chairs else casting.add_prop("chair")
            chair.attach("at", actor.to)
            actor.relation, actor.to = "on", chair


def _float(actor: Actor, casting: Casting) -> None:
    place, species = casting.place, actor.species
    is_swimmer = actor.pose == "swim" or bool(species and species.lives == "water")
    is_wet = actor.in_water or is_swimmer or "afloat" in (actor.role, actor.body_role)
    is_wet |= place.water == "open" and actor.pose != "fly" and actor.role not in ("sky", "mark")
    is_wet |= bool(place.water) and actor.what == "bridge"
    is_dry_room = bool(place.walls and not place.water)
    has_surface = not (place.groundless or place.water == "under" or is_dry_room)
    actor.in_water = is_wet and has_surface and not actor.to and not actor.is_toy
    if is_swimmer and is_dry_room and species and not actor.to:
        for tank in casting.find(["fishbowl" if actor.height < 60 else "bath"])[:1]:
            actor.attach("in", tank)


def _dress(actor: Actor) -> None:
    """Nobody swims or sleeps in a coat. The colours stay, so that they are still known."""
    if not actor.figure or actor.species or actor.figure.body:
        return
    look = actor.figure.appearance
    bearer = actor.to.what if actor.to and actor.relation == "in" else ""
    is_wet = (bearer == "bath" or actor.pose == "swim") and look.headwear != "hijab"
    if (is_wet or bearer == "bed") and not look.fishtail:
        outfit = "swimsuit" if is_wet else "pyjamas"
        actor.change(appearance=look.but(outfit=outfit, shoes="none", overwear="none"))
