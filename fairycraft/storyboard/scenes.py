"""Planning each page's picture: the language model describes it, with the whole story in view."""

import re
from collections.abc import Sequence
from typing import Any, get_args

from fairycraft.book.model import Book, Character, Feeling, Scene, TimeOfDay, Weather
from fairycraft.llm.protocol import LanguageModel, Schema
from fairycraft.progress import Progress
from fairycraft.storyboard.cast import cast_of
from fairycraft.storyboard.prompts import excerpts, listed, subject
from fairycraft.storyboard.schemas import list_of, object_of, text_of

_MOST_FIGURES, _MOST_THINGS = 5, 3
_PLAN_TOKENS = 110
_BATCH = 16  # pages between two reports of progress


def plan_scenes(
    llm: LanguageModel, book: Book, page_ids: Sequence[str], progress: Progress
) -> list[Scene]:
    """One scene for each of these pages, in their order. Each must have words or a prompt."""
    pages = {page.id: page for page in book.pages}
    scenes: dict[str, Scene] = {}
    for excerpt in excerpts(llm, book, page_ids):
        cast = cast_of(excerpt, book.cast)
        wanted = [id_ for id_ in excerpt.pages if id_ in page_ids]
        for start in range(0, len(wanted), _BATCH):
            progress.step("Planning the pictures", len(scenes) / len(page_ids))
            batch = wanted[start : start + _BATCH]
            prompts = [excerpt.plan_prompt(cast, id_, subject(llm, pages[id_])) for id_ in batch]
            plans = llm.generate_json(prompts, _schema(cast), _PLAN_TOKENS, progress)
            scenes |= {id_: _checked(plan, cast) for id_, plan in zip(batch, plans, strict=True)}
    return [scenes[id_] for id_ in page_ids]


def _schema(cast: Sequence[Character]) -> Schema:
    names = [listed(member)["name"] for member in cast]
    return object_of(
        optional=("time", "weather"),
        place=text_of(50),
        time={"enum": list(get_args(TimeOfDay))},
        weather={"enum": list(get_args(Weather))},
        characters=list_of({"enum": names}, _MOST_FIGURES) if names else {"const": []},
        action=text_of(160),
        things=list_of(text_of(40), _MOST_THINGS),
        feeling={"enum": list(get_args(Feeling))},
    )


def _checked(plan: dict[str, Any], cast: Sequence[Character]) -> Scene:
    """Whoever the action names is in the picture, once, and not as a thing too."""
    scene = Scene(**plan)
    full_names = {listed(member)["name"]: member.name for member in cast}
    acting = [n for n in full_names if re.search(rf"(?<!\w){re.escape(n)}(?![\w'’])", scene.action)]
    figures = dict.fromkeys(full_names[name] for name in (*scene.characters, *acting))
    things = [one for one in scene.things if not any(member.answers_to(one) for member in cast)]
    return scene.but(
        characters=tuple(figures),
        action=scene.action.strip(" ."),
        things=tuple(dict.fromkeys(things)),
    )
