"""Finding a book's characters."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from fairycraft.book.model import Book, Character, Page
from fairycraft.progress import Progress
from fairycraft.writing.appearance import Outfits, description, narrators_pronoun
from fairycraft.writing.reading.families import Families
from fairycraft.writing.reading.gathering import gather_roles
from fairycraft.writing.reading.mentions import Listener
from fairycraft.writing.reading.phrases import Phrase, read
from fairycraft.writing.reading.roles import Role
from fairycraft.writing.reading.story_words import BEINGS, list_of, listed
from fairycraft.writing.species import kind_of, species_of
from fairycraft.writing.writer import Writer

_WHERE = {"in", "at", "to", "from", "of", "near", "on", "into", "through", "behind", "across"}
_CALLING = {"be", "become", "turn", "as", "of"}  # "was a widow" brings nobody on
_LARGEST_CAST = 40  # a novel has more, but no picture book does
_PHRASES_PER_APPEARANCE = 400  # the longer the story, the more it takes to be in its cast
_PAGES_AROUND = 32  # so that a picture book is always read whole


def find_cast(
    writer: Writer, book: Book, progress: Progress, near: Collection[str] = ()
) -> tuple[Character, ...]:
    """The book's cast as it is, followed by whoever else the text brings on.

    Given the ids of some pages, a long book is read only `near` them.
    """
    progress.step("Finding the characters")
    pages = _worth_reading(book, near)
    readings = read([page.text for page in pages], book.cast)
    phrases = [phrase for reading in readings for phrase in reading.phrases]
    troupe = gather_roles(phrases, book.cast, progress)
    mentions = Listener(troupe).hear(phrases)
    parts: defaultdict[Role, list[Phrase]] = defaultdict(list)
    for mention in mentions:
        parts[mention.role].append(mention.phrase)

    def busiest_first(roles: Iterable[Role]) -> list[Role]:
        return sorted(roles, key=lambda role: -len(parts[role]))

    fewest = 1 + len(phrases) * len(book.pages) // len(pages) // _PHRASES_PER_APPEARANCE
    newcomers = busiest_first(
        r for r in troupe if not r.member and _takes_part(r, parts[r], fewest)
    )
    roles = [role for role in troupe if role.member]
    roles += newcomers[: max(0, _LARGEST_CAST - len(roles))]

    families = Families(mentions, busiest_first(roles))
    _settle_species(writer, roles, parts, phrases, families, progress)
    outfits = Outfits(phrases, mentions)
    cast = []
    for role in _distinct(roles):
        member = role.member or Character(name=role.name)
        if member == Character(name=member.name):  # nothing is known but the name
            member = member.but(kind=kind_of(writer, role.noun, progress), group=role.group)
        if not member.description:
            aliases = dict.fromkeys([*member.aliases, *role.names[1:], *families.aliases(role)])
            look = description(role, parts[role], outfits.of(role))
            member = member.but(aliases=tuple(aliases), description=look)
        cast.append(member)
    return tuple(cast)


def _worth_reading(book: Book, near: Collection[str]) -> Sequence[Page]:
    """What a member without a description looks like may be told anywhere."""
    places = [place for place, page in enumerate(book.pages) if page.id in near]
    if not places or not all(member.description for member in book.cast):
        return book.pages
    return book.pages[max(0, places[0] - _PAGES_AROUND) : places[-1] + _PAGES_AROUND + 1]


def _settle_species(
    writer: Writer,
    roles: Sequence[Role],
    parts: Mapping[Role, Sequence[Phrase]],
    story: Sequence[Phrase],
    families: Families,
    progress: Progress,
) -> None:
    """Say what each undescribed role is: from the text if it tells, or else by the model."""
    undescribed = [role for role in roles if not (role.member and role.member.description)]
    for role in undescribed:
        if role.noun == "kid" and any(phrase.noun == "goat" for phrase in story):
            role.noun = "goat"
    for role in undescribed:
        families.share_species(role)
    for done, role in enumerate(undescribed):
        progress.step("Finding the characters", done / len(undescribed))
        role.noun = role.noun or species_of(writer, role, parts[role], roles, story, progress)
        if role.narrates:
            role.pronoun = narrators_pronoun(story)


def _takes_part(role: Role, part: Sequence[Phrase], fewest: int) -> bool:
    """Whether the story shows this role, rather than only mentioning it."""
    named = [phrase for phrase in part if not phrase.pronoun and phrase.head.is_real]
    shown = [p for p in named if not p.is_possessive and p.after().tag != "NN"]
    deeds = sum(phrase.verb is not None for phrase in shown)
    speaks = any(phrase.speaks for phrase in shown)
    sort = role.sort
    if role.narrates or (speaks and sort):
        return True
    if any(phrase.is_proper for phrase in shown):
        return speaks or sort in BEINGS or _is_someones_name(shown)
    if sort not in BEINGS:  # the Sun, or a pheasant, which the word lists lack
        capitalised = sum(phrase.is_capitalised for phrase in shown)
        acts = (speaks and len(shown) > 2) or min(deeds, capitalised) > fewest
        return acts and role.noun not in listed("people", "nobody")
    if role.group:
        return deeds + len(shown) > fewest
    if sort == "toy" or role.noun in ("person", "animal"):
        return deeds >= fewest + (sort != "toy")
    return sum(p.is_shown and p.before().lemma not in _CALLING for p in shown) >= fewest


def _is_someones_name(uses: Sequence[Phrase]) -> bool:
    """Rather than the name of a town, a day or a school subject."""
    name = uses[0]
    if (
        name.sort == "place"
        or name.noun in listed("people", "nobody")
        or list_of("times", name.noun)
    ):
        return False
    if sum(use.before().lower in _WHERE for use in uses) * 2 >= len(uses):
        return False
    is_met = any(use.verb or use.before().lemma in listed("verbs", "meeting") for use in uses)
    return is_met or not all(word.is_common for word in name.nouns)


def _distinct(roles: Sequence[Role]) -> list[Role]:
    """Fold each role into the one that it has turned out to be, and drop shared aliases."""
    kept: list[Role] = []
    for role in roles:
        is_taken = any(other.member and other.member.answers_to(role.name) for other in kept)
        is_taken = is_taken or role.name in (other.name for other in kept)
        if role.member or not (role.same_as or is_taken):
            kept.append(role)
    for role in roles:
        if role.same_as and role not in kept:
            role.same_as.names += role.names
    uses = Counter(name.casefold() for role in kept for name in set(role.names))
    for role in kept:
        role.names[1:] = [name for name in role.names[1:] if uses[name.casefold()] == 1]
    return kept
