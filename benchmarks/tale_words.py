"""Rebuilds assets/words/tale_words.txt: the words that the most fairy tales have in common."""

import json
from collections import Counter
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from fairycraft.book.prose import words
from fairycraft.paths import asset
from fairycraft.writing.suitability import flagged

TALES = Path(__file__).parents[2] / "shared/data/tales/fairytaleqa"
SHARE = 0.07  # FairyTailor's
# Common in old tales, but nothing for a ranking to reward. VADER finds the rest.
VIOLENT = {
    "beat",
    "blood",
    "burn",
    "burnt",
    "cut",
    "gun",
    "knife",
    "shoot",
    "shot",
    "struck",
    "sword",
}
HARSH = -2.4
HEADER = """\
# The 7% of words found in the most tales, less the violent ones; see benchmarks/tale_words.py.
# Counted over the public-domain tales of FairytaleQA (Xu et al., ACL 2022; Apache-2.0).
"""


def main() -> None:
    tales_with: Counter[str] = Counter()
    for path in sorted(TALES.glob("*.json")):
        text = " ".join(json.loads(path.read_bytes())["sections"]).lower()
        tales_with.update(sorted(set(filter(str.isalpha, words(text)))))
    common = [word for word, _ in tales_with.most_common(round(len(tales_with) * SHARE))]
    valence = SentimentIntensityAnalyzer().lexicon
    dropped = {w for w in common if w in VIOLENT or valence.get(w, 0) <= HARSH or flagged(w)}
    kept = sorted(set(common) - dropped)
    asset("words/tale_words.txt").write_text(HEADER + "\n".join(kept) + "\n", encoding="utf-8")
    print(f"{len(tales_with)} words, {len(kept)} kept; dropped: {' '.join(sorted(dropped))}")
    print(json.dumps({"words": len(tales_with), "kept": len(kept)}))


if __name__ == "__main__":
    main()
