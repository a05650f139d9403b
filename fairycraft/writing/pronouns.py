"""The words of an English story that change when its hero is a he, a she or a they."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Literal, get_args

from fairycraft.book.character import Character
from fairycraft.book.prose import words
from fairycraft.paths import asset_table
from fairycraft.writing.changes import Change, Choices, cased
from fairycraft.writing.grammar import is_small_word, parts_of_speech, verb_forms, word_class
from fairycraft.writing.referents import Referents, Role, Sex, Token, sex_of, tokens_of

Pronouns = Literal["she", "he", "they"]
PRONOUNS: tuple[Pronouns, ...] = get_args(Pronouns)
SEXES: dict[Pronouns, Sex] = {"she": "female", "he": "male"}

_BETWEEN = " / "  # an option has the word for the other sex, and then the word for they


def pronouns_of(hero: Character, texts: Mapping[str, str]) -> Pronouns:
    """As the hero is described or, failing that, whichever the story uses more."""
    if sex := sex_of(hero):
        return "she" if sex == "female" else "he"
    used = [word.lower() for text in texts.values() for word in words(text)]
    return max(SEXES, key=lambda one: sum(word in _forms("pronouns", one) for word in used))


def pronoun_changes(
    texts: Mapping[str, str],
    hero: Character,
    now: Pronouns,
    cast: Sequence[Character],
    choices: Choices,
) -> list[Change]:
    """Each word that could mean the hero, and the verbs that agree with those that do."""
    tokens = tokens_of(texts, [name for one in cast for name in (one.name, *one.aliases)])
    story, changes = Referents(hero, SEXES[now], cast), []
    for at, token in enumerate(tokens):
        story.reach(token)
        who, role = story.named(token), story.role_at(tokens, at)
        if options := _forms("pronouns", now).get(token.word):
            role, reading, is_unclear = _reading(tokens, at)
            who, doubtful = story.resolve(role)
            choice = min(reading, len(options) - 1) if who == hero.id else None
            doubtful |= is_unclear and who == hero.id
            changes.append(_change(token, token.text, options, choice, doubtful).chosen(choices))
            verbs = list(_agreeing(tokens, at)) if token.stem == now else []
            if changes[-1].choice is None:
                verbs = [replace(verb, choice=None, doubtful=False) for verb in verbs]
            changes += (verb.chosen(choices) for verb in verbs)
        elif options := _forms("nouns", now).get(token.stem):
            is_hero, doubtful = _means_hero(tokens, at, story)
            old, choice = token.text[: len(token.stem)], 0 if is_hero else None
            changes.append(_change(token, old, options, choice, doubtful).chosen(choices))
            who = hero.id if is_hero else who
        elif token.stem in ("i", "you", "we", "it", *PRONOUNS) and role == "subject":
            who = token.stem
        if who:
            story.mention(who, role)
    return list({change.id: change for change in changes}.values())


def reworded(change: Change, now: Pronouns, wanted: Pronouns) -> Change:
    """With just the word that `wanted` takes. A verb has one only for they."""
    forms = change.new.split(_BETWEEN)
    if change.choice is None or wanted == now or (len(forms) == 1 and wanted != "they"):
        return replace(change, choice=None)
    return replace(change, options=(forms[-1 if wanted == "they" else 0],), choice=0)


@cache
def _forms(table: str, now: Pronouns) -> dict[str, list[tuple[str, ...]]]:
    own, forms = PRONOUNS.index(now), dict[str, list[tuple[str, ...]]]()
    for row in asset_table("words/grammar.toml")[table]:
        forms.setdefault(row[own], []).append((row[1 - own], row[2]))
    return forms


def _change(
    token: Token, old: str, options: Sequence[Sequence[str]], choice: int | None, doubtful: bool
) -> Change:
    mark = "’" if "’" in old else "'"
    spelt = (_BETWEEN.join(cased(one, old) for one in each).replace("'", mark) for each in options)
    return Change(token.field, token.start, old, tuple(spelt), choice, doubtful)


def _rest(tokens: Sequence[Token], at: int) -> list[Token]:
    """Of its sentence, as far as any quotation mark."""
    own = tokens[at].sentence, tokens[at].in_speech
    rest = (tokens[index] for index in range(at + 1, len(tokens)))
    return list(takewhile(lambda one: (one.sentence, one.in_speech) == own, rest))


def _earlier(tokens: Sequence[Token], at: int, count: int) -> list[str]:
    """That many words of its sentence, the nearest first, and then empty ones."""
    near = tokens[max(at - count, 0) : at][::-1]
    return [*(one.word for one in near if one.sentence == tokens[at].sentence), *[""] * count][
        :count
    ]


def _is_adverb(word: str) -> bool:
    return word in word_class("adverbs") or parts_of_speech(word) == {"ADV"}


def _reading(tokens: Sequence[Token], at: int) -> tuple[Role, int, bool]:
    """A pronoun's role, which of its readings it has, and whether the other is possible."""
    word, rest = tokens[at].word, [one.word for one in _rest(tokens, at)]
    following = next((one for one in rest if not _is_adverb(one)), "")
    if word.endswith("'s"):
        has = following in ("got", "been", "had")
        may_have = bool({"VBN", "VBD"} & verb_forms(following).keys())
        is_done = may_have and "ADJ" not in parts_of_speech(following)
        return "subject", has or is_done, may_have and not has
    if word not in ("her", "his"):
        roles: dict[str, Role] = {"him": "object", "hers": "owner"}
        return "self" if word.endswith("self") else roles.get(word, "subject"), 0, False
    kinds = parts_of_speech(following)
    is_alone = not following[:1].isalnum() or is_small_word(following)
    if word == "his":
        return "owner", is_alone, False
    verbs = set(verb_forms(_earlier(tokens, at, 1)[0]).values())
    acts = bool({"VB", "VBG"} & verb_forms(following).keys() and verbs & word_class("before_verbs"))
    is_end = not "".join(rest[1:2]).isalpha() or is_small_word(rest[1])
    is_manner = following in word_class("whither") or (
        kinds & {"ADV", "ADJ"} and "NOUN" not in kinds
    )
    is_how = bool(verbs and is_end and is_manner)  # "made her happy", "led her back"
    if is_alone or acts or is_how or (kinds and not kinds & {"NOUN", "ADJ", "VERB"}):
        return "object", 1, not is_alone
    return "owner", 0, bool(verbs & (word_class("before_gifts") | word_class("before_verbs")))


def _plural(word: str) -> str | None:
    return _plurals().get(word) or verb_forms(word).get("VBZ")


@cache
def _plurals() -> dict[str, str]:
    return dict(asset_table("words/grammar.toml")["plurals"])


def _agreeing(tokens: Sequence[Token], at: int) -> Iterator[Change]:
    """The verbs of the "she" at `at`: "does she", or "she runs, jumps and falls"."""
    verb, opening = _earlier(tokens, at, 2)
    opens = not opening.isalpha() or opening in word_class("questions") | word_class("joins")
    is_inverted = verb in _plurals() and opens
    if is_inverted:
        yield _change(tokens[at - 1], tokens[at - 1].text, [[_plurals()[verb]]], 0, False)
    rest = [one for one in _rest(tokens, at) if not _is_adverb(one.word)]
    is_present = bool(rest and _plural(rest[0].word) and rest[0].word[:3] != "was")
    is_present |= tokens[at].word.endswith("'s")
    is_own = True  # until someone else may have become the subject
    for before, token in zip([None, *rest], rest, strict=False):
        if token.stem in ("she", "he"):
            return
        plural, is_joined = _plural(token.word), before and before.word in word_class("verb_joins")
        if plural and not before and not is_inverted and tokens[at].word == tokens[at].stem:
            yield _change(token, token.text, [[plural]], 0, False)
        elif plural and is_joined and (is_present or token.word in _plurals()):
            yield _change(token, token.text, [[plural]], 0 if is_own else None, True)
        elif before and plural and not is_small_word(before.word):
            is_own &= parts_of_speech(token.word) != {"VERB"} and token.word not in _plurals()


def _means_hero(tokens: Sequence[Token], at: int, story: Referents) -> tuple[bool, bool]:
    """Of a noun such as "girl", and whether that is a guess."""
    hero, token = story.hero, tokens[at]

    rest = _rest(tokens, at)
    has_comma = bool(rest and rest[0].word == ",")
    if who := _named_in(rest[has_comma:][:4], token, story):
        return who == hero.id, has_comma
    if token.stem in ("miss", "master", "ms", "mr"):
        return False, False
    if who := _named_in(tokens[max(at - 6, 0) : at][::-1], token, story):
        return who == hero.id, True
    owners = {*_forms("pronouns", "she" if story.sex == "female" else "he"), "another", "other"}
    is_young = token.stem in word_class("young")
    if set(_earlier(tokens, at, 2)) & {*owners, f"{hero.name.casefold()}'s"}:
        return False, is_young

    def is_called(member: Character) -> bool:
        return token.stem in words(" ".join([member.name, *member.aliases]).casefold())

    is_described = token.stem in words(hero.description.casefold())
    if is_called(hero) or any(map(is_called, story.cast)):
        return is_called(hero), is_called(hero) or is_described or is_young
    return is_described or is_young, True


def _named_in(near: Sequence[Token], noun: Token, story: Referents) -> str | None:
    """Whoever is named beside a noun, with only such words between as "is a" or "called"."""
    for one in near:
        if one.sentence != noun.sentence or one.word.endswith("'s"):
            break
        if one.text[0].isupper() and (who := story.named(one)):
            return who
        if not (one.word in word_class("naming") or "ADJ" in parts_of_speech(one.word)):
            break
    return None
