"""Which of a book's words change when a child takes the hero's part. It is settled once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fairycraft.book.character import Character
from fairycraft.book.language import base_of, language_of
from fairycraft.book.model import COVER, Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.studio import characters
from fairycraft.studio.class_list import Child
from fairycraft.studio.find_replace import Proposal, renamings
from fairycraft.studio.recasting import is_human, pages_showing
from fairycraft.studio.text_fields import Kind, text_fields, with_texts
from fairycraft.writing.changes import Change, Choices
from fairycraft.writing.grammar import is_small_word
from fairycraft.writing.names import forms_of
from fairycraft.writing.pronouns import Pronouns, pronoun_changes, pronouns_of, reworded

_PRINTED: tuple[Kind, ...] = ("story", "translation", "credit")
_ANY_CHILD = "NAME"


@dataclass(frozen=True)
class Personalising:
    book: Book
    hero: Character
    pronouns: Pronouns  # the hero's, as written
    choices: Choices

    @classmethod
    def of(
        cls, book: Book, who: str | None, pronouns: Pronouns | None, choices: Choices
    ) -> "Personalising":
        """Unless told, the hero is whoever is in most pictures."""
        if not (possible := heroes(book)):
            raise FairyCraftError("The cast is empty. Find the characters in the story first.")
        hero = characters.member_of(book, who) if who else possible[0]
        return cls(book, hero, pronouns or pronouns_of(hero, _story(book)), choices)

    @cached_property
    def proposal(self) -> Proposal:
        return Proposal(self.book, self._with_names(_ANY_CHILD, self._gendered))

    def book_for(self, child: Child, book: Book) -> Book:
        """`book`, which has this one's words, with the child's name and pronouns."""
        assert child.pronouns
        worded = [reworded(one, self.pronouns, child.pronouns) for one in self._gendered]
        name = " ".join(child.name.split())
        book = with_texts(book, Proposal(book, self._with_names(name, worded)).texts)
        alts = [
            replace(change, choice=0)  # nobody has read these, so no doubt may keep the old name
            for change in renamings(book, self.hero, self._forms(name), ["picture"])
            if change.field.endswith("/alt") and not change.old.islower()
        ]
        return with_texts(book, Proposal(book, alts).texts).but(isbn="")

    def cautions(self, children: Sequence[Child]) -> Iterator[str]:
        """What the copies cannot get right by themselves."""
        book, hero = self.book, self.hero
        if not any(change.new == _ANY_CHILD for change in self.proposal.changes):
            yield f"The words never name {hero.name}, so they will not name the children."
        is_english = base_of(language_of(book)) == "en"
        is_foreign = not is_english or any(page.translation for page in book.pages)
        if is_foreign and any(child.pronouns != self.pronouns for child in children):
            yield (
                "Pronouns are changed only in English. "
                f"In any other language, every copy speaks of the child as it does of {hero.name}."
            )
        if unsure := [child.name for child in children if child.may_be_misread]:
            yield f"Check the accents of {', '.join(unsure)}, or save the list as “CSV UTF-8”."
        lacking = [child.label for child in children if not (child.photo or child.look)]
        if lacking and any(child.photo for child in children):
            yield f"No photo or look was found for {', '.join(lacking)}."
        others = [one for one in book.cast if one.id != hero.id]
        for name in dict.fromkeys(child.name for child in children):
            if any(one.answers_to(name) for one in others):
                yield f"The story has a {name} already, so {name}'s copy will have two."
        if locked := [one.name for one in others if one.lock]:
            yield f"Every copy shows {' and '.join(locked)} as locked from your photos."
        if not is_human(hero):
            yield f"{hero.name} is not a person, and so takes no child's looks."
        elif book.picture_files and not pages_showing(book, hero):
            yield f"No painted picture has {hero.name} in it, so none will show the children."

    @property
    def own_pictures(self) -> str:
        """A warning, if there are pictures that cannot be painted again and may show the hero."""
        pages = [page for page in self.book.pages_and_cover if page.picture and not page.painted_as]
        return (
            f"Your own pictures ({', '.join(map(self._place, pages))}) go into every copy as they "
            f"are, even if they show {self.hero.name}."
        ) * bool(pages)

    @cached_property
    def _gendered(self) -> list[Change]:
        if base_of(language_of(self.book)) != "en":
            return []
        story, cast = _story(self.book), self.book.cast
        return pronoun_changes(story, self.hero, self.pronouns, cast, self.choices)

    def _with_names(self, name: str, gendered: Sequence[Change]) -> list[Change]:
        found = renamings(self.book, self.hero, self._forms(name), _PRINTED)
        named = [change.chosen(self.choices) for change in found]
        taken = {(one.field, at) for one in named for at in range(one.start, one.end)}
        return named + [one for one in gendered if (one.field, one.start) not in taken]

    def _forms(self, name: str) -> dict[str, str]:
        """All of the hero's own names become the child's, so that no surname or nickname stays."""
        own = [one for one in self.hero.aliases if one.istitle() and not is_small_word(one.lower())]
        parts = (
            forms_of(one, " ".join(["?"] * len(one.split()))) for one in (self.hero.name, *own)
        )
        return dict.fromkeys((form for forms in parts for form in forms), name)

    def _place(self, page: Page) -> str:
        return "the cover" if page.id == COVER else f"page {self.book.index_of(page.id) + 1}"


def heroes(book: Book) -> list[Character]:
    """Those whose part a child can take, the likeliest first."""
    scenes = (page.scene for page in book.pages if page.scene)
    seen = Counter(one.id for scene in scenes for one in book.figures(scene))
    single = (one for one in book.cast if not one.group)
    return sorted(single, key=lambda one: (one.name not in book.title, -seen[one.id]))


def _story(book: Book) -> dict[str, str]:
    return {key: one.text for key, one in text_fields(book).items() if one.kind == "story"}
