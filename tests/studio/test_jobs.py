import gc
import threading
from random import Random
from threading import Event
from time import sleep

import psutil
import pytest

from fairycraft.book.model import Book, Page
from fairycraft.progress import Progress
from fairycraft.studio import shelf
from fairycraft.studio.jobs import Jobs
from fairycraft.studio.studio import Studio
from fairycraft.studio.toolbox import Toolbox
from fairycraft.ui.picture_actions import PictureActions
from fairycraft.ui.writing_actions import WritingActions

OPENING = "A girl called Mia met a fox by the river."
PATIENCE = 120


@pytest.fixture
def jobs():
    jobs = Jobs()
    yield jobs
    jobs.close()


@pytest.fixture
def book():
    return shelf.shelve(Book(title="Mia", pages=[Page.of(OPENING).but(id="one")])).path.name


class Endless:
    """Work that goes on until it is stopped."""

    def __init__(self):
        self.begun, self.ended = Event(), Event()

    def __call__(self, progress):
        self.begun.set()
        progress.stop.wait(PATIENCE)
        self.ended.set()
        progress.check()


def finish(job):
    assert job.finished.wait(PATIENCE)
    assert job.error == ""
    return job.result


def rest(jobs):
    """Wait for whatever is being worked ahead, without asking for anything."""
    jobs._workers["writing"].submit(int).result(PATIENCE)


def test_writing_does_not_wait_for_painting_and_a_failure_frees_the_worker(jobs):
    painting = jobs.start("painting", "book", Endless())
    failing = jobs.start("writing", "book", lambda progress: 1 / 0)
    assert finish(jobs.start("writing", "book", lambda progress: "words")) == "words"
    assert not painting.finished.is_set()
    assert "unexpected" in failing.error
    jobs.stop("book", "painting")
    assert finish(painting) is None


@pytest.mark.parametrize("lane", ["writing", "painting", "errands"])
def test_work_ahead_is_unseen_and_gives_way_to_anything_asked_for(jobs, lane):
    jobs.work_ahead("writing", "book", guess := Endless(), "one", key=1)
    assert guess.begun.wait(PATIENCE)
    assert jobs.of("book") == []
    assert finish(jobs.start(lane, "another", lambda progress: "asked")) == "asked"
    assert guess.ended.wait(10)
    assert finish(jobs.start("writing", "book", lambda progress: "afresh", key=1)) == "afresh"


def test_work_ahead_is_used_once_and_only_for_the_same_question(jobs):
    def ask(book, key):
        return finish(jobs.start("writing", book, lambda progress: "afresh", key=key))

    jobs.work_ahead("writing", "book", lambda progress: "ahead", "one", key=1)
    rest(jobs)
    answers = [ask("book", 2), ask("another", 1), ask("book", 1), ask("book", 1)]
    assert answers == ["afresh", "afresh", "ahead", "afresh"]


def test_nothing_is_worked_ahead_beside_a_job_and_a_failed_guess_is_not_shown(jobs):
    painting = jobs.start("painting", "book", Endless())
    jobs.work_ahead("writing", "book", guess := Endless(), "one", key=1)
    rest(jobs)
    assert not guess.begun.is_set()
    jobs.stop("book", "painting")
    finish(painting)
    jobs.work_ahead("writing", "book", lambda progress: 1 / 0, "one", key=1)
    rest(jobs)
    assert finish(jobs.start("writing", "book", lambda progress: "afresh", key=1)) == "afresh"


def test_a_pause_changes_when_suggestions_come_but_not_what_they_are(starters, jobs, book):
    tools, ask = Toolbox(), (book, "one", OPENING, "", "", "sentence")

    def suggest(pause, meanwhile=lambda old: old):
        writing = WritingActions(Studio(tools, jobs, Random(1)))
        for _ in range(pause):
            writing.think_ahead(*ask)
            rest(jobs)
        shelf.from_shelf(book).change(meanwhile)
        writing.suggest(*ask, quick=False)
        job = jobs.of(book)[-1]
        return job.finished.is_set(), [one.text for one in finish(job)]

    ready, texts = suggest(pause=0)
    assert (ready, len(texts)) == (False, 3)
    assert suggest(pause=2) == (True, texts)
    assert suggest(1, lambda old: old.with_pages({"one": {"layout": "bleed"}})) == (True, texts)
    assert suggest(1, lambda old: old.but(age=11))[0] is False


def test_a_pause_downloads_nothing(jobs, book, home):
    WritingActions(Studio(Toolbox(), jobs, Random(1))).think_ahead(
        book, "one", OPENING, "", "", "sentence"
    )
    rest(jobs)
    assert not (home / "models").exists()


@pytest.mark.parametrize("work", ["writing", "collage", "tiny"])
def test_fifty_rounds_of_start_and_stop_leak_nothing(work, starters, tiny, jobs, book, monkeypatch):
    studio = Studio(Toolbox(painter=work.replace("writing", "collage")), jobs, Random(1))
    writing, pictures, moments = WritingActions(studio), PictureActions(studio), Random(0)
    check, looks = Progress.check, []

    def play(stop_at):
        """Press Stop at the job's nth look at its flag, so that every stage gets its turn."""

        def counting(progress):
            looks.append(progress)
            if len(looks) >= stop_at:
                progress.stop.set()
            check(progress)

        looks.clear()
        monkeypatch.setattr(Progress, "check", counting)
        if work == "writing":
            writing.suggest(book, "one", OPENING, "", "", "sentence", quick=True)
        else:
            pictures.paint(book, "one", variations=1)
        finish(job := jobs.of(book)[-1])
        return job.progress.stop.is_set()

    def in_use():
        looks.clear()
        sleep(0.1)
        gc.collect()
        return psutil.Process().memory_info().rss / 1e6, len(gc.get_objects())

    assert not any(play(stop_at=1e9) for _ in range(3))
    stages = len(looks)
    (megabytes, objects), threads = in_use(), threading.active_count()
    assert sum(play(moments.randint(2, stages)) for _ in range(50)) >= 40
    assert in_use()[0] < megabytes + 60
    assert in_use()[1] < objects + 2000  # the last twenty jobs are kept
    assert threading.active_count() <= threads
    assert not play(stop_at=1e9)
