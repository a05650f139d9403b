"""Splits an action such as "Mia rides a red bike past Fox" into clauses."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from fairycraft.painting.composition.vocabulary import (
    is_gesture,
    listed,
    meaning,
    pose_words,
    verb_of,
)
from fairycraft.painting.phrases import is_plural, lemmas, singulars

_MOST_LETTERS = 600
_DETERMINERS = {"a", "an", "the", "his", "her", "their", "its", "my", "some", "another", "each"}
_PRONOUNS = {"he", "she", "they", "him", "them", "it"}
_NEW_CLAUSE = {"as", "while", "when", "but", "until", "because", "so", "where", ".", ";"}
_JOINERS = {"and", ",", "then"}
_RELATIVES = {"who", "which", "that"}
_FILLERS = {"away", "together", "alone", "back", "all", "both", "again", "still", "too", "close"}
# The poses of verbs after which "up" or "off" says where.
_PLACED = {
    "stand", "walk", "run", "climb", "jump", "fall", "ride", "fly", "swim", "crawl", "tiptoe",
    "search", "hide", "lie", "sit", "hang", "bend", "point",
}  # fmt: skip


@dataclass
class Noun:
    words: list[str] = field(default_factory=list)
    name: str = ""  # if it is one of the cast
    owner: str = ""  # "Mia" for "Mia's hat"

    @property
    def is_pronoun(self) -> bool:
        return bool(self.words) and self.words[0] in {*_PRONOUNS, "her"} and len(self.words) == 1

    @property
    def is_own(self) -> bool:
        return self.words[:1] in (["his"], ["her"], ["its"], ["their"], ["my"])

    def is_one_of(self, kind: str) -> bool:
        return not set(singulars("".join(self.words[-1:]))).isdisjoint(listed("words", kind))


@dataclass
class Clause:
    subjects: list[Noun]
    verb: str = ""  # its lemma
    said: str = ""  # as written
    particle: str = ""  # the word after it
    # Each with its preposition, which is empty for a direct object.
    objects: list[tuple[str, Noun]] = field(default_factory=list)

    def does(self, *kinds: str) -> bool:
        """Whether its verb does any of these with its object."""
        return any(self.verb in listed("objects", kind) for kind in kinds)

    def is_later(self, noun: Noun) -> bool:
        """Whether another object comes before it."""
        return any(other is noun for _, other in self.objects[1:])


def parse(action: str, names: Mapping[str, str], is_thing: Callable[[str], bool]) -> list[Clause]:
    """`names` gives each character's name for all that they are called."""
    return _Parser(_in_active_voice(_tokens(action[:_MOST_LETTERS], names)), is_thing).clauses()


def _tokens(action: str, names: Mapping[str, str]) -> list[str]:
    """Words in lower case. A name becomes "@Name", and its possessive "$Name"."""
    by_call = {call.casefold(): name for call, name in names.items() if call.strip()}
    calls = "|".join(map(re.escape, sorted(by_call, key=len, reverse=True))) or "(?!)"
    pattern = (
        rf"(?<!\w)(?:the )?({calls})(['’]s?)?(?![\w-])|([^\W_]+(?:-[^\W_]+)*)(?:['’]s\b)?|([,.;])"
    )
    text = re.sub(r"\b(up|down)stairs\b", r"\1 the stairs", action.casefold())
    text = re.sub(r"\b(?:(?:dress|disguis)\w+ (?:up )?as|pretend\w* to be)\b", "wearing", text)
    parts = "|".join(listed("words", "backs"))
    text = re.sub(rf"\bthe ((?:{parts})s?) of ((?:the )?(?:{calls}))(?![\w'’])", r"\2's \1", text)
    return [
        "@$"[bool(possessive)] + by_call[call] if call else word or mark
        for call, possessive, word, mark in re.findall(pattern, text)
    ]


def _in_active_voice(tokens: list[str]) -> list[str]:
    """For "Mia is chased by a goose", "a goose !chased Mia", where "!" marks a verb."""
    ends = (n for n, token in enumerate(tokens) if token in _NEW_CLAUSE | _JOINERS - {"and"})
    for at in range(1, len(tokens) - 3):
        auxiliary, verb, by = tokens[at : at + 3]
        is_passive = auxiliary in ("is", "are", "was", "were", "gets", "get") and by == "by"
        if is_passive and "VERB" in lemmas(verb) and not verb.endswith("ing"):
            start = max((n + 1 for n in ends if n < at), default=0)
            agent = list(takewhile(_is_in_noun, tokens[at + 3 :]))
            rest = tokens[at + 3 + len(agent) :]
            return [*tokens[:start], *agent, f"!{verb}", *tokens[start:at], *rest]
    return tokens


def _is_in_noun(token: str) -> bool:
    return token not in {*_NEW_CLAUSE, ","} and not meaning("prepositions", token)


class _Parser:
    def __init__(self, tokens: list[str], is_thing: Callable[[str], bool]) -> None:
        self._tokens, self._is_thing = tokens, is_thing
        self._clauses = [Clause([])]
        self._asides: list[Clause] = []  # from "the sleeping Fox"
        self._noun: Noun | None = None  # being read
        self._preposition = ""
        self._joined = 0  # how many of the last objects followed an "and"
        self._before = ""

    def clauses(self) -> list[Clause]:
        for token, after in zip(self._tokens, [*self._tokens[1:], ""], strict=False):
            if self._is_filler(token):
                continue
            if token == "asleep":
                self._take_verb("sleeping", after)
            elif token[0] == "!" or self._is_verb(token, after):
                self._take_verb(token.lstrip("!"), after)
            elif token in _NEW_CLAUSE:
                self._clauses.append(Clause([]))
                self._noun, self._preposition, self._joined = None, "", 0
            elif token in _JOINERS or token in _RELATIVES:
                self._noun = None
            elif meaning("prepositions", token):
                self._take_preposition(token)
            else:
                self._take_word(token)
            self._before = token
        return [one for one in self._clauses if one.subjects or one.objects] + self._asides

    def _is_filler(self, word: str) -> bool:
        parts = set(lemmas(word))
        is_adverb = word.endswith("ly") and parts <= {"ADV"} and not self._is_thing(word)
        return (is_adverb and self._before not in _DETERMINERS) or (
            word in _FILLERS and self._before not in _DETERMINERS and self._before[:1] != "$"
        )

    def _is_verb(self, word: str, after: str) -> bool:
        before, clause = self._before, self._clauses[-1]
        if word[0] in "@$" or meaning("prepositions", word) or word in _JOINERS | _NEW_CLAUSE:
            return False
        if before in _DETERMINERS - {"her"} or before[:1] == "$" or not before:
            return False
        follows_subject = before[0] == "@" or before in _PRONOUNS | _RELATIVES
        if "VERB" not in lemmas(word):
            return follows_subject and not clause.verb and word.endswith("s") and not lemmas(word)
        if self._is_thing(f"{before} {word}") or (after and self._is_thing(f"{word} {after}")):
            return False
        is_known, is_thing = verb_of(word) in pose_words(), self._is_thing(word)
        if word.endswith("ing"):
            return not is_thing and not self._is_adjective(after)
        if follows_subject:
            return not clause.verb or bool(self._joined) or (is_known and not is_thing)
        if before in _JOINERS:
            return self._is_next_verb(word, after)
        if before == "to":
            return is_known and (not is_thing or is_gesture(word)) and verb_of(word) == word
        return bool(self._noun) and self._ends_noun(word, is_known and not is_thing)

    def _is_adjective(self, after: str) -> bool:
        """Of a word in -ing: "the meekly sitting Dog", "catches falling leaves"."""
        before, clause, noun = self._before, self._clauses[-1], self._noun
        if after[:1] == "@" and noun and noun.words[:1] == ["the"]:
            return not self._is_thing(before)
        if before == clause.said and pose_words().get(clause.verb, "stand") not in _PLACED:
            return "NOUN" in lemmas(after)
        return bool(meaning("prepositions", before) and after)

    def _is_next_verb(self, word: str, after: str) -> bool:
        """After "and" or a comma."""
        clause = self._clauses[-1]
        is_known, is_thing = verb_of(word) in pose_words(), self._is_thing(word)
        if not clause.verb:  # after an aside
            return self._before == "," and is_known and word.endswith("s") and not is_thing
        agrees = word.endswith("s") == clause.said.endswith("s")
        follows_plural = bool(clause.objects) and _is_plural(clause.objects[-1][1])
        takes_object = after in _DETERMINERS or after[:1] in ("@", "$")
        is_noun = "NOUN" in lemmas(word) and (not is_known or (is_thing and follows_plural))
        return agrees and (takes_object or not is_noun)

    def _ends_noun(self, word: str, is_plainly_verb: bool) -> bool:
        """Whether the noun being read is this word's subject."""
        before, clause = self._before, self._clauses[-1]
        is_head = "ADJ" not in lemmas(before) or self._is_thing(before)
        is_head &= before not in listed("words", "numbers")
        if clause.verb in ("watch", "see", "hear") and not self._preposition and is_plainly_verb:
            return is_head and verb_of(word) == word
        is_open = not clause.verb or bool(self._joined and is_plainly_verb)
        return is_open and is_head and is_plural(before) != word.endswith("s")

    def _take_verb(self, word: str, after: str) -> None:
        clause = self._clauses[-1]
        is_linking = clause.verb == "be" or (word == "sleeping" and self._before == clause.said)
        if clause.verb and (clause.objects or not is_linking):
            subjects = clause.subjects
            preposition, last = clause.objects[-1] if clause.objects else ("", None)
            is_adjacent = self._before not in _JOINERS and self._before != "to"
            is_seen = clause.does("regards") and is_adjacent
            if last and self._before == "to" and clause.does("bids"):
                subjects = [last] if last.name else subjects
            elif last and is_seen and not word.endswith("s") and not last.is_own:
                subjects = [noun for _, noun in clause.objects[-1 - self._joined :]]
            elif last and self._joined and is_adjacent and not word.endswith("ing"):
                count = 1 if word.endswith("s") else self._joined
                subjects = [noun for _, noun in clause.objects[-count:]]
                del clause.objects[-count:]
            elif last and is_adjacent and (last.name or self._before in _RELATIVES):
                is_own = meaning("prepositions", preposition) != "by" or not word.endswith("ing")
                subjects = [last] if is_own else subjects
            self._clauses.append(clause := Clause(subjects))
        clause.verb, clause.said, clause.particle = verb_of(word), word, after
        self._noun, self._preposition, self._joined = None, "", 0

    def _take_preposition(self, word: str) -> None:
        # "Out of" and "next to" mean what their first word does; "up at" means its last.
        is_pair = meaning("prepositions", self._before) and word in ("of", "to")
        clause = self._clauses[-1]
        is_particle = word in ("up", "down", "out", "off") and self._before == clause.said
        is_particle |= word == "over" and clause.verb in ("knock", "tip", "push")
        if word == "in" and self._before == clause.said and clause.verb == "tuck":
            return  # "tucks in Mia"
        if is_particle and pose_words().get(clause.verb, "stand") not in _PLACED:
            return  # "holds up a shell"
        if self._before == "front":
            self._preposition = "before"
            del self._clauses[-1].objects[-1:]
        elif self._before == "top" and word == "of":
            del self._clauses[-1].objects[-1:]
        elif word == "of" and self._noun:
            self._noun.words.append(word)
            return
        elif not (is_pair and self._before in ("out", "next", "off")):
            self._preposition = word
        self._noun, self._joined = None, 0

    def _take_word(self, token: str) -> None:
        clause, noun = self._clauses[-1], self._noun
        is_new = token[0] in "@$" or token in _PRONOUNS or token in _DETERMINERS
        continues = noun and noun.words[-1:] == ["of"] and token[0] != "@"
        if not noun or noun.name or (is_new and not continues):
            if token[0] == "@" and noun and not noun.name and noun.words[-1:] != ["of"]:
                for word in noun.words[-1:]:
                    if word.endswith("ing") and verb_of(word) in pose_words():
                        self._asides.append(Clause([Noun(name=token[1:])], verb_of(word), word))
                noun.words.clear()  # "his friend Leo"
            else:
                noun = self._noun = Noun()
                if clause.verb or self._preposition:
                    clause.objects.append((self._preposition, noun))
                    self._joined = self._joined + 1 if self._before in _JOINERS else 0
                else:
                    clause.subjects.append(noun)
        if token[0] == "@":
            noun.name = token[1:]
        elif token[0] == "$":
            noun.owner = token[1:]
        else:
            noun.words += token.split("-")


def _is_plural(noun: Noun) -> bool:
    return bool(noun.words) and is_plural(noun.words[-1])
