"""Who is whose relative, and what follows from it."""

from collections.abc import Sequence
from itertools import pairwise

from fairycraft.writing.reading.mentions import Mention
from fairycraft.writing.reading.roles import Role
from fairycraft.writing.reading.story_words import agree, list_of


class Families:
    def __init__(self, mentions: Sequence[Mention], roles: Sequence[Role]) -> None:
        """`roles` has the busiest first."""
        self._roles = roles
        self._heads: dict[Role, Role] = {}  # of those whom the story calls "her mother"
        self._relations: dict[Role, str] = {}
        for owner, owned in pairwise(mentions):
            if owner.phrase.owns(owned.phrase) and owned.phrase.sort == "relative":
                self._heads.setdefault(owned.role, owner.role)
                self._relations.setdefault(owned.role, owned.phrase.noun)
        # A plain "Mum" belongs to the story's first family, or else to its hero: a person, if any.
        heroes = sorted(filter(_is_a_hero, roles), key=lambda role: role.sort in ("animal", "toy"))
        self._first_head = next(iter([*self._heads.values(), *heroes]), None)

    def share_species(self, role: Role) -> None:
        """A rabbit's mother is a rabbit, and is Mrs. Rabbit if the story has one."""
        head, is_relative = self._head_of(role), role.sort == "relative"
        if not head or head.sort != "animal" or (role.noun and not is_relative):
            return
        role.noun = list_of("young", head.noun) or head.noun
        alike = (one for one in self._roles if one not in (role, head) and one.noun == role.noun)
        twin = next((other for other in alike if agree(role.marks, other.marks)), None)
        if is_relative and not role.group and twin and not twin.same_as:
            role.same_as = twin

    def aliases(self, role: Role) -> list[str]:
        """Such as "Mia's mother", from which the collage takes a family likeness."""
        head = self._head_of(role)
        if not head or role.sort == "animal" or role in (head, *self._heads.values()):
            return []
        return [f"{head.name}'s {self._relations.get(role, role.noun)}"]

    def _head_of(self, role: Role) -> Role | None:
        return self._heads.get(role) or (self._first_head if role.sort == "relative" else None)


def _is_a_hero(role: Role) -> bool:
    """Someone with a name. The Mum and Dad of a story about a pet are its people."""
    is_pet = (list_of("young", role.noun) or role.noun) in ("cat", "dog")
    return role.name.lower() != role.noun and role.sort != "relative" and not is_pet
