"""What the desk may ask for about narration; see assets/app/narration.js."""

from dataclasses import dataclass

from fairycraft.book.folder import BookFolder
from fairycraft.book.language import language_of
from fairycraft.book.model import Book, Page
from fairycraft.book.schema import RecordingFile
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import AUTO, Catalogue, Model
from fairycraft.progress import Progress
from fairycraft.publishing.narration.audio import MOST_MINUTES
from fairycraft.publishing.narration.script import Script
from fairycraft.publishing.web import inline
from fairycraft.studio import narrating, recordings
from fairycraft.studio.model_list import size_of
from fairycraft.studio.narrating import Narration
from fairycraft.studio.shelf import from_shelf
from fairycraft.studio.studio import Studio
from fairycraft.ui import reader
from fairycraft.ui.parts import Json, uploaded


@dataclass(frozen=True)
class NarrationActions:
    studio: Studio

    def choose_voice(self, book: str, page: str, voice: str) -> None:
        self.studio.jobs.stop(book, "speaking")
        narrating.choose_voice(self.studio.tools.catalogue, from_shelf(book), voice)

    def narrate(self, book: str, page: str) -> None:
        def work(progress: Progress) -> None:
            narrating.narrate(self.studio.tools, folder, progress)

        folder, catalogue = from_shelf(book), self.studio.tools.catalogue
        if not Narration.of(catalogue, folder).speech:
            narrating.choose_voice(catalogue, folder, AUTO)
        self.studio.jobs.start("speaking", book, work)

    def stop_speaking(self, book: str, page: str) -> None:
        self.studio.jobs.stop(book, "speaking")

    def pronounce(self, book: str, page: str, word: str, sound: str) -> str | None:
        """Gives the id of a job whose result is the address of the word as it now sounds."""

        def work(progress: Progress) -> str:
            story = from_shelf(book).load()
            return inline("audio/mpeg", narrating.sample(self.studio.tools, story, word, progress))

        narrating.pronounce(from_shelf(book), word, sound)
        return self.studio.jobs.start("speaking", book, work).id if sound.strip() else None

    def add_recording(self, book: str, page: str, path: str) -> str:
        with uploaded([path]) as [file]:
            return recordings.add(from_shelf(book), page, file)

    def use_recording(self, book: str, page: str, file: RecordingFile) -> None:
        recordings.use(from_shelf(book), page, file)

    def erase_recording(self, book: str, page: str, file: RecordingFile | None) -> None:
        recordings.erase(from_shelf(book), file)


def view(catalogue: Catalogue, folder: BookFolder, book: Book, page: Page) -> Json:
    """The desk asks often, so no sound file is opened."""
    narration = Narration(catalogue, folder, book)
    scripts = {script.page.id: script for script in narration.scripts}
    speech = {
        script.page.id: narration.speech[script.number][0]
        for script in narration.scripts
        if script.number in narration.speech and not script.recording
    }
    made = {id_: file for id_, file in speech.items() if file.exists()}
    voices = narrating.voices_for(catalogue, language_of(book))
    is_first = page.id == book.pages[0].id  # the title is recorded from there
    return {
        "voice": book.voice if narration.speech else "",
        "voices": [[one.id, _label(one)] for one in voices],
        "obstacle": _obstacle(catalogue, book),
        "spoken": len(made),
        "unspoken": len(speech) - len(made),
        "speech": reader.sound_address(folder, made[page.id].name) if page.id in made else None,
        "has_words": page.id in scripts,
        "has_title": is_first and book.cover.id in scripts,
        "recordings": [
            take
            for one in ([book.cover, page] if is_first else [page])
            for take in _takes(folder, one, scripts.get(one.id))
        ],
        "any_recordings": bool(book.recording_files),
        "most_seconds": MOST_MINUTES * 60,
        "pronunciations": list(book.pronunciations.items()),
    }


def _takes(folder: BookFolder, page: Page, script: Script | None) -> list[Json]:
    return [
        {
            "page": page.id,
            "file": one.file,
            "address": reader.sound_address(folder, one.file),
            "is_played": script is not None and one == script.recording,
            "fits": script is not None and one.source == script.source,
        }
        for one in page.recordings[::-1]
    ]


def _label(voice: Model) -> str:
    return voice.name if voice.present else f"{voice.name} ({size_of(voice.size_gb)} download)"


def _obstacle(catalogue: Catalogue, book: Book) -> str:
    try:
        narrating.require_voice(catalogue, book)
    except FairyCraftError as error:
        return str(error)
    return ""
