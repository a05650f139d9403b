"""Parting a story from what surrounds it: title, byline, imprint and credits."""

import re
from dataclasses import replace

from fairycraft.book import prose
from fairycraft.manuscript import labels
from fairycraft.manuscript.lines import WIDE
from fairycraft.manuscript.marked_text import FIRST_LABEL, HEADING, PAGE_BREAK, MarkedText

CHAPTER = re.compile(
    r"(?:chapter|part) (?:\d+|[ivxlc]+|one|two|three|four|five|six|seven|eight|nine|ten)"
    r"(?:\.?$|[.:]? ?[-–—.:])|(?-i:[IVX]+\.?|\d+\.?)$",
    re.I,
)

_GUTENBERG_START = re.compile(r"\*{3} ?START OF TH\w+ PROJECT GUTENBERG[^*]*\*{3}", re.I)
_GUTENBERG_END = re.compile(r"^\s?(?:\*{3} ?)?End of (?:the |this )?Project Gutenberg", re.I | re.M)
_IMPRINT = re.compile(
    r"©|\b(?:copyright|all rights reserved|published|printed (?:and|in|by)|isbn|produced by"
    r"|e-?text|proofread\w*|transcriber|gutenberg|author of|illustrat(?:ed|ions) by)\b",
    re.I,
)
_CREDIT = re.compile(
    r"^(?:[-*•] )?(licen[cs]e|copyright|text|author|illustrat\w+|adaptation|translat\w+(?: by)?"
    r"|language): *(.+)",
    re.I | re.M,
)
_BYLINE = re.compile(
    r"(?:(?:(?:a )?story|written|words|retold)(?: and \w+)? )?by:? |author: ", re.I
)
_ARTIST = re.compile(r"(?:illustrat\w+|pictures) by |illustrator: |©|copyright ", re.I)
_FOREIGN_BYLINE = re.compile(
    r"(?:(?:escrit[oa]|écrit|scritto|geschrieben|geschreven|written|texto?|texte) )?"
    r"(?:by|por|par|von|door|di|de|av|af|oleh|autora?|auteure?|autorin|автор):? |作者[:：] ?",
    re.I,
)
_DEDICATION = re.compile(
    r"(?P<said>dedication: *)|(?:dedicated|dedicad[oa]|dedicato|dédié) |献给"
    r"|(?:for|to|para|pour|für|per|voor|till?|dla|для|à|a(?= m(?:is?|i[ao]|eu|inha) )) ",
    re.I,
)
_FIELD = re.compile(r"(?:word count|words|ages?|genre|e-?mail|phone|isbn)\b[^.!?]{0,9}?\d", re.I)
_LONGEST_FRONT_MATTER = 300  # words
_TELLS_A_STORY = re.compile(
    r"^(?:once|there (?:is|are)|this is|one (?:day|night|morning)|(?:a )?long (?:time )?ago)\b"
    r"|^(?:(?!\b(?:who|that|which|how|why)\b).)*"
    r"\b(?:am|is|are|was|were|has|had|lived|loved|liked|wanted|said|saw|sat|ran|went|woke)\b",
    re.I,
)


def without_gutenberg(marked: MarkedText) -> MarkedText:
    """Drop Project Gutenberg's header and licence, and make the title page the credits."""
    start = _GUTENBERG_START.search(marked.text)
    if start is None:
        return marked
    header = marked.text[: start.start()]
    book = _GUTENBERG_END.split(marked.text[start.end() :], maxsplit=1)[0]
    blocks = [block for block in book.split("\n\n") if block.strip(" \n")]
    first = next((index for index, block in enumerate(blocks) if _is_narrative(block)), 0)
    if first and CHAPTER.match(blocks[first - 1].strip().removeprefix(HEADING)):
        first -= 1
    fields = dict(re.findall(r"^\s?(Title|Author): *(.+(?:\n +\S.*)*)", header, re.M))
    return MarkedText(
        "\n\n".join(blocks[first:]),
        title=fields.get("Title", marked.title),
        author=fields.get("Author", marked.author),
        credits="\n\n".join([marked.credits, *blocks[:first]]),
    )


def _is_narrative(block: str) -> bool:
    words = prose.words(block)
    in_lower_case = sum(word.islower() and word not in prose.SMALL_WORDS for word in words)
    is_speech = block.lstrip().startswith(prose.OPENING_QUOTES) and in_lower_case > 0
    return (is_speech or in_lower_case >= max(2, len(words) / 4)) and not _IMPRINT.search(block)


def without_closing_credits(marked: MarkedText) -> MarkedText:
    """Set aside a last page that opens with a list such as “Licence: …, Text: …”."""
    story, _, last_page = marked.text.rstrip().rpartition(PAGE_BREAK)
    fields = {key.lower(): value for key, value in _CREDIT.findall(last_page)}
    if not (story.strip() and len(fields) > 1 and _CREDIT.match(last_page.strip())):
        return marked
    credits = _CREDIT.sub(r"\1: \2\n", last_page)
    author = marked.author or fields.get("author") or fields.get("text", "")
    return replace(marked, text=story, author=author, credits=f"{marked.credits}\n\n{credits}")


def without_title(marked: MarkedText) -> MarkedText:
    """Take the title and byline off the top, as long as some story is left below them."""
    lines = marked.text.strip().split("\n")
    places = [place for place, line in enumerate(lines[:40]) if prose.words(line)]
    top = [lines[place].strip() for place in places]
    if len(top) < 2:
        return marked
    title, author, credits = marked.title, marked.author, marked.credits
    named = re.sub(r"(?i)^title: *", "", top[0].removeprefix(HEADING))
    if title:
        taken = int(prose.words(named.lower()) == prose.words(title.lower()))
    elif labels.opens_a_count(lines[places[0] :]):
        return marked
    elif _is_title(top, places[1] > places[0] + 1, marked.text.startswith(PAGE_BREAK)):
        title, taken = named, 1
    else:
        return marked
    for line in (line.removeprefix(HEADING) for line in top[taken:-1]):
        if line == author or _author_in(line):
            author = _author_in(line) or author
        elif _ARTIST.match(line) and len(line.split()) <= 12:
            credits += f"\n\n{line}"
        else:
            break
        taken += 1
    return MarkedText("\n".join(lines[places[taken] if taken else 0 :]), title, author, credits)


def without_front_matter(marked: MarkedText, first_page: int) -> MarkedText:
    """Sort what stands before the first page label into author, dedication and credits.

    Before page 1, nothing is story. Before a later page, the story starts at the first line
    that is not plainly something else.
    """
    front, _, story = marked.text.partition(FIRST_LABEL)
    if not prose.words(story):
        return replace(marked, text=front)
    no_story = first_page == 1 and len(prose.words(front)) <= _LONGEST_FRONT_MATTER
    title, author, credits = marked.title, marked.author, marked.credits
    dedication: list[str] = []
    lines = front.split("\n")
    previous = ""  # the kind of the line above, within a paragraph
    for place, typed in enumerate(lines):
        line = typed.strip().removeprefix(HEADING)
        name = _name_in(line, no_story)
        if not prose.words(line):
            previous = ""
        elif name and not author:
            author, previous = name, ""
        elif name or _ARTIST.match(line) or _CREDIT.match(line) or _FIELD.match(line):
            credits, previous = f"{credits}\n\n{line}", ""
        elif previous == "dedication" and no_story:
            dedication.append(line)
        elif words := _dedication_in(line, no_story):
            dedication.append(words)
            previous = "dedication"
        elif not no_story:
            story = "\n".join(lines[place:]) + story
            break
        elif not (title or place or prose.ends_sentence(line)) and len(line.split()) <= 14:
            title = line
        else:
            credits, previous = credits + ("\n" if previous else "\n\n") + line, "credit"
    text = re.sub(r"\n{3,}", "\n\n", story).lstrip("\n")
    return MarkedText(text, title, author, credits, "\n".join(dedication))


def _name_in(line: str, no_story: bool) -> str:
    """The name in a byline of any common language, such as “por la maestra Ana Gil”."""
    byline = _FOREIGN_BYLINE.match(line)
    words = line[byline.end() :].split() if byline else []
    is_name = 0 < len(words) <= 8 and not words[-1].islower()
    is_open = line[-1:].isalnum() and sum(not word.islower() for word in words) > 1
    return _author_in(line) or (" ".join(words) if is_name and (no_story or is_open) else "")


def _dedication_in(line: str, no_story: bool) -> str:
    """“For Ana”, but where a story may start, not “For years, nobody came.”"""
    opening = _DEDICATION.match(line)
    if opening is None:
        return ""
    if opening["said"]:
        return line[opening.end() :]
    whom = line[opening.end() :]
    is_name = len(whom.split()) <= 4 and prose.is_title_case(whom) and not whom.endswith(",")
    return line if no_story or is_name else ""


def _is_title(top: list[str], stands_alone: bool, on_a_page: bool) -> bool:
    """Whether the first of the `top` lines is a title. In doubt, it stays in the story."""
    line, following = top[:2]
    words = prose.words(line)
    if CHAPTER.match(line.removeprefix(HEADING)):
        return False
    if line.lower().startswith((HEADING, "title:")):
        return True
    if on_a_page or len(words) > 14 or line.endswith((",", ";", ":", "-", "—", "…", "...")):
        return False
    if _author_in(following):
        return True
    if following[0].islower() or re.match(r"(?i)once (upon|there)", line):
        return False
    if not stands_alone:  # then only prose below it tells it from a line of verse
        room = 2 * len(line) if prose.ends_sentence(following) else 0.8 * WIDE
        return prose.is_title_case(line) and line[-1].isalnum() and len(following) > room
    if prose.ends_sentence(line):
        # “Where Is My Hat?” is a title; “BANG!” and anything in quotes are the story.
        return len(words) > 2 and line[-1] in ".!?" and prose.is_title_case(line)
    is_phrase = len(words) <= 9 and not _TELLS_A_STORY.search(line)
    return prose.is_title_case(line) or (is_phrase and any(map(prose.ends_sentence, top)))


def _author_in(line: str) -> str:
    """The name in “by Ada Okafor”, but nothing in “By the river lived a frog.”"""
    byline = _BYLINE.match(line)
    name = line[byline.end() :] if byline else ""
    bare = re.sub(r"(?i)\W+aged? \d+\W*$|\b(de|van|von|der|la)\b", "", name)
    is_name = len(bare.split()) <= 8 and prose.is_title_case(bare) and not name.endswith(",")
    return name if is_name else ""
