"""Finding words in a text, and telling a name from the ordinary word that it may also be."""

from collections.abc import Iterable, Iterator

import regex

from fairycraft.book.prose import ends_sentence, is_title_case, words
from fairycraft.writing.changes import Change, cased
from fairycraft.writing.grammar import parts_of_speech, verb_forms, word_class

# Scripts that put no space after a name have no edges of words to look for.
_LETTER = r"[\p{L}\p{N}\p{M}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]]"
_OPENS_SENTENCE = regex.compile(r"(?:^|[.!?…:\n“‘]|\s[\"'])[^\p{L}\p{N}]*$")
_OPEN_QUOTE = regex.compile(r"(?<!\w)['‘](?:[^'‘’]|\b['’]\b)*$")
_BEFORE_A_TIME = ("in", "since", "until", "last", "next", "every", "early", "late")
_NEARBY = 200  # letters


def pattern_of(*phrases: str, whole: bool = True, exact: bool = False) -> regex.Pattern[str]:
    """The longest first. Either apostrophe matches the other, and a space any gap."""

    def loose(phrase: str) -> str:
        parts = regex.split(r"([ '’])", phrase)
        return "".join(
            {" ": r"\s+", "'": "['’]", "’": "['’]"}.get(part) or regex.escape(part)
            for part in parts
        )

    found = "|".join(map(loose, sorted(phrases, key=len, reverse=True)))
    if whole:  # "Don" is not in "Don't"
        found = rf"(?<!{_LETTER})(?:{found})(?!{_LETTER}|['’]t\b)"
    return regex.compile(found, regex.V1 | (0 if exact else regex.IGNORECASE))


def word_changes(
    field: str, text: str, old: str, new: str, whole: bool, exact: bool
) -> Iterator[Change]:
    for found in pattern_of(old, whole=whole, exact=exact).finditer(text):
        yield Change(field, found.start(), found[0], (cased(new, found[0], old),))


def forms_of(old: str, new: str) -> dict[str, str]:
    """What each way of calling someone becomes: Mia Chen may be just Mia, and Mr Bell just Bell."""
    olds, news = old.split(), new.split()
    pairs = zip(olds, news, strict=True) if len(olds) == len(news) else [(olds[0], new)]
    parts = {
        part: becomes
        for part, becomes in pairs
        if part != becomes and part[0].isupper() and not _is_title(part)
    }
    return parts | {old: new}


def name_changes(
    field: str, text: str, forms: dict[str, str], others: Iterable[str] = ()
) -> Iterator[Change]:
    """Every place where one of `forms` is spelt. The names of `others` are passed over."""
    known = {_plain(form): form for form in forms}
    # "Mia's mother" is another's name that changes with Mia's; "Little Bear" is not Bear's.
    longer = [name for name in others if not regex.search(r"['’]s? ", name)]
    for found in pattern_of(*forms, *longer).finditer(text):
        if not (form := known.get(_plain(found[0]))):
            continue
        before = text[max(found.start() - _NEARBY, 0) : found.start()]
        after = text[found.end() : found.end() + _NEARBY]
        is_name, doubtful = _judged(found[0], form, before, after)
        old, new, ending = found[0], forms[form], ""
        if old[-1] in "sSxz" and regex.match(r"['’]\s", after) and not _OPEN_QUOTE.search(before):
            old, ending = old + after[0], after[0] + "s" * (new[-1] != "s")  # James' hat
        new = cased(new + ending, found[0], form)
        yield Change(field, found.start(), old, (new,), 0 if is_name else None, doubtful)


def _judged(found: str, form: str, before: str, after: str) -> tuple[bool, bool]:
    """Whether it is the name, and whether that is a guess."""
    if " " in form or not _is_also_a_word(form):
        return True, False
    if found.islower():
        return form.islower(), False
    last, following = _last_word(before), _next_word(after)
    if regex.match(r"['’][sS]\b", after):
        return True, False
    line = before.rpartition("\n")[2] + found + after.partition("\n")[0]
    is_heading = is_title_case(line) and len(words(line)) > 1 and not ends_sentence(line)
    if found.isupper() or is_heading:  # capitals tell nothing
        is_in_phrase = last in word_class("determiners") or parts_of_speech(last) & {"NOUN", "ADJ"}
        return not is_in_phrase, True
    if not _OPENS_SENTENCE.search(before):
        is_a_time = last in _BEFORE_A_TIME
        return not is_a_time, is_a_time
    # "Will you come?", "Mark the spot", "Rose petals fell"
    takes_object = following in word_class("pronouns") | word_class("determiners")
    if takes_object or parts_of_speech(following) == {"NOUN"}:
        return False, True
    return True, following != "and" and "VBD" not in verb_forms(following)


def _is_also_a_word(name: str) -> bool:
    return bool(parts_of_speech(name)) or name in ("April", "June", "August")


def _is_title(word: str) -> bool:
    """Mr, Aunt or Little: without the rest, it may be anyone."""
    from fairycraft.painting.description import vocabulary

    word = word.casefold().rstrip(".")
    is_role = any(word in cue.labels for cue in vocabulary().people)
    return is_role or word in word_class("determiners") or "ADJ" in parts_of_speech(word)


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("’", "'").split())


def _last_word(text: str) -> str:
    return found[1].lower() if (found := regex.search(r"(\w+) $", text)) else ""


def _next_word(text: str) -> str:
    return found[1].lower() if (found := regex.match(r" (\w+)", text)) else ""
