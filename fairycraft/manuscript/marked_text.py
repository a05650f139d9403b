"""The one simple form into which every kind of file is read."""

from dataclasses import dataclass

PAGE_BREAK = "\f"
LINE_BREAK = "\u2028"  # one that the writer surely meant, unlike "\n"
FIRST_LABEL = "\x01"  # where the pages that the writer labelled begin
SCENE_BREAK = "* * *"
HEADING = "# "


@dataclass(frozen=True)
class MarkedText:
    """Text with the marks above and a blank line between paragraphs, and what is known of it."""

    text: str
    title: str = ""
    author: str = ""
    credits: str = ""
    dedication: str = ""
