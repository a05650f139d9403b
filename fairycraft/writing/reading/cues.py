"""What a page's words leave open to its picture: the choices put to the language model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from fairycraft.book.model import Character
from fairycraft.writing.reading import setting
from fairycraft.writing.reading.deeds import Deed, deeds_of
from fairycraft.writing.reading.dictionary import singular
from fairycraft.writing.reading.mentions import Listener, Mention
from fairycraft.writing.reading.phrases import Phrase, Reading
from fairycraft.writing.reading.roles import Role, Troupe
from fairycraft.writing.reading.story_words import BEINGS, list_of, listed
from fairycraft.writing.suitability import unfit_words

MOST_CHARACTERS = 4
_MOST_OPTIONS = 5  # of actions, places or things
_PROPS = ("thing", "toy", "animal")
_LINGERING = 2  # pages for which night, rain or the title's object lasts unmentioned
_GOING = {"go", "run", "fly", "walk", "drive", "ride", "swim", "hurry", "slip"}


@dataclass(frozen=True)
class Cues:
    present: list[str]  # names from the cast, the busiest first
    doubtful: list[str]  # may still be there from the page before
    deeds: dict[str, Deed]  # by their wording: "running toward the village"
    feelings: list[str]
    places: list[str]  # none when the page stays where the last one was
    last_place: str
    times: list[str]
    weathers: list[str]
    things: list[str]  # the most telling first
    unlisted: list[str]  # nouns that may be things, or may be ideas


class Continuity:
    """Follows a story, so that each page is seen in the light of those before it.

    A `literal` page is a picture prompt, in which all that is named is to be shown.
    """

    def __init__(self, cast: Sequence[Character], title: str = "", literal: bool = False) -> None:
        self._literal = literal
        self._listener = Listener(Troupe(map(Role.of, cast)))
        self._on_stage: list[Role] = []
        self._has_parted = False
        self._place = ""
        self._time, self._weather = _Lingering("day"), _Lingering("clear")
        named = map(singular, title.casefold().split())
        self._titled = {noun for noun in named if list_of("nouns", noun) == "thing"}
        self._emblem = _Lingering("")  # the thing that the book is named for
        self._seen: Counter[str] = Counter()
        self._colours: dict[str, str] = {}  # by noun

    def turn_to(self, page: Reading) -> Cues:
        mentions = self._listener.hear(page.phrases)
        present, doubtful = self._presence(page, mentions)
        felt = setting.feelings_of(page)
        places = setting.places_of(page, literal=self._literal, is_first=not self._place)
        if not places and setting.is_indoors(self._place) and _goes(page, "outside", "outdoors"):
            places = ["outdoors"]
        last_place, self._place = self._place, places[-1] if places else self._place
        if setting.is_indoors(self._place):
            self._weather.forget()
            if not setting.is_indoors(last_place):  # the bus does not come in too
                self._emblem.forget()
        if last_place != self._place:  # only those who are named have come along
            doubtful = []
        props = _props(page, mentions)
        unlisted = (prop for prop in props if prop.is_unlisted and prop.is_shown)
        return Cues(
            present=[role.name for role in present],
            doubtful=[role.name for role in doubtful],
            deeds=dict(islice(deeds_of(page, mentions, present, felt).items(), _MOST_OPTIONS)),
            feelings=setting.latest_last(list(felt.values())) or ["calm"],
            places=places[-_MOST_OPTIONS:],
            last_place=last_place,
            times=self._time.after(setting.times_of(page)),
            weathers=self._weather.after(setting.weathers_of(page)),
            things=self._things(page, props),
            unlisted=[] if self._literal else self._worded(unlisted),
        )

    def _presence(
        self, page: Reading, mentions: Sequence[Mention]
    ) -> tuple[list[Role], list[Role]]:
        """Who is surely in the picture, and who else may be."""
        if self._literal:
            named = dict.fromkeys(one.role for one in mentions if one.phrase.head.is_real)
            return list(named)[:MOST_CHARACTERS], []
        present, doubtful = _shown(page, mentions, self._on_stage, self._listener)
        is_alone, had_parted = len(present) < 2, self._has_parted
        self._on_stage = present + doubtful if is_alone else present
        self._has_parted = _goes(page, "away", "back", "off", "home") or (had_parted and is_alone)
        return present, doubtful if is_alone and not had_parted else []

    def _things(self, page: Reading, props: Sequence[Phrase]) -> list[str]:
        """The title's thing, then those that the story has named most often."""
        if self._literal:
            sorts = ("thing", *BEINGS)
            return self._worded(
                p for p in props if p.is_shown and (p.sort in sorts or p.is_unlisted)
            )
        self._seen.update(phrase.noun for phrase in page.phrases)
        props = [prop for prop in props if prop.sort in _PROPS]
        for prop in props:
            for colour in listed("adjectives", "colours").intersection(prop.looks[-1:]):
                self._colours[prop.noun] = colour
        emblem = self._emblem.after([self._word(p) for p in props if p.noun in self._titled][:1])
        shown = [prop for prop in props if prop.is_shown and prop.noun not in self._titled]
        shown.sort(key=lambda prop: (-self._seen[prop.noun], prop.page[prop.start].tag != "PRP$"))
        return [*filter(None, emblem), *self._worded(shown)]

    def _worded(self, props: Iterable[Phrase]) -> list[str]:
        things: dict[str, str] = {}
        for prop in props:
            things.setdefault(prop.noun, self._word(prop))
        return list(islice((t for t in things.values() if not unfit_words(t)), _MOST_OPTIONS))

    def _word(self, prop: Phrase) -> str:
        """The kite that was red on page 1 is still red when it is only "the kite"."""
        is_known = prop.determiner not in ("", "a", "an", "another") and prop.noun in self._colours
        keeps_colour = is_known and not listed("adjectives", "colours").intersection(prop.looks)
        return f"{self._colours[prop.noun]} {prop.plainly}" if keeps_colour else prop.pictured


@dataclass
class _Lingering:
    usual: str
    latest: str = ""
    pages_left: int = 0

    def after(self, signs: list[str]) -> list[str]:
        """What a page with these signs may show."""
        if signs:
            self.latest, self.pages_left = signs[-1], _LINGERING
            # "One day, as the sun set" is a sunset.
            return [sign for sign in signs if sign != self.usual or sign == self.latest]
        self.pages_left -= 1
        return [self.latest if self.pages_left >= 0 else self.usual]

    def forget(self) -> None:
        self.pages_left = 0


def _shown(
    page: Reading, mentions: Sequence[Mention], on_stage: Sequence[Role], listener: Listener
) -> tuple[list[Role], list[Role]]:
    """Those whom the narration shows, and the principals who may have stayed with them."""
    weights: Counter[Role] = Counter()
    for mention in mentions:
        if mention.phrase.is_shown:
            weights[mention.role] += 1 + (mention.phrase.verb is not None)
    present = [role for role, _ in weights.most_common()]
    staying = sorted(
        (role for role in on_stage if role not in present),
        key=lambda role: -listener.standing[role],
    )
    principals = list(filter(listener.is_principal, staying))
    mentioned = {mention.role for mention in mentions}
    present += [role for role in principals if role in mentioned]
    is_dialogue = any(word.spoken and word.lower in ("you", "your", "?") for word in page.words)
    if page.words and not present:
        present = staying[:2]
    elif is_dialogue and len(present) == 1:
        present += [role for role in principals if role not in present][:1]
    present = present[:MOST_CHARACTERS]
    doubtful = [role for role in principals if role not in present]
    return present, doubtful[: min(2, MOST_CHARACTERS - len(present))] if page.words else []


def _goes(page: Reading, *ways: str) -> bool:
    return any(
        verb.is_real and verb.lemma in _GOING and way.lower in ways
        for verb, way in pairwise(page.words)
    )


def _props(page: Reading, mentions: Sequence[Mention]) -> list[Phrase]:
    """The page's nouns, other than the cast, the weather and the time of day."""
    cast = {mention.phrase for mention in mentions}
    return [
        phrase
        for phrase in page.phrases
        if phrase not in cast
        if phrase.sort == "toy"
        or not any(list_of(sky, phrase.noun) for sky in ("weathers", "times"))
    ]
