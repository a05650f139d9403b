"""Feedback on the writer's words: faults planted in rhymes, and the notes that real books get.

    python benchmarks/feedback.py [--rhymes FILE] [--show]

A rhyme's line is followed by its faulty versions, as `line | KIND: faulty line`. Each fault is
planted alone. The books are the sample data's, and are left out where that is missing.
"""

import argparse
import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median, quantiles

from tables import print_table

from fairycraft.book.model import Book, Page
from fairycraft.studio.shelf import book_from_file
from fairycraft.writing.feedback.review import review

HELD_OUT = Path(__file__).parent / "held_out/rhymes.txt"
BOOKS = Path(__file__).parents[2] / "shared/data/picture-books/en"


def read_rhymes(path: Path) -> Iterator[list[list[str]]]:
    """Each as its lines, and each line as its sound text and then its faults."""
    for rhyme in re.split(r"^# .*\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        yield [line.split(" | ") for line in rhyme.strip().split("\n")]


def noted_lines(lines: list[str]) -> set[tuple[str, int]]:
    """The kind and the line of each note, with a stanza to a page."""
    pages = "\n".join(lines).split("\n\n")
    found = set()
    for note in review(Book(pages=list(map(Page.of, pages)), language="en")).notes:
        if note.kind in ("rhyme", "metre"):
            before = "\n\n".join([*pages[: note.page - 1], pages[note.page - 1][: note.start]])
            found.add((note.kind, before.count("\n")))
    return found


def measure_rhymes(path: Path, show: bool) -> dict[str, dict[str, float]]:
    """A fault is found by a note of its own kind, on its own line, that the sound rhyme lacks."""
    found, false = defaultdict(list), defaultdict(list)
    for rhyme in read_rhymes(path):
        sound = [line[0] for line in rhyme]
        usual = noted_lines(sound)
        false["in sound rhymes"] += _have_notes(sound, usual)
        if show:
            print(*(f"false {kind}: {sound[n]}\n" for kind, n in usual), sep="", end="")
        for n, fault in ((n, fault) for n, line in enumerate(rhyme) for fault in line[1:]):
            kind, text = fault.split(": ", 1)
            noted = noted_lines([*sound[:n], text, *sound[n + 1 :]])
            found[kind].append(("rhyme" if kind == "rhyme" else "metre", n) in noted - usual)
            false["beside a fault"] += _have_notes([*sound[:n], "", *sound[n + 1 :]], noted)
            if show and not found[kind][-1]:
                print(f"missed {fault}")
    found["all"] = [one for each in found.values() for one in each]
    rows = {f"Faults found: {kind}": each for kind, each in found.items()}
    rows |= {f"Sound lines noted, {where}": each for where, each in false.items()}
    return {name: {"share": round(fmean(each), 3), "of": len(each)} for name, each in rows.items()}


def _have_notes(lines: list[str], noted: set[tuple[str, int]]) -> list[bool]:
    return [any(n == at for _, at in noted) for n, line in enumerate(lines) if line]


def measure_books(books: list[Book]) -> dict[str, float]:
    started = time.process_time()
    reviews = list(map(review, books))
    milliseconds = 1000 * (time.process_time() - started) / len(books)
    counts = [len(one.notes) for one in reviews]
    kinds = Counter(note.kind for one in reviews for note in one.notes)
    figures = {
        "books": len(books),
        "read as verse": sum(one.poem is not None for one in reviews),
        "with no note": counts.count(0),
        "median notes": median(counts),
        "notes at the 90th percentile": quantiles(counts, n=10)[-1],
        "most notes": max(counts),
        **{f"{kind} notes a book": count / len(books) for kind, count in sorted(kinds.items())},
        "planted slips found": slips_found(books),
        "CPU ms a book": milliseconds,
    }
    return {name: round(figure, 3) for name, figure in figures.items()}


def slips_found(books: list[Book]) -> float:
    """In one word of each book, a letter is dropped, doubled, or swapped with the next."""
    chance, found = random.Random(0), []
    for book in books:
        places = [(p, w) for p in book.pages for w in re.finditer(r"\b[a-z]{5,}\b", p.text)]
        if not places:
            continue
        page, word = chance.choice(places)
        at, text = chance.randrange(word.start() + 1, word.end() - 1), page.text
        pair = chance.choice([text[at + 1], text[at] + text[at : at + 2], text[at + 1] + text[at]])
        if pair != text[at : at + 2]:
            slipped = Page.of(text[:at] + pair + text[at + 2 :])
            notes = review(book.with_pages({page.id: {"runs": slipped.runs}})).notes
            place = ("spelling", book.index_of(page.id) + 1, word.start())
            found.append(place in [(note.kind, note.page, note.start) for note in notes])
    return fmean(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rhymes", type=Path, default=HELD_OUT)
    parser.add_argument("--show", action="store_true", help="list the misses and the false notes")
    options = parser.parse_args()
    result: dict[str, object] = {"rhymes": (rhymes := measure_rhymes(options.rhymes, options.show))}
    print_table("Rhymes", rhymes)
    if books := [book_from_file(path, None).book for path in sorted(BOOKS.glob("*.md"))]:
        result["books"] = figures = measure_books(books)
        print_table("Published books", {name: {"": figure} for name, figure in figures.items()})
    print(json.dumps(result))


if __name__ == "__main__":
    main()
