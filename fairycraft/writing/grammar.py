"""As much English grammar as renaming and changing pronouns need."""

from functools import cache

from fairycraft.paths import asset_table


@cache
def word_class(name: str) -> frozenset[str]:
    return frozenset(asset_table("words/grammar.toml")["classes"][name].split())


@cache
def parts_of_speech(word: str) -> frozenset[str]:
    """All that it can be, such as NOUN and VERB. Empty for a name, and for most small words."""
    from lemminflect import getAllLemmas  # slow to load

    return frozenset(getAllLemmas(word.lower()))


@cache
def verb_forms(word: str) -> dict[str, str]:
    """The forms of a verb that it can be, by Penn tag, each with that verb: {"VBZ": "run"}."""
    from lemminflect import getAllInflections, getAllLemmas

    return {
        tag: verb
        for verb in getAllLemmas(word, "VERB").get("VERB", ())
        for tag, spellings in getAllInflections(verb, "VERB").items()
        if word in spellings
    }


def is_small_word(word: str) -> bool:
    """Whether it is one that no "my" can stand before."""
    return any(word in word_class(name) for name in ("determiners", "pronouns", "links", "joins"))
