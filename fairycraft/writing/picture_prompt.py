"""A scene in words: for the writer to edit, for the painter to read, and as alt text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from fairycraft.book.model import Character, Feeling, Scene, TimeOfDay, Weather
from fairycraft.progress import Progress
from fairycraft.writing.reading.story_words import list_of, listed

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
_WITHOUT_ARTICLE = {"": "", "home": "at home", "space": "in space", "outdoors": "outdoors"}
_NUMBERS = {2: "two", 3: "three"}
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
) -> str:
    """The fullest prompt that `fits`. Characters and style are the last to be touched."""
    own = _with_descriptions(" ".join(own_prompt.split()), figures)
    for prompt in _ever_plainer(scene, figures, own, style_words):
        if fits(prompt):
            return prompt
    for prompt, advice in _shortened(own, figures, style_words):
        progress.check()
        if fits(prompt):
            progress.notice(f"The prompt was longer than the painter can read. {advice}")
            return prompt
    return ""


def _in_words(scene: Scene, figures: Sequence[Character], call: Callable[[Character], str]) -> str:
    """Each figure appears once, since a painter who reads "a fox" twice paints two."""
    action, others = scene.action, []
    for figure in figures[1:]:
        before, name, after = f" {action} ".partition(f" {figure.name} ")
        if name:
            action = f"{before} {call(figure)} {after}".strip()
        else:
            others.append(call(figure))
    things = []
    for thing in scene.things:
        noun = thing.rpartition(" ")[2]
        if noun not in action.split():
            things.append(counted(thing))
        for owner in ("the", "his", "her", "their"):  # "flying her kite" is of the red kite
            action = f"{action} ".replace(f" {owner} {noun} ", f" {owner} {thing} ").rstrip()
    where = "" if scene.place in action else _where(scene.place)
    if figures:
        feeling = "" if scene.feeling == "calm" else f"looking {scene.feeling}"
        kinds = [several(look, count) for look, count in Counter(others).items()]
        company = f"with {_listing(kinds)}" if others else ""
        props = f"{_listing(things)} nearby" if things else ""
        parts = [f"{call(figures[0])} {action}".strip(), feeling, company, where, props]
    else:
        parts = [f"{_listing(things) or _NOBODY} {_where(scene.place)}".strip()]
    return _joined(*parts, _TIMES[scene.time], _WEATHERS[scene.weather])


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def with_article(words: str) -> str:
    is_vowel = words.startswith(tuple("aeiou")) and not words.startswith(("uni", "ewe"))
    return f"{'an' if is_vowel else 'a'} {words}"


def counted(thing: str) -> str:
    """With an article if it takes one: "a blue hat", but "blue boots" and "milk"."""
    noun = thing.rpartition(" ")[2]
    is_many = noun in listed("scenery", "uncounted") or (
        noun.endswith("s") and not list_of("nouns", noun)
    )
    return thing if is_many else with_article(thing)


def several(look: str, count: int) -> str:
    """From "a little rabbit" to "three little rabbits"; longer looks are repeated."""
    match = re.fullmatch(r"an? ((?:(?!in |with )[\w-]+ ){0,3})(\w+)", look)
    if not match or count not in _NUMBERS or not list_of("nouns", match[2]):
        return _listing([look] * count)
    from fairycraft.writing.reading.dictionary import plural  # slow to load, and seldom needed

    return f"{_NUMBERS[count]} {match[1]}{plural(match[2])}"


def _look(figure: Character) -> str:
    return figure.description.strip() or figure.name


def _introduction(figure: Character) -> str:
    look = _look(figure)
    return look if figure.name.lower() in look.lower() else f"{figure.name} ({look})"


def _listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _where(place: str) -> str:
    if place in _WITHOUT_ARTICLE:
        return _WITHOUT_ARTICLE[place]
    return f"{list_of('prepositions', place.rpartition(' ')[2]) or 'in'} the {place}"


def _with_descriptions(words: str, figures: Sequence[Character]) -> str:
    """The writer's words with "Mia" as "a girl", since a painter knows nobody by name."""
    for figure in figures:
        names = sorted((figure.name, *figure.aliases), key=len, reverse=True)
        name = rf"\b(?:[Tt]he |[Aa]n? )?(?:{'|'.join(map(re.escape, names))})(?!\w)"
        if _look(figure).lower() not in words.lower() and (match := re.search(name, words)):
            words = words[: match.start()] + _look(figure) + words[match.end() :]
    return words


def _ever_plainer(
    scene: Scene, figures: Sequence[Character], own: str, style: str
) -> Iterator[str]:
    """The whole prompt, then the same without more and more of what FairyCraft added to it."""
    # The writer's own words say how their people feel.
    face = "expressive face, clear eyes" if own else _FACES[scene.feeling]
    face = face if any(figure.kind == "person" for figure in figures) else ""
    yield _joined(own or describe(scene, figures), face, _QUALITY, style)
    yield _joined(own or describe(scene, figures), face, style)
    for part in _EXPENDABLE:
        if part == "face":
            face = ""
        else:
            scene = scene.but(**{part: getattr(Scene(), part)})
        yield _joined(own or describe(scene, figures), face, style)


def _shortened(own: str, figures: Sequence[Character], style: str) -> Iterator[tuple[str, str]]:
    """Ever shorter prompts, each with what to tell the writer about it."""
    looks = [_look(figure) for figure in figures]
    words = own.split()[:_MOST_WORDS]
    for count in range(len(words), 0, -1):
        kept = " ".join(words[:count]).rstrip(",;")
        lost = [look for look in looks if look in own and look not in kept]
        prompt = _joined(*lost, kept, style)
        yield prompt, f"Only its first {count} words were used; shorten it to choose what stays."
    essentials = [text.split()[:_MOST_WORDS] for text in (*looks, style)]
    for count in range(max(map(len, essentials)), 0, -1):
        prompt = ", ".join(" ".join(text[:count]) for text in essentials if text)
        yield prompt, "Shorten the characters' descriptions or the style, whose ends were left out."
