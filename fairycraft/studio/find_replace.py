"""Renaming a character throughout a book, finding and replacing, and undoing either."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from pydantic import ValidationError

from fairycraft.book.character import Character
from fairycraft.book.contents import UNDO, inside
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import Picture, PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.book.schema import Frozen, fingerprint
from fairycraft.errors import FairyCraftError
from fairycraft.paths import replacing
from fairycraft.studio import characters
from fairycraft.studio.text_fields import Kind, Runs, TextField, text_fields, with_texts
from fairycraft.writing.changes import Change, Choices, changed
from fairycraft.writing.names import forms_of, name_changes, pattern_of, word_changes

_WRITTEN: tuple[Kind, ...] = ("story", "translation", "credit", "note")


@dataclass(frozen=True)
class Proposal:
    """Changes to a book, which are shown before they are made."""

    book: Book
    changes: Sequence[Change]
    title: str = ""
    is_renaming: bool = False  # so the plans and pictures are as right afterwards as before

    @cached_property
    def fields(self) -> dict[str, TextField]:
        return text_fields(self.book)

    @property
    def source(self) -> str:
        """A fingerprint of the words that the changes were found in."""
        keys = dict.fromkeys(change.field for change in self.changes)
        return fingerprint(*(self.fields[key].text for key in keys))

    @property
    def by_field(self) -> list[tuple[TextField, list[Change]]]:
        order = {key: at for at, key in enumerate(self.fields)}
        changes = sorted(self.changes, key=lambda one: (order[one.field], one.start))
        return [(self.fields[key], list(own)) for key, own in groupby(changes, lambda c: c.field)]

    @property
    def texts(self) -> dict[str, Runs]:
        """Those that change, as they will be."""
        after = ((field, changed(field.runs, own)) for field, own in self.by_field)
        return {field.key: runs for field, runs in after if runs != field.runs}

    def require_seen(self, source: str | None) -> None:
        if source not in (None, self.source):
            raise FairyCraftError("The words have changed meanwhile. Look at the changes again.")


class Replacement(Frozen):
    old: str
    new: str
    whole_words: bool = True
    match_case: bool = False

    def proposal(self, book: Book, choices: Choices) -> Proposal:
        if not self.old.strip():
            raise FairyCraftError("There is nothing to look for. Give the words to replace.")
        found = (
            change.chosen(choices)
            for key, field in text_fields(book).items()
            if field.kind in _WRITTEN
            for change in word_changes(
                key, field.text, self.old, self.new, self.whole_words, self.match_case
            )
        )
        return Proposal(book, list(found), f"replacing “{self.old}” with “{self.new}”")


class Renaming(Frozen):
    who: str  # an id, or a name
    new: str
    old: str = ""  # if the cast has the new name already

    def proposal(self, book: Book, choices: Choices) -> Proposal:
        member = characters.member_of(book, self.who)
        renamed = characters.with_member_edited(book, member.name, name=self.new)  # or is refused
        new, old = characters.member_of(renamed, member.id).name, self.old.strip() or member.name
        if new == old:
            raise FairyCraftError(f"{old} has that name already. Give another.")
        earlier = member.but(name=old, aliases=[one for one in member.aliases if one != old])
        book = book.but(cast=[earlier if one == member else one for one in book.cast])
        found = renamings(book, earlier, forms_of(old, new), (*_WRITTEN, "picture"))
        own = Change(f"{member.id}/name", 0, old, (new,))
        found = [*(one for one in found if one.field != own.field), own]
        changes = [one.chosen(choices) for one in found]
        return Proposal(book, changes, f"renaming {old} to {new}", is_renaming=True)


def renamings(
    book: Book, member: Character, forms: dict[str, str], kinds: Collection[Kind]
) -> list[Change]:
    others = [one.name for one in book.cast if one != member]
    # Half of a name is no one's own if another has it too, as a family has a surname.
    shared = {part for name in others for part in (name, *name.split())} - {member.name}
    forms = {form: new for form, new in forms.items() if form not in shared}
    return [
        # A writer may have named the hero after themselves.
        replace(one, choice=None, doubtful=True) if field.kind == "credit" else one
        for key, field in text_fields(book).items()
        if field.kind in kinds
        for one in name_changes(key, field.text, forms, others)
    ]


class _Undo(Frozen):
    title: str
    is_renaming: bool
    texts: dict[str, tuple[str, Runs]]  # a fingerprint of each as it was left, and how it was


def apply(
    folder: BookFolder, edit: Replacement | Renaming, choices: Choices, source: str | None = None
) -> str:
    """`source` is that of the proposal that the writer saw. Says what was done."""
    made: list[Proposal] = []

    def edited(book: Book) -> Book:
        made.append(proposal := edit.proposal(book, choices))
        proposal.require_seen(source)
        if not (texts := proposal.texts):
            raise FairyCraftError("There is nothing to change.")
        before = {key: (_mark(runs), proposal.fields[key].runs) for key, runs in texts.items()}
        record = _Undo(title=proposal.title, is_renaming=proposal.is_renaming, texts=before)
        with replacing(_undo_file(folder)) as scratch:
            scratch.write_text(record.model_dump_json(), encoding="utf-8")
        return _rewritten(proposal.book, texts, proposal.is_renaming)

    folder.change(edited)
    count = sum(change.choice is not None for change in made[0].changes)
    return f"Made {count} change{'s' * (count != 1)}, {made[0].title}."


def undoable(folder: BookFolder) -> str:
    """What `undo` would take back, in words. Empty if there is nothing."""
    return record.title if (record := _record(folder)) else ""


def undo(folder: BookFolder) -> str:
    """Take back the last renaming or replacing, except in texts edited since. Says so."""
    if not (record := _record(folder)):
        raise FairyCraftError("There is no renaming or replacing to undo.")
    edited: list[str] = []

    def restored(book: Book) -> Book:
        texts = {}
        for key, field in text_fields(book).items():
            mark, runs = record.texts.get(key, (None, field.runs))
            if mark == _mark(field.runs):
                texts[key] = runs
            elif runs != field.runs:
                edited.append(field.label)
        return _rewritten(book, texts, record.is_renaming)

    folder.change(restored)
    _undo_file(folder).unlink(missing_ok=True)
    left = f" These have been edited since, and stay: {'; '.join(dict.fromkeys(edited))}."
    return f"Undid {record.title}.{left * bool(edited)}"


def _undo_file(folder: BookFolder) -> Path:
    return inside(folder.path, UNDO)


def _record(folder: BookFolder) -> _Undo | None:
    with suppress(OSError, ValidationError):
        return _Undo.model_validate_json(_undo_file(folder).read_bytes())
    return None


def _mark(runs: Runs) -> str:
    return fingerprint(*(run.model_dump_json() for run in runs if run.text))


def _rewritten(book: Book, texts: dict[str, Runs], is_renaming: bool) -> Book:
    after = with_texts(book, texts)
    names = [one.name.casefold() for one in after.cast]
    if len(set(names)) < len({one.name.casefold() for one in book.cast}):
        raise FairyCraftError("Two characters would have one name. Rename the other first.")
    return _as_fresh(_following_cast(after, book.cast), book) if is_renaming else after


def _following_cast(book: Book, earlier: Sequence[Character]) -> Book:
    """Plans and pictures know characters by name, so they take the new names."""
    members = {old.name: (old, new) for old, new in zip(earlier, book.cast, strict=True)}
    names = {name: new.name for name, (_, new) in members.items() if name != new.name}

    def called(name: str) -> str:
        return names.get(name, name)

    def told(text: str) -> str:
        return pattern_of("\0", *names, exact=True).sub(lambda found: called(found[0]), text)

    def planned(scene: Scene) -> Scene:
        return scene.but(characters=list(map(called, scene.characters)))

    def figure(one: Character) -> Character:
        old, new = members.get(one.name, (one, one))
        described = new if one.description == old.description else one
        return one.but(name=new.name, aliases=new.aliases, description=described.description)

    def requested(request: PictureRequest) -> PictureRequest:
        if composition := request.composition:
            elements = [one.but(what=called(one.what)) for one in composition.elements]
            not_drawn = list(map(told, composition.not_drawn))
            composition = composition.but(elements=elements, not_drawn=not_drawn)
        return request.but(
            prompt=told(request.prompt),
            scene=planned(request.scene).but(action=told(request.scene.action)),
            figures=list(map(figure, request.figures)),
            composition=composition,
            boxes={called(name): box for name, box in request.boxes.items()},
            missed=list(map(called, request.missed)),
        )

    return book.with_pages(
        {
            page.id: {
                "scene": page.scene and planned(page.scene),
                "pictures": [
                    one.but(request=one.request and requested(one.request)) for one in page.pictures
                ],
            }
            for page in book.pages_and_cover
        }
    )


def _as_fresh(book: Book, before: Book) -> Book:
    """Whatever was up to date `before` is still so."""

    def carried(value: str, old: str, new: str) -> str:
        return new if value == old else value

    def fields(old: Page, new: Page) -> dict[str, object]:
        def picture(one: Picture) -> Picture:
            kept_for = carried(one.kept_for, before.picture_source(old), book.picture_source(new))
            return one.but(source=carried(one.source, old.source, new.source), kept_for=kept_for)

        planned = carried(new.scene_source, before.scene_source(old), book.scene_source(new))
        return {"scene_source": planned, "pictures": list(map(picture, new.pictures))}

    pairs = zip(before.pages_and_cover, book.pages_and_cover, strict=True)
    book = book.with_pages({new.id: fields(old, new) for old, new in pairs})
    if outline := book.outline:
        outline = outline.but(source=carried(outline.source, before.premise, book.premise))
    return book.but(outline=outline)
