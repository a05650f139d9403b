"""The whole book as one MP3."""

from collections.abc import Iterator, Sequence
from math import inf

from fairycraft.book.model import Book
from fairycraft.progress import Progress
from fairycraft.publishing.narration import audio
from fairycraft.publishing.narration.audio import Clip, Sound

_PAGE_TURN = 1.0  # seconds


def to_audiobook(book: Book, clips: Sequence[Clip], progress: Progress) -> bytes:
    rate = max(audio.rate_of(clip.file) for clip in clips)

    def sounds() -> Iterator[Sound]:
        for index, clip in enumerate(clips):
            progress.step("Joining the pages", index / len(clips))
            yield audio.read(clip.file, most_minutes=inf)
            yield Sound(audio.silence(_PAGE_TURN, rate), rate)

    tags = {"TIT2": book.title, "TALB": book.title, "TPE1": book.author, "TCON": "Audiobook"}
    return audio.id3_tag(tags) + audio.to_mp3(sounds(), rate)
