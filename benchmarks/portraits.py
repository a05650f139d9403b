"""What a lock reads from held-out portraits, as they are and in other light.

python benchmarks/portraits.py ../shared/data
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "training/portraits"))

import numpy as np
from photos import Portrait, cached_tokens, labelled, value_of, varied
from PIL import Image, ImageColor
from skimage.color import rgb2lab
from tables import print_table

from fairycraft.book.appearance import Appearance
from fairycraft.identity.probe import GRID, TRAITS, Head
from fairycraft.identity.traits import Reading, appearance_in

TONES = {"under 50": 50, "50 to 60": 60, "60 to 70": 70, "over 70": 101}  # of L*
SCORED = ("glasses", "facial_hair", "grey", "hair_length", "hair_texture")


def lab(colour: str) -> np.ndarray:
    return rgb2lab(np.divide(ImageColor.getrgb(colour), 255))


def answers(seen: Appearance) -> dict[str, str | None]:
    """Grey is judged by the colour that would be painted."""
    hair = lab(seen.hair_colour or "black")
    told = {
        "glasses": seen.glasses,
        "facial_hair": seen.facial_hair,
        "grey": hair[0] > 40 and np.hypot(*hair[1:]) < 6,
    }
    return {trait: "yes" if is_so else "no" for trait, is_so in told.items()} | {
        "hair_length": seen.hair_length,
        "hair_texture": seen.hair_texture,
    }


def face_lightness(head: Head) -> float:
    """Over forehead, cheeks and chin as the probe finds them. A lock reads an oval of the box."""
    share = sum(head.shares[part] for part in ("forehead", "cheeks", "chin"))
    mask = Image.fromarray(share.reshape(GRID, GRID)).resize(head.crop.size)
    return float(np.median(rgb2lab(np.asarray(head.crop)[np.asarray(mask) > 0.8])[:, 0]))


def measure(title: str, portraits: list[Portrait]) -> dict[str, float]:
    counts, errors = defaultdict(Counter), defaultdict(list)
    for portrait in portraits:
        reading = Reading.of(portrait.photo, portrait.box, cached_tokens)
        seen = appearance_in([reading])
        said = answers(seen)
        for trait in SCORED:
            if not (truth := value_of(trait, portrait)):
                continue
            plain, *others = TRAITS[trait][1]
            for value in others:
                row = counts[trait if value == "yes" else f"{trait}: {value}"]
                row.update(there=truth == value, found=truth == value == said[trait])
            # Only a plain portrait can have a trait invented; another value is counted as missed.
            counts[trait].update(
                plain=truth == plain, invented=truth == plain and said[trait] in others
            )
        if seen.skin and reading.head:
            face = face_lightness(reading.head)
            tone = next(name for name, most in TONES.items() if face < most)
            errors[tone].append(lab(seen.skin)[0] - face)

    print_table(
        title, {name: {key: int(n) for key, n in row.items()} for name, row in counts.items()}
    )
    print_table(
        "Skin, in L*",
        {
            tone: {
                "faces": len(own),
                "median error": np.median(own),
                "worst": max(own, key=abs),
                "within 6": int((np.abs(own) <= 6).sum()),
            }
            for tone in TONES
            if (own := errors[tone])
        },
    )
    total = sum(counts.values(), Counter())
    return {
        "found": total["found"] / total["there"],
        "invented": total["invented"] / total["plain"],
        "skin_within_6": float(np.mean(np.abs(np.concatenate([*errors.values()])) <= 6)),
    }


def main(data: Path) -> None:
    portraits, dice = labelled(data, "held_out"), Random(1)
    figures = {
        "studio": measure("In the studio", portraits),
        "varied": measure("In other light", [varied(one, data, dice) for one in portraits]),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "shared/data")
