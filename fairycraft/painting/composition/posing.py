"""Each figure's pose and expression: from its verb, from what bears it, and from the mood."""

from fairycraft.book.scene import Feeling
from fairycraft.painting.collage.art import Place
from fairycraft.painting.collage.rig import POSES
from fairycraft.painting.composition.actors import MOVING, SITTING, Actor
from fairycraft.painting.composition.casting import Casting
from fairycraft.painting.composition.parsing import Clause, Noun
from fairycraft.painting.composition.vocabulary import listed, meaning, pose_words, verb_of

Poses = tuple[str, str | None]  # the whole figure's, and another for its legs

_AFOOT = ("stand", "walk", "run")
_STILL = ("stand", "beam", "search", "lean", "point", "gasp", "bend", "sit")
_LOW_SEAT = 26  # centimetres; on a lower one, legs stretch out


def take_verb(clause: Clause, subjects: list[Actor], casting: Casting) -> None:
    if not clause.verb:
        return
    _take_light_verb(clause, casting)
    verbs = [*_idiom(clause, casting), clause.verb]
    pose = pose_words().get(verbs[0]) if len(verbs) > 1 else None
    pose = pose or _pose_of(clause, casting)
    figures = [actor for actor in subjects if actor.figure]
    if figures and pose is None and not figures[0].has_verb:
        casting.not_drawn.append(f"{figures[0].what} {clause.said}")
    for actor in figures:
        if pose and pose != "stand":
            _combine(actor, pose)
        if clause.particle in ("up", "down") and actor.pose in _STILL:
            actor.change(gaze=30 if clause.particle == "up" else -25)
        if expression := meaning("expressions", clause.verb):
            actor.change(expression=expression)
        actor.has_verb = True
        actor.verbs += verbs


def _combine(actor: Actor, pose: str) -> None:
    """Two verbs may share a figure, one having its arms and the other its legs."""
    own, gestures = actor.pose, listed("words", "gestures")
    if (own, pose) == ("walk", "hold"):
        actor.change(pose="carry")
    elif own in (*SITTING, "kneel") or (own in ("walk", "run") and pose in gestures):
        actor.change(pose=pose, legs=own if actor.has_hands or own not in MOVING else None)
    elif own in gestures and pose in (*SITTING, "kneel", "walk", "run"):
        actor.change(legs=pose)
    elif own in ("stand", "walk", "hold", "beam"):
        actor.change(pose=pose)


def settle_pose(actor: Actor, place: Place) -> None:
    """The legs suit whatever bears the figure, while the arms go on with the action."""
    if not actor.figure:
        return
    pose, bearer = actor.pose, actor.to
    if bearer and actor.relation in ("on", "in"):
        pose, legs = _borne(actor, bearer)
    elif bearer and actor.relation == "under" and bearer.role == "furniture":
        is_low = pose in ("lie", "sleep", "crawl", "hide", "sit")
        pose, legs = (
            (pose, None) if is_low else ("crouch", None) if pose in _AFOOT else (pose, "sit")
        )
    elif actor.relation == "held":
        is_busy = pose == "sleep" or (pose in listed("words", "gestures") and actor.has_hands)
        pose, legs = (pose, "sit on seat") if is_busy else ("sit on seat", None)
        if pose == "sleep" and actor.has_hands:
            pose = "sit on seat"
            actor.change(expression="sleepy")
    else:
        pose, legs = _unborne(actor, place), _legs(actor)
    actor.change(pose=pose, legs=legs)


def share_feeling(feeling: Feeling, figures: list[Actor]) -> None:
    """It is the main character's. Others share it, unless they are its cause or its comfort."""
    has_child = any(one.is_child for one in figures)
    has_prey = any(not _is_fierce(one) for one in figures)
    for actor in figures:
        if not actor.figure or actor.figure.expression != "calm":
            continue
        is_with = actor.what == figures[0].what or actor.verbs == figures[0].verbs
        is_grown = actor.figure.appearance.age in ("adult", "old") and not actor.species
        own = feeling
        if feeling == "afraid" and _is_fierce(actor) and has_prey:
            own = "angry" if actor.pose in ("run", "jump", "sing") else "calm"
        elif feeling == "afraid" and is_grown and has_child and actor.pose not in MOVING:
            own = "calm"
        elif feeling in ("angry", "sleepy") and not is_with:
            own = "afraid" if actor.flees else "surprised" if feeling == "angry" else "calm"
        actor.change(expression=own)
    for actor in list(filter(_is_idle, figures))[:2]:  # more would look drilled
        posture = meaning("postures", actor.figure.expression if actor.figure else "")
        if posture and (posture != "beam" or actor is figures[0]):
            actor.change(pose=posture)


def _is_idle(actor: Actor) -> bool:
    return not actor.is_holding and actor.has_hands and actor.pose == "stand" and not actor.to


def _take_light_verb(clause: Clause, casting: Casting) -> None:
    """Who "gives Mia a hug" hugs her."""
    direct = [noun for word, noun in clause.objects if not word and noun.words[:1] == ["a"]]
    for noun in direct[-1:] if clause.does("light") else ():
        if clause.verb == "take" and noun.words[1:2] in (["photo"], ["photograph"], ["picture"]):
            clause.verb = "photograph"
            clause.objects.remove(("", noun))
            return
        if noun.words[-1] in pose_words() and not casting.matcher.art.named(noun.words):
            clause.verb = noun.words[-1]
            clause.objects.remove(("", noun))


def _idiom(clause: Clause, casting: Casting) -> list[str]:
    """In "brushes her teeth" the object is part of the verb, and so is taken out of the clause."""
    for word, noun in clause.objects[:1]:
        part = "".join(noun.words[-1:])
        idiom = f"{clause.verb} {part}"
        if word in ("", "up") and (idiom in pose_words() or meaning("tools", idiom)):
            del clause.objects[: not noun.owner]
            return [idiom]
        if not word and noun.is_one_of("arms") and not noun.owner and clause.objects[1:]:
            spot = clause.objects[1][1]  # "claps a hand over his mouth", "lays a paw on Mia's knee"
            pose = meaning("body", "".join(spot.words[-1:])) if spot.is_own else ""
            if pose or spot.owner:
                clause.objects[:2] = [] if pose else [("to", Noun(name=spot.owner))]
                return [pose or "touch"]
        is_touched = not word and noun.is_own and clause.does("feels")
        if is_touched and (pose := meaning("body", part)):
            casting.worn += [] if clause.does("handles") else [part]
            del clause.objects[0]
            return [pose]
    for word, noun in clause.objects:  # "with folded arms"
        if word == "with" and len(noun.words) > 1 and pose_words().get(clause.verb) != "sleep":
            idiom = f"{verb_of(noun.words[-2])} {noun.words[-1]}"
            return [idiom] if idiom in pose_words() else []
    return []


def _pose_of(clause: Clause, casting: Casting) -> str | None:
    pose, place = casting.matcher.pose(clause.verb, clause.particle), casting.place
    if clause.verb == "play" and place.walls and clause.particle in ("with", "on", "in"):
        return "kneel"
    direct = [casting.matcher.art.named(noun.words) for word, noun in clause.objects if not word]
    if clause.verb == "fly" and direct:  # a kite, or a rocket
        return "ride" if direct[0] and direct[0].seat else "reach"
    is_transitive = any(direct) or any(noun.name for word, noun in clause.objects if not word)
    if is_transitive and (handling := meaning("transitive", clause.verb)):
        return handling
    if pose == "swim" and not place.water and clause.verb != "swim":
        return {"dive": "jump", "bathe": "sit"}.get(clause.verb, "fly")
    return pose


def _borne(actor: Actor, bearer: Actor) -> Poses:
    pose, art = actor.pose, bearer.art
    usual = art.pose if art else "ride"
    is_low = bool(art and (art.front or (art.seat and art.seat[1] < _LOW_SEAT)))
    seated = "ride" if usual == "ride" else "sit" if is_low else "sit on seat"
    if pose in ("sleep", "lie"):
        is_cramped = bearer.role == "held" and actor.relation == "in"
        if (actor.species and not is_cramped) or (
            art and (art.pillow or (art.room > 90 and not art.front))
        ):
            return pose, None
        actor.change(expression="sleepy")
        return seated, None
    if pose in ("jump", "dance", "climb", "hang", "fall") and not is_low:
        return pose, None
    if (usual in ("sit", "ride") or pose in SITTING) and (is_low or "stand" not in actor.verbs):
        is_idle = pose in ("stand", *SITTING, *MOVING) and pose != "ride"
        return (seated, None) if is_idle else (pose, seated)
    if usual in ("climb", "jump") and pose in ("stand", "walk"):
        return usual, None
    return "hold" if pose == "ride" else pose, None


def _unborne(actor: Actor, place: Place) -> str:
    pose, species = actor.pose, actor.species
    if place.water == "under" and pose in (*_AFOOT, "fly", "jump"):
        return "swim"
    if actor.in_water and pose in _AFOOT and (species or place.water == "open"):
        return "swim"
    if pose in _AFOOT and (place.groundless or (species and species.lives == "air")):
        return "fly"
    if pose in ("bend", "crouch") and actor.does("gazes") and (seen := actor.target):
        is_high = seen.role == "hung" or seen.root.height > 0.7 * actor.height
        is_under = pose == "crouch" and not seen.figure
        return "lean" if is_high and not is_under else pose
    if pose == "reach" and _is_low(actor) and actor.target and not actor.target.figure:
        return "bend"
    if pose == "climb" and not (actor.target and actor.target.role in ("landmark", "figure")):
        return "walk"
    if POSES[pose].rests == "seat":
        return "sit" if pose == "sit on seat" else "run"
    return pose


def _legs(actor: Actor) -> str | None:
    """A grown-up kneels to a small child, and anyone to what lies on the ground."""
    other, legs = actor.target, actor.figure.legs if actor.figure else None
    if actor.touches and actor.pose in ("hug", "give", "work", "clap", "touch", "hold", "write"):
        is_child = other and other.figure and not other.to and other.height < 0.72 * actor.height
        legs = "kneel" if (is_child or _is_low(actor)) and not actor.species else legs
    return "sit" if legs == "sit on seat" else legs


def _is_low(actor: Actor) -> bool:
    """Whether what it acts on is below its waist."""
    other = actor.target
    is_grounded = other and not other.to and other.role not in ("sky", "hung")
    return bool(other and is_grounded and other.height < 0.42 * actor.height)


def _is_fierce(actor: Actor) -> bool:
    return bool(actor.species and actor.species.fierce)
