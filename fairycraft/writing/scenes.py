"""Planning each page's picture: the page sets the choices, and the language model chooses."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from fairycraft.book.model import Book, Page, Scene
from fairycraft.paths import asset_table
from fairycraft.progress import Progress
from fairycraft.writing.context import Tokens
from fairycraft.writing.reading.cues import Continuity, Cues
from fairycraft.writing.reading.phrases import read
from fairycraft.writing.reading.tagging import is_english
from fairycraft.writing.species import drawable
from fairycraft.writing.writer import Writer

Choices = dict[str, Sequence[Any]]  # every value that each field of a scene may take

_TEMPERATURE = 0.5  # as in Jeong, Kwon and Ye
_BATCH = 32  # pages: a whole picture book
_PAGES_REMEMBERED = 30
_MOST_THINGS = 3
_PAGE_LETTERS = 2000  # of a page, read for cues
_PAGE_TOKENS, _BEFORE_TOKENS = 200, 24  # of a page and of the one before, shown to the model


def plan_scenes(
    writer: Writer,
    book: Book,
    page_ids: Sequence[str],
    random: np.random.Generator,
    progress: Progress,
) -> list[Scene]:
    """One scene for each of these pages, in their order."""
    index_of = {page.id: index for index, page in enumerate(book.pages)}
    wanted = sorted({index_of[page_id] for page_id in page_ids})
    if not wanted:
        return []
    cues = _cues(book, wanted, progress)
    scenes = {n: page.scene for n, page in enumerate(book.pages) if page.scene}
    for start in range(0, len(wanted), _BATCH):
        progress.step("Planning the pictures", start / len(wanted))
        batch = wanted[start : start + _BATCH]
        objects = drawable(writer, {noun for n in batch for noun in cues[n].unlisted}, progress)
        choices = {n: _choices(cues[n], book.pages[n], objects) for n in batch}
        for n, plan in _decided(writer, book, choices, random, progress).items():
            is_own = bool(book.pages[n].own_prompt)
            scenes[n] = _scene(plan, cues[n], None if is_own else scenes.get(n - 1), is_own)
    return [scenes[index_of[page_id]] for page_id in page_ids]


def _cues(book: Book, wanted: Sequence[int], progress: Progress) -> dict[int, Cues]:
    """The cues of these pages, from the writer's own prompt where there is one."""
    indices = range(max(0, wanted[0] - _PAGES_REMEMBERED), wanted[-1] + 1)
    texts = [book.pages[n].text[:_PAGE_LETTERS] for n in indices]
    readings = dict(zip(indices, read(texts, book.cast), strict=True))
    story, cues = Continuity(book.cast, book.title), {}
    for n in indices:
        progress.check()
        cues[n] = story.turn_to(readings[n])
    for n in wanted:
        if book.pages[n].own_prompt:
            (readings[n],) = read([_with_names(book.pages[n], book)], book.cast)
            cues[n] = Continuity(book.cast, literal=True).turn_to(readings[n])
    if not is_english([word for n in wanted for word in readings[n].words]):
        progress.notice(
            "Pictures are planned from English, so these show only the characters that a page "
            "names. In the app, add the cast and write each picture prompt in English."
        )
    return cues


def _with_names(page: Page, book: Book) -> str:
    """The page's own prompt with "a rabbit in a blue jacket" as "Peter" again."""
    words = page.own_prompt[:_PAGE_LETTERS]
    planned = book.figures(page.scene) if page.scene else ()
    # Where two look alike, it is the one who was already in the picture.
    members = {member.name: member for member in (*planned, *book.cast)}.values()
    for member in sorted(members, key=lambda member: -len(member.description)):
        look = rf"(?<!\w){re.escape(member.description)}(?!\w)"
        if member.description and (match := re.search(look, words, re.IGNORECASE)):
            words = words[: match.start()] + member.name + words[match.end() :]
    return words


def _choices(cues: Cues, page: Page, objects: set[str]) -> Choices:
    things = cues.things + [noun for noun in cues.unlisted if noun in objects][:1]
    choices: Choices = {
        "characters": [cues.present + more for more in _subsets(cues.doubtful, 2)],
        "action": list(cues.deeds) or [""],
        "feeling": cues.feelings,
        "place": cues.places or [cues.last_place],
        "time": cues.times,
        "weather": cues.weathers,
        "things": [things[:2] + more for more in _subsets(things[2:], _MOST_THINGS - 2)],
    }
    if page.own_prompt:  # the writer has chosen: all their things, and their last word on the rest
        choices |= {field: choices[field][-1:] for field in ("feeling", "place", "time", "weather")}
        choices["things"] = [[thing for thing in things if thing not in cues.places][:_MOST_THINGS]]
    return choices


def _subsets(items: Sequence[str], most: int) -> list[list[str]]:
    return [list(some) for size in range(most + 1) for some in combinations(items, size)]


def _decided(
    writer: Writer,
    book: Book,
    choices: Mapping[int, Choices],
    random: np.random.Generator,
    progress: Progress,
) -> dict[int, dict[str, Any]]:
    """A plan for each page. The model is asked only about the fields that are left open."""
    plans = {n: {field: values[0] for field, values in choices[n].items()} for n in choices}
    questions = {
        n: undecided
        for n in choices
        if (undecided := {field: values for field, values in choices[n].items() if values[1:]})
    }
    if questions:
        answers = writer.answer(
            [_prompt(writer, book, n) for n in questions],
            list(map(_schema, questions.values())),
            random,
            progress,
            temperature=_TEMPERATURE,
            most_tokens=max(map(_longest_answer, questions.values())),
        )
        for n, answer in zip(questions, answers, strict=True):
            plans[n] |= answer
    return plans


def _schema(choices: Choices) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {field: {"enum": list(values)} for field, values in choices.items()},
        "required": list(choices),
        "additionalProperties": False,
    }


def _longest_answer(choices: Choices) -> int:
    longest = {field: max(map(json.dumps, values), key=len) for field, values in choices.items()}
    return len(json.dumps(longest))


def _prompt(writer: Writer, book: Book, index: int) -> Tokens:
    page = book.pages[index]
    earlier = book.pages[index - 1].text if index and not page.own_prompt else ""
    turns = []
    for example in _instructions()["examples"]:
        turns += [_question(example["before"], example["page"]), json.dumps(example["plan"])]
    question = _question(
        writer.vocabulary.last(" ".join(earlier.split()), _BEFORE_TOKENS),
        writer.vocabulary.first(" ".join((page.own_prompt or page.text).split()), _PAGE_TOKENS),
    )
    return writer.vocabulary.chat(_instructions()["system"], [*turns, question])


def _question(before: str, page: str) -> str:
    return f"Before: {before}\nPage: {page}"


@cache
def _instructions() -> dict[str, Any]:
    return asset_table("prompts/scenes.toml")


def _scene(plan: dict[str, Any], cues: Cues, before: Scene | None, is_own: bool) -> Scene:
    """The plan with its doer first, where the deed is done, or else where the last page was."""
    scene, deed = Scene(**plan), cues.deeds.get(plan["action"])
    acted_in = [place for place in cues.places if place.split()[-1] in scene.action.split()]
    if acted_in and not is_own:
        scene = scene.but(place=acted_in[-1])
    elif not cues.places or (deed and scene.place.rpartition(" ")[2] in deed.elsewhere):
        scene = scene.but(place=(before and before.place) or cues.last_place or scene.place)
    if not deed:
        return scene
    doer, *company = deed.doers
    alongside = f"alongside {' and '.join(company)}" if company else ""
    feelings = cues.feelings if is_own else deed.feelings or ["calm"]
    return scene.but(
        characters=sorted(scene.characters, key=lambda n: (n != doer, n not in scene.action)),
        action=f"{scene.action} {alongside}".strip(),
        feeling=scene.feeling if scene.feeling in feelings else feelings[-1],
    )
