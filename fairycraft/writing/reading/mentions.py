"""Whom a phrase means: by name, by species, or by pronoun."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fairycraft.writing.reading.phrases import Phrase
from fairycraft.writing.reading.roles import Role, Troupe
from fairycraft.writing.reading.story_words import BEINGS, agree, contrast, gender, listed

_MEMORY = 6  # how many characters back a pronoun may reach
_PRINCIPAL = 0.25  # of the busiest character's appearances; lesser ones leave unannounced


@dataclass(frozen=True)
class Mention:
    phrase: Phrase
    role: Role


@dataclass
class Listener:
    """Hears a story in order, remembering who has just acted and who was just mentioned."""

    troupe: Troupe
    subjects: list[Role] = field(default_factory=list)  # the latest first
    recent: list[Role] = field(default_factory=list)
    standing: Counter[Role] = field(default_factory=Counter)  # how often each has been shown
    top_standing: int = 0
    last_named: dict[Role, Phrase] = field(default_factory=dict)
    after_things: bool = False  # whether "them" would mean the pebbles

    def hear(self, phrases: Iterable[Phrase]) -> list[Mention]:
        mentions = []
        for phrase in phrases:
            roles = self._pronoun(phrase) if phrase.pronoun else self.meant_by(phrase)
            mentions += [Mention(phrase, role) for role in roles]
            if not phrase.pronoun and (roles or phrase.is_plural):
                self.after_things = not roles and phrase.sort == "thing"
                self.last_named |= dict.fromkeys(roles, phrase)
            if phrase.is_shown:
                self.standing.update(roles)
                self.top_standing = max([self.top_standing, *map(self.standing.__getitem__, roles)])
                self.recent = _promote(roles, self.recent)
                self.subjects = _promote(roles if phrase.verb else [], self.subjects)
        return mentions

    def is_principal(self, role: Role) -> bool:
        return self.standing[role] >= _PRINCIPAL * self.top_standing

    def meant_by(self, phrase: Phrase) -> list[Role]:
        """Usually one role or none; "the kittens" may be several."""
        roles = self.troupe.sharing_a_word_with(phrase)
        named = [role for role in roles if role.is_named(phrase)]
        exact = [role for role in named if role.is_called(phrase)]
        if fitting := exact or named or [role for role in roles if role.is_a(phrase)]:
            agreeing = [role for role in fitting if agree(role.marks, phrase.words)]
            return self._latest(agreeing or fitting)
        if phrase.is_plural and phrase.sort in BEINGS:
            kin = (role for role in roles if role.noun == phrase.noun and not role.group)
            alike = [role for role in kin if not contrast(role.marks, phrase.words)]
            at_hand = [role for role in self.recent if role in alike]
            alike = at_hand if len(at_hand) > 1 and phrase.determiner != "the" else alike
            return alike if len(alike) > 1 else []
        if phrase.determiner == "the" and phrase.noun in listed("people", "anyone"):
            return [role for role in self.recent if _could_be(role, phrase)][:1]
        return []

    def _latest(self, roles: list[Role]) -> list[Role]:
        return ([role for role in self.recent if role in roles] or roles)[:1]

    def _pronoun(self, phrase: Phrase) -> list[Role]:
        pronoun = phrase.pronoun
        if phrase.head.spoken:
            return []
        if pronoun in ("i", "we"):
            return self.troupe.narrators
        is_object = phrase.head.tag == "PRP" and phrase.head.lower in ("him", "her", "them")
        if is_object:
            others = (role for role in self.recent if role not in self.subjects[:1])
            nearest = [role for role in others if self._is_at_hand(role, phrase)]
        else:
            nearest = _promote(self.subjects[:2], self.recent)
        nearest = [role for role in nearest if not role.narrates]
        if pronoun == "they":
            return [] if is_object and self.after_things else self._several(nearest, is_object)
        for role in nearest or self.subjects:
            if not role.group and role.pronoun in ("", pronoun):
                role.pronoun = pronoun
                return [role]
        return []

    def _is_at_hand(self, role: Role, phrase: Phrase) -> bool:
        named = self.last_named.get(role)
        return (named is not None and named.page is phrase.page) or self.is_principal(role)

    def _several(self, nearest: list[Role], is_object: bool) -> list[Role]:
        """Who "they" are: a group at hand, or whoever last acted and their likeliest friend."""
        groups = [role for role in nearest[:3] if role.group]
        if not nearest or nearest[0].group or (is_object and groups):
            return groups[:1]
        first, *others = nearest[:4]
        friend = max(others, key=self.standing.__getitem__, default=None)
        if friend is None or friend.group:
            return groups[:1] or [role for role in others if role is friend]
        kin = [role for role in others if role.noun == first.noun == friend.noun]
        return [first, *(kin or [friend])] if kin or not is_object else []


def _promote(roles: Sequence[Role], older: Sequence[Role]) -> list[Role]:
    return list(dict.fromkeys([*roles, *older]))[:_MEMORY]


def _could_be(role: Role, phrase: Phrase) -> bool:
    """Whether "the man" or "the girl" could be `role`."""
    is_human = role.sort in ("person", "") and not role.group
    other = role.noun in listed("people", "anyone") and role.noun != phrase.noun
    pronoun = gender(phrase.words)
    return is_human and not other and (not pronoun or role.pronoun in ("", pronoun))
