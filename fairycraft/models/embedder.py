"""Sentence embeddings: the sense of meaning shared by ranking, page breaks and the collage."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from fairycraft.models.catalogue import Model
from fairycraft.models.hardware import this_computer

Vectors = NDArray[np.float32]

_MOST_TOKENS = 256  # MiniLM was trained on no more; longer texts are read this far
_REMEMBERED = 2000  # texts: a suggestion is compared several times over


class Embedder:
    def __init__(self, model: Model) -> None:
        from llama_cpp import Llama

        self.id = model.id
        threads = this_computer().cores
        self._lock = Lock()
        self._known: dict[str, Vectors] = {}
        self._llama = Llama(
            str(model.weights("*.gguf")),
            embedding=True,
            n_ctx=_MOST_TOKENS,
            n_batch=_MOST_TOKENS,
            n_ubatch=_MOST_TOKENS,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=False,
        )

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text, so that `a @ b.T` is cosine similarity."""
        if not texts:
            return np.zeros((0, self._llama.n_embd()), np.float32)
        texts = [text.strip() for text in texts]
        with self._lock:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
                vectors = np.array(self._llama.embed(new), np.float32)
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
                self._known.update(zip(new, vectors, strict=True))
            return np.array([self._known[text] for text in texts])
