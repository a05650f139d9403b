"""Any run of edits, undos and restarts, checked against a plain list of pages."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from PIL import Image

from fairycraft.book import archive, bookfile
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page, Run
from fairycraft.book.picture import Picture
from fairycraft.progress import Progress
from fairycraft.studio import own_pictures, pages
from fairycraft.studio.history import History

runs = st.lists(
    st.builds(Run, text=st.text('ab \n\r"\\\0é🦊\u2028', max_size=5), machine=st.booleans()),
    max_size=3,
)
places = st.integers(0, 5)
ANY_OTHER = "stands for an erased picture"


class Leaf(NamedTuple):
    id: str
    letters: tuple = ()  # each with whether the machine wrote it
    shown: str | None = None


def letters_of(written):
    return tuple((letter, run.machine) for run in written for letter in run.text)


def words_of(leaves):
    return [leaf[:2] for leaf in leaves]


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch, self.made = TemporaryDirectory(), 0
        self.folder = BookFolder.create(self.new_path(), Book(pages=[Page(id="first")]))
        self.leaves, self.past, self.future = [Leaf("first")], [], []
        self.history = History(self.folder, pause=0)

    def teardown(self):
        self.scratch.cleanup()

    def new_id(self):
        self.made += 1
        return str(self.made)

    def new_path(self):
        return Path(self.scratch.name, self.new_id())

    def at(self, place):
        index = place % len(self.leaves)
        return index, self.leaves[index]

    def expect(self, start, end, *leaves):
        new = [*self.leaves[:start], *leaves, *self.leaves[end:]]
        if new != self.leaves:
            self.past.append(self.leaves)
        if words_of(new) != words_of(self.leaves):
            self.future = []
        self.leaves = new
        self.history.look()

    def arrive_at(self, leaves):
        self.leaves = []
        for leaf, page in zip(leaves, self.folder.load().pages, strict=True):
            if leaf.shown == ANY_OTHER:
                assert page.chosen or not page.pictures
                leaf = leaf._replace(shown=page.chosen)
            self.leaves.append(leaf)

    def change(self, edit, *arguments):
        return self.folder.change(lambda book: edit(book, *arguments))

    @rule(place=places, typed=runs)
    def type_over(self, place, typed):
        index, leaf = self.at(place)
        base = "".join(letter for letter, _ in leaf.letters)
        self.change(pages.with_draft, leaf.id, typed, [base], "unused")
        self.expect(index, index + 1, leaf._replace(letters=letters_of(typed)))

    @rule(place=places, typed=runs)
    def type_in_a_stale_tab(self, place, typed):
        (index, leaf), spare = self.at(place), self.new_id()
        typed = [*typed, Run(text=f"<{spare}>")]
        self.change(pages.with_draft, leaf.id, typed, ["long gone"], spare)
        self.expect(index, index + 1, leaf, Leaf(spare, letters_of(typed)))

    @rule(place=places, offset=st.integers(0, 12))
    def split(self, place, offset):
        (index, leaf), second = self.at(place), self.new_id()
        self.change(pages.with_page_split, leaf.id, offset, second)
        before, after = leaf.letters[:offset], leaf.letters[offset:]
        while before and before[-1][0].isspace():
            before = before[:-1]
        while after and after[0][0].isspace():
            after = after[1:]
        self.expect(index, index + 1, leaf._replace(letters=before), Leaf(second, after))

    @precondition(lambda self: len(self.leaves) > 1)
    @rule(place=places)
    def join(self, place):
        index = place % (len(self.leaves) - 1)
        one, two = self.leaves[index : index + 2]
        self.change(pages.with_next_page_merged, one.id)
        gap = (("\n", False),) * 2 if one.letters and two.letters else ()
        joined = Leaf(one.id, one.letters + gap + two.letters, one.shown or two.shown)
        self.expect(index, index + 2, joined)

    @precondition(lambda self: len(self.leaves) > 1)
    @rule(place=places)
    def delete(self, place):
        index, leaf = self.at(place)
        self.change(pages.without_page, leaf.id)
        self.expect(index, index + 1)

    @rule(place=places, by=st.integers(-3, 3))
    def move(self, place, by):
        index, leaf = self.at(place)
        self.change(pages.with_page_moved, leaf.id, by)
        others, to = [one for one in self.leaves if one != leaf], max(0, index + by)
        self.expect(0, len(self.leaves), *others[:to], leaf, *others[to:])

    @rule(place=places)
    def paint(self, place):
        index, leaf = self.at(place)
        new = Picture(file=self.folder.add_picture(Image.new("L", (1, 1))), request=None, label="")
        self.folder.change_page(leaf.id, lambda page: page.showing(new))
        self.expect(index, index + 1, leaf._replace(shown=new.file))

    @precondition(lambda self: any(leaf.shown for leaf in self.leaves))
    @rule()
    def erase_a_picture(self):
        index, leaf = next((n, leaf) for n, leaf in enumerate(self.leaves) if leaf.shown)
        own_pictures.erase(self.folder, leaf.id, leaf.shown)
        assert not self.folder.picture(leaf.shown).exists()
        self.expect(index, index + 1, leaf._replace(shown=self.folder.load().pages[index].chosen))
        for step in self.past + self.future:
            step[:] = [
                one._replace(shown=ANY_OTHER) if one.shown == leaf.shown else one for one in step
            ]

    @rule(steps=st.integers(1, 4))
    def undo(self, steps):
        for _ in range(steps):
            assert bool(self.history.undo()) == bool(self.past)
            if self.past:
                self.future.append(self.leaves)
                self.arrive_at(self.past.pop())

    @precondition(lambda self: self.future)
    @rule()
    def redo(self):
        assert self.history.redo()
        self.past.append(self.leaves)
        self.arrive_at(self.future.pop())

    @rule(mishap=st.sampled_from(["none", "damaged", "sent"]))
    def restart(self, mishap):
        self.folder.release()
        on_disk = {file.name for file in self.folder.path.glob("pictures/*")}
        assert on_disk == self.folder.load().picture_files
        if mishap == "damaged":
            self.folder.file.write_text("{")
            self.folder.recover()
        elif mishap == "sent":
            archive.pack(self.folder, packed := self.new_path(), Progress())
            self.folder = archive.unpack(packed, self.new_path())
        self.history, self.past, self.future = History(self.folder, pause=0), [], []

    @invariant()
    def the_disk_holds_what_is_expected(self):
        book = bookfile.decode(self.folder.file.read_bytes(), "")
        assert [(p.id, letters_of(p.runs), p.chosen) for p in book.pages] == self.leaves
        assert all(page.picture for page in book.pages if page.chosen)
        files = [one.file for page in book.pages for one in page.pictures]
        assert len(files) == len(set(files))
        assert all(self.folder.picture(file).exists() for file in files)


TestEditing = Editing.TestCase
TestEditing.settings = settings(
    derandomize=True,
    max_examples=25,
    stateful_step_count=30,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
