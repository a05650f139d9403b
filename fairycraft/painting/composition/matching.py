"""From a story's words to the art, place or pose that shows them, or to nothing."""

import re
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from functools import cache
from typing import Generic, TypeVar

import numpy as np

from fairycraft.book.scene import Scene
from fairycraft.models.embedder import Embedder, Vectors
from fairycraft.painting.collage.art import Art, Named, Place, gallery, places
from fairycraft.painting.composition.vocabulary import listed, pose_words
from fairycraft.painting.embedding_cache import cached_embedding
from fairycraft.painting.phrases import lemmas, phrases_of, singulars, words_of

GetEmbedder = Callable[[], Embedder] | None  # with none, only listed words are understood
Entry = TypeVar("Entry")
NamedEntry = TypeVar("NamedEntry", bound=Named)

# The least cosine similarity at which an unlisted word is shown as its nearest listed one.
_SAME_THING, _SAME_PLACE, _SAME_POSE, _WORTH_OFFERING = 0.78, 0.55, 0.66, 0.4
_LIKE_VEHICLE = 0.42
_WHERE = re.compile(r"\b(in|on|at|through) (?=(\w+(?: \w+){0,2}))")
_OUTSIDE = {"outside", "front", "behind", "entrance", "gate", "steps"}


class Index(Generic[Entry]):
    """Finds entries by the words that they are listed under, or by words close in meaning."""

    def __init__(self, entries: Mapping[str, Entry], embedder: GetEmbedder) -> None:
        self.entries = entries
        self._embedder = embedder
        self._vectors: Vectors | None = None

    def exact(self, label: str) -> Entry | None:
        return next((self.entries[one] for one in singulars(label) if one in self.entries), None)

    def named(self, words: list[str]) -> Entry | None:
        """The entry that these words end by naming: a "fish hook" is no fish."""
        endings = (" ".join(words[start:]) for start in range(len(words))[-4:])
        return next(filter(None, map(self.exact, endings)), None)

    def mentioned(self, words: list[str]) -> Entry | None:
        """The last entry named anywhere in these words."""
        return next(
            filter(None, (self.named(words[:end]) for end in range(len(words), 0, -1))), None
        )

    def nearest(self, text: str, at_least: float) -> list[str]:
        """Labels, the nearest first."""
        if not text or not self._embedder:
            return []
        embed, labels = self._embedder(), list(self.entries)
        if self._vectors is None:
            self._vectors = cached_embedding((embed.id, labels), lambda: embed(labels))
        likeness = self._vectors @ embed([text])[0]
        return [labels[at] for at in np.argsort(-likeness) if likeness[at] >= at_least]

    def synonym(self, word: str, at_least: float) -> Entry | None:
        label = next(iter(self.nearest(word, at_least)), None)
        # Embeddings mistake spelling for meaning: dragonfly for dragon, girder for larder.
        is_alike = label and (
            word[:4] == label[:4] or SequenceMatcher(None, word, label).ratio() > 0.55
        )
        return self.entries[label] if label and not is_alike else None


class Matcher:
    """The embedder is asked for only when a word is not listed."""

    def __init__(self, embedder: GetEmbedder) -> None:
        self.art = Index(_art_by_label(), embedder)
        self.places = Index(_by_label(places().values()), embedder)
        self._poses = Index(pose_words(), embedder)

    def thing(self, words: list[str]) -> Art | None:
        """A tugboat is a boat, and a tumbler a glass."""
        last = "".join(words[-1:])
        heads = (last[at:] for at in range(3, len(last) - 3) if lemmas(last[:at]))
        # Only by its own name: a lift is shown as a door, but a forklift is none.
        own = (art for head in heads if (art := self.art.exact(head)) and art.name in head)
        art = self.art.named(words) or next(own, None)
        return art or self.art.synonym(last, _SAME_THING)

    def vehicle_like(self, words: list[str]) -> Art | None:
        """The nearest art to an unlisted thing, if most of the nearest are vehicles."""
        labels = self.art.nearest(" ".join(words[-1:]), _LIKE_VEHICLE)[:3]
        nearest = map(self.art.entries.__getitem__, labels)
        vehicles = [art for art in nearest if art.role in ("vehicle", "afloat")]
        return vehicles[0] if len(vehicles) > 1 else None

    def pose(self, verb: str, particle: str) -> str | None:
        known = pose_words().get(f"{verb} {particle}") or pose_words().get(verb)
        return known or self._poses.synonym(verb, _SAME_POSE)

    def setting(self, scene: Scene) -> Place | None:
        """The action says where if the place does not. "On the moon" outranks a castle there."""
        place = self.place(scene.place)
        for word, phrase in _WHERE.findall(f"{scene.place}. {scene.action}".casefold()):
            if said := self.places.named(phrases_of(phrase)[0]):
                is_elsewhere = said.airless and not said.walls and not (place and place.walls)
                place = said if (is_elsewhere and word != "at") or not place else place
        return place

    def place(self, text: str) -> Place | None:
        words = words_of(text)
        owners = words_of(text.replace("'s", "").replace("’s", ""))
        first = phrases_of(text)[0]
        place = self.places.named(first) or self.places.mentioned(words)
        is_outside = bool(_OUTSIDE & set(words)) and "door" not in words
        is_part = first and first[-1] in listed("words", "parts_of_places")
        if is_part and not self.places.exact(" ".join(first[-2:])):  # a museum hall, a forest path
            place = self.places.named(first[:-1]) or place
        if words[-1:] == ["room"] and len(words) == 1 and len(owners) > 1:
            place = places()["bedroom"]
        # An owner may tell more than the room does: the dentist's room, the vet's.
        owned = self.places.mentioned([word for word in owners if word not in words])
        place = owned if owned and owned.walls and (not place or place.walls) else place
        if place and place.water and {"under", "bottom", "deep"} & set(words):
            return places()["underwater"]
        if place and place.walls and is_outside:
            return places()["homestead" if "hut" in words else place.outside]
        if place or self.art.named(words):
            return place
        return next(map(self.places.entries.get, self.places.nearest(text, _SAME_PLACE)), None)

    def search(self, text: str) -> list[Art]:
        """Props for the writer to choose from, the likeliest first."""
        words, entries = words_of(text), self.art.entries
        query = " ".join(words)
        labels = [label for label in entries if query and f" {query}" in f" {label}"]
        labels = sorted(labels, key=len) + self.art.nearest(query, _WORTH_OFFERING)
        found = filter(None, [self.art.named(words), *map(entries.get, labels)])
        return list({art.name: art for art in found}.values())


def is_subject(thing: str) -> bool:
    """Whether a story may be about it. Furniture is on many pages only as part of a room."""
    art = _art_by_label().get("".join(words_of(thing)[-1:]))
    return not art or art.role not in ("furniture", "hung", "mark")


def is_indoors(place: str) -> bool:
    known = _by_label(places().values()).get("".join(words_of(place)[-1:]))
    return bool(known and known.walls)


@cache
def _art_by_label() -> dict[str, Art]:
    props = (art for art in gallery().values() if art.role != "detail")
    return _by_label(art for art in props if art.role != "mark" or art.words)


def _by_label(entries: Iterable[NamedEntry]) -> dict[str, NamedEntry]:
    """An entry's own name comes before another's word for itself."""
    listed = list(entries)
    return {label: one for one in listed for label in one.labels} | {
        one.name: one for one in listed
    }
