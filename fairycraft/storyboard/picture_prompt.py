"""A scene in words: for the writer to edit, for the painter to read, and as alt text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from fairycraft.book.character import Character
from fairycraft.book.scene import Feeling, Scene, TimeOfDay, Weather
from fairycraft.painting.wording import in_words
from fairycraft.progress import Progress

_QUALITY = "beautiful composition, finely detailed"
_FACES: dict[Feeling, str] = {
    "calm": "gentle face, clear eyes",
    "happy": "smiling face, bright eyes",
    "sad": "sorrowful face, downcast eyes",
    "afraid": "worried face, wide eyes",
    "angry": "frowning face, narrowed eyes",
    "surprised": "astonished face, raised eyebrows",
    "sleepy": "drowsy face, half-closed eyes",
}
_TIMES: dict[TimeOfDay, str] = {
    "day": "",
    "sunrise": "at sunrise",
    "sunset": "at sunset",
    "night": "at night",
}
_WEATHERS: dict[Weather, str] = {
    "clear": "",
    "cloudy": "in cloudy weather",
    "rain": "in the rain",
    "storm": "in a storm",
    "snow": "in the snow",
    "wind": "in windy weather",
}
_NOBODY = "a quiet scene"
# What gives way when a painter reads too little, the least missed first.
_EXPENDABLE = ("things", "face", "weather", "time", "feeling", "action", "place")
_MOST_WORDS = 500  # more than any painter reads; keeps the search for a fit short


def describe(scene: Scene, figures: Sequence[Character]) -> str:
    """The prompt that the writer sees and may edit."""
    return _in_words(scene, figures, _look)


def alt_text(scene: Scene, figures: Sequence[Character]) -> str:
    """A sentence for a reader who cannot see the picture, and who knows the cast by name."""
    sentence = _in_words(scene, figures, _introduction)
    return f"{sentence[0].upper()}{sentence[1:]}."


def fit_prompt(
    scene: Scene,
    figures: Sequence[Character],
    own_prompt: str,
    style_words: str,
    fits: Callable[[str], bool],
    progress: Progress,
    cast: Sequence[Character] = (),
) -> str:
    """The fullest prompt that `fits`. Characters and style are the last to be touched.

    The style comes first, where a painter heeds it most. `cast` gives relatives their resemblance.
    """
    own, _ = _introduced(" ".join(own_prompt.split()), figures, _look)
    full = _reworded(own, figures, [in_words(one, cast or figures, fully=True) for one in figures])
    own, figures = _reworded(own, figures, [in_words(one, cast or figures) for one in figures])
    fullest = islice(_ever_plainer(scene, full[1], full[0], style_words), 2)
    for prompt in chain(fullest, _ever_plainer(scene, figures, own, style_words)):
        if fits(prompt):
            return prompt
    for prompt, advice in _shortened(own, figures, style_words):
        progress.check()
        if fits(prompt):
            progress.notice(f"The prompt was longer than the painter can read. {advice}")
            return prompt
    return ""


def _reworded(
    own: str, figures: Sequence[Character], looks: Sequence[str]
) -> tuple[str, list[Character]]:
    """The writer's prompt and the figures, with these looks in place of their descriptions."""
    pairs = list(zip(figures, looks, strict=True))
    if by_old := {_look(one): look for one, look in pairs}:
        olds = "|".join(map(re.escape, sorted(by_old, key=len, reverse=True)))
        own = re.sub(rf"(?<!\w)(?:{olds})(?!\w)", lambda old: by_old.pop(old[0], old[0]), own)
    return own, [one.but(description=look) for one, look in pairs]


def _in_words(scene: Scene, figures: Sequence[Character], call: Callable[[Character], str]) -> str:
    action, others = _introduced(scene.action, figures, call)
    company = _listing(list(map(call, others)))
    things = [thing for thing in scene.things if thing.casefold() not in action.casefold()]
    words = _joined(
        action,
        f"with {company}" if action and company else company,
        f"looking {scene.feeling}" if figures and scene.feeling != "calm" else "",
        *things,
        f"setting: {scene.place}" if scene.place else "",
    )
    return _joined(words or _NOBODY, _TIMES[scene.time], _WEATHERS[scene.weather])


def _introduced(
    words: str, figures: Sequence[Character], call: Callable[[Character], str]
) -> tuple[str, list[Character]]:
    """`words` with "Mia" as "a girl", since a painter knows nobody by name; and who is not named.

    Each figure is described once, since a painter who reads "a fox" twice paints two.
    """
    by_name = {name: one for one in reversed(figures) for name in (*one.aliases, one.name)}
    names = "|".join(map(re.escape, sorted(by_name, key=len, reverse=True)))
    waiting = [one for one in figures if not one.description or one.description not in words]

    def introduce(match: re.Match[str]) -> str:
        if (figure := by_name.get(match[1])) not in waiting:
            return match[0]
        waiting.remove(figure)
        return call(figure)

    return re.sub(rf"(?<!\w)(?:[Tt]he |[Aa]n? )?({names})(?!\w)", introduce, words), waiting


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _look(figure: Character) -> str:
    return figure.description.strip() or figure.name


def _introduction(figure: Character) -> str:
    look = _look(figure)
    return look if figure.name.lower() in look.lower() else f"{figure.name} ({look})"


def _listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _ever_plainer(
    scene: Scene, figures: Sequence[Character], own: str, style: str
) -> Iterator[str]:
    """The whole prompt, then the same without more and more of what FairyCraft added to it."""
    # The writer's own words say how their people feel.
    face = "expressive face, clear eyes" if own else _FACES[scene.feeling]
    face = face if any(figure.kind == "person" for figure in figures) else ""
    yield _joined(style, own or describe(scene, figures), face, _QUALITY)
    yield _joined(style, own or describe(scene, figures), face)
    for part in _EXPENDABLE:
        if part == "face":
            face = ""
        else:
            scene = scene.but(**{part: getattr(Scene(), part)})
        yield _joined(style, own or describe(scene, figures), face)


def _shortened(own: str, figures: Sequence[Character], style: str) -> Iterator[tuple[str, str]]:
    """Ever shorter prompts, each with what to tell the writer about it."""
    looks = [_look(figure) for figure in figures]
    words = own.split()[:_MOST_WORDS]
    for count in range(len(words), 0, -1):
        kept = " ".join(words[:count]).rstrip(",;")
        lost = [look for look in looks if look in own and look not in kept]
        prompt = _joined(style, *lost, kept)
        yield prompt, f"Only its first {count} words were used; shorten it to choose what stays."
    essentials = [text.split()[:_MOST_WORDS] for text in (style, *looks)]
    for count in range(max(map(len, essentials)), 0, -1):
        prompt = ", ".join(" ".join(text[:count]) for text in essentials if text)
        yield prompt, "Shorten the characters' descriptions or the style, whose ends were left out."
