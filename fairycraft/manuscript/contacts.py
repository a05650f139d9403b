"""A writer's address, e-mail and telephone number, which must reach no export."""

import re
from collections.abc import Sequence

from fairycraft.book import prose
from fairycraft.manuscript.document import Gap, Line

_EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]+"
# Neither an ISBN nor a count such as “10 9 8 7 6 5 4 3 2 1”.
_PHONE = (
    r"(?<![\w-])(?!97[89][- \d]{10})(?=\+|0\d|.{0,6}\d{3})"
    r"[+(]{0,2}\d(?:[ ().-]{0,2}\d){8,14}(?![\w-])"
)
_STREET = (
    r"\b\d{1,5}[A-Za-z]?,? (?:[A-Z][\w.'’]* ){1,3}(?:Road|Rd|Street|St|Avenue|Ave|Lane|Ln|Drive|Dr"
    r"|Way|Close|Court|Ct|Place|Pl|Crescent|Terrace|Boulevard|Blvd|Gardens|Square|Highway)\b"
    r"|\b\d{1,4},? (?i:rue|avenue|boulevard|chemin) |\b(?:Calle|Avenida|Rua|Via) [\w ]{2,30},? \d"
    r"|\w(?:straße|strasse|str\.|weg|straat|gatan|vej) \d|(?i:\bP\.? ?O\.? Box) \d"
)
_POSTCODE = (
    r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
    r"|(?<=[a-z]),? [A-Z]{2,3},? \d{4,5}\b"
)
_NAMED = r"(?i:^(?:e-?mail|(?:tele)?phone|tel|mobile|cell|address|contact|website|agent)\.? ?:)"
_CONTACT = re.compile("|".join((_EMAIL, _PHONE, _STREET, _POSTCODE, _NAMED)))
_WEBSITE = re.compile(r"(?:https?://|www\.|@)\S+")


def is_contact(text: str) -> bool:
    """Whether a line gives contact details, and is not a sentence about someone's street."""
    if re.search(_EMAIL, text) or _WEBSITE.fullmatch(text):
        return True
    return bool(_CONTACT.search(text)) and (bool(re.match(_NAMED, text)) or not is_prose(text))


def is_prose(text: str) -> bool:
    lower = [word for word in prose.words(text) if word.islower() and word.isalpha()]
    return len(lower) > 3 or (bool(lower) and prose.ends_sentence(text))


def block_round(lines: Sequence[Line], found: Sequence[int]) -> range:
    """The lines from the first of `found` to the last, and the rest of their paragraphs."""
    start, end = found[0], found[-1] + 1
    while start and lines[start].gap < Gap.BLANK and not is_prose(lines[start - 1].plain):
        start -= 1
    while end < len(lines) and lines[end].gap < Gap.BLANK and not is_prose(lines[end].plain):
        end += 1
    return range(start, end)


def removed(text: str) -> tuple[str, list[str]]:
    """`text` without the sentences that give contact details, and those sentences."""
    lines = [prose.sentences(line) for line in text.split("\n")]
    found = [one for line in lines for one in line if _CONTACT.search(one) and "ISBN" not in one]
    kept = ("".join(one for one in line if one not in found).strip() for line in lines)
    return ("\n".join(kept).strip() if found else text), found
