"""A composition in words: only what is really in the picture."""

from collections import Counter
from collections.abc import Sequence

from fairycraft.book.character import Character
from fairycraft.book.composition import Composition, Element

_TIMES = {"sunrise": "at sunrise", "sunset": "at sunset", "night": "at night"}
_WEATHERS = {
    "rain": "in the rain",
    "storm": "in a storm",
    "snow": "in the snow",
    "wind": "in the wind",
}
_DOING = {
    "sit on seat": "sitting",
    "show": "standing",
    "beam": "standing",
    "hold": "standing",
    "carry": "walking",
}


def drawn(composition: Composition) -> list[dict[str, str | None]]:
    """Each figure with its pose, and each prop, held or not."""
    found: list[dict[str, str | None]] = []
    for one in _things(composition):
        found.append({"what": one.what, "pose": one.figure.pose if one.figure else None})
        if one.figure and one.figure.held:
            found.append({"what": one.figure.held.art, "pose": None})
    return found


def alt_text(composition: Composition, cast: Sequence[Character]) -> str:
    elements = _things(composition)
    by_id, looks = {one.id: one for one in elements}, {one.name: one.description for one in cast}
    figures = Counter(_acting(one, by_id, looks) for one in elements if one.figure)
    sentences = [
        f"{who}{f', {count} of them,' * (count > 1)} {doing}"
        for (who, doing), count in figures.items()
    ]
    used = {one.to for one in elements if one.figure}
    props: Counter[str] = Counter()
    for one in elements:
        if one.prop and one.id not in used:
            props[f"{one.prop.state} {one.what}".strip()] += one.prop.count
    listed = [
        _a(name) if count == 1 else f"{count} {_inflected(name, 'NNS')}"
        for name, count in props.items()
    ]
    setting = [composition.place, _TIMES.get(composition.time), _WEATHERS.get(composition.weather)]
    sentences.insert(0, ", ".join(filter(None, setting)))
    sentences += [f"also shown: {', '.join(listed)}"] if listed else []
    return " ".join(f"{sentence[:1].upper()}{sentence[1:]}." for sentence in sentences)


def _things(composition: Composition) -> list[Element]:
    return [one for one in composition.elements if one.relation != "mark"]


def _acting(element: Element, by_id: dict[str, Element], looks: dict[str, str]) -> tuple[str, str]:
    figure, look = element.figure, looks.get(element.what)
    assert figure
    verb, space, rest = figure.pose.partition(" ")
    parts = [_DOING.get(figure.pose) or _inflected(verb, "VBG") + space + rest]
    if other := by_id.get(element.to):
        parts.append(f"{element.relation.replace('held', 'held by')} {_called(other)}")
    parts += [f"with {_a(figure.held.art)}"] if figure.held else []
    doing = " ".join(parts) + (f", looking {figure.expression}" * (figure.expression != "calm"))
    return _called(element) + (f" ({look})" if look else ""), f"is {doing}"


def _called(element: Element) -> str:
    return element.what if element.figure and element.figure.character else _a(element.what)


def _a(noun: str) -> str:
    from fairycraft.painting.collage.art import gallery  # slow, and `show` needs only `drawn`

    is_plural = noun.endswith("s") and not noun.endswith(("ss", "us")) and noun in gallery()
    return noun if is_plural else f"{'an' if noun[:1] in 'aeiou' else 'a'} {noun}"


def _inflected(word: str, tag: str) -> str:
    from lemminflect import getAllInflections

    start, space, last = word.rpartition(" ")
    return f"{start}{space}{getAllInflections(last).get(tag, [last])[0]}"
