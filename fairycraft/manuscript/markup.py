"""Typed text without its formatting marks."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from fairycraft.manuscript.limits import DEEPEST_QUOTE
from fairycraft.manuscript.marked_text import (
    HEADING,
    LINE_BREAK,
    PAGE_BREAK,
    SCENE_BREAK,
    MarkedText,
)

# What people type in any text. Lists are left alone, since their dashes and numbers are to print.
_TYPED = ["heading", "hr", "emphasis", "image"]
_MARKDOWN = [*_TYPED, "backticks", "blockquote", "entity", "escape", "fence", "link", "reference"]

_YAML_HEADER = re.compile(r"\A\s*---\n(\w+:.*\n(?:(?:[\w-]+:|[ -] ).*\n)*)(?:---|\.\.\.)\n")
_YAML_FIELD = re.compile(r"""^(title|author): *(["']?)(.*)\2 *$""", re.I | re.M)
_PAGE_BREAK = re.compile(
    r"\f|^\\(?:newpage|pagebreak) *$|<!-- *(?:page[ -]?break|new ?page) *-->"
    r"|<div [^<>]*page-break[^<>]*>\s*</div>",
    re.I | re.M,
)
_LINE_BREAK = re.compile(r"<br ?/?> *\n?|(?<=\S)  +\n(?= *[^\s#>*_=-])", re.I)
_UNSEEN_HTML = re.compile(r"<img [^<>]*>|<!--[^<>]*-->|</?(?:b|i|u|em|strong|center)>", re.I)
_TIMES_SIGN = re.compile(r"(?<=[^\W_])\*(?=[^\W_])")
_ADDRESS = re.compile(r"[/:#]|\.\w")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Only an address makes a link, so that “[Mia]: Hello!” keeps its words."""
        return _ADDRESS.search(url) is not None


def read_typed(text: str) -> MarkedText:
    """Plain text, where only headings, rules, emphasis and pictures count as markup."""
    return _read(text, _TYPED)


def read_markdown(text: str) -> MarkedText:
    return _read(text, _MARKDOWN)


def _read(text: str, rules: list[str]) -> MarkedText:
    fields = {}
    if header := _YAML_HEADER.match(text):
        fields = {key.lower(): value for key, _, value in _YAML_FIELD.findall(header[1])}
        text = text[header.end() :] if fields else text
    text = _PAGE_BREAK.sub("\n\n##\n\n", text)
    if rules is _MARKDOWN:
        text = _LINE_BREAK.sub(LINE_BREAK, _UNSEEN_HTML.sub("", text))
    parser = _Parser("zero", {"maxNesting": DEEPEST_QUOTE + 2}).enable(rules)
    parser.inline.ruler.before("emphasis", "times_sign", _times_sign)
    return MarkedText("\n\n".join(_blocks(parser.parse(text))), **fields)


def _times_sign(state: StateInline, silent: bool) -> bool:
    """Keep the stars in 2*3*4, which Markdown would take for emphasis."""
    stars = _TIMES_SIGN.match(state.src, state.pos, state.posMax)
    if stars:
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return stars is not None


def _blocks(tokens: list[Token]) -> Iterator[str]:
    for index, token in enumerate(tokens):
        if token.type == "hr":
            yield SCENE_BREAK
        elif token.type == "fence":
            yield token.content.replace("\n", LINE_BREAK)
        elif token.type == "inline":
            opening = tokens[index - 1]
            text = "".join(map(_printed, token.children or ()))
            if opening.type != "heading_open":
                yield text
            elif text:
                yield HEADING + text
            else:
                yield SCENE_BREAK if opening.markup == "#" else PAGE_BREAK


def _printed(token: Token) -> str:
    if token.type == "hardbreak":
        return LINE_BREAK
    return "" if token.type == "image" else token.content
