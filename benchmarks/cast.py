"""How well the cast and the scene plans match model-labelled answers for Aesop and Potter."""

import json
import re
import time
import tomllib
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from open_clip.tokenizer import SimpleTokenizer
from tables import print_table

from fairycraft.book import prose
from fairycraft.book.manuscript import read_manuscript
from fairycraft.book.model import Book, Page
from fairycraft.book.pagination import paginate
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.styles import styles
from fairycraft.progress import Progress
from fairycraft.writing.cast import find_cast
from fairycraft.writing.picture_prompt import fit_prompt, several
from fairycraft.writing.scenes import plan_scenes
from fairycraft.writing.writer import Writer

TALES = Path(__file__).parents[2] / "shared" / "data" / "tales"
LABELS = Path(__file__).with_name("cast_labels.toml")
CLIP_TOKENS = 75  # of 77, between the start and end markers


@dataclass(frozen=True)
class Label:
    names: frozenset[str]
    kind: str
    main: bool
    paragraphs: frozenset[int]


def read_labels(entries):
    labels = []
    for names, entry in entries.items():
        spans = [[int(end) for end in span.split("-")] for span in entry["at"].split()]
        paragraphs = frozenset(n for span in spans for n in range(span[0], span[-1] + 1))
        names = frozenset(names.casefold().split("/"))
        labels.append(Label(names, entry["kind"], entry.get("main", False), paragraphs))
    return labels


def match(cast, labels):
    """Each label's cast member, one to one: a second member for one label is a mistake."""
    matched = {}
    for names_of in (lambda member: [member.name], lambda member: member.aliases):
        for member in cast:
            names = {name.casefold() for name in names_of(member)}
            free = (label for label in labels if label not in matched and label.names & names)
            if member not in matched.values() and (label := next(free, None)):
                matched[label] = member
    return matched


def paragraphs_of_pages(path, pages):
    """For each page, the paragraphs that it touches, and those that it holds most of."""
    texts = re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
    lengths = [len(prose.words(text)) for text in texts]
    owners = [n for n, length in enumerate(lengths) for _ in range(length)][lengths[0] :]
    page_lengths = [len(prose.words(page.text)) for page in pages]
    if sum(page_lengths) != len(owners):
        raise ValueError(f"The pages of {path.name} do not add up to its paragraphs.")
    remaining = iter(owners)
    for length in page_lengths:
        touched = Counter(islice(remaining, length))
        held = {n for n, words in touched.items() if words * 2 > lengths[n]}
        yield set(touched), held or {n for n, _ in touched.most_common(1)}


def score_tale(writer, path, labels, fits, seed):
    book = Book(pages=[Page.of(text) for text in paginate(read_manuscript(path), Book().age)])
    started = time.perf_counter()
    book = book.but(cast=find_cast(writer, book, Progress()))
    ids = [page.id for page in book.pages]
    scenes = plan_scenes(writer, book, ids, np.random.default_rng(seed), Progress())
    counts = Counter(tales=1, pages=len(scenes), seconds=time.perf_counter() - started)

    matched = match(book.cast, labels)
    mains = [label for label in labels if label.main]
    counts["whole_casts"] = all(label in matched for label in mains)
    counts["members"], counts["right_members"] = len(book.cast), len(matched)
    counts["right_kinds"] = sum(label.kind == member.kind for label, member in matched.items())
    name_of = {label: member.name for label, member in matched.items()}
    for scene, (touched, held) in zip(scenes, paragraphs_of_pages(path, book.pages), strict=True):
        due = [name_of.get(label) for label in mains if label.paragraphs & held]
        allowed = {name for label, name in name_of.items() if label.paragraphs & touched}
        counts["due"] += len(due)
        counts["due_shown"] += sum(name in scene.characters for name in due)
        counts["shown"] += len(scene.characters)
        counts["rightly_shown"] += len(allowed.intersection(scene.characters))
        counts["everyone"] += len(book.cast)
        counts["rightly_everyone"] += len(allowed)
        figures = book.figures(scene)
        is_distinct = len(set(figures)) == len(scene.characters)
        counts["valid"] += is_distinct and len(figures) <= 4 and len(scene.things) <= 3
        for style in styles().values():
            prompt = fit_prompt(scene, figures, "", style.words, fits, Progress())
            has_all = all(
                any(several(figure.description, count) in prompt for count in (1, 2, 3))
                for figure in figures
            )
            counts["prompts_cut"] += not (fits(prompt) and has_all and style.words in prompt)
    return counts


def figures_of(counts):
    shares = {
        "main_characters_found": ("whole_casts", "tales"),
        "cast_precision": ("right_members", "members"),
        "kind_accuracy": ("right_kinds", "right_members"),
        "presence_recall": ("due_shown", "due"),
        "presence_precision": ("rightly_shown", "shown"),
        "precision_of_everyone": ("rightly_everyone", "everyone"),
        "plans_valid": ("valid", "pages"),
        "seconds_per_page": ("seconds", "pages"),
    }
    totals = {name: counts[name] for name in ("tales", "pages", "prompts_cut")}
    return {name: round(counts[a] / counts[b], 3) for name, (a, b) in shares.items()} | totals


def measure(seed=0) -> dict:
    """The figures for all tales, with those of the `tuning` and `held_out` halves inside."""
    writer = Writer(Catalogue.load()["smollm2-135m"])
    tokenizer = SimpleTokenizer()
    labels = tomllib.loads(LABELS.read_text(encoding="utf-8"))
    paths = sorted([*TALES.glob("aesop/*.txt"), *TALES.glob("potter/*.txt")])

    def fits(prompt):
        return len(tokenizer.encode(prompt)) <= CLIP_TOKENS

    scores = [score_tale(writer, p, read_labels(labels[p.stem]), fits, seed) for p in paths]
    halves = {"tuning": scores[::2], "held_out": scores[1::2]}
    return figures_of(sum(scores, Counter())) | {
        name: figures_of(sum(half, Counter())) for name, half in halves.items()
    }


def print_figures(results):
    parts = {"all": results, "tuning": results["tuning"], "held_out": results["held_out"]}
    print_table(
        "Cast and plans",
        {name: {part: parts[part][name] for part in parts} for name in results["tuning"]},
    )


def main():
    results = measure()
    print_figures(results)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
