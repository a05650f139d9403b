"""What the language model is asked about words: what a character is, and what can be drawn."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice

from fairycraft.book.model import Kind
from fairycraft.paths import asset_table
from fairycraft.progress import Progress
from fairycraft.writing.picture_prompt import with_article
from fairycraft.writing.reading.phrases import Phrase
from fairycraft.writing.reading.roles import Role
from fairycraft.writing.reading.story_words import gender, list_of, listed
from fairycraft.writing.writer import Writer

_PEOPLE = {"he": ["boy", "man"], "she": ["girl", "woman"], "": ["boy", "girl", "man", "woman"]}
_KINDS: dict[str, Kind] = {"person": "person", "relative": "person", "animal": "animal"}
_CONCRETE = 3.5  # in log-odds; better nothing than a wrong object
_MOST_SPECIES = 6
_EXCERPT_SENTENCES, _EXCERPT_TOKENS = 4, 300
_SENTENCE_REACH = 30  # words on either side of a name


def drawable(writer: Writer, nouns: Iterable[str], progress: Progress) -> set[str]:
    """Those of `nouns` that the model takes for objects rather than ideas."""
    ordered = sorted(nouns)
    things, ideas = (_fit(writer, ordered, sort, progress) for sort in ("thing", "idea"))
    fits = zip(ordered, things, ideas, strict=True)
    return {noun for noun, thing, idea in fits if thing - idea > _CONCRETE}


def kind_of(writer: Writer, noun: str, progress: Progress) -> Kind:
    """By the word lists or, for a "pheasant" or a "porter", by the model."""
    if sort := list_of("nouns", noun):
        return _KINDS.get(sort, "thing")
    kinds: tuple[Kind, ...] = ("person", "animal", "thing")
    return max(kinds, key=lambda kind: _fit(writer, [noun], kind, progress))


def species_of(
    writer: Writer,
    role: Role,
    part: Sequence[Phrase],
    roles: Sequence[Role],
    story: Sequence[Phrase],
    progress: Progress,
) -> str:
    """The person, or animal of the story, with which the model ends "In this story, Peter is"."""
    options = _possible_species(role, part, roles, story)
    narrated = (_sentence(phrase) for phrase in part if not phrase.head.spoken)
    excerpt = " ".join(islice(dict.fromkeys(narrated), _EXCERPT_SENTENCES))
    prompt = writer.vocabulary.document(
        f"{writer.vocabulary.first(excerpt, _EXCERPT_TOKENS)}\n\nIn this story, {role.name[:99]} is"
    )
    endings = [f" {with_article(option)}" for option in options]
    scores = writer.likelihoods([prompt] * len(options), endings, progress)
    totals = {option: float(s.sum()) for option, s in zip(options, scores, strict=True)}
    return max(options, key=lambda option: totals[option] + _leaning(option, role))


def _leaning(option: str, role: Role) -> float:
    """In log-odds: a picture book's Sam is more often a child, and "she" is seldom a man."""
    is_contrary = role.pronoun and gender(frozenset([option])) not in ("", role.pronoun)
    return (option in ("boy", "girl")) - 2.0 * bool(is_contrary)


def _fit(writer: Writer, nouns: Sequence[str], sort: str, progress: Progress) -> list[float]:
    """How well each noun continues a list of that sort, as a log-probability."""
    if not nouns:
        return []
    prompts = [writer.vocabulary.document(_lists()[sort])] * len(nouns)
    endings = [f" {noun.split()[-1]}" for noun in nouns]
    return [float(scores.sum()) for scores in writer.likelihoods(prompts, endings, progress)]


@cache
def _lists() -> dict[str, str]:
    return dict(asset_table("prompts/scenes.toml")["lists"])


def _possible_species(
    role: Role, part: Sequence[Phrase], roles: Sequence[Role], story: Sequence[Phrase]
) -> list[str]:
    deeds = {phrase.verb.lemma for phrase in part if phrase.verb}
    if signs := {list_of("signs", deed) for deed in deeds} - {""}:
        return sorted(signs)
    people = _PEOPLE[gender(role.marks)]
    if role.marks & (listed("people", "titles") | {"old"}):
        people = people[len(people) // 2 :]
    elif role.narrates:
        people = people[: len(people) // 2]
    # Where the story has a Fox, or Mia meets one, she is not that fox.
    taken = {other.noun for other in roles if other.name.lower() == other.noun}
    sentences = set(map(_sentence, part[:_EXCERPT_SENTENCES]))
    pages = {id(phrase.page) for phrase in part[:_EXCERPT_SENTENCES]}
    animals = [p for p in story if p.sort == "animal" and id(p.page) in pages]
    taken |= {"animal", *(p.noun for p in animals if _sentence(p) in sentences and not p.is_proper)}
    others = [r.noun for r in roles if not r.group and r.sort == "animal"]
    nouns = Counter(noun for noun in (*(p.noun for p in animals), *others) if noun not in taken)
    return people + [noun for noun, _ in nouns.most_common(_MOST_SPECIES)]


def _sentence(phrase: Phrase) -> str:
    page, start, end = phrase.page, phrase.start, phrase.end
    while start > max(0, phrase.start - _SENTENCE_REACH) and page[start - 1].text not in ".!?":
        start -= 1
    while end < min(len(page), phrase.end + _SENTENCE_REACH) and page[end - 1].text not in ".!?":
        end += 1
    words = (word.text if word.tag in (".", "POS") else f" {word.text}" for word in page[start:end])
    return "".join(words).strip()
