"""Plain messages for the two ways in which a model fails: its files, and the memory it needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.models.catalogue import Model

# Torch raises a plain RuntimeError on most devices, so only its words tell.
_MEMORY_WORDS = ("out of memory", "allocate memory", "not enough memory", "_ALLOC_FAILED")


class OutOfMemory(FairyCraftError):
    pass


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(words in str(error) for words in _MEMORY_WORDS)


@contextmanager
def within_memory(model: Model) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise OutOfMemory(
                f"There is not enough memory to run {model.name}. "
                "Close other programs and try again, or choose a smaller model."
            ) from error
        raise


@contextmanager
def loading(model: Model) -> Iterator[None]:
    try:
        with within_memory(model):
            yield
    except (FairyCraftError, Stopped):
        raise
    except Exception as error:  # each library has its own exceptions for a bad file
        cure = (
            "Check its entry in models.toml."
            if model.path
            else f"Run `fairycraft models remove {model.id}`, then fetch it again."
        )
        raise FairyCraftError(
            f"The model {model.id} at {model.location} is incomplete, damaged "
            f"or of another kind. {cure}"
        ) from error
