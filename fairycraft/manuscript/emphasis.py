"""Which of a story's italics, bold and large letters are emphasis, and which are sound words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import regex

from fairycraft.book import prose
from fairycraft.manuscript.document import Line
from fairycraft.manuscript.styled import Style, Styled

_BIG = 1.35  # times the usual size
_SHOUT = regex.compile(r"(?=.*\p{Lu}{2})[^\p{Ll}]+")
_MOST_SOUND_WORDS = 6


def settle_styles(story: Sequence[Line]) -> None:
    """A style that nearly the whole story has is only its typeface."""
    used = Counter(style for line in story if line.role == "text" for style in line.text.styles)
    if not used:
        return
    [(usual, _)] = used.most_common(1)
    is_long = used.total() > 100
    keeps_italic = (
        not is_long or sum(n for one, n in used.items() if one.italic) < 0.9 * used.total()
    )
    keeps_bold = not is_long or sum(n for one, n in used.items() if one.bold) < 0.9 * used.total()
    has_small_letters = any(not _SHOUT.fullmatch(line.plain) for line in story)

    def settled(style: Style) -> Style:
        big = style.big or style.size >= _BIG * usual.size > 0
        return Style(style.italic and keeps_italic, style.bold and keeps_bold, big)

    for line in story:
        if line.role == "heading":
            line.text = line.text.restyled(lambda style: Style(style.italic, bold=True))
        else:
            line.text = line.text.restyled(settled)
            line.text = _with_sound_words(line.text) if has_small_letters else line.text


def _with_sound_words(text: Styled) -> Styled:
    """Capitals are a sound if they are bold, or exclaimed in italics or on a line of their own."""
    if (
        text.is_all(lambda style: style.big)
        and prose.word_count(text.plain) > 2 * _MOST_SOUND_WORDS
    ):
        return text.restyled(lambda style: style._replace(big=False))
    styles, start = list[Style](), 0
    for style, alike in groupby(text.styles):
        end = start + len(list(alike))
        words = text.plain[start:end]
        is_exclaimed = "!" in text.plain[start : end + 1]
        is_sound = style.bold or (is_exclaimed and (style.italic or end - start == len(text)))
        if is_sound and _SHOUT.fullmatch(words) and len(words.split()) <= _MOST_SOUND_WORDS:
            style = style._replace(big=True)
        elif style.big and len(words) == 1 and words.isupper():  # a drop capital
            style = style._replace(big=False)
        styles += [style] * (end - start)
        start = end
    return replace(text, styles=tuple(styles))
