"""Who or what a noun in the action refers to."""

from dataclasses import dataclass

from fairycraft.painting.composition.actors import Actor
from fairycraft.painting.composition.casting import Casting
from fairycraft.painting.composition.parsing import Clause, Noun
from fairycraft.painting.composition.vocabulary import meaning


@dataclass(frozen=True)
class References:
    clause: Clause
    subjects: list[Actor]  # as far as they are known
    casting: Casting
    mentioned: list[list[Actor]]  # in the whole action, in order

    def actors(self, noun: Noun, preposition: str = "") -> list[Actor]:
        if noun.is_pronoun:
            return self._antecedent(noun.words[0])
        actors = self._bed(noun, preposition) or self._meant(noun)
        for actor in actors:
            actor.is_named = True
        self.mentioned.extend([actors] if actors else [])
        return actors

    def missed(self, noun: Noun) -> list[Actor]:
        """Notes a new thing that has no art, unless the plan's own list will."""
        casting, words = self.casting, noun.words
        is_new = words[:1] in (["a"], ["an"]) and len(words) > 1
        if is_new and not (casting.lists(words) or casting.matcher.places.named(words)):
            casting.not_drawn.append(" ".join(words[1:]))
        return []

    def _antecedent(self, pronoun: str) -> list[Actor]:
        others = [one for one in self.mentioned if one[0] not in self.subjects]
        if pronoun == "it" or (pronoun == "them" and others and not others[-1][0].figure):
            return others[-1] if others else []
        others = [one for one in others if one[0].figure]
        if pronoun == "they":
            everyone = list(dict.fromkeys(actor for one in others for actor in one))
            doers = [one for one in everyone if one.has_verb]
            return doers if len(doers) > 1 else everyone
        return others[-1 if self.subjects else 0] if others else []

    def _meant(self, noun: Noun) -> list[Actor]:
        casting = self.casting
        if noun.name:
            return casting.named(noun.name)
        if noun.words[-2:] in (["each", "other"], ["one", "another"]):
            return self.subjects[1:] + self.subjects[:1]
        is_body = noun.is_one_of("backs") or noun.is_one_of("arms")
        if is_body and noun.words[0] not in ("a", "an") and not casting.lists(noun.words):
            return casting.named(noun.owner) or self._bearer(noun)
        if noun.is_one_of("parts") and (noun.owner or noun.is_own):
            listed = casting.find(noun.words) if casting.lists(noun.words) else []
            return listed or casting.named(noun.owner)
        if casting.is_setting(noun.words) or "".join(noun.words[-1:]) in casting.worn:
            return []
        if noun.is_one_of("vague") and casting.has_things and not casting.lists(noun.words):
            return []  # the plan's things say what it is
        if casting.is_name(noun.words):
            casting.not_drawn.append(noun.words[0].title())
            return []
        if young := self._young(noun):
            return young
        present = casting.present(noun.words, self.subjects)
        return present or casting.find(noun.words) or casting.named(noun.owner)

    def _young(self, noun: Noun) -> list[Actor]:
        parents = self.subjects if noun.is_own else self.casting.named(noun.owner)
        parent = parents[0].figure if parents and parents[0].species else None
        is_young = noun.is_one_of("young")
        return self.casting.young_of(parent.appearance, noun.words) if parent and is_young else []

    def _bearer(self, noun: Noun) -> list[Actor]:
        """Whose back or hand it is: the subject's, unless the subject is what rests on it."""
        if self.clause.is_later(noun):
            return [] if noun.words[0] == "the" else self.subjects[:1]
        is_on = any((word, noun) in self.clause.objects for word in ("on", "onto"))
        others = self._antecedent("her") if is_on and noun.is_own and self.subjects else []
        return [one for one in others[:1] if one.height > 2 * self.subjects[0].height]

    def _bed(self, noun: Noun, preposition: str) -> list[Actor]:
        """In a bedroom, what is under a blanket or a pillow is in the bed."""
        art, casting = self.casting.matcher.art.named(noun.words), self.casting
        is_bedding = art and art.name in ("blanket", "pillow") and casting.place.seat == "bed"
        is_under = meaning("prepositions", preposition) == "under"
        return casting.find(["bed"]) if is_bedding and is_under else []
