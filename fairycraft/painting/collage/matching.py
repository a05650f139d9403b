"""From a story's words to the art that shows them, or to nothing."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from fairycraft.models.embedder import Embedder
from fairycraft.painting.collage.art import Named
from fairycraft.painting.embedding_cache import cached_embedding
from fairycraft.painting.phrases import singulars

Entry = TypeVar("Entry", bound=Named)


class Index(Generic[Entry]):
    """Finds entries by the words that they are listed under, or by words close in meaning."""

    def __init__(self, entries: Iterable[Entry], embed: Embedder) -> None:
        self._entries = {label: entry for entry in entries for label in entry.labels}
        self._embed = embed
        labels = list(self._entries)
        self._vectors = cached_embedding((embed.id, labels), lambda: embed(labels))

    def named(self, words: list[str]) -> Entry | None:
        """The entry that these words end by naming: a "fish hook" is no fish."""
        endings = (" ".join(words[start:]) for start in range(len(words))[-4:])
        labels = (form for ending in endings for form in singulars(ending))
        return next((self._entries[label] for label in labels if label in self._entries), None)

    def mentioned(self, words: list[str]) -> Entry | None:
        """The last entry named anywhere in these words."""
        return next(
            filter(None, (self.named(words[:end]) for end in range(len(words), 0, -1))), None
        )

    def nearest(self, words: list[str], at_least: float) -> Entry | None:
        label, likeness = self._closest(" ".join(words))
        return self._entries[label] if words and likeness >= at_least else None

    def synonym(self, words: list[str], at_least: float) -> Entry | None:
        """The entry that means the same as the last of these words."""
        word = "".join(words[-1:])
        label, likeness = self._closest(word)
        # Embeddings mistake spelling for meaning: hatch for hatchet, dragonfly for dragon.
        return self._entries[label] if likeness >= at_least and word[:4] != label[:4] else None

    def _closest(self, text: str) -> tuple[str, float]:
        likeness = self._vectors @ self._embed([text])[0]
        return list(self._entries)[likeness.argmax()], float(likeness.max())
