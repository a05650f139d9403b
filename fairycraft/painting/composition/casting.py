"""Decides which figures and props a scene's words call for. Better nothing than a wrong object."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise, takewhile

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.book.composition import Figure, Prop
from fairycraft.book.scene import Scene
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.collage.art import Art, Place, drawing, gallery
from fairycraft.painting.composition.actors import Actor
from fairycraft.painting.composition.matching import Matcher
from fairycraft.painting.composition.vocabulary import listed, meaning, state_named, verb_of
from fairycraft.painting.description import colours_in, read, subject_of, vocabulary
from fairycraft.painting.phrases import is_plural, lemmas, singulars, words_of
from fairycraft.painting.species import UNKNOWN, species_words

BLOB = "round thing"  # stands in for a living thing that has no art
MOST_FIGURES, _MOST_ACTORS, _LARGEST_GROUP = 12, 36, 6
_WORN = {"outfit", "headwear", "neckwear", "overwear", "shoes", "glasses"}


def figure_of(character: Character, cast: Sequence[Character], matcher: Matcher) -> Figure:
    look, body = appearance_of(character, cast), None
    subject = subject_of(character.description or character.name)
    if character.kind == "thing":
        art = matcher.art.named(subject)
        if not _is_creature(subject):
            art = art or matcher.thing(subject) or matcher.art.named(words_of(character.name))
            art = art or matcher.vehicle_like(subject) or gallery()[BLOB]
        is_toy_animal = _is_creature(subject) and (not art or art.role == "held")
        body = _prop(art, subject) if art and not is_toy_animal else None
    as_itself = bool(character.lock and character.lock.cutout)
    return Figure(character=character.id, appearance=look, body=body, as_itself=as_itself)


def noun_phrase(text: str) -> list[str]:
    """Up to its first preposition: the cake, of "a cake with red spots"."""
    first, *rest = text.casefold().split() or [""]
    kept = takewhile(lambda word: word == "of" or not meaning("prepositions", word), rest)
    words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", " ".join([first, *kept])))
    return [word for word in words if word not in ("a", "an", "the")]


def dressed_in(look: Appearance, clothes: str) -> Appearance | None:
    """None if the words name nothing that can be worn."""
    stated = read(f"someone wearing {clothes}", "person").stated
    if not stated.keys() & _WORN:  # "a pirate", as a costume
        costume = read(clothes, "person").suggested
        stated = {trait: costume[trait] for trait in costume.keys() & _WORN}
    if not stated.keys() & _WORN:
        return None
    colours = {f"{part}_colour": look.top_colour or "#d6453f" for part in ("headwear", "neckwear")}
    missing = {trait: colour for trait, colour in colours.items() if not getattr(look, trait)}
    usual = vocabulary().usual_colours.get(stated.get("headwear", ""))
    return look.but(**missing | ({"headwear_colour": usual} if usual else {}) | stated)


class Casting:
    """Everyone and everything in the picture so far."""

    def __init__(self, place: Place, scene: Scene, matcher: Matcher) -> None:
        self._listed = list(map(noun_phrase, scene.things))
        said = words_of(" ".join([scene.action, scene.place, *scene.things]))
        self._action = scene.action
        self._acted = {form for word in words_of(scene.action) for form in singulars(word)}
        self._said = {form for word in said for form in (*singulars(word), verb_of(word))}
        self.place, self.matcher = place, matcher
        self.actors: list[Actor] = []
        self.not_drawn: list[str] = []
        # Nouns that are shown on a figure: clothes, and parts of the body.
        self.worn = [
            part
            for quality, part in pairwise(said)
            if quality in listed("words", "ailing") and meaning("body", part)
        ]
        self.dressed: list[str] = []  # the words for what the characters always wear
        self._by_name: dict[str, list[Actor]] = {}
        self._by_kind: dict[str, list[Actor]] = {}
        self._by_noun: dict[str, list[Actor]] = {}  # "lady" and "teacher"

    @property
    def figures(self) -> list[Actor]:
        return [actor for actor in self.actors if actor.figure]

    def named(self, name: str) -> list[Actor]:
        return self._by_name.get(name, [])

    def present(self, words: list[str], besides: Collection[Actor] = ()) -> list[Actor]:
        """The people already here whom "the lady" or "the class" must mean."""
        if not words or words[0] in ("a", "an", "another") or not _is_creature(words):
            return []
        people = [one for one in self.figures if one not in besides and not one.species]
        if words[-1] in listed("words", "crowds"):
            people = [one for one in people if one.what not in self._action]
            return people if len(people) > 1 else []
        called = [one for noun in singulars(words[-1]) for one in self._by_noun.get(noun, [])]
        return [one for one in people if one in called][: None if is_plural(words[-1]) else 1]

    def add_character(self, character: Character, cast: Sequence[Character]) -> None:
        words = words_of(f"{character.name} {' '.join(subject_of(character.description))}")
        usual = 5 if set(words) & set(listed("words", "crowds")) else 3
        count = min(_number(words) or usual, _LARGEST_GROUP) if character.group else 1
        members = []
        for n in range(min(count, MOST_FIGURES - len(self.figures))):
            member = character.but(id=f"{character.id} {n}") if n else character
            own = figure_of(member, cast, self.matcher).but(character=character.id)
            members.append(Actor(member.id, character.name, own))
        if not members:
            self.not_drawn.append(character.name)
            return
        self.actors += members
        self._by_name[character.name] = members
        for call in (character.name, *character.aliases, character.description):
            self._by_noun.setdefault("".join(subject_of(call)[-1:]), []).extend(members)
        self.dressed += words_of(character.description)[len(subject_of(character.description)) :]
        figure = members[0].figure
        if figure and figure.body and figure.body.art == BLOB:
            self.not_drawn.append(f"{character.name} (shown as a round shape)")
        elif figure and (kind := figure.body.art if figure.body else figure.appearance.species):
            self._by_kind.setdefault(kind, members)
            subject = subject_of(character.description or character.name)
            is_listed = self.matcher.art.mentioned(words + subject)
            if figure.body and not is_listed and not self.matcher.thing(subject):
                self.not_drawn.append(f"{character.name} (shown as {kind})")

    def add_prop(self, name: str) -> Actor:
        """One more of it, whatever is there already."""
        taken = sum(actor.id.rpartition(" ")[0] == name for actor in self.actors)
        self.actors.append(actor := Actor(f"{name} {taken}", name, prop=Prop(art=name)))
        return actor

    def find(self, words: list[str], *, guess: bool = False) -> list[Actor]:
        """What a noun phrase names, added if it is new. To `guess` allows a near synonym."""
        return self._find(self._as_listed(self._trimmed(words)), guess)

    def young_of(self, parent: Appearance, words: list[str]) -> list[Actor]:
        """A duck's babies are ducks."""
        look = parent.but(age="child", outfit="none", headwear="none", glasses=False)
        return self._extras(f"young {parent.species}", words, lambda _: look)

    def is_name(self, words: list[str]) -> bool:
        """A capital marks one: Captain may be a seedling. Only kin and animals are as called."""
        if len(words) != 1 or _is_animal(words) or words[0] in vocabulary().kin.split(", "):
            return False
        return bool(re.search(rf"[\w,] {re.escape(words[0].title())}\b", self._action))

    def vehicle(self, usual: str) -> list[Actor]:
        """The plan's own bus rather than the usual car."""
        arts = filter(None, map(self.matcher.art.named, self._listed))
        alike = (art for art in arts if art.role == gallery()[usual].role and art.front)
        is_free = usual in ("car", "boat", "ship")
        return self.find(next((art.name for art in alike if is_free), usual).split())

    def _trimmed(self, words: list[str]) -> list[str]:
        """The phone, of "holds a phone high", and the cucumber, of "cucumber slices"."""
        if len(words) < 2 or self.matcher.art.named(words) or _is_creature(words):
            return words
        is_portion = not set(singulars(words[-1])).isdisjoint(listed("words", "portions"))
        parts = set(lemmas(words[-1]))
        return words[:-1] if is_portion or {"ADJ", "ADV"} & parts or parts == {"VERB"} else words

    def _local(self, art: Art) -> Art:
        """The kind of it that suits: a porthole for a window, or a flowerpot for a seed's pot."""
        cued = (
            one for one in gallery().values() if not self._said.isdisjoint(one.cues.split(", "))
        )
        own = [*(one.name for one in cued), *self._by_kind, self.place.seat]
        if art.name not in self.place.pieces:
            own += sorted(name for name in self.place.pieces if not gallery()[name].cues)
        pieces = (gallery()[name] for name in own if name in gallery())
        return next((piece for piece in pieces if art.name in piece.stands_for), art)

    def _find(self, words: list[str], guess: bool) -> list[Actor]:
        head = list(takewhile(lambda word: word != "of", words))
        head, rest = self._trimmed(head), words[len(head) + 1 :]
        art = self.matcher.art.named(head)
        is_compound = art and len(head) > 1 and self.matcher.art.exact(" ".join(head[-2:]))
        if not is_compound and _is_creature(head) and not (art and art.name in head[-1:]):
            return self._creatures(head)
        is_whole = any("of" in thing and words[-len(thing) :] == thing for thing in self._listed)
        is_part = self.lists(rest) and not self.lists(head) and not is_whole
        if rest and (not art or art.name == "pile" or is_part):  # "a slice of cake"
            return self._find(rest, guess)
        art = art or (self.matcher.thing(head) if guess else None)
        if not art:
            return []
        own = self._local(art)
        return self._props(own, [own.name] if own is not art and self.lists([own.name]) else head)

    def is_setting(self, words: list[str]) -> bool:
        """A forest has its trees already, and nobody is beside the bus that they are in."""
        art, place = self.matcher.art.named(words), self.place
        is_part = place.arch and "".join(words[-1:]) in listed("words", "parts_of_places")
        if is_part and self.matcher.places.named(words[:-1]) is place:  # the cave entrance
            return True
        if place.vessel and art and art.name in ("window", "door"):
            return True
        if self.matcher.places.named(words) is place and not _is_creature(words):
            is_around = art and place.walls and art.role in ("landmark", "vehicle")
            if not art or art.role == "sky" or is_around:
                return True
        if not art or not _is_large(art) or not is_plural(words[-1]) or _number(words):
            return False
        is_used = art.seat and not art.outside  # "the swings" are to be sat on
        return not is_used and art.name in (*place.pieces, *place.far)

    @property
    def has_things(self) -> bool:
        return bool(self._listed)

    def has(self, words: list[str]) -> bool:
        art = self.matcher.art.named(words)
        return bool(art and art.name in self._by_kind)

    def has_material(self, words: list[str]) -> bool:
        """The plan's "straw pile" is the straw that the action has named already."""
        form, material = words[-1], words[:-1]
        if "of" in words[1:]:  # a glass of milk
            form, material = words[words.index("of", 1) - 1], words
            if form not in listed("words", "servings"):
                return False
        return self.has(material) and self._acted.isdisjoint(singulars(form))

    def is_key(self, thing: Actor) -> bool:
        """Whether it is the first of the plan's things."""
        art = self._listed and self.matcher.art.mentioned(self._listed[0])
        return bool(art and thing.art and art.name in (thing.art.name, *thing.art.stands_for))

    def lists(self, words: list[str]) -> bool:
        """Whether the plan names it among its things."""
        return any(thing[-1:] == words[-1:] for thing in self._listed)

    def attached(self, actor: Actor) -> list[Actor]:
        return [other for other in self.actors if other.to is actor]

    def spare(self, role: str) -> list[Actor]:
        """What is listed, but given nothing to do by the action."""
        idle = (one for one in self.actors if not (one.to or one.is_named or self.attached(one)))
        return [one for one in idle if one.role == role]

    def drop(self, actors: Collection[Actor]) -> None:
        self.actors = [actor for actor in self.actors if actor not in actors]

    def _as_listed(self, words: list[str]) -> list[str]:
        """The action's "chair" is the plan's "red armchair"."""
        for thing in self._listed if words and "of" not in words else ():
            if words[-1] == "toy" and "toy" in thing:
                return thing
            if thing and words[-1] in _endings(thing[-1]) and self.matcher.art.named(thing):
                return [word for word in words[:-1] if word not in thing] + thing
        return words

    def _creatures(self, words: list[str]) -> list[Actor]:
        """Animals and people who are not in the cast."""
        noun = " ".join(word for word in words if word not in listed("words", "numbers"))
        species = read(noun, "animal" if _is_animal(words) else "person").stated.get("species")
        kind = species or words[-1]
        if kind == UNKNOWN:  # "the animals" are those who are there
            return [one for one in self.figures if one.species][1:]
        extra = partial(Character, kind="animal" if species else "person", description=noun)
        return self._extras(kind, words, lambda name: appearance_of(extra(name=name)))

    def _extras(
        self, kind: str, words: list[str], look_of: Callable[[str], Appearance]
    ) -> list[Actor]:
        found = self._by_kind.setdefault(kind, [])
        is_many = is_plural(words[-1]) or words[-1] in listed("words", "crowds")
        count = _number(words) or len(found) or (3 if is_many else 1)
        is_toy = bool(set(words) & set(listed("words", "toys")))
        found = self._by_kind[kind] = list(found)  # a character's own list must not grow
        while len(found) < count and len(self.figures) < MOST_FIGURES:
            name = f"{kind} {len(found)}"
            found.append(Actor(name, kind, Figure(appearance=look_of(name)), is_toy=is_toy))
            self.actors.append(found[-1])
        return self._counted(found, words)

    def _counted(self, found: list[Actor], words: list[str]) -> list[Actor]:
        if 0 < len(found) < _number(words):
            self.not_drawn.append(f"{' '.join(words)} (shown as {len(found)})")
        return found

    def _props(self, art: Art, words: list[str]) -> list[Actor]:
        is_toy = art.role not in ("held", "hung") and bool(
            set(words) & set(listed("words", "toys"))
        )
        if self.place.walls and art.outside and not is_toy:
            return [] if self.place.arch else self.find(["window"])
        if self.place.seated and art.role == "vehicle" and _is_large(art) and not is_toy:
            return []  # everyone is in it
        is_indoors = bool(self.place.walls and not self.place.arch)
        if is_indoors and art.role == "landmark" and not (is_toy or self.lists(words)):
            return []  # the wall or the gate of a figure of speech
        is_toy |= is_indoors and self.place.bed and art.role in ("afloat", "sky") and bool(art.seat)
        is_toy |= is_indoors and self.place.bed and art.role == "vehicle" and _is_large(art)
        if not (is_toy or art.name in self._by_kind or _belongs(art, self.place)):
            self.not_drawn += [] if self.lists(words) else words[-1:]
            return []
        found = self._by_kind.setdefault(art.name, [])
        count = self._how_many(art, words)
        while len(found) < count and len(self.actors) < _MOST_ACTORS:
            found.append(self.add_prop(art.name))
            found[-1].is_toy = is_toy
        for actor in found:
            _qualify(actor, art, words)
        return self._counted(found, words) if is_plural(words[-1]) else found

    def _how_many(self, art: Art, words: list[str]) -> int:
        if not is_plural(words[-1]):  # a four-poster bed
            return 1
        is_small = art.role in ("held", "sky")
        if number := _number(words):
            return min(number, 10 if is_small else 4)
        if words[-1] in art.labels or art.role == "hung" or (_is_large(art) and not is_small):
            return 1
        is_key = any(thing[-1:] == words[-1:] for thing in self._listed[:1])
        if is_small:
            return 3 if is_key and art.name not in listed("words", "pairs") else 2
        return 2 if is_key or art.role != "furniture" else 1


def _belongs(art: Art, place: Place) -> bool:
    """What cannot be there was meant in another sense, as a steamer is in a kitchen."""
    if art.only_in:
        return place.name in art.only_in
    if art.name in place.pieces or not _is_large(art):
        return True
    if place.raised:
        return art.role in ("furniture", "sky")
    is_cramped = place.walls and not (place.arch or place.water or place.garages)
    return not (is_cramped and art.role in ("vehicle", "afloat"))


def _prop(art: Art, words: list[str]) -> Prop:
    return Prop(art=art.name, colour=next(iter(colours_in(_adjectives(art, words))), None))


def _adjectives(art: Art, words: list[str]) -> list[str]:
    return [word for word in words[:-1] if word not in " ".join(art.labels).split()]


def _qualify(actor: Actor, art: Art, words: list[str]) -> None:
    """By its colour, its state and its size."""
    if actor.prop and not actor.prop.colour:
        actor.prop = actor.prop.but(colour=_prop(art, words).colour)
    for word in _adjectives(art, words):
        actor.put_in_state(state_named(word))
    if set(words) & set(listed("words", "huge")):
        actor.size = 2.2 if art.role == "held" else 1.3
    elif set(words) & set(listed("words", "large")):
        actor.size = 1.6 if art.role == "held" else 1.15
    elif set(words) & set(listed("words", "tiny")) and actor.prop:
        actor.size, actor.is_toy = 0.7, art.role not in ("held", "hung", "sky")
    actor.is_counted |= bool(_number(words))


def _endings(word: str) -> set[str]:
    return {form[at:] for form in singulars(word) for at in range(len(form))}


def _number(words: list[str]) -> int:
    numbers = listed("words", "numbers")
    for word in words:
        if word in numbers or (word.isdecimal() and len(word) < 3):
            return numbers.index(word) + 1 if word in numbers else int(word)
    return 2 if {"pair", "twins"} & set(words) else 0


def _is_animal(words: list[str]) -> bool:
    endings = (" ".join(words[-2:]), "".join(words[-1:]))
    return any(form in species_words() for ending in endings for form in singulars(ending))


def _is_creature(words: list[str]) -> bool:
    forms = set(singulars("".join(words[-1:])))
    is_person = any(cue.labels & forms for cue in vocabulary().people)
    return is_person or _is_animal(words) or bool(forms & set(listed("words", "crowds")))


def _is_large(art: Art) -> bool:
    return max(drawing(art.name).width, drawing(art.name).height) > 170
