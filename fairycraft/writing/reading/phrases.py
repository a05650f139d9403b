"""A page's noun phrases, and what their neighbours say about them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fairycraft.book.model import Character
from fairycraft.writing.reading.dictionary import singular
from fairycraft.writing.reading.story_words import list_of, listed
from fairycraft.writing.reading.tagging import (
    NEGATIONS,
    NOTHING,
    PRONOUNS,
    SUPPOSING,
    Word,
    tag_pages,
)

_CONJUNCTIONS = {"when", "while", "until", "till", "as", "because", "though", "although", "that"}
_CONJUNCTIONS |= {"so", "if", "before", "after", "for", "since", "than", "once"}
_MOST_WORDS = 4  # of a name


@dataclass(eq=False)
class Phrase:
    """A noun phrase, "the poor Shepherd Boy", or a pronoun."""

    page: Sequence[Word] = field(repr=False)
    start: int
    first_noun: int
    end: int

    def before(self, distance: int = 1) -> Word:
        return self.page[self.start - distance] if distance <= self.start else NOTHING

    def after(self, distance: int = 1) -> Word:
        index = self.end + distance - 1
        return self.page[index] if index < len(self.page) else NOTHING

    @cached_property
    def name(self) -> str:
        return " ".join(word.text for word in self.nouns)

    @property
    def head(self) -> Word:
        return self.page[self.end - 1]

    @property
    def nouns(self) -> Sequence[Word]:
        return self.page[self.first_noun : self.end]

    @property
    def determiner(self) -> str:
        first = self.page[self.start]
        has_one = self.start < self.first_noun and first.tag in ("DT", "PRP$", "CD")
        return first.lower if has_one else ""

    @cached_property
    def words(self) -> frozenset[str]:
        words = self.page[self.start : self.end]
        parts = (part for word in words for part in word.lower.split("-"))
        return frozenset(list_of("synonyms", part) or part for part in parts)

    @property
    def looks(self) -> list[str]:
        """The adjectives that a picture can show."""
        adjectives = (word.lower for word in self.page[self.start : self.first_noun])
        return [word for word in adjectives if list_of("adjectives", word)]

    @property
    def pronoun(self) -> str:
        return PRONOUNS.get(self.head.lower, "")

    @property
    def is_capitalised(self) -> bool:
        return self.head.tag == "NNP"

    @property
    def is_proper(self) -> bool:
        """A name of one's own, like "little Mia" but unlike "the Wolf"."""
        return self.is_capitalised and not self.determiner and self.before().tag != "POS"

    @cached_property
    def noun(self) -> str:
        compound = "-".join(word.noun for word in self.nouns[-2:])  # "ice-cream"
        return compound if list_of("nouns", compound) else self.head.noun

    @cached_property
    def sort(self) -> str:
        return list_of("nouns", self.noun)

    @property
    def plainly(self) -> str:
        """The head as a painter should read it: "rooster" for "cock"."""
        if list_of("synonyms", singular(self.head.lower)):
            return self.noun + "s" * self.is_plural
        return " ".join(word.lower for word in self.nouns[-1 - (self.noun != self.head.noun) :])

    @property
    def pictured(self) -> str:
        """As a thing or a place in a picture: "red kite"."""
        return " ".join([*self.looks[-1:], self.plainly])

    @property
    def is_unlisted(self) -> bool:
        """Whether this is something countable that none of the word lists knows."""
        tables = ("nouns", "scenery", "feelings", "times", "weathers")
        is_common = self.head.tag == "NN" and self.determiner in ("a", "an", "the")
        is_measure = self.after().lower == "of"  # "a bit of cake"
        return is_common and not is_measure and not any(list_of(t, self.noun) for t in tables)

    @cached_property
    def is_plural(self) -> bool:
        if self.noun in ("sheep", "people", "cattle", "folk", "police"):
            return self.determiner not in ("a", "one") and self.after().lower not in ("was", "is")
        if self.determiner == "the" and self.is_capitalised and not self.sort:
            return self.head.lower.endswith("s")
        written = self.head.lower.replace("-", "")
        return not written.endswith(singular(self.head.lower).replace("-", ""))

    @property
    def is_possessive(self) -> bool:
        return self.after().tag == "POS"

    def owns(self, other: "Phrase") -> bool:
        """As "Mia" does in "Mia's hat", and "her" in "her hat"."""
        start = self.end + 1 if self.is_possessive else self.start
        return other.page is self.page and other.start == start and other is not self

    @cached_property
    def verb(self) -> Word | None:
        """What this phrase is the subject of, as far as word order tells."""
        if self.before().is_verb and self.before(2).text == '"':
            return self.before()  # "Run!" said the Fox
        is_object = self.before().tag in ("IN", "TO") and self.before().lower not in _CONJUNCTIONS
        has_clause = self.after().lower in ("who", "that") or self.after(2).lower == "who"
        if is_object and self.before().lower != "of" and not has_clause:
            return None
        if self.before().is_verb and self.before().lemma in ("make", "let"):
            return None
        is_first_of_two = self.after().lower == "and" and self.after(2).tag == "NNP"
        skipped = 2 if is_first_of_two and not self.before().is_verb else 0
        following = (self.after(skipped + distance) for distance in range(1, 5))
        asides = ("who", "that", ",", "one", "day", "all", "both")
        word = next((w for w in following if w.tag != "RB" and w.lower not in asides), NOTHING)
        return word if word.is_finite else None

    @property
    def is_shown(self) -> bool:
        """Whether this is before our eyes, rather than talked of, missed or owning something."""
        if not self.head.is_real or self.is_possessive:
            return False
        if not self.pronoun and self.after().tag == "NN":
            return False
        if verb := self.verb:
            is_earlier = verb.lower == "had" and self.after(2).imagined
            is_at_hand = bool(self.pronoun) or self.determiner in ("a", "an")
            return is_at_hand or not (is_earlier or verb.lower in SUPPOSING)
        denied = any(self.before(distance).lower in NEGATIONS for distance in (1, 2, 3))
        is_absent = self.before().lower in ("for", "about") or self.before(2).lemma == "belong"
        return not denied and not is_absent

    @property
    def speaks(self) -> bool:
        verb = self.verb
        nearby = self.page[max(0, self.start - 2) : self.end + 6]
        quoted = any(word.text == '"' for word in nearby)
        return quoted and verb is not None and verb.lemma in listed("verbs", "speech")


@dataclass(frozen=True)
class Reading:
    words: list[Word]
    phrases: list[Phrase]


def read(texts: Sequence[str], cast: Iterable[Character] = ()) -> list[Reading]:
    """Read consecutive pages."""
    names = (name for member in cast for name in (member.name, *member.aliases))
    return [Reading(page, list(_phrases(page))) for page in tag_pages(texts, names)]


def _phrases(page: list[Word]) -> Iterator[Phrase]:
    index = floor = 0
    while index < len(page):
        tag, end = page[index].tag, index + 1
        if page[index].lower in PRONOUNS:
            yield Phrase(page, index, index, end)
        elif tag in ("NN", "NNP"):
            while end < len(page) and page[end].tag == tag and end - index < _MOST_WORDS:
                end += 1
            start = index
            while start > floor and _describes(page[start - 1]):
                start -= 1
            if start > floor and page[start - 1].tag in ("DT", "PRP$", "CD"):
                start -= 1
            yield Phrase(page, start, index, end)
            floor = end
        index = end


def _describes(word: Word) -> bool:
    return word.tag.startswith("JJ") or word.lower == "very"
