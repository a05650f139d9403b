"""Mono sound, in memory and as MP3."""

from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray

from fairycraft.errors import FairyCraftError

MOST_MINUTES = 10  # of one recording

Samples = NDArray[np.float32]

_RATES = (22050, 44100)  # a voice's and a recording's
_COMPRESSION = 0.65  # 64 and 128 kbit/s at those rates
_SPEECH_LEVEL = 0.14  # root mean square


class Sound(NamedTuple):
    samples: Samples
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at_rate(self, rate: int) -> "Sound":
        if rate == self.rate:
            return self
        from scipy.signal import resample_poly  # slow to load

        return Sound(resample_poly(self.samples, rate, self.rate), rate)

    def levelled(self) -> "Sound":
        """As loud as every other page, as far as its peaks allow."""
        sizes = np.abs(self.samples)
        if not (peak := sizes.max(initial=0)):
            return self
        level = np.sqrt(np.mean(sizes[sizes > 0.05 * peak] ** 2))
        return Sound(self.samples * min(_SPEECH_LEVEL / level, 0.95 / peak), self.rate)


class Clip(NamedTuple):
    """One page, read aloud."""

    file: Path
    sentences: Sequence[str]
    times: Sequence[float]  # when each sentence begins, and when the last one ends


def silence(seconds: float, rate: int) -> Samples:
    return np.zeros(round(seconds * rate), np.float32)


def read(file: Path, most_minutes: float = MOST_MINUTES) -> Sound:
    try:
        with file.open("rb") as content, soundfile.SoundFile(content) as sound:
            if sound.frames > most_minutes * 60 * min(sound.samplerate, 48000):
                raise FairyCraftError(
                    f"A page's recording lasts {MOST_MINUTES} minutes at most. Split the page."
                )
            if sound.channels > 2 or not 8000 <= sound.samplerate <= 48000:
                raise soundfile.SoundFileError
            samples = sound.read(dtype="float32", always_2d=True).mean(axis=1)
            return Sound(np.nan_to_num(samples).clip(-1, 1), sound.samplerate)
    except soundfile.SoundFileError as error:
        raise FairyCraftError("That recording cannot be read. Record the page again.") from error


def rate_of(file: Path) -> int:
    with file.open("rb") as content:
        return int(soundfile.info(content).samplerate)


def to_mp3(sounds: Iterable[Sound], rate: int, comment: str = "") -> bytes:
    """At a constant bit rate, in which a player finds a moment exactly."""
    rate = _RATES[rate > _RATES[0]]
    settings = {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": _COMPRESSION}
    with soundfile.SoundFile(encoded := BytesIO(), "w", rate, 1, **settings) as mp3:
        if comment:
            mp3.comment = comment
        for sound in sounds:
            mp3.write(sound.at_rate(rate).samples)
    return encoded.getvalue()


def id3_tag(frames: Mapping[str, str]) -> bytes:
    """ID3 2.4 text frames, to go before an MP3. libsndfile's own are garbled outside ASCII."""

    def sized(name: bytes, flags: bytes, body: bytes) -> bytes:
        return name + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + flags + body

    encoded = (
        sized(name.encode(), b"\0\0", b"\3" + text.encode())
        for name, text in frames.items()
        if text
    )
    return sized(b"ID3\4\0\0", b"", b"".join(encoded))
