"""How well Whisper understands three audiobooks, and how long they take to make.

python benchmarks/narration.py [--voice ID] [--books N]

The books are drawn by lot from the sample data. Each is timed from a fresh toolbox, so loading the
voice counts. For the family's recordings there are no labelled readings, so the voice's sentences
are joined again with random pauses, paces and noise, and their starts are looked for.
"""

import argparse
import json
import time
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from fairycraft.studio.environment import settle_environment

settle_environment()

import numpy as np
from tables import print_table
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from wordfreq import zipf_frequency

from fairycraft.book import prose
from fairycraft.models.catalogue import AUTO
from fairycraft.progress import Progress
from fairycraft.publishing.narration import audio
from fairycraft.publishing.narration.alignment import sentence_times
from fairycraft.publishing.narration.audio import Clip, Sound
from fairycraft.studio import narrating, shelf
from fairycraft.studio.exporting import export
from fairycraft.studio.toolbox import Toolbox, fetch

BOOKS = Path(__file__).parents[2] / "shared/data/picture-books/en"
WHISPER = "openai/whisper-base"
WHISPER_RATE = 16000
RARE = 3  # once in a million words: mostly names, whose spelling no listener can know
NEAR = 0.3  # seconds


def drawn_books(count: int) -> list[Path]:
    files = sorted(BOOKS.glob("*.md"))
    usual = [one for one in files if 300 <= prose.word_count(one.read_text("utf-8")) <= 500]
    return Random(0).sample(usual, len(usual))[:count]


class Listener:
    def __init__(self) -> None:
        self._processor = WhisperProcessor.from_pretrained(WHISPER)
        self._model = WhisperForConditionalGeneration.from_pretrained(WHISPER)

    def words(self, text: str) -> list[str]:
        """By Whisper's own normaliser, as in its paper."""
        return self._processor.tokenizer.normalize(text.replace("’", "'")).split()

    def hear(self, file: Path) -> str:
        """Whisper takes 30 seconds at a time, so the sound is cut at a quiet moment before."""
        samples, heard = audio.read(file, 60).at_rate(WHISPER_RATE).samples, []
        while len(samples):
            end = len(samples)
            if end > 30 * WHISPER_RATE:
                quarters = samples[: 30 * WHISPER_RATE].reshape(120, -1)
                end = int((80.5 + quarters[80:].std(axis=1).argmin()) * WHISPER_RATE / 4)
            window, samples = samples[:end], samples[end:]
            if window.std() > 0.001:
                given = self._processor(window, sampling_rate=WHISPER_RATE, return_tensors="pt")
                tokens = self._model.generate(**given, language="en")
                heard += self._processor.batch_decode(tokens, skip_special_tokens=True)
        return " ".join(heard)


def edit_distance(wanted: list[str], heard: list[str], rare: float = 0) -> int:
    """A word below `rare` on the Zipf scale may be heard as any one word."""
    row = list(range(len(heard) + 1))
    for count, word in enumerate(wanted, 1):
        above, row, counts = row, [count], zipf_frequency(word, "en") >= rare
        for at, other in enumerate(heard):
            row.append(min(above[at] + (counts and word != other), above[at + 1] + 1, row[-1] + 1))
    return row[-1]


def start_errors(clip: Clip, random: Random) -> list[float]:
    """How far from each sentence's true start it is found, in a reading made uneven."""
    sound, parts = audio.read(clip.file), []
    for begin, end in pairwise(clip.times):
        said = sound.samples[int(begin * sound.rate) : int(end * sound.rate)]
        loud = np.flatnonzero(np.abs(said) > 0.01)
        paced = Sound(said[loud[0] : loud[-1]], 100).at_rate(random.randint(85, 120)).samples
        parts.append(np.r_[paced, audio.silence(random.uniform(0.15, 0.9), sound.rate)])
    joined = np.concatenate(parts)
    noisy = joined + np.random.default_rng(0).normal(0, 0.005, len(joined))
    found = sentence_times(Sound(noisy, sound.rate), clip.sentences)[1:-1]
    return np.abs(found - np.cumsum(list(map(len, parts)))[:-1] / sound.rate).tolist()


def measure(manuscript: Path, voice: str, listener: Listener, place: Path) -> dict[str, float]:
    tools, target = Toolbox(), place / "story.mp3"
    folder = shelf.bring(manuscript, None, place=place / "book")
    narrating.choose_voice(tools.catalogue, folder, voice)
    fetch(tools.catalogue, [tools.catalogue[folder.load().voice]], Progress())
    wall, cpu = time.perf_counter(), time.process_time()
    export(tools, folder, target, Progress())
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    clips, random = narrating.Narration.of(tools.catalogue, folder).clips().values(), Random(0)
    wanted = listener.words(" ".join(one for clip in clips for one in clip.sentences))
    heard = listener.words(listener.hear(target))
    errors = [error for clip in clips for error in start_errors(clip, random)]
    return {
        "words": len(wanted),
        "word errors": edit_distance(wanted, heard),
        "in common words": edit_distance(wanted, heard, RARE),
        "seconds long": audio.read(target, 60).seconds,
        "seconds to make": wall,
        "CPU seconds": cpu,
        "starts": len(errors),
        "starts found": sum(error <= NEAR for error in errors),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voice", default=AUTO)
    parser.add_argument("--books", type=int, default=3)
    given, listener, table = parser.parse_args(), Listener(), {}
    for manuscript in drawn_books(given.books):
        with TemporaryDirectory() as place:
            table[manuscript.stem] = measure(manuscript, given.voice, listener, Path(place))
    print_table("Book", table)
    total = {name: sum(row[name] for row in table.values()) for name in table[manuscript.stem]}
    figures = {
        "word_error": total["word errors"] / total["words"],
        "in_common_words": total["in common words"] / total["words"],
        "time_per_length": total["seconds to make"] / total["seconds long"],
        "cpu_per_length": total["CPU seconds"] / total["seconds long"],
        "starts_found": total["starts found"] / total["starts"],
    }
    print(json.dumps({name: round(figure, 3) for name, figure in figures.items()}))


if __name__ == "__main__":
    main()
