"""Narrating a book: a page's own recording if it fits the words, and else the book's voice."""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fairycraft.book.contents import SPOKEN
from fairycraft.book.folder import BookFolder
from fairycraft.book.language import base_of, language_of
from fairycraft.book.model import Book
from fairycraft.errors import FairyCraftError, explain
from fairycraft.models.catalogue import AUTO, Catalogue, Model
from fairycraft.progress import Progress
from fairycraft.publishing import preflight
from fairycraft.publishing.narration import audio
from fairycraft.publishing.narration.alignment import sentence_times
from fairycraft.publishing.narration.audio import Clip
from fairycraft.publishing.narration.audiobook import to_audiobook
from fairycraft.publishing.narration.respelling import respelled
from fairycraft.publishing.narration.script import TITLE, Script, scripts_of
from fairycraft.publishing.narration.voice import Voice, require_engine, speech_name, times_in
from fairycraft.publishing.phrases import languages
from fairycraft.studio.toolbox import Toolbox

_OUTDATED = "The words have changed since they were recorded, so the recording is not played,"


def voices_for(catalogue: Catalogue, language: str) -> list[Model]:
    """The best first, where one of the book's own country comes before any other."""
    voices = (
        model
        for model in catalogue.models.values()
        if model.role == "voice" and base_of(model.language) == base_of(language)
    )
    return sorted(voices, key=lambda one: (one.language.lower() != language.lower(), -one.quality))


def voice_for(catalogue: Catalogue, book: Book, id_: str = AUTO) -> Model:
    language = language_of(book)
    if not (voices := [one.id for one in voices_for(catalogue, language)]):
        known = languages().get(base_of(language))
        raise FairyCraftError(
            f"No voice speaks this book's language, {known.name if known else language}. "
            "Record the pages in the app, or add a Piper voice to models.toml."
        )
    if id_ not in (AUTO, *voices):
        raise FairyCraftError(f"{id_} is no voice for this book. Choose from: {', '.join(voices)}.")
    return catalogue[voices[0] if id_ == AUTO else id_]


@dataclass(frozen=True)
class Narration:
    """A book's narration as it stood at one moment."""

    catalogue: Catalogue
    folder: BookFolder
    book: Book

    @classmethod
    def of(cls, catalogue: Catalogue, folder: BookFolder) -> "Narration":
        return cls(catalogue, folder, folder.load())

    @cached_property
    def scripts(self) -> list[Script]:
        return scripts_of(self.book)

    @cached_property
    def speech(self) -> dict[int, tuple[Path, list[str]]]:
        """By page number: where the voice's reading is kept, made or not, and what it says."""
        found = {}
        with suppress(FairyCraftError):  # it has no voice, or none that this computer lists
            model = voice_for(self.catalogue, self.book, self.book.voice)
            for script in self.scripts:
                said = [
                    respelled(sentence, model.language, self.book.pronunciations)
                    for sentence in script.sentences
                ]
                found[script.number] = self.folder.narration(speech_name(model, said)), said
        return found

    @cached_property
    def recorded(self) -> dict[int, Clip]:
        clips = {}
        for script in self.scripts:
            if script.recording:
                with suppress(FairyCraftError, OSError):  # lost or damaged
                    file = self.folder.narration(script.recording.file)
                    times = sentence_times(audio.read(file), script.sentences)
                    clips[script.number] = Clip(file, script.sentences, times)
        return clips

    def clips(self) -> dict[int, Clip]:
        """What can be played now, by page number and in order."""
        found = (
            (one.number, self.recorded.get(one.number) or self._spoken(one)) for one in self.scripts
        )
        return {number: clip for number, clip in found if clip}

    def unread(self) -> list[Script]:
        clips = self.clips()
        return [script for script in self.scripts if script.number not in clips]

    def findings(self) -> list[str]:
        """What the writer should know before the narration is exported."""
        found = preflight.by_page(list(self._faults()))
        model = self.catalogue.models.get(self.book.voice)
        if model and not model.commercial:
            found.append(f"The licence of {model.name} does not allow commercial use.")
        return found

    def _faults(self) -> Iterator[tuple[str, int | str]]:
        for script in self.scripts:
            place = script.number or "the cover"
            if script.page.recordings and not script.recording:
                yield _OUTDATED, place
            elif script.recording and script.number not in self.recorded:
                yield "The recording's file is missing or damaged", place

    def _spoken(self, script: Script) -> Clip | None:
        if script.number not in self.speech:
            return None
        file, _ = self.speech[script.number]
        times = times_in(file, len(script.sentences))
        return Clip(file, script.sentences, times) if times else None


def choose_voice(catalogue: Catalogue, folder: BookFolder, id_: str) -> None:
    """An empty `id_` leaves the book with its recordings alone."""
    folder.change(lambda book: book.but(voice=id_ and voice_for(catalogue, book, id_).id))
    if not id_:
        _erase_speech(folder)


def pronounce(folder: BookFolder, word: str, sound: str) -> None:
    """An empty `sound` takes the correction away."""
    word, sound = " ".join(word.split()), " ".join(sound.split())
    if not word:
        raise FairyCraftError("Give the word as the book spells it, and as it sounds: Niamh=Neev.")

    def corrected(book: Book) -> Book:
        kept = {old: it for old, it in book.pronunciations.items() if old.lower() != word.lower()}
        return book.but(pronunciations=kept | ({word: sound} if sound else {}))

    folder.change(corrected)


def sample(tools: Toolbox, book: Book, words: str, progress: Progress) -> bytes:
    """`words` as the book's voice would say them, as an MP3."""
    model = voice_for(tools.catalogue, book, book.voice or AUTO)
    return _speak(tools, model, [respelled(words, model.language, book.pronunciations)], progress)


def narrate(tools: Toolbox, folder: BookFolder, progress: Progress) -> Narration:
    """Have the book's voice speak the pages that are new or changed."""
    narration = Narration.of(tools.catalogue, folder)
    model = voice_for(tools.catalogue, narration.book, narration.book.voice)
    unread = narration.unread()
    for index, script in enumerate(unread):
        progress.step(f"Speaking {script.name}", index / len(unread))
        file, sentences = narration.speech[script.number]
        if not times_in(file, len(sentences)):  # another page may have had the same words
            folder.add_narration(_speak(tools, model, sentences, progress), file.name)
    _erase_speech(folder, keeping={file.name for file, _ in narration.speech.values()})
    return narration


def clips_to_export(tools: Toolbox, folder: BookFolder, progress: Progress) -> dict[int, Clip]:
    """For a web page or an e-book, which neither fetches a voice nor fails for want of one."""
    narration = Narration.of(tools.catalogue, folder)
    if narration.book.voice and narration.unread():
        try:
            model = voice_for(tools.catalogue, narration.book, narration.book.voice)
            if not model.present:
                raise FairyCraftError(
                    f"The voice {model.id} is not installed. "
                    "Press Narrate on the desk, or run `fairycraft narrate`."
                )
            narration = narrate(tools, folder, progress)
        except (FairyCraftError, OSError) as error:
            progress.notice(f"Not every page is narrated. {explain(error)}")
    return narration.clips()


def require_voice(catalogue: Catalogue, book: Book) -> None:
    voice_for(catalogue, book)
    require_engine()


def audiobook(tools: Toolbox, folder: BookFolder, progress: Progress) -> bytes:
    """A book without a voice gets one, unless all its pages are recorded."""
    narration = Narration.of(tools.catalogue, folder)
    if all(script.number == TITLE for script in narration.scripts):
        raise FairyCraftError("The book has no words to read. Write a page first.")
    try:
        if not narration.book.voice and any(one.number != TITLE for one in narration.unread()):
            require_voice(tools.catalogue, narration.book)
            choose_voice(tools.catalogue, folder, AUTO)
            progress.notice("The book now has a voice, which its web page and e-book carry too.")
        if folder.load().voice:
            narration = narrate(tools, folder, progress)
    except FairyCraftError as error:
        if not narration.recorded:
            raise
        for script in narration.unread():
            if script.number != TITLE:
                progress.skip(script.name, f"Pages without a recording are left out. {error}")
    for finding in narration.findings():
        progress.notice(finding)
    return to_audiobook(narration.book, list(narration.clips().values()), progress)


def _erase_speech(folder: BookFolder, keeping: Container[str] = ()) -> None:
    folder.erase_narration(lambda name: name.startswith(SPOKEN) and name not in keeping)


def _speak(tools: Toolbox, model: Model, sentences: list[str], progress: Progress) -> bytes:
    require_engine()  # before the voice is fetched
    with tools.borrow(tools.catalogue.choose("voice", model.id), Voice, progress) as voice:
        return voice.speak(sentences, progress)
