"""Finds, in a folder of the writer's own pictures, those that best match a page's words."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from string import digits
from typing import TYPE_CHECKING

import numpy as np
from PIL import ExifTags, Image
from pydantic import TypeAdapter, ValidationError

from fairycraft.book import prose
from fairycraft.book.images import read_image
from fairycraft.errors import FairyCraftError
from fairycraft.manuscript import read_text
from fairycraft.models.embedder import Embedder, Vectors
from fairycraft.painting.embedding_cache import cached_embedding, file_stamp
from fairycraft.progress import Progress

if TYPE_CHECKING:
    from fairycraft.models.vision import Clip

MOST_PICTURES = 5_000
MOST_ENTRIES = 50_000  # files and folders of any kind, so that a whole disk is refused quickly

_SUFFIXES = re.compile(r"\.(jpe?g|png|hei[cf]|avif|webp|tiff?|gif|bmp)", re.IGNORECASE)
_CAMERA_WORDS = re.compile(
    r"img|dsc[nf]?|dcim|pxl|image|photo|scan|screenshot|whatsapp|copy|default|.*digital camera",
    re.IGNORECASE,
)
_FETCH_CLIP = "Fetch OpenCLIP on the Models page: it looks at the pictures themselves."


@dataclass(frozen=True)
class Match:
    path: Path
    score: float  # cosine similarity, comparable only within one search


def best_matches(
    folder: Path, words: str, matcher: Clip | Embedder, progress: Progress, count: int = 3
) -> list[Match]:
    """The pictures in `folder` and its subfolders that best match `words`, best first."""
    if not words.strip():
        raise FairyCraftError("This page has no words to match a picture to. Write some first.")
    folder = folder.expanduser().absolute()
    paths = _pictures_in(folder, progress)
    if isinstance(matcher, Embedder):
        wanted, index = matcher([words])[0], _by_caption(matcher, folder, progress)
    else:
        wanted, index = _text_embedding(matcher, words), _by_image(matcher)

    matches, unreadable = [], []
    for done, path in enumerate(paths):
        progress.step("Looking through your pictures", done / len(paths))
        try:
            if (vector := index(path)).size:
                matches.append(Match(path, float(vector @ wanted)))
        except _Unreadable:
            unreadable.append(path)
    unnamed = len(paths) - len(matches) - len(unreadable)

    best: list[Match] = []
    for match in sorted(matches, key=lambda match: -match.score):
        if len(best) == count:
            break
        progress.check()
        try:
            _opened(match.path)  # a search by caption has not tried it yet
            best.append(match)
        except _Unreadable:
            unreadable.append(match.path)
    _report_skipped(best, unreadable, unnamed, progress)
    return best


class _Unreadable(Exception):
    """One picture is at fault, unlike when memory or the cache's disk runs out."""


def _opened(path: Path) -> Image.Image:
    try:
        return read_image(path)
    except (FairyCraftError, OSError) as error:
        raise _Unreadable from error


def _report_skipped(
    best: list[Match], unreadable: list[Path], unnamed: int, progress: Progress
) -> None:
    reasons = []
    if unreadable:
        names = ", ".join(path.name for path in unreadable[:3])
        more = f" and {len(unreadable) - 3} more" if len(unreadable) > 3 else ""
        reasons.append(f"Skipped what could not be read: {names}{more}. Save new copies as JPEG.")
    if unnamed:
        reasons.append(
            f"Skipped the pictures with no caption or telling name ({unnamed}). {_FETCH_CLIP}"
        )
    if not best:
        raise FairyCraftError(" ".join(["No picture could be matched.", *reasons]))
    for reason in reasons:
        progress.notice(reason)


def _pictures_in(folder: Path, progress: Progress) -> list[Path]:
    if not folder.is_dir():
        raise FairyCraftError(f"There is no folder at {folder}. Check its name.")
    entries = list(islice(_walk(folder, progress), MOST_ENTRIES + 1))
    pictures = [entry for entry in entries if _SUFFIXES.fullmatch(entry.suffix) and entry.is_file()]
    if len(entries) > MOST_ENTRIES or len(pictures) > MOST_PICTURES:
        raise FairyCraftError(
            f"{folder} holds more than {MOST_PICTURES:,} pictures or {MOST_ENTRIES:,} files. "
            "Choose a smaller folder inside it."
        )
    if not pictures:
        raise FairyCraftError(
            f"{folder} holds no pictures. Choose a folder of JPEG, PNG, HEIC, AVIF or WebP files."
        )
    return sorted(pictures)


def _walk(folder: Path, progress: Progress) -> Iterator[Path]:
    """Hidden entries are passed over: they hold thumbnails, and pictures in the bin."""
    for parent, folders, files in os.walk(folder):
        progress.step("Listing your pictures")
        folders[:] = (name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in folders + files if not name.startswith("."))


def _text_embedding(clip: Clip, words: str) -> Vectors:
    """Sentence by sentence, since CLIP reads only 77 tokens and a page is often longer."""
    mean: Vectors = clip.texts(prose.sentences(words)).mean(axis=0)
    mean /= np.linalg.norm(mean)
    return mean


def _by_image(clip: Clip) -> Callable[[Path], Vectors]:
    def index(path: Path) -> Vectors:
        return cached_embedding(
            (clip.id, file_stamp(path)), lambda: clip.images([_opened(path)])[0], path
        )

    return index


def _by_caption(embed: Embedder, folder: Path, progress: Progress) -> Callable[[Path], Vectors]:
    """A picture about which nothing is written gets an empty vector."""

    @cache
    def listed_in(parent: Path) -> dict[str, str]:
        return _caption_list(parent / "captions.json", progress)

    def index(path: Path) -> Vectors:
        within = path.relative_to(folder)
        listed = listed_in(path.parent).get(path.name) or listed_in(folder).get(within.as_posix())
        sidecar = path.with_suffix(".txt")

        def read() -> Vectors:
            caption = (
                listed
                or _sidecar_text(sidecar, progress)
                or _exif_description(path)
                or _path_words(within)
            )
            return embed([caption] if caption else []).ravel()

        return cached_embedding(
            (embed.id, within, listed, file_stamp(path), file_stamp(sidecar)), read, path
        )

    return index


def _caption_list(file: Path, progress: Progress) -> dict[str, str]:
    try:
        return TypeAdapter(dict[str, str]).validate_json(_sidecar_text(file, progress) or "{}")
    except ValidationError:
        progress.notice(f'{file} was not used. Write it as {{"fox.jpg": "A fox in the snow"}}.')
        return {}


def _sidecar_text(file: Path, progress: Progress) -> str:
    try:
        return read_text(file).strip() if file.is_file() else ""
    except (FairyCraftError, OSError):
        progress.notice(f"{file} was not used. Save it again as plain text (UTF-8).")
        return ""


def _exif_description(path: Path) -> str:
    """The description that a photo manager keeps in a JPEG."""
    # Pillow reads the field as Latin-1, where photo managers write UTF-8.
    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        Image.open(path, formats=["JPEG"]) as image,
    ):
        field = str(image.getexif().get(ExifTags.Base.ImageDescription, ""))
        description = field.encode("latin-1").decode(errors="replace").strip("\0 ")
        return "" if _CAMERA_WORDS.fullmatch(description) else description
    return ""


def _path_words(within: Path) -> str:
    """The words of winter/redFox_02.jpg; DCIM/IMG_0042.jpg has none."""
    parts = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", str(within.with_suffix("")))
    words = (part.strip(digits) for part in parts)
    return " ".join(
        w for w in words if len(w) > 1 and w.isalpha() and not _CAMERA_WORDS.fullmatch(w)
    )
