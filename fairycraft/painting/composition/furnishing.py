"""What goes without saying: a sleeper has a bed, a diner a table, and a fish some water."""

from fairycraft.book.appearance import Appearance
from fairycraft.book.scene import Scene
from fairycraft.painting.collage.art import gallery
from fairycraft.painting.composition.actors import MOVING, Actor
from fairycraft.painting.composition.casting import Casting, dressed_in, noun_phrase
from fairycraft.painting.composition.equipping import equip
from fairycraft.painting.composition.marking import add_marks
from fairycraft.painting.composition.parsing import Noun
from fairycraft.painting.composition.posing import settle_pose, share_feeling
from fairycraft.painting.composition.relations import board, face, wear
from fairycraft.painting.composition.vocabulary import is_gesture, listed
from fairycraft.painting.phrases import phrases_of, singulars, words_of

_RESTING = (
    "stand",
    "talk",
    "sing",
    "read",
    "think",
    "shiver",
    "cry",
    "hug",
    "hold",
    "gasp",
    "beam",
    "whisper",
)
_MOUNTED = ("ride", "climb", "lie")
_LOW = ("kick", "kneel", "crouch", "bend", "crawl", "run", "fall")
_SMALLEST_SHARE = 0.38  # of the tallest figure's height
_SMALL_ANIMAL, _SEAT_WIDTH = 45, 30  # centimetres


def add_things(scene: Scene, casting: Casting, absent: set[str]) -> None:
    """The plan's own list of things. Whatever has no art is noted."""
    place = casting.place
    verbs = {verb for one in casting.figures for verb in one.verbs if is_gesture(verb)}
    for text in scene.things:
        words = noun_phrase(text)
        if text in verbs or casting.is_name(words) or _is_young(words, casting):
            continue
        if not words or words[-1] in {*absent, *casting.worn} or casting.is_setting(words):
            continue
        is_on_someone = words[-1] in casting.dressed and dressed_in(Appearance(), text)
        if is_on_someone or casting.present(words) or casting.has_material(words):
            continue
        if _is_put_on(words, text is scene.things[0], casting):
            continue
        is_water = place.water and set(singulars(words[-1])) & set(listed("words", "waters"))
        if not is_water and not casting.find(words, guess=True):
            casting.not_drawn.append(text)
    art = casting.matcher.art.named(phrases_of(scene.place)[0])  # "the old well"
    is_wanted = art and (art.name not in place.pieces or "under" in words_of(scene.place))
    if art and art.role == "landmark" and not place.walls and is_wanted:
        casting.find([art.name])


def _is_young(words: list[str], casting: Casting) -> bool:
    """The listed "babies" are the animal's, whom the action has brought in."""
    is_there = any(one.species and one.is_child for one in casting.figures)
    return is_there and Noun(words).is_one_of("young")


def _is_put_on(words: list[str], is_key: bool, casting: Casting) -> bool:
    """Clothes of which the action says nothing are on the main character."""
    lead = [one for one in casting.figures[:1] if not one.species and one.has_hands]
    is_incidental = lead and (not is_key or lead[0].pose in (*MOVING, "jump", "dance"))
    return bool(is_incidental) and not casting.has(words) and wear(lead, words, casting)


def furnish(scene: Scene, casting: Casting) -> None:
    equip(casting)
    for actor in casting.figures:
        _support(actor, scene, casting)
    for actor in casting.actors:
        _queue(actor, casting)
    if any(one.art and one.art.pillow for one in casting.actors):  # it has its own bedding
        loose = (one for one in casting.actors if not one.to and not casting.attached(one))
        casting.drop([one for one in loose if one.what in ("blanket", "pillow")])
    _heap_up(casting)
    _lay_table(casting)
    _put_aside(casting)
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
    add_marks(casting)


def _heap_up(casting: Casting) -> None:
    """Small things of one kind lie together, unless they are there to be counted."""
    loose = [one for one in casting.actors if one.role == "held" and one.relation != "over"]
    heaps: dict[object, list[Actor]] = {}
    for one in loose:
        if one.prop and (one.relation == "in" or not one.is_counted) and not casting.attached(one):
            heaps.setdefault((one.prop, one.to), []).append(one)
    for first, *rest in heaps.values():
        first.prop = first.prop and first.prop.but(count=min(1 + len(rest), 6))
        casting.drop(rest)
        for actor in casting.actors:
            actor.target = first if actor.target in rest else actor.target
    for bearer in (one.to for one in casting.actors if one.relation in ("on", "in")):
        if bearer and bearer.prop:  # a state would move its seat
            bearer.prop = bearer.prop.but(state="")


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
        can_reach = is_perched or actor.pose == "climb" or (actor.species and actor.species.flies)
        bearers = [one for one in seats if can_reach or not _is_perch(one)]
    elif mounts := _mounts(actor, casting):
        bearers = mounts
    elif is_perched:
        bearers = list(filter(_is_perch, seats))
    elif is_pet:
        bearers = []
    elif place.table and (actor.does("at_table") or (actor.is_sitting and not place.seat)):
        bearers = []
        actor.attach("at", _table(casting))
    else:
        must_sit = place.seated or (place.seats_child and actor.is_child)
        may_sit = actor.is_sitting and (place.walls or not actor.species)
        is_seated = may_sit or (must_sit and (actor.pose not in MOVING or actor.pose == "ride"))
        bearers = [_free_seat(place.seat, casting)] if place.seat and is_seated else []
    for bearer in bearers[:1]:
        board(actor, bearer)


def _mounts(actor: Actor, casting: Casting) -> list[Actor]:
    """What a rider or a climber must be on, though the action names it for someone else."""
    if actor.pose == "climb":
        return [one for one in casting.actors if _is_perch(one)]
    ridden = [one.to for one in casting.figures if one.to and one.pose == "ride"]
    return ridden if actor.pose == "ride" else []


def _is_perch(seat: Actor) -> bool:
    return seat.what in listed("words", "perches")


def _queue(seat: Actor, casting: Casting) -> None:
    """Those for whom a seat has no room stay beside it. Small animals always fit."""
    if not seat.art or casting.place.vessel or seat.role in ("afloat", "sky"):
        return
    riders = [one for one in casting.attached(seat) if one.figure and one.relation == "on"]
    riders = [one for one in riders if one.height > _SMALL_ANIMAL]
    for actor in riders[max(1 + (seat.art.pose == "ride"), int(seat.art.room // _SEAT_WIDTH)) :]:
        actor.relation, actor.to = "", None
        face(actor, seat)
        if seat.role != "vehicle" and actor.pose in (*_MOUNTED, "sit on seat", "jump"):
            actor.change(pose="sit" if actor.species else "stand")


def _is_bedtime(actor: Actor, scene: Scene, casting: Casting) -> bool:
    """In a bedroom at night, a child is in bed unless the action has them up."""
    is_busy = actor.touches and actor.has_verb
    is_up = actor.pose not in _RESTING or "stand" in actor.verbs or is_busy
    is_late = scene.time == "night" or scene.feeling == "sleepy"
    return is_late and casting.place.seat == "bed" and actor.is_child and not is_up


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
    is_seen = any(one.target is actor and one.does("gazes") for one in casting.figures)
    species = actor.species
    is_native = species and (species.lives != "ground" or species.flies or is_seen)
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
    small = [one for one in small if one.height < 100 and one not in at_foot]
    small = [one for one in small if not (one.prop and one.prop.state == "fallen")]
    small = [one for one in small if one.what not in listed("words", "floor_things")]
    shelves = [one for one in casting.spare("hung") if one.art and one.art.top]
    if small and (shelves or _tables(casting) or (place.table and not any(at_foot))):
        table = shelves[0] if shelves else _table(casting)
        for one in small[:6]:
            one.attach("on", table)
    for actor in figures:
        is_seated = actor.is_sitting or actor.pose in ("eat", "read")
        if actor.to and actor.relation == "at" and is_seated:
            chairs = [one for one in casting.spare("furniture") if one.what == "chair"]
            chair = chairs[0] if chairs else casting.add_prop("chair")
            chair.attach("at", actor.to)
            actor.relation, actor.to = "on", chair


def _put_aside(casting: Casting) -> None:
    """Spare things must not compete with the deed, nor be left on the road or the sea."""
    vessels = [one.to for one in casting.figures if one.to and casting.place.vessel]
    in_hand = {one.figure.held.art for one in casting.figures if one.figure and one.figure.held}
    rest = (one for one in casting.actors if one.what in in_hand and one.role == "held")
    strays = [one for one in rest if one.prop and not (one.to or one.is_counted or one.prop.state)]
    if casting.place.walls:  # the rest of the dumplings are not left on the floor
        casting.drop([one for one in strays if not casting.attached(one)])
    for thing in casting.spare("held"):
        if vessels and vessels[0].art and vessels[0].art.front:
            thing.attach("in", vessels[0])
        thing.size *= 1 if casting.is_key(thing) else 0.72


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
