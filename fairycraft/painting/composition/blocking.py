"""Turns the clauses of an action into poses, and into who holds, faces or sits on what."""

from itertools import product

from fairycraft.painting.composition.actors import MOVING, Actor
from fairycraft.painting.composition.casting import Casting, dressed_in
from fairycraft.painting.composition.parsing import Clause, Noun
from fairycraft.painting.composition.posing import take_verb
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
from fairycraft.painting.composition.vocabulary import listed, meaning

_SHARED = (*MOVING, "dance", "sit", "sit on seat", "eat", "sleep", "jump", "laugh", "lie", "cheer")


def block(clauses: list[Clause], casting: Casting) -> None:
    mentioned: list[list[Actor]] = []
    for clause in clauses:
        _Blocking(clause, casting, mentioned).run()


class _Blocking:
    def __init__(self, clause: Clause, casting: Casting, mentioned: list[list[Actor]]) -> None:
        self._clause, self._casting, self._mentioned = clause, casting, mentioned
        self._subjects: list[Actor] = []
        self._direct: list[Actor] = []

    def run(self) -> None:
        for noun in self._clause.subjects:
            self._subjects += self._actors(noun) or self._missed(noun)
        take_verb(self._clause, self._subjects, self._casting)
        objects = [one for one in self._clause.objects if not self._is_settled(*one)]
        found = [
            (word, noun, self._bed(word, noun) or self._actors(noun)) for word, noun in objects
        ]
        self._direct = [actor for word, _, actors in found if not word for actor in actors]
        companions: list[Actor] = []
        # Where a thing is put is settled first, since that keeps it out of the hand.
        for n in sorted(range(len(found)), key=lambda n: not found[n][0]):
            word, noun, actors = found[n]
            before, _, previous = found[n - 1] if n else ("", noun, [])
            if actors and word == "with" and self._is_alongside(actors[0]):
                companions += actors
            elif actors and n and before in ("at", "for") and not previous:
                for actor in self._subjects:  # it says where something else is
                    face(actor, actors[0])
            elif actors and word:
                self._place(word, noun, actors, self._described(word, before, previous, actors[0]))
            elif actors:
                self._act_on(actors, is_part=actors == self._casting.named(noun.owner))
            elif not word and self._does("wears", "lifts", "mounts"):
                self._missed(noun)
        self._imply()
        for one, lead in product(companions, self._subjects[:1]):
            _accompany(one, lead)

    def _does(self, *kinds: str) -> bool:
        return any(self._clause.verb in listed("objects", kind) for kind in kinds)

    def _actors(self, noun: Noun) -> list[Actor]:
        casting = self._casting
        if noun.is_pronoun:
            is_thing = noun.words == ["it"]
            others = [one for one in self._mentioned if one[0] not in self._subjects]
            others = [one for one in others if is_thing or one[0].figure]
            return others[-1 if self._subjects or is_thing else 0] if others else []
        if noun.name:
            actors = casting.named(noun.name)
        elif noun.is_one_of("backs") or noun.is_one_of("arms"):
            is_later = any(other is noun for _, other in self._clause.objects[1:])
            actors = casting.named(noun.owner) or (self._subjects[:1] if is_later else [])
        elif noun.is_one_of("parts") and (noun.owner or noun.words[0] in ("his", "her", "its")):
            actors = casting.find(noun.words) if casting.lists(noun.words) else []
            actors = actors or casting.named(noun.owner)
        elif casting.is_setting(noun.words):
            actors = []
        else:
            actors = casting.find(noun.words) or casting.named(noun.owner)
        for actor in actors:
            actor.is_named = True
        self._mentioned += [actors] if actors else []
        return actors

    def _bed(self, word: str, noun: Noun) -> list[Actor]:
        """In a bedroom, who is under a blanket is in the bed."""
        art = self._casting.matcher.art.named(noun.words)
        is_covered = art and art.name == "blanket" and meaning("prepositions", word) == "under"
        return (
            self._casting.find(["bed"]) if is_covered and self._casting.place.seat == "bed" else []
        )

    def _missed(self, noun: Noun) -> list[Actor]:
        """Notes a new thing that has no art, unless the plan's own list will."""
        casting, words = self._casting, noun.words
        is_new = words[:1] in (["a"], ["an"]) and len(words) > 1
        if is_new and not (casting.lists(words) or casting.matcher.places.named(words)):
            casting.not_drawn.append(" ".join(words[1:]))
        return []

    def _is_settled(self, word: str, noun: Noun) -> bool:
        """Deals with what has no place: an absence, water, a floor, clothes, a thought."""
        if word == "without" or noun.name:
            return word == "without"
        if noun.is_one_of("waters") and (word or self._casting.place.water):
            is_wet = word in ("in", "into", "through", "across", "under") or self._does("mounts")
            for actor in self._subjects if is_wet and not self._does("regards") else ():
                actor.in_water = actor.pose not in ("fly", "give", "throw", "work")
            return True
        if noun.is_one_of("floors") and word:
            others = (one for _, one in self._clause.objects if one.name)
            for actor in [one for other in others for one in self._casting.named(other.name)]:
                actor.on_floor = True
                follow_suit(actor, "sit" if word == "on" else "stand")
            for actor in self._subjects:
                actor.on_floor = True
            return True
        if self._does("imagines") and word in ("of", "about", "for", "") and self._subjects:
            if thought := self._actors(noun):
                bubble = self._casting.add_prop("thought")
                bubble.attach("mark", self._subjects[0])
                thought[0].attach("in", bubble)
                self._casting.drop(thought[1:])
            return True
        puts_on = word == "on" and self._clause.verb in ("put", "pull", "try", "tie")
        art = self._casting.matcher.art.named(noun.words)
        is_clad = word == "in" and not (art and art.name == "backpack")  # that holds things
        if (self._does("wears") or puts_on or is_clad) and self._wear(noun):
            return True
        is_bare = word == "in" and len(noun.words) == 1 and not self._casting.lists(noun.words)
        return is_bare and bool(art and art.role == "held")  # "in alarm"

    def _wear(self, noun: Noun) -> bool:
        is_worn = False
        for actor in self._subjects:
            if look := actor.figure and dressed_in(actor.figure.appearance, " ".join(noun.words)):
                actor.change(appearance=look)
                is_worn = True
        self._casting.worn += noun.words[-1:] * is_worn
        return is_worn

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
        if bearer.figure or (self._direct and self._does("puts")):
            return self._direct or [one for one in previous if one.role in ("figure", "held")]
        if word == "under" and bearer.role == "held" and not self._direct:  # an umbrella
            return []
        if not previous[0].figure:
            return previous if bearer.role in ("held", "hung") or before == "at" else []
        if self._does("chases", "leads") or before == "with":
            return []
        if bearer.role == "vehicle" and self._clause.verb in ("pull", "tow", "drag"):
            return previous
        is_roomy = bearer.art and bearer.art.room and not bearer.art.pillow
        return previous + (self._subjects if is_roomy and self._does("touches") else [])

    def _act_on(self, things: list[Actor], is_part: bool) -> None:
        verb = self._clause.verb
        for n, actor in enumerate(one for one in self._subjects if one not in things):
            thing = things[n % len(things)]
            can_bear = thing.art.seat if thing.art else verb in ("ride", "mount")
            needs_tool = actor.pose == "work" and meaning("tools", verb)
            if self._does("mounts") and can_bear and not thing.is_toy:
                board(actor, thing)
                follow_suit(thing, "walk")
            elif verb in ("pull", "tow") and thing.role == "vehicle":
                tow(actor, thing)
            elif is_part or needs_tool or not can_take(actor, thing, verb):
                face(actor, thing, touching=bool(needs_tool) or self._does("touches"))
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
        elif not hold(actor, thing, self._casting):
            face(actor, thing, touching=True)
        if is_playing and actor.pose == "run":
            actor.change(pose="hold")

    def _respond(self, other: Actor, lead: Actor) -> None:
        """What someone does who is chased, led, hugged or given something."""
        if self._does("chases"):
            chase(lead, other)
        elif self._does("beds"):  # it is the other who is in bed
            other.verbs, lead.verbs = [*other.verbs, "wake"], ["touch"]
            lead.change(pose="give", expression="calm")
        elif self._does("leads") and lead.pose in (*MOVING, "hold") and not other.to:
            lead.change(pose="walk")
            other.target = lead
            follow_suit(other, "walk")
            chase(other, lead)
        elif lead.pose in ("hug", "hold hands") and not other.to:
            face(other, lead, touching=True)
            follow_suit(other, lead.pose)

    def _place(self, word: str, noun: Noun, things: list[Actor], described: list[Actor]) -> None:
        is_gaze = not described and self._is_gaze(word, things[0])
        for n, actor in enumerate(one for one in described or self._subjects if one not in things):
            thing = things[n % len(things)]
            relation = "" if is_gaze else relation_of(actor, self._clause.verb, word, thing, noun)
            if relation == "held":
                hold(thing, actor, self._casting)
            elif relation and actor.attach(relation, thing):
                continue
            elif self._is_in_hand(actor, word, noun, thing):
                self._take(actor, thing)
            else:
                self._turn(actor, word, thing)
        for actor in self._subjects if described else ():
            is_put = self._does("puts")
            face(actor, things[0] if is_put else described[0], touching=is_put)
            if actor.pose == "pull" and things[0].role == "vehicle":
                tow(actor, things[0])

    def _is_in_hand(self, actor: Actor, word: str, noun: Noun, thing: Actor) -> bool:
        """As in "runs with a kite", "bites into a bun" and "frowns at her slate"."""
        if thing.role != "held" or not actor.figure or actor.figure.held:
            return False
        if word in ("with", "under"):
            return actor.pose not in ("lie", "sleep") or word == "with"
        is_own = word == "at" and noun.words[:1] in (["his"], ["her"]) and actor.pose != "point"
        return actor.has_hands and thing.size == 1 and (is_own or actor.pose in ("eat", "read"))

    def _turn(self, actor: Actor, word: str, thing: Actor) -> None:
        is_aside = meaning("prepositions", word) in ("by", "with")
        if word == "beside" and actor.pose in ("walk", "carry", "push"):
            follow_suit(thing, "walk")
        if is_aside and (actor.target or self._direct or actor.pose in MOVING):
            return
        face(actor, thing, touching=self._does("touches"))
        actor.flees = word in ("from", "out", "off") and actor.pose in (*MOVING, "hide")
        if word == "after":
            chase(actor, thing)

    def _is_gaze(self, word: str, place: Actor) -> bool:
        """Who looks into a box is not in it, though they may be in the bed that they look from."""
        is_leaving = any(one.pose in (*MOVING, "fall", "jump", "climb") for one in self._subjects)
        if word in ("from", "out", "off") and is_leaving:
            return True
        if word == "from":
            is_bed = place.art and place.art.pillow
            return not is_bed and any(not thing.figure for thing in self._direct)
        is_looking = self._does("regards") or self._clause.verb in ("peep", "peek", "lean", "bend")
        is_handling = any(thing.role == "held" for thing in self._direct)
        is_onward = word in ("into", "onto", "over", "out", "off")
        return (is_looking and word != "behind") or (is_handling and is_onward)

    def _imply(self) -> None:
        """What the verb brings with it: a boat to row, notes for a song, someone to hug."""
        verb, casting = self._clause.verb, self._casting
        figures = [actor for actor in self._subjects if actor.figure]
        for actor in figures:
            if actor.pose in ("hug", "hold hands", "talk", "sulk") and len(figures) > 1:
                face(actor, figures[actor is figures[0]], touching=actor.pose == "hug")
            if (seat := meaning("seats", verb)) and not actor.to and not self._direct:
                for bearer in casting.find([seat])[:1]:
                    board(actor, bearer)
            if self._clause.particle == "in" and not self._clause.objects:  # "jumps in"
                actor.in_water = bool(casting.place.water) and actor.pose in ("jump", "fall")
        is_marked = any(one.relation == "mark" and one.to in figures for one in casting.actors)
        if figures and (mark := meaning("marks", verb)) and not is_marked:
            casting.add_prop(mark).attach("mark", figures[0])


def _accompany(actor: Actor, lead: Actor) -> None:
    follow_suit(actor, lead.pose if lead.pose in _SHARED else "stand")
    actor.verbs, actor.in_water = actor.verbs or list(lead.verbs), lead.in_water
    face(actor, lead.target)
    if lead.to and (lead.relation != "on" or (lead.to.art and lead.to.art.room)):
        actor.attach(lead.relation, lead.to)
