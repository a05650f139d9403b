"""What is British, and so missing from the American dictionaries."""

import re

# Words that differ by no rule of accent.
BRITISH_PRONUNCIATIONS = {
    "adult": "AE1 D AH0 L T",
    "ate": "EH1 T",
    "ballet": "B AE1 L EY2",
    "banana": "B AH0 N AA1 N AH0",
    "been": "B IY1 N",
    "cafe": "K AE1 F EY2",
    "clerk": "K L AA1 K",
    "from": "F R AA1 M",
    "garage": "G AE1 R IH0 JH",
    "leisure": "L EH1 ZH ER0",
    "lever": "L IY1 V ER0",
    "of": "AA1 V",
    "scone": "S K AA1 N",
    "shone": "SH AA1 N",
    "squirrel": "S K W IH1 R AH0 L",
    "tomato": "T AH0 M AA1 T OW0",
    "vase": "V AA1 Z",
    "what": "W AA1 T",
    "z": "Z EH1 D",
    "zebra": "Z EH1 B R AH0",
}

_AMERICAN_FOR_BRITISH = [
    (re.compile(british), american)
    for british, american in {
        r"(?<=\w\w)our": "or",  # colour
        r"(?<=\w\w[iy])s(?=e|ing|a)": "z",  # realise
        r"(?<=\w[^aeiour])re(?=s?$)": "er",  # centre
        r"(?<=\w[^aeiour])red$": "ered",
        r"(?<=\w\w[aeiou])ll(?=ed|ing|er|or|ous|en)": "l",  # travelled
        r"(?<=\w{4})ence": "ense",  # defence
        r"(?<=\w{3})ogue": "og",  # catalogue
        r"(?<=\w)[ao]e(?=\w\w)": "e",  # encyclopaedia
    }.items()
]


def american_spellings(word: str) -> list[str]:
    """What `word` would be if it were British. Only a dictionary can tell which is a word."""
    return [
        british.sub(american, word)
        for british, american in _AMERICAN_FOR_BRITISH
        if british.search(word)
    ]
