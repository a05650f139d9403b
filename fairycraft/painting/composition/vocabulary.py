"""The word lists in assets/collage/actions.toml."""

from functools import cache

from fairycraft.painting.collage.rig import POSES
from fairycraft.painting.collage.states import states
from fairycraft.painting.phrases import lemmas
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


def verb_of(word: str) -> str:
    forms = lemmas(word).get("VERB") or (word.removesuffix("s"),)
    return next((form for form in forms if form in pose_words()), forms[0])


def is_gesture(verb: str) -> bool:
    """Whether it is done with the body alone, as whistling is."""
    return pose_words().get(verb) in listed("words", "gestures") and not meaning("tools", verb)


def state_named(word: str) -> str:
    return next((name for name, state in states().items() if word in state.labels), "")


def state_after(*verbs: str) -> str:
    """What the first of these verbs that changes a thing leaves it in."""
    found = (one for verb in verbs for one in states().values() if verb in one.verbs.split(", "))
    return next((state.name for state in found), "")
