"""Whom each "she" or "girl" in an English story means, guessed from who is most in mind.

As in Lappin and Leass's method, a mention adds to someone's salience, a subject's most, and
salience fades with each sentence. A guess is doubtful whenever anyone else could be meant.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

import regex

from fairycraft.book.character import Character
from fairycraft.book.prose import sentences
from fairycraft.painting.description import read, vocabulary
from fairycraft.painting.species import species_words
from fairycraft.writing.grammar import is_small_word, parts_of_speech, verb_forms, word_class
from fairycraft.writing.names import pattern_of

Sex = Literal["female", "male"]
Role = Literal["subject", "object", "owner", "self"]

_TOKEN = r"\p{L}+(?:['’]\p{L}+)*|\S"
_WEIGHTS: dict[Role, float] = {"subject": 3, "object": 1.4, "owner": 1.2, "self": 0}
_FADING, _IN_SPEECH, _SEX_UNKNOWN, _PASSER_BY, _HEROS_LEAD = 0.5, 0.15, 0.6, 0.5, 0.3
_MOST_SALIENT = 4  # so that a new subject can take over from a long-standing one


class Token(NamedTuple):
    field: str
    start: int
    text: str
    sentence: int
    in_speech: bool

    @property
    def word(self) -> str:
        return self.text.casefold().replace("’", "'")

    @property
    def stem(self) -> str:
        return self.word.partition("'")[0]


def tokens_of(texts: Mapping[str, str], names: Sequence[str]) -> list[Token]:
    """Words and marks. A name is one token, however many words it has."""
    long = pattern_of("\0", *(name for name in names if " " in name)).pattern
    pattern = regex.compile(rf"{long}(?:['’]s)?|{_TOKEN}", regex.V1 | regex.IGNORECASE)
    tokens: list[Token] = []
    for key, text in texts.items():
        start, in_speech = 0, False
        for sentence in sentences(text):
            number = tokens[-1].sentence + 1 if tokens else 0
            for found in pattern.finditer(text, start, start := start + len(sentence)):
                if found[0] in "\"“”‘’'":
                    opens = not text[found.start() - 1 : found.start()].strip(" \n(—")
                    in_speech = found[0] in "“‘" or (found[0] in "\"'" and opens)
                tokens.append(Token(key, found.start(), found[0], number, in_speech))
    return tokens


def sex_of(member: Character) -> Sex | None:
    """As chosen, described or called. A drawing's default is no evidence."""
    readings = (read(text, "person") for text in (member.description, member.name, *member.aliases))
    said = ((one.suggested | one.stated).get("sex") for one in readings)
    return member.appearance.sex or next(filter(None, said), None)


@dataclass
class Referents:
    """Is told a story's tokens in order. Those of another sex than the hero's are only subjects."""

    hero: Character
    sex: Sex
    cast: Sequence[Character]
    _salience: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    _last_seen: dict[str, int] = field(default_factory=dict)  # the number of the text
    _likelihood: dict[str, float] = field(default_factory=dict)  # of being called as the hero is
    _subjects: dict[bool, str] = field(default_factory=dict)  # of the clause, in speech and out
    _is_told_of: bool = False  # the hero, who may instead be the "I" or "you" of the story
    _now: Token | None = None
    _page: int = 0

    def reach(self, token: Token) -> None:
        last, self._now = self._now, token
        if last and last.sentence != token.sentence:
            self._page += last.field != token.field
            self._subjects.clear()
            for who in self._salience:
                self._salience[who] = min(self._salience[who], _MOST_SALIENT) * _FADING

    def named(self, token: Token) -> str | None:
        """Whom a word stands for by itself: a member's id, a passer-by's noun, or nobody."""
        word = token.word.removesuffix("'s")
        is_noun = parts_of_speech(word) and not _is_being(word)
        for member in sorted(self.cast, key=lambda one: one.id != self.hero.id):
            if word in _calls(member.name, *member.aliases) and not (
                is_noun and token.text.islower()
            ):
                return self._known(member.id, sex_of(member), 0 if member.group else 1)
        if _is_being(word):
            return self._known(word, sex_of(Character(name=word)), _PASSER_BY)
        is_name = token.text.istitle() and not (parts_of_speech(token.stem) or is_small_word(word))
        return self._known(word, None, _PASSER_BY) if is_name and "'" not in word else None

    def resolve(self, role: Role) -> tuple[str, bool]:
        """Whom a pronoun of the hero's kind means here, and whether that is a guess."""
        assert self._now
        hero, subject = self.hero.id, self._subjects.get(self._now.in_speech, "")
        lead = _HEROS_LEAD * self._is_told_of
        scores = {
            who: (self._salience[who] + lead * (who == hero)) * likelihood
            for who, likelihood in (self._likelihood | {hero: 1}).items()
            if likelihood
        }
        near = {who for who in scores if self._last_seen.get(who, -2) >= self._page - 1}
        if role == "object":  # else it would be "herself"
            scores[subject] = 0
        elif subject in scores:
            scores[subject] += _WEIGHTS["object" if role == "subject" else "subject"]
        who = max(scores, key=scores.__getitem__)
        who = who if scores[who] else "someone"
        return who, self._now.in_speech or near != {who} or (who == hero and not self._is_told_of)

    def mention(self, who: str, role: Role) -> None:
        assert self._now
        in_speech = self._now.in_speech
        self._is_told_of |= who == self.hero.id and not in_speech and self._now.text.istitle()
        self._salience[who] += _WEIGHTS[role] * (_IN_SPEECH if in_speech else 1)
        self._last_seen[who] = self._page
        if role == "subject":
            self._subjects[in_speech] = who

    def role_at(self, tokens: Sequence[Token], at: int) -> Role:
        """Of a name or a noun. One that opens a clause is its subject."""
        token = tokens[at]
        if token.word.endswith("'s"):
            return "owner"
        before = "".join(one.word for one in _before_phrase(tokens, at))
        if before in word_class("links"):
            return "object"
        following = "".join(one.word for one in tokens[at + 1 : at + 2])
        acts = parts_of_speech(following) == {"VERB"} or "VBG" in verb_forms(following)
        opens = acts or before in word_class("joins") or before in (",", ";")
        return "subject" if opens or token.in_speech not in self._subjects else "object"

    def _known(self, who: str, sex: Sex | None, weight: float) -> str:
        self._likelihood[who] = weight * (_SEX_UNKNOWN if sex is None else sex == self.sex)
        return who


def _before_phrase(tokens: Sequence[Token], at: int) -> Iterator[Token]:
    """The token before "the old man", if his sentence has one."""
    for token in reversed(tokens[max(at - 4, 0) : at]):
        is_part = token.word in word_class("determiners") or "ADJ" in parts_of_speech(token.word)
        if token.sentence != tokens[at].sentence:
            return
        if token.word in word_class("links") or not (is_part or token.word.endswith("'s")):
            yield token
            return


@cache
def _calls(*called: str) -> frozenset[str]:
    names = [name.casefold().replace("’", "'") for name in called]
    parts = (part for part in names[0].split() if part.isalpha() and not parts_of_speech(part))
    return frozenset([*names, *(name.removeprefix("the ") for name in names), *parts]) - {
        *word_class("determiners"),
        *("mr", "mrs", "ms"),
    }


@cache
def _is_being(word: str) -> bool:
    """Whether it is a noun for one person or animal."""
    is_person = any(word in cue.labels for cue in vocabulary().people)
    return (is_person or word in species_words()) and word not in word_class("not_one")
