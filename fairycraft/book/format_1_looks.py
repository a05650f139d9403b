"""Format 1 drew a person from their name. This stores what it drew, so that they stay the same.

The lists are format 1's, and must not follow changes to today's vocabulary.
"""

import re
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

Stored = dict[str, Any]

_CHOICES: dict[str, tuple[str, ...]] = {  # in the order in which they were drawn
    "skin": ("#f9d9bf", "#f3c7a4", "#e6b088", "#cf9468", "#b0764d", "#8d5a3a"),
    "hair_colour": ("#33272a", "#4d3226", "#74472b", "#3d2c26", "#a85a2e", "#dcae56"),
    "top_colour": ("#d9534f", "#3f83c4", "#eeae38", "#2f9a94", "#8d68b5", "#e77f45", "#8c3b4a"),
    "accent": ("#cf4a4f", "#3a6fae", "#e9b43f", "#7e5aa6"),
    "bottom_colour": ("#44567c", "#6d5140", "#4f5d66"),
    "shoe_colour": ("#5b3d30", "#3f3640", "#9c3f36"),
    "pattern": ("stripes", "plain"),
}
_GRANDMOTHER, _GRANDFATHER = "grandmother|grandma|granny|gogo", "grandfather|grandpa|grandad"
_MOTHER, _FATHER = "mother|mum|mom|mummy|mommy|mama|wife", "father|dad|daddy|papa|baba|husband"
_WHO: dict[str, Stored] = {  # later ones win
    f"{_FATHER}|{_GRANDFATHER}|male|man|men|uncle|mr|sir|lord|gentleman|king|emperor|prince|wizard"
    "|woodman|woodcutter|fisherman|huntsman|boy|son|brother|lad|nephew|grandson": {"sex": "male"},
    f"{_MOTHER}|{_GRANDMOTHER}|female|woman|women|aunt|auntie|mrs|miss|lady|queen|empress|princess"
    "|witch|stepmother|godmother|widow|maid|milkmaid|maiden|fairy|mermaid|goldilocks|cinderella"
    "|girl|daughter|sister|niece|granddaughter": {"sex": "female"},
    _MOTHER: {"top_colour": "#c2567f"},
    _FATHER: {"top_colour": "#3d6b5c"},
    "aunt|auntie|uncle": {"top_colour": "#c9a227"},
    _GRANDMOTHER: {"top_colour": "#a58fc9", "glasses": True},
    _GRANDFATHER: {"top_colour": "#94694a", "glasses": True},
    "sister": {"top_colour": "#f09ab4"},
    "brother": {"top_colour": "#6db7d9"},
    "narrator": {"skin": "#b0764d"},
    "firefighter|fireman": {"top_colour": "#d6453f"},
    "doctor|dentist|vet|scientist": {"top_colour": "#f1f3f5"},
    "knight|soldier|guard": {"top_colour": "#aab6c2", "bottom_colour": "#8793a1"},
    "king|queen|emperor|empress|prince|princess": {"headwear": "crown"},
    "witch|wizard|sorcerer|magician": {"top_colour": "#65529c", "headwear": "pointed hat"},
    "child|kid|boy|girl|son|daughter|brother|sister|lad|pupil|student|classmate|nephew|niece"
    "|grandson|granddaughter|twin|little|fairy": {"age": "child"},
    "man|woman|lady": {"age": "adult"},
    f"old|elderly|aged|wizard|witch|{_GRANDMOTHER}|{_GRANDFATHER}": {"age": "old"},
    "baby|infant|toddler": {"age": "baby"},
    "elf|dwarf|gnome|goblin|pixie": {"age": "child"},
    "ogre|troll|goblin": {"skin": "#9dbb7a"},
}
_HAIRDOS: dict[str, Stored] = {
    "bald": {"hair_length": "short", "hairstyle": "balding"},
    "short": {"hair_length": "short", "hairstyle": "loose", "hair_texture": "straight"},
    "curly": {"hair_length": "short", "hairstyle": "loose", "hair_texture": "curly"},
    "bob": {"hair_length": "medium", "hairstyle": "loose", "hair_texture": "straight"},
    "long": {"hair_length": "long", "hairstyle": "loose", "hair_texture": "straight"},
    "bun": {"hair_length": "long", "hairstyle": "bun"},
    "plaits": {"hair_length": "long", "hairstyle": "plaits"},
    "bunches": {"hair_length": "medium", "hairstyle": "bunches"},
}
_TOPS = (
    "shirt|sweater|jumper|blouse|tunic|vest|waistcoat|uniform|clothes|pyjamas|pajamas|suit|coat"
    "|jacket|raincoat|mackintosh|dress|gown|frock|skirt|robe|sari|petticoat|pinafore|nightgown"
)
_DESCRIBED_HAIRDO = "long hair|short hair|curly|curls|afro|braid|plait|pigtail|bald"
_SUBJECT_ENDS = r"\b(?:in|with|wearing|who|that|on|at|by|near|from|of|and|named|called)\b"


def freeze_looks(cast: Sequence[Stored], everyone: Iterable[Stored]) -> None:
    """A picture's figure takes the look of their member of the cast, so it stays up to date."""
    members = {name.casefold(): one for one in cast for name in _names(one)}
    members |= {one["name"].casefold(): one for one in cast}
    for character in everyone:
        member = members.get(character["name"].casefold(), character)
        character["defaults"] = _look(member)
        # Measured colours outranked the description. They go when their lock does.
        lock = member.get("lock") or {}
        if member.get("kind", "person") == "person" and not member.get("group"):
            character["appearance"] = {"skin": lock.get("skin"), "hair_colour": lock.get("hair")}


def _look(character: Stored) -> Stored:
    name, description = character["name"].casefold(), character.get("description", "").casefold()
    if character.get("kind", "person") != "person":  # "Peter Rabbit" was a rabbit
        return {} if description or not name.split() else {"species": name.split()[-1][:40]}
    if character.get("group"):
        return {}
    random = Random(f"{name} 0")
    look = _drawn(random, name, description)
    if relative := next(filter(None, map(_relative, _names(character))), ""):
        look["skin"] = _drawn(Random(f"{relative} 0"), relative, "")["skin"]
    is_dark = look["skin"] in _CHOICES["skin"][3:]
    if look.get("age") == "old":
        look["hair_colour"] = "#d9d6d4"
    elif is_dark:
        look["hair_colour"] = _CHOICES["hair_colour"][0]
    # Without a word for it, sex was guessed by a model, which a migration cannot load.
    if "sex" in look and not _says(_DESCRIBED_HAIRDO, description):
        hairdo = random.choice(_hairdos(look["sex"], look.setdefault("age", "adult"), is_dark))
        look |= _HAIRDOS["short" if look["age"] == "baby" else hairdo]
    if _says("goldilocks", name):
        look |= {"hair_colour": "#ecc565", "hair_texture": "curly", "hairstyle": "loose"}
    del look["accent"]
    return look | ({"pattern": None} if _says(_TOPS, description) else {})


def _drawn(random: Random, name: str, description: str) -> Stored:
    look: Stored = {trait: random.choice(options) for trait, options in _CHOICES.items()}
    who = " ".join(re.split(_SUBJECT_ENDS, text)[0] for text in (name, description))
    who = re.sub(r"\b\w+['’]s\b|years?[ -]old", " ", who)
    for words, traits in _WHO.items():
        look |= traits if _says(words, who) else {}
    return look


def _hairdos(sex: str, age: str, is_dark: bool) -> list[str]:
    if age == "old":
        return ["bald" if sex == "male" else "bun"]
    if sex == "male":
        return ["short", "curly" if is_dark else "short"]
    if age == "adult":
        return ["bun", "long", "bun" if is_dark else "bob"]
    return ["plaits", "bunches", "bunches" if is_dark else "long"]


def _names(character: Stored) -> list[str]:
    return [character["name"], *character.get("aliases", ())]


def _relative(name: str) -> str:
    return match[1].casefold() if (match := re.fullmatch(r"(.+)['’]s \w+", name)) else ""


def _says(words: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{words})s?\b", text))
