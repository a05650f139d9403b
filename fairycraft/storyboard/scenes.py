"""Planning each page's picture: the language model describes it, with the whole story in view."""

import re
from collections.abc import Sequence
from typing import Any, get_args

from fairycraft.book.character import Character
from fairycraft.book.model import Book
from fairycraft.book.scene import Feeling, Scene, TimeOfDay, Weather
from fairycraft.llm.protocol import LanguageModel
from fairycraft.progress import Progress
from fairycraft.storyboard.cast import cast_of, is_named, member_called, member_known_as
from fairycraft.storyboard.prompts import NAME_LETTERS, Excerpt, excerpts, subject
from fairycraft.storyboard.schemas import list_of, object_of, text_of

_MOST_FIGURES, _MOST_THINGS = 5, 3
_PLAN_TOKENS = 110
_BATCH = 16  # pages between two reports of progress
_SCHEMA = object_of(
    optional=("time", "weather"),
    place=text_of(50),
    time={"enum": list(get_args(TimeOfDay))},
    weather={"enum": list(get_args(Weather))},
    characters=list_of(text_of(NAME_LETTERS), _MOST_FIGURES),
    action=text_of(160),
    things=list_of(text_of(40), _MOST_THINGS),
    feeling={"enum": list(get_args(Feeling))},
)


def plan_scenes(
    llm: LanguageModel, book: Book, page_ids: Sequence[str], progress: Progress
) -> list[Scene]:
    """One scene for each of these pages, in their order. Each must have words or a prompt.

    Looking at one page, the model may find someone whom the cast lacks. See `newcomers`.
    """
    pages = {page.id: page for page in book.pages}
    scenes: dict[str, Scene] = {}
    for excerpt in excerpts(llm, book, page_ids):
        cast = cast_of(excerpt, book.cast)
        wanted = [id_ for id_ in excerpt.pages if id_ in page_ids]
        for start in range(0, len(wanted), _BATCH):
            progress.step("Planning the pictures", len(scenes) / len(page_ids))
            batch = wanted[start : start + _BATCH]
            prompts = [excerpt.plan_prompt(cast, id_, subject(llm, pages[id_])) for id_ in batch]
            plans = llm.generate_json(prompts, _SCHEMA, _PLAN_TOKENS, progress)
            scenes |= {
                id_: _checked(plan, cast, excerpt) for id_, plan in zip(batch, plans, strict=True)
            }
    return [scenes[id_] for id_ in page_ids]


def newcomers(book: Book, scenes: Sequence[Scene]) -> list[str]:
    """The names in these scenes that the book's cast lacks."""
    names = dict.fromkeys(name for scene in scenes for name in scene.characters)
    return [name for name in names if not member_called(name, book.cast)]


def within_cast(scene: Scene, cast: Sequence[Character]) -> Scene:
    """With only members of the cast in it, each once and by their own name."""
    members = filter(None, (member_called(name, cast) for name in scene.characters))
    return scene.but(characters=tuple(dict.fromkeys(member.name for member in members)))


def _checked(plan: dict[str, Any], cast: Sequence[Character], excerpt: Excerpt) -> Scene:
    """A character comes from the cast or the text, is present if they act, and is no thing."""
    scene = Scene(**plan)
    names = [
        name
        for name in scene.characters
        if member_called(name, cast) or is_named(name, excerpt.text)
    ]
    names += [name for name in _taking_part(scene.action, cast) if name not in names]
    things = [one.strip() for one in scene.things if not member_known_as(one.strip(), cast)]
    return scene.but(
        characters=names, action=scene.action.strip(" ."), things=tuple(dict.fromkeys(things))
    )


def _taking_part(action: str, cast: Sequence[Character]) -> list[str]:
    """Whom an action names, apart from "Rex's bowl" and "a picture of Rex"."""
    if not cast:
        return []
    spelt = {one.name.casefold(): one.name for one in cast}
    # The longest first, so that Baby Bear is not also Bear. After an article, "cloud" is Cloud.
    names = "|".join(map(re.escape, sorted(spelt.values(), key=len, reverse=True)))
    pattern = rf"(\b(?:of|about) )?\b(?:(?i:(?:the|an?) ({names}))|({names}))\b(['’]s)?"
    return [
        spelt[(common or proper).casefold()]
        for of, common, proper, owning in re.findall(pattern, action)
        if not of and not owning
    ]
