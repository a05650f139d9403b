"""A member of the cast, and the likeness that they may be locked to."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from fairycraft.book.appearance import Appearance
from fairycraft.book.schema import FileName, Frozen, TokenFile, fingerprint

MOST_PHOTOS = 5

Kind = Literal["person", "animal", "thing"]


class Lock(Frozen):
    """A character's likeness: crops of photos, and what was measured and learned from them."""

    # A face, or a whole pet or toy.
    portraits: tuple[FileName, ...] = Field(min_length=1, max_length=MOST_PHOTOS)
    # Wider crops, which show build and clothes.
    bodies: tuple[FileName, ...] = Field(default=(), max_length=MOST_PHOTOS)
    learned: dict[str, TokenFile] = Field(default_factory=dict)  # by the painter's id
    preview: FileName | None = None  # a painted portrait
    preview_style: str = ""  # the style of `preview`, if a painter made it from the photos
    approved: FileName | None = None  # the last preview that the writer approved
    seen: Appearance = Appearance()  # in the photos
    cutout: FileName | None = None  # a pet, toy or drawing without its background

    def approved_in(self, style: str) -> FileName | None:
        """The painted portrait that stands in for the photos in pictures of this style."""
        is_approved = self.preview == self.approved and self.preview_style == style
        return self.preview if is_approved else None

    @property
    def files(self) -> set[str]:
        """All that is kept of the character in the book's portraits folder."""
        return {
            *self.portraits,
            *self.bodies,
            *self.learned.values(),
            *filter(None, [self.preview, self.cutout]),
        }


# Stands, in the request of an old picture, for a lock that has since been deleted.
LOST_LOCK = Lock(portraits=("0.jpg",))


class Character(Frozen):
    name: str
    # From the first name, so that a seed repeats a book. It stays through any renaming.
    id: str = Field(default_factory=lambda given: fingerprint(given.get("name", "").casefold()))
    aliases: tuple[str, ...] = ()
    kind: Kind = "person"
    group: bool = False  # the Villagers, a flock of sheep
    description: str = ""  # a noun phrase, the same in every prompt: "a boy in a blue coat"
    appearance: Appearance = Appearance()  # the writer's choices, which outrank all else
    defaults: Appearance = Appearance()  # what format 1 drew; a description or photos outrank it
    lock: Lock | None = None

    @property
    def look(self) -> object:
        """All that decides how a painter draws this character."""
        lock = self.lock
        approved = [lock.approved] if lock and lock.approved_in(lock.preview_style) else []
        likeness = lock and (lock.portraits, lock.learned, *approved)
        return self.kind, self.description, self.appearance, likeness

    def apart_from(self, cast: Iterable["Character"]) -> Self:
        """With an id that none of `cast` has: one of them may have begun under the same name."""
        taken, id_ = {member.id for member in cast}, self.id
        while id_ in taken:
            id_ = fingerprint(id_)
        return self.but(id=id_)

    def answers_to(self, name: str) -> bool:
        return name.casefold() in {own.casefold() for own in (self.name, *self.aliases)}
