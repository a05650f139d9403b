"""The styles that apply to an element of an EPUB's page."""

from collections.abc import Iterable
from contextlib import suppress

import cssselect2
import tinycss2

# What a reading system assumes, and what is no part of a story.
_DEFAULTS = """
p, div, li, dt, dd, blockquote, section, article, header, footer, aside, figure, figcaption, pre,
ol, ul, tr, td, th, caption, text, h1, h2, h3, h4, h5, h6 { display: block }
head, script, style, title, desc, defs, rp, template, [hidden] { display: none }
audio, video, canvas { display: none }
i, em, cite, u { font-style: italic }
b, strong { font-weight: bold }
big { font-size: 150% }
s, del, strike { text-decoration: line-through }
pre { white-space: pre }
"""


class Styles:
    def __init__(self, sheets: Iterable[str]) -> None:
        self._matchers = [_matcher([_DEFAULTS]), _matcher(sheets)]

    def of(self, element: cssselect2.ElementWrapper) -> dict[str, str]:
        """Its own declarations, without those that it inherits."""
        found: dict[str, str] = {}
        for matcher in self._matchers:
            for _, _, pseudo_element, declared in matcher.match(element):
                found |= {} if pseudo_element else declared
        return found | _declarations(element.etree_element.get("style", ""))


def _matcher(sheets: Iterable[str]) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for sheet in sheets:
        for rule in tinycss2.parse_stylesheet(sheet):
            if rule.type == "qualified-rule":
                with suppress(cssselect2.SelectorError):  # as a browser does
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, _declarations(rule.content))
    return matcher


def _declarations(block: object) -> dict[str, str]:
    return {
        one.lower_name: tinycss2.serialize(one.value).strip().lower()
        for one in tinycss2.parse_blocks_contents(block)
        if one.type == "declaration"
    }
