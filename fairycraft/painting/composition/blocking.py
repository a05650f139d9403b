"""Turns the clauses of an action into poses, and into who holds, faces or sits on what."""

from itertools import product

from fairycraft.painting.composition.actors import MOVING, Actor
from fairycraft.painting.composition.casting import Casting
from fairycraft.painting.composition.parsing import Clause, Noun
from fairycraft.painting.composition.placeless import is_settled
from fairycraft.painting.composition.posing import take_verb
from fairycraft.painting.composition.references import References
from fairycraft.painting.composition.relations import (
    board,
    can_take,
    chase,
    face,
    follow_suit,
    hold,
    relation_of,
    tow,
)
from fairycraft.painting.composition.vocabulary import listed, meaning, state_after, state_named

_SHARED = (*MOVING, "dance", "sit", "sit on seat", "eat", "sleep", "jump", "giggle", "lie", "cheer")
_BY_HAND = ("touch", "work", "hold", "push", "pull", "reach", "kick", "blow", "kneel")
_WITH_TOOLS = ("work", "dig", "pour", "write")


def block(clauses: list[Clause], casting: Casting) -> None:
    mentioned: list[list[Actor]] = []
    for clause in clauses:
        _Blocking(clause, casting, mentioned).run()


class _Blocking:
    def __init__(self, clause: Clause, casting: Casting, mentioned: list[list[Actor]]) -> None:
        self._clause, self._casting = clause, casting
        self._subjects: list[Actor] = []
        self._nouns = References(clause, self._subjects, casting, mentioned)
        self._direct: list[Actor] = []

    def run(self) -> None:
        for noun in self._clause.subjects:
            self._subjects += self._nouns.actors(noun) or self._nouns.missed(noun)
        take_verb(self._clause, self._subjects, self._casting)
        objects = [one for one in self._clause.objects if not is_settled(*one, self._nouns)]
        found = [(word, noun, self._nouns.actors(noun, word)) for word, noun in objects]
        self._direct = [actor for word, _, actors in found if not word for actor in actors]
        self._change_states()
        companions: list[Actor] = []
        # Where a thing is put is settled first, since that keeps it out of the hand.
        for n in sorted(range(len(found)), key=lambda n: not found[n][0]):
            word, noun, actors = found[n]
            before, previous = _preceding(found[:n])
            if actors and word == "with" and self._is_alongside(actors[0]):
                companions += actors
            elif actors and n and before in ("at", "for") and not previous:
                for actor in self._subjects:  # it says where something else is
                    face(actor, actors[0])
            elif actors and word:
                self._place(word, noun, actors, self._described(word, before, previous, actors[0]))
            elif actors:
                self._act_on(actors, is_part=actors == self._casting.named(noun.owner))
            elif not word and self._clause.does("wears", "lifts", "mounts"):
                self._nouns.missed(noun)
        self._imply()
        for one, lead in product(companions, self._subjects[:1]):
            _accompany(one, lead)

    def _change_states(self) -> None:
        """As in "breaks the vase", "the ice melts", "finds the vase broken" and "is muddy"."""
        clause = self._clause
        words = [word for _, noun in clause.objects for word in noun.words[-1:]]
        asides = [word for noun in clause.subjects for word in noun.words]
        phrasal = (f"{clause.verb} {word}" for word in (clause.particle, *dict(clause.objects)))
        state = state_after(*phrasal, clause.verb) or next(
            filter(None, map(state_named, words)), ""
        )
        things = self._direct or self._subjects
        for thing in things:
            thing.put_in_state(state)
            conditions = (meaning("conditions", word) for word in (clause.verb, *words, *asides))
            thing.condition = thing.condition or next(filter(None, conditions), "")

    def _is_alongside(self, other: Actor) -> bool:
        """As "with" does not mean in "argues with Dad"."""
        is_shared = any(actor.pose in _SHARED for actor in self._subjects)
        is_other = bool(other.figure) and other not in self._subjects
        return is_other and (is_shared or len(self._clause.objects) > 1)

    def _described(
        self, word: str, before: str, previous: list[Actor], bearer: Actor
    ) -> list[Actor]:
        """Those, if not the subjects, whose place a phrase gives: "reads to Mia in bed"."""
        is_place = meaning("prepositions", word) in ("on", "in", "under", "behind")
        if not is_place or word in ("from", "out", "through", "off") or not previous:
            return []
        if self._is_moved_by_hand(bearer):
            return []
        if bearer.figure or (self._direct and self._clause.does("puts")):
            movable = [one for one in previous if one.role in ("figure", "held")]
            return previous if previous[0] in self._direct else self._direct or movable
        if word == "under" and bearer.role == "held" and not self._direct:  # an umbrella
            return []
        if not previous[0].figure:
            return previous if bearer.role in ("held", "hung") or before == "at" else []
        if self._clause.does("chases", "leads") or before == "with":
            return []
        if bearer.role == "vehicle" and self._clause.verb in ("pull", "tow", "drag"):
            return previous
        is_roomy = bearer.art and bearer.art.room and not bearer.art.pillow
        is_shared = self._clause.does("touches") or self._clause.verb == "read"
        return previous + (self._subjects if is_roomy and is_shared else [])

    def _is_moved_by_hand(self, goal: Actor) -> bool:
        """A thing is shown in the hand on its way, since one that has arrived shows no deed."""
        is_small = all(one.role == "held" for one in self._direct)
        is_stowed = is_small and self._clause.does("stows") and self._subjects[:1] != [goal]
        is_able = any(one.has_hands for one in self._subjects)
        return bool(self._direct) and is_able and (is_stowed or self._clause.verb == "carry")

    def _act_on(self, things: list[Actor], is_part: bool) -> None:
        verb = self._clause.verb
        for n, actor in enumerate(one for one in self._subjects if one not in things):
            thing = things[n % len(things)]
            if (
                thing.to
                and thing.relation == "in"
                and self._clause.does("handles")
                and thing.to.prop
            ):
                thing = thing.to if can_take(actor, thing.to, verb) else thing  # with its box
            can_bear = thing.art.seat if thing.art else verb in ("ride", "mount")
            tool = meaning("tools", verb)
            needs_tool = tool not in ("", thing.what) and actor.pose in _WITH_TOOLS
            needs_tool &= actor.pose != "write" or bool(self._casting.place.table)
            if self._clause.does("mounts") and can_bear and not thing.is_toy:
                board(actor, thing)
                follow_suit(thing, "walk")
            elif self._clause.does("tows") and thing.role == "vehicle":
                tow(actor, thing)
            elif verb == "drop" and thing.role == "held" and actor.has_hands and not thing.to:
                thing.attach("from", actor)
                face(actor, thing)
            elif is_part or needs_tool or not can_take(actor, thing, verb):
                is_near = needs_tool or self._clause.does("touches") or actor.pose in _BY_HAND
                if thing.prop and not thing.to and actor.target and actor.target.prop:
                    thing.target, actor.target = actor.target, None  # a ball, and its goal
                face(actor, thing, is_near)
            else:
                self._take(actor, thing)
        for lead, thing in product(self._subjects[:1], things):
            if thing.figure and thing is not lead:
                self._respond(thing, lead)

    def _take(self, actor: Actor, thing: Actor) -> None:
        is_playing = self._clause.verb == "play"
        if is_playing and thing.what.endswith("ball"):
            actor.change(pose="kick")
            face(actor, thing, touching=True)
        elif thing.holder and actor.pose not in MOVING:  # they share it
            face(actor, thing.holder, touching=True)
            face(thing.holder, actor, touching=True)
        elif not hold(actor, thing, self._casting):
            face(actor, thing, touching=True)

    def _respond(self, other: Actor, lead: Actor) -> None:
        """What someone does who is chased, led, hugged or given something."""
        if self._clause.does("chases"):
            chase(lead, other)
        elif self._clause.does("beds"):  # it is the other who is in bed
            other.verbs, lead.verbs = [*other.verbs, "wake"], ["touch"]
            lead.change(pose="touch", expression="calm")
        elif self._clause.verb == "walk" and other.species:  # a dog goes first
            face(lead, other)
            chase(lead, other)
        elif lead.pose == "push" and other.to:
            other.target, other.flees = lead, True
        elif self._clause.does("leads") and lead.pose in (*MOVING, "hold") and not other.to:
            lead.change(pose="walk")
            other.target = lead
            follow_suit(other, "walk")
            chase(other, lead)
        elif lead.pose in ("hug", "hold hands") and not other.to:
            face(other, lead, touching=True)
            follow_suit(other, lead.pose)

    def _place(self, word: str, noun: Noun, things: list[Actor], described: list[Actor]) -> None:
        is_gaze = not described and self._is_gaze(word, things[0])
        if word in ("in", "into", "inside") or (word in ("from", "out") and self._direct):
            things[0].put_in_state("open")
        is_goal = not described and self._is_moved_by_hand(things[0])
        for n, actor in enumerate(one for one in described or self._subjects if one not in things):
            thing = things[n % len(things)]
            if is_goal and word in ("on", "onto", "in", "into", "inside", "under"):
                face(actor, thing, touching=self._clause.does("stows"))
                continue
            relation = "" if is_gaze else relation_of(actor, self._clause.verb, word, thing, noun)
            if relation == "held":
                follow_suit(thing, "sit" if noun.is_one_of("laps") else "stand")
                hold(thing, actor, self._casting)
            elif relation and actor.attach(relation, thing):
                actor.ascends, actor.on_head = word == "up", noun.words[-1:] == ["head"]
            elif self._is_in_hand(actor, word, noun, thing):
                self._take(actor, thing)
            else:
                self._turn(actor, word, thing)
        for actor in self._subjects if described else ():
            is_put = self._clause.does("puts")
            face(actor, things[0] if is_put else described[0], touching=is_put)
            if actor.pose == "pull" and things[0].role == "vehicle":
                tow(actor, things[0])

    def _is_in_hand(self, actor: Actor, word: str, noun: Noun, thing: Actor) -> bool:
        """As in "runs with a kite", "bites into a bun" and "frowns at her slate"."""
        is_down = thing.prop and thing.prop.state in ("fallen", "spilled")
        if thing.role != "held" or is_down or not actor.figure or actor.figure.held:
            return False
        if word == "through" and thing.what in listed("words", "lenses"):
            actor.change(pose="spy")
            return True
        if word in ("with", "under") or (
            word == "on" and (actor.pose == "lean" or thing.what == "rope")
        ):
            return actor.pose not in ("lie", "sleep") or word == "with"
        is_own = word in ("at", "over") and noun.is_own and actor.pose != "point"
        is_own |= word == "over" and actor.pose == "stand"
        return actor.has_hands and thing.size == 1 and (is_own or actor.pose in ("eat", "read"))

    def _turn(self, actor: Actor, word: str, thing: Actor) -> None:
        is_aside = meaning("prepositions", word) in ("by", "with")
        if word == "beside" and actor.pose in ("walk", "carry", "push", "sleep"):
            follow_suit(thing, "sleep" if actor.pose == "sleep" else "walk")
        if is_aside and (actor.target or self._direct or actor.pose in MOVING):
            return
        is_near = word in ("into", "over", "down", "inside") and actor.pose not in MOVING
        face(
            actor, thing, is_near or self._clause.does("touches") or actor.pose in ("touch", "pour")
        )
        actor.flees = word in ("from", "out", "off") and actor.pose in (*MOVING, "hide")
        if actor.flees and actor.pose == "run" and thing.figure:
            follow_suit(thing, "run")
        if word == "after":
            chase(actor, thing)

    def _is_gaze(self, word: str, place: Actor) -> bool:
        """Who looks into a box is not in it, though they may be in the bed that they look from."""
        if self._clause.verb in ("peep", "peek") and word in ("from", "out"):
            return False
        if self._clause.does("chases") and self._direct:
            return True
        has_object = any(not word for word, _ in self._clause.objects)
        if self._clause.does("stows") and has_object and not self._direct:
            return True  # it is where something goes that is not drawn
        is_leaving = any(one.pose in (*MOVING, "fall", "jump", "climb") for one in self._subjects)
        if word in ("from", "out", "off") and is_leaving:
            return True
        if word == "from":
            is_seat = place.role == "furniture" and place.art and place.art.pose == "sit"
            return not is_seat and any(not thing.figure for thing in self._direct)
        is_looking = self._clause.does("regards") or self._clause.verb in (
            "peep",
            "peek",
            "lean",
            "bend",
        )
        is_handling = any(thing.role == "held" for thing in self._direct)
        is_onward = word in ("into", "onto", "over", "out", "off")
        return (is_looking and word not in ("behind", "on")) or (is_handling and is_onward)

    def _imply(self) -> None:
        """What the verb brings with it: a boat to row, or someone to hug."""
        verb, casting = self._clause.verb, self._casting
        figures = [actor for actor in self._subjects if actor.figure]
        for actor in figures:
            if actor.pose in ("hug", "hold hands", "talk", "sulk") and len(figures) > 1:
                face(actor, figures[actor is figures[0]], touching=actor.pose == "hug")
            passengers = [one for one in self._direct if one.figure and not one.to]
            if (seat := meaning("seats", verb)) and not actor.to and self._direct == passengers:
                for one, bearer in product([actor, *passengers], casting.vehicle(seat)[:1]):
                    board(one, bearer)
            if self._clause.particle == "in" and not self._clause.objects:  # "jumps in"
                actor.in_water = bool(casting.place.water) and actor.pose in ("jump", "fall")


def _preceding(found: list[tuple[str, Noun, list[Actor]]]) -> tuple[str, list[Actor]]:
    """The last of these objects, and its preposition. "To Mia and Leo" is one object."""
    if not found:
        return "", []
    word, noun, actors = found[-1]
    is_pair = len(found) > 1 and found[-2][0] == word and noun.name and found[-2][1].name
    return word, found[-2][2] + actors if is_pair else actors


def _accompany(actor: Actor, lead: Actor) -> None:
    follow_suit(actor, lead.pose if lead.pose in _SHARED else "stand")
    actor.verbs, actor.in_water = actor.verbs or list(lead.verbs), lead.in_water
    face(actor, lead.target)
    if lead.to and (lead.relation != "on" or (lead.to.art and lead.to.art.room)):
        actor.attach(lead.relation, lead.to)
