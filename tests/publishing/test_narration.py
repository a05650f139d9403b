import re
from zipfile import ZipFile

import pytest
import soundfile
from sounds import RATE, reading, write_reading

from fairycraft.book.model import Book, Page
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue
from fairycraft.progress import Progress
from fairycraft.publishing.narration.alignment import sentence_times
from fairycraft.publishing.narration.audio import Clip, Sound
from fairycraft.publishing.narration.cues import cued
from fairycraft.publishing.narration.respelling import respelled
from fairycraft.publishing.narration.script import letters_in, scripts_of
from fairycraft.studio import narrating, recordings
from fairycraft.studio.edition import Edition
from fairycraft.studio.exporting import export
from fairycraft.studio.narrating import Narration
from fairycraft.studio.shelf import book_from_file, shelve
from fairycraft.studio.toolbox import Toolbox

SENTENCE = "The little fox ran over the hill and looked for her friends. "
VERSE = "Down by the river. There\n  tall rushes grew.\n\n<b>Who</b> & why?"


def shelved(*texts, **fields):
    return shelve(Book(pages=list(map(Page.of, texts)), **fields))


def record(folder, index, tmp_path, *seconds):
    page = folder.load().pages[index]
    recordings.add(folder, page.id, write_reading(tmp_path / "take.wav", *seconds))


def speech_of(folder):
    return {file.name: file.read_bytes() for file in folder.path.glob("narration/spoken-*")}


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("NIAMH’s hat and Niamhy", "Neev's hat and Niamhy"),
        ("IT IS Henry III", "It Is Henry III"),
        ("Mr. Fox waited… and—went", "Mr Fox waited, and, went"),
        ("Down by the river\nshe sat", "Down by the river, she sat"),
        ("Sooo big! Mooo! Hisss!", "So big! Moo! Hiss!"),
        ("Shhh! It is 1000 o'clock", "[[ʃʃː!]] It is 1000 o'clock"),
        ("* * * 🐺 [[hi]]", "hi"),
    ],
)
def test_words_are_respelled_for_the_voice(written, said):
    assert respelled(written, "en-US", {"Niamh": "NEEV"}) == said


def test_sentences_begin_at_long_pauses_near_their_place():
    # The pause at 1 s is the longest but comes too soon, and that at 4.6 s is a breath.
    sound = Sound(reading(1, 0.6, 3, 0.1, 0.6, 0.5, 4, 0.4, 4), RATE)
    times = sentence_times(sound, [SENTENCE] * 3)
    assert times == pytest.approx([0, 5.8, 10.2, 14.2], abs=0.1)


def test_a_reading_without_pauses_is_shared_out():
    times = sentence_times(Sound(reading(3), RATE), ["Aa.", "Bbbbb."])
    assert times == pytest.approx([0, 1, 3])


def test_every_printed_sentence_has_its_own_stretch_of_sound(tmp_path):
    folder = shelved(
        VERSE, '"Hi," said Bo. It\'s\x07 late.', SENTENCE * 60, title="Fox", author="A"
    )
    folder.change_page(folder.load().pages[0].id, lambda page: page.but(translation="El río."))
    clips = {
        one.number: Clip(tmp_path / str(one.number), one.sentences, range(len(one.sentences) + 1))
        for one in scripts_of(folder.load())
    }
    plain = Edition.of(Catalogue.load(), folder).document
    document = cued(plain, clips)
    frames = [frame for page in document.pages for frame in page.texts]
    assert [one.text for one in frames] == [one.text for page in plain.pages for one in page.texts]
    letters = {}
    for span in (span for frame in frames for line in frame.lines for span in line.spans):
        if span.cue is not None:
            cue = document.cues[span.cue]
            assert cue.begin < cue.end <= int(cue.begin) + 1
            key = int(cue.file.name), int(cue.begin)
            letters[key] = letters.get(key, 0) + letters_in(span.text)
    assert letters == {
        (number, index): letters_in(sentence)
        for number, clip in clips.items()
        for index, sentence in enumerate(clip.sentences)
    }


def test_a_narrated_epub_is_valid_and_reads_back(tmp_path, epubcheck):
    texts = [VERSE, "Not read.", (SENTENCE * 40).strip()]
    folder, target = shelved(*texts, title="Fox"), tmp_path / "fox.epub"
    export(Toolbox(), folder, silent := tmp_path / "silent.epub", Progress())
    record(folder, 0, tmp_path, 1, 0.4, 1, 0.4, 1)
    record(folder, 2, tmp_path, 8)
    export(Toolbox(), folder, target, Progress())
    with ZipFile(target) as epub:
        overlay = epub.read("book/page-4.smil").decode()
        assert "book/page-5.smil" not in epub.namelist()
    begins = list(map(float, re.findall(r'clipBegin="([\d.]+)s', overlay)))
    assert begins == pytest.approx([0, 1.4, 2.8], abs=0.1)
    narrated, plain = (book_from_file(file, None).book.pages for file in (target, silent))
    assert [page.runs for page in narrated] == [page.runs for page in plain]
    assert narrated[0].text == VERSE
    epubcheck(target)


def test_only_changed_pages_are_spoken_again(use_real, fairycraft, tmp_path):
    use_real("ljspeech")
    folder = shelved("Niamh ran. She hid.", "It rained.", "", "Mine.", title="Zoë")
    record(folder, 3, tmp_path, 1)
    target = tmp_path / "story.mp3"
    fairycraft("export", folder.path, target)
    clips = Narration.of(Catalogue.load(), folder).clips()
    assert list(clips) == [0, 1, 2, 4]
    samples, rate = soundfile.read(target)
    spoken = sum(clip.times[-1] + 1 for clip in clips.values())
    assert len(samples) / rate == pytest.approx(spoken, abs=0.2)
    assert samples[: round(clips[0].times[-1] * rate)].std() > 0.02
    assert soundfile.SoundFile(target).title == "Zoë"

    before = speech_of(folder)
    fairycraft("narrate", folder.path, "--say", "Niamh=Neev")
    after = speech_of(folder)
    assert (len(before), len(after), len(before.items() & after.items())) == (3, 3, 2)

    clips[2].file.write_bytes(b"damaged")
    fairycraft("export", folder.path, target)
    assert soundfile.info(clips[2].file).duration > 0.5
    target.write_bytes(b"a song")
    with pytest.raises(SystemExit, match="--force"):
        fairycraft("export", folder.path, target)
    fairycraft("narrate", folder.path, "--voice", "none")
    assert not speech_of(folder)
    assert list(Narration.of(Catalogue.load(), folder).clips()) == [4]


def test_the_voice_follows_the_language():
    def voice(language, id_="auto"):
        return narrating.voice_for(Catalogue.load(), Book(language=language), id_).id

    assert (voice("en"), voice("en-GB"), voice("en-GB", "john")) == ("ljspeech", "cori", "john")
    with pytest.raises(FairyCraftError, match=r"No voice speaks .* Español"):
        voice("es")
    with pytest.raises(FairyCraftError, match="Choose from: ljspeech"):
        voice("en", "minilm")


def test_without_the_engine_recordings_are_still_exported(monkeypatch, fairycraft, tmp_path):
    monkeypatch.setattr("fairycraft.publishing.narration.voice.find_spec", lambda _: None)
    folder, target = shelved("One.", "Two.", title="Fox"), tmp_path / "story.mp3"
    (manuscript := tmp_path / "story.txt").write_text(SENTENCE)
    for command in (("export", folder.path, target), ("make", manuscript, "-o", target)):
        with pytest.raises(SystemExit, match=r"\.\[voice\]"):
            fairycraft(*command)
    assert not target.exists()
    record(folder, 0, tmp_path, 2)
    with pytest.raises(SystemExit, match="Skipped page 2;"):
        fairycraft("export", folder.path, target)
    assert soundfile.info(target).duration == pytest.approx(3, abs=0.2)

    folder.change(lambda book: book.but(voice="john"))
    export(Toolbox(), folder, tmp_path / "story.html", progress := Progress())
    assert any("Not every page is narrated" in notice for notice in progress.notices)
    assert (tmp_path / "story.html").read_bytes().count(b"data:audio/mpeg") == 1
