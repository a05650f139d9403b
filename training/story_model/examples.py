"""The data as conversations, in the product's own prompts."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from records import (
    DATA,
    FORMS,
    CastBook,
    Edit,
    Member,
    PlannedBook,
    PlannedPage,
    Plot,
    Story,
    Verdict,
    read,
)

from fairycraft.book.character import Character
from fairycraft.book.prose import sentences
from fairycraft.book.scene import Scene
from fairycraft.llm.protocol import Prompt
from fairycraft.storyboard.picture_prompt import describe
from fairycraft.storyboard.prompts import Excerpt, listed, shown, to_json
from fairycraft.writing import prompts
from fairycraft.writing.prompts import Conversation, ask, ask_for_page

_OUTLINED = 0.65  # the share of stories written from beats; the others are written freely
_WHOLE_PLANS = 2  # of a book. The others stop after who and where, which are slowest to learn
_CASTS_TOGETHER, _PLOTS_TOGETHER, _EDITS_TOGETHER, _VERDICTS_TOGETHER = 2, 3, 10, 16


class Example(NamedTuple):
    prompt: Prompt
    reply: str
    closed: bool = True  # whether the end of the turn is learned too; a grammar ends JSON


class Pack(NamedTuple):
    """Examples that are read together, so that what they share is read once."""

    task: str
    examples: list[Example]


def packs(
    published: Path, random: Random, new: Collection[str], replay: float, whole_plans: bool
) -> Iterator[Pack]:
    """From every file or, given the names of `new` ones, from those and a share of the rest."""

    def records(kind: str) -> list:
        found = [
            record
            for file in sorted(DATA.glob(f"{kind}-*.jsonl"))
            for record in read(file, FORMS[kind])
            if not new or file.stem in new or random.random() < replay
        ]
        return random.sample(found, len(found))

    for book in records("plans"):
        yield Pack("plans", list(_planning(_with_text(book, published), random, whole_plans)))
    for books in _in_groups(records("casts"), _CASTS_TOGETHER):
        yield Pack("casts", [one for book in books for one in _casting(book, published)])
    for story in records("stories"):
        writing = _from_beats if random.random() < _OUTLINED else _freely
        yield Pack("stories", list(writing(story, random)))
    for edits in _in_groups(records("edits"), _EDITS_TOGETHER):
        yield Pack("edits", list(map(_edit, edits)))
    for verdicts in _in_groups(records("suitability"), _VERDICTS_TOGETHER):
        yield Pack("suitability", list(map(_verdict, verdicts)))
    for plots in _in_groups(records("outlines"), _PLOTS_TOGETHER):
        yield Pack("outlines", list(map(_plot, plots)))


def _title_and_pages(file: Path) -> tuple[str, list[str]]:
    text = file.read_text(encoding="utf-8")
    title, *pages, _credits = re.split(r"^##\s*$", text, flags=re.MULTILINE)
    return title.strip("# \n"), pages


def _with_text(book: PlannedBook, published: Path) -> PlannedBook:
    if not book.source:
        return book
    title, texts = _title_and_pages(published / book.source)
    pages = [p.model_copy(update={"text": t}) for p, t in zip(book.pages, texts, strict=False)]
    return book.model_copy(update={"title": title, "pages": pages})


def _by_name(members: Sequence[Member]) -> dict[str, Character]:
    return {
        one.name: Character(
            name=one.name,
            aliases=(one.role,) if one.role else (),
            description=one.look,
            kind=one.kind,
            group=one.group,
        )
        for one in members
    }


def _cast_list(excerpt: Excerpt, members: Sequence[Character]) -> Example:
    return Example(excerpt.cast_prompt(), to_json(list(map(listed, members))), closed=False)


def _casting(book: CastBook, published: Path) -> Iterator[Example]:
    """The cast, and who is where on a few pages."""
    title, pages = book.title, book.pages
    if book.source:
        title, pages = _title_and_pages(published / book.source)
    excerpt = Excerpt(title, {str(n): shown(text) for n, text in enumerate(pages, 1)})
    members = list(_by_name(book.cast).values())
    yield _cast_list(excerpt, members)
    for number, presence in book.shown.items():
        prompt = excerpt.plan_prompt(members, str(number), excerpt.pages[str(number)])
        opening = to_json(presence.model_dump(exclude_defaults=True)).removesuffix("}")
        yield Example(prompt, f'{opening},"action', closed=False)


def _planning(book: PlannedBook, random: Random, whole_plans: bool) -> Iterator[Example]:
    cast = _by_name(book.cast)
    excerpt = Excerpt(book.title, {str(n): shown(p.text, p.note) for n, p in enumerate(book.pages)})
    members = list(cast.values())

    def planned(page_id: str, subject: str, page: PlannedPage) -> Example:
        plan = page.model_dump(exclude={"text", "note"}, exclude_defaults=True)
        return Example(excerpt.plan_prompt(members, page_id, subject), to_json(plan), closed=False)

    yield _cast_list(excerpt, members)
    pages = list(zip(excerpt.pages.items(), book.pages, strict=True))
    for n, ((page_id, subject), page) in enumerate(random.sample(pages, len(pages))):
        whole = planned(page_id, subject, page)
        opening = "".join(whole.reply.partition('"action')[:2])
        yield whole if whole_plans or n < _WHOLE_PLANS else whole._replace(reply=opening)
    if random.random() < 0.15:  # the writer's own prompt, which outranks the page's words
        page = random.choice(book.pages)
        scene = Scene(**page.model_dump(exclude={"text", "note"}))
        figures = [cast[name] for name in scene.characters]
        own = random.choice([describe(scene, figures), f"{page.action}, {page.place}"])
        yield planned(random.choice(list(excerpt.pages)), shown("", own), page)


def _from_beats(story: Story, random: Random) -> Iterator[Example]:
    talk = Conversation.about(story.age, title=story.title, notes=story.premise)
    last = len(story.pages)
    outline = ask("outline", pages=last), prompts.numbered([page.beat for page in story.pages])
    pages = [(ask_for_page(n, p.beat, n == last), p.text) for n, p in enumerate(story.pages, 1)]
    for question, reply in (outline, *pages):
        yield Example(talk.prompt(question), reply)
        talk = talk.answered(question, reply)


def _freely(story: Story, random: Random) -> Iterator[Example]:
    """With no outline: pages, steers, an ending, and a sentence left out and filled in."""
    notes = story.premise if random.random() < 0.5 or not story.title else ""
    talk = Conversation.about(story.age, title=story.title, notes=notes)
    gap_page = random.randrange(len(story.pages))
    for n, page in enumerate(story.pages, 1):
        is_last = n == len(story.pages)
        turns = [(ask_for_page(n, is_last=is_last), page.text)]
        parts = sentences(page.text)
        if page.steer:
            before, start, rest = page.text.partition(page.steer.start)
            turns = [(ask_for_page(n, page.steer.ask), page.text)]
            if before.strip():
                turns = [
                    (ask_for_page(n), before.strip()),
                    (ask("more", page.steer.ask), start + rest),
                ]
        elif is_last and len(parts) > 2 and random.random() < 0.5:
            turns = [(ask_for_page(n), parts[0].strip()), (ask("ending"), "".join(parts[1:]))]
        if n == gap_page + 1 and len(parts) > 2:
            question = prompts.ask_to_fill(parts[0], parts[2].strip())
            yield Example(talk.prompt(question, parts[0].rstrip()), _after(parts[:3]))
        for question, reply in turns:
            yield Example(talk.prompt(question), reply)
            talk = talk.answered(question, reply)


def _after(parts: Sequence[str]) -> str:
    return "".join(parts).rstrip().removeprefix(parts[0].rstrip())


def _plot(plot: Plot) -> Example:
    talk = Conversation.about(plot.age, title=plot.title, notes=plot.premise)
    reply = prompts.plotted(plot.problem, plot.solution, prompts.numbered(plot.beats))
    return Example(talk.prompt(ask("plot", pages=len(plot.beats))), reply)


def _edit(edit: Edit) -> Example:
    if edit.gap:
        question = prompts.ask_to_fill(edit.before, edit.after)
        return Example(Conversation.about(6).prompt(question, edit.before), edit.gap + edit.after)
    return Example(prompts.rewrite_prompt(edit.how, edit.old, edit.words), edit.new)


def _verdict(verdict: Verdict) -> Example:
    return Example(prompts.suitability_prompt(verdict.text), "Yes" if verdict.fit else "No", False)


def _in_groups(items: list, size: int) -> list[list]:
    return [items[start : start + size] for start in range(0, len(items), size)]
