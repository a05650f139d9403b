"""The fixed words of a book, in its own language."""

import re
from functools import cache

from fairycraft.book.language import DEFAULT, base_of
from fairycraft.book.schema import Frozen
from fairycraft.paths import asset_table

_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z]{4})?(-([A-Za-z]{2}|\d{3}))?")


class Phrases(Frozen):
    name: str  # of the language, in itself
    the_end: str
    about_author: str
    made_with: str
    machine_words: str
    machine_pictures: str
    contents: str
    cover: str
    page: str

    def is_the_end(self, text: str) -> bool:
        return bool(self.the_end) and text.strip(" \n.!。").casefold() == self.the_end.casefold()


@cache
def languages() -> dict[str, Phrases]:
    entries = asset_table("publishing/phrases.toml")
    return {tag: Phrases.model_validate(entry) for tag, entry in entries.items()}


def phrases_for(language: str) -> Phrases:
    """In another language the small print is English, and the headings are left out."""
    tag = re.sub(r"(?i)^zh-(hant|tw|hk|mo)\b.*", "zh-Hant", language)
    known = languages().get(tag) or languages().get(base_of(tag))
    return known or languages()[DEFAULT].but(the_end="", about_author="")


def valid_tag(language: str) -> str:
    """Its language, script and region, or nothing if it is no BCP 47 tag."""
    found = re.match(rf"{_TAG.pattern}(?=-|$)", language)
    return found[0] if found else ""
