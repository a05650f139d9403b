"""The word lists in assets/collage/actions.toml, and the forms of English words."""

from functools import cache, lru_cache

from fairycraft.painting.collage.rig import POSES
from fairycraft.paths import asset_table


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return {
        table: {key: words.split(", ") for key, words in entries.items()}
        for table, entries in asset_table("collage/actions.toml").items()
    }


def listed(table: str, key: str) -> list[str]:
    return _tables()[table][key]


def meaning(table: str, word: str) -> str:
    """The first key under which a table lists the word, or else nothing."""
    return next((key for key, words in _tables()[table].items() if word in words), "")


@cache
def pose_words() -> dict[str, str]:
    """The pose of each verb, and of each verb with its particle."""
    rigged = {label: name for name, pose in POSES.items() for label in pose.labels}
    return rigged | {verb: pose for pose, verbs in _tables()["poses"].items() for verb in verbs}


@lru_cache(maxsize=4096)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By the parts of speech that the word can be: NOUN, VERB, ADJ, ADV or AUX."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


def verb_of(word: str) -> str:
    forms = lemmas(word).get("VERB") or (word.removesuffix("s"),)
    return next((form for form in forms if form in pose_words()), forms[0])


def is_plural(word: str) -> bool:
    forms = lemmas(word).get("NOUN")
    return forms[0] != word if forms else word.endswith("s") and not word.endswith("ss")
