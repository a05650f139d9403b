"""What the parts of book.json are built from."""

from hashlib import sha256
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, StringConstraints

# A bare name, so that a book from someone else cannot point outside its own folder.
FileName = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{1,64}\.(png|jpg)$")]
TokenFile = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{1,64}\.safetensors$")]
RecordingFile = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}\.mp3$")]
Colour = Annotated[str, StringConstraints(pattern=r"^#[0-9a-f]{6}$")]
Settings = dict[str, bool | int | float | str]

Edges = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


def fingerprint(*words: str) -> str:
    return sha256(" ".join(words).encode()).hexdigest()[:12]


class Frozen(BaseModel):
    # What JSON cannot hold would be saved as a damaged book. Any length limit makes pydantic
    # look at the letters, and so refuse half of a surrogate pair.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_max_length=10**8
    )

    def but(self, **changes: object) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate(dict(self) | changes)


class Area(Frozen):
    """A rectangle within a picture or a page, in shares of its width and height."""

    left: float
    top: float
    right: float
    bottom: float
