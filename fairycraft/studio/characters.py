"""The cast: finding it in the text, editing it, and locking a member's likeness.

`who` is a character's id, as the app gives it, or their own name, as a command does.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from fairycraft.book.character import Character, Kind, Lock
from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book
from fairycraft.book.schema import Edges
from fairycraft.book.traces import without_lock
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.progress import Progress
from fairycraft.studio.patch_encoder import patch_encoder
from fairycraft.studio.toolbox import Toolbox

_TRAIT = "appearance."


def discover(
    tools: Toolbox,
    folder: BookFolder,
    progress: Progress,
    near: Collection[str] = (),
    missed: Sequence[str] = (),
) -> None:
    """Add whoever the text has brought on: in a long book, only `near` these pages if any."""
    from fairycraft.storyboard.cast import find_cast

    seen = folder.load()
    with tools.llm(progress) as llm:
        found = find_cast(llm, seen, progress, near, missed)

    def merged(book: Book) -> Book:
        for member in found:
            # One whom the writer has removed, or has edited meanwhile, stays as the writer left it.
            untouched = book.character(member.name) == seen.character(member.name)
            dismissed = not book.character(member.name) and any(
                map(member.answers_to, book.dismissed)
            )
            if untouched and not dismissed:
                book = _with_member(book, member)
        return book

    folder.change(merged)


def lock(
    tools: Toolbox,
    folder: BookFolder,
    name: str,
    photos: Sequence[Path],
    progress: Progress,
    boxes: Mapping[Path, Edges] | None = None,
    kind: Kind | None = None,
) -> None:
    """Give the named character, new or known, the likeness in these photos or folders of them."""
    character = _to_lock(folder.load(), name)
    lock_member(tools, folder, character.but(kind=kind or character.kind), photos, progress, boxes)


def lock_member(
    tools: Toolbox,
    folder: BookFolder,
    character: Character,
    photos: Sequence[Path],
    progress: Progress,
    boxes: Mapping[Path, Edges] | None = None,
) -> None:
    from fairycraft.identity.box import Box
    from fairycraft.identity.lock import lock_character

    is_known = any(member.id == character.id for member in folder.load().cast)
    files = [file for path in photos for file in _photos_in(path)]
    drawn = {path: Box(*edges) for path, edges in (boxes or {}).items()}
    find_faces, encoder = tools.face_finder(progress), cache(lambda: patch_encoder(tools, progress))
    locked = lock_character(character, files, find_faces, folder, progress, drawn, encoder)

    def with_lock(book: Book) -> Book:
        progress.check()  # the last moment at which the old lock can be kept
        member = member_of(book, locked.id) if is_known else _to_lock(book, locked.name)
        book = without_lock(book.with_character(member), member)
        member = member_of(book, member.id)
        return book.with_character(member.but(kind=locked.kind, lock=locked.lock))

    try:
        book = folder.change(with_lock)
    except (Stopped, FairyCraftError):
        assert locked.lock
        for unused in locked.lock.files - folder.load().portrait_files:
            folder.portrait(unused).unlink(missing_ok=True)
        raise
    if any(page.text for page in book.pages) and not _is_in_story(locked, book):
        progress.notice(
            f"The story does not name {locked.name}, who may be in no picture. Check the spelling."
        )
    is_shown = locked.kind == "person" or (locked.lock and locked.lock.cutout)
    if not is_shown and tools.painter_can("cutouts"):
        progress.notice(
            f"The collage draws {locked.name} from the description; "
            "a diffusion painter will use the photos."
        )


def learn(
    tools: Toolbox, folder: BookFolder, who: str, seed: int | None, progress: Progress
) -> None:
    """The deep lock: teach the painter a word for this character."""
    from fairycraft.identity import deep_lock
    from fairycraft.studio.seeds import draw_seed

    character = member_of(folder.load(), who)
    with tools.painter(tools.require_painter("textual_inversion"), progress) as painter:
        taught = deep_lock.learn(
            character, painter.in_latent_space(), folder, draw_seed(seed), progress
        )
    assert taught.lock
    amend_lock(folder, taught.lock.but(preview=None))


def amend_lock(folder: BookFolder, amended: Lock) -> None:
    """Keep what slow work has added to a lock, unless the writer has replaced it meanwhile."""

    def merged(lock: Lock | None) -> Lock | None:
        if not lock or lock.portraits != amended.portraits:
            return lock
        # Another process may have learned meanwhile; a token that it replaced is off the disk.
        tokens = {
            id_: name for id_, name in amended.learned.items() if folder.portrait(name).exists()
        }
        return amended.but(learned=lock.learned | tokens)

    def with_amendment(book: Book) -> Book:
        return book.but(cast=[member.but(lock=merged(member.lock)) for member in book.cast])

    for name in amended.files - folder.change(with_amendment).portrait_files:
        folder.portrait(name).unlink(missing_ok=True)


def approve(folder: BookFolder, who: str, preview: str | None) -> None:
    """Let this painted portrait stand in for the photos or, with None, go back to the photos."""

    def approved(book: Book) -> Book:
        member = member_of(book, who)
        if not (lock := member.lock) or preview not in (None, lock.preview):
            raise FairyCraftError("That portrait has been replaced. Look at Cast again.")
        return book.with_character(member.but(lock=lock.but(approved=preview)))

    folder.change(approved)


def bring(source: BookFolder, who: str, folder: BookFolder) -> None:
    """Copy a character, likeness and all, from another book."""
    character = member_of(source.load(), who)
    if (own := folder.load().character(character.name)) and own.lock:
        raise FairyCraftError(f"This book has its own locked {own.name}. Remove that one first.")
    for file in character.lock.files if character.lock else ():
        if not folder.portrait(file).exists():
            folder.add_copy(source.portrait(file), folder.portrait(file))
    folder.change(lambda book: _with_member(book, character))


def cast_member(book: Book, name: str) -> Character:
    if not (found := book.character(name)):
        raise FairyCraftError(f"There is no {name} in the cast. Lock or add the character first.")
    return found


def edit(folder: BookFolder, name: str, /, **changes: object) -> None:
    """Change a member of the cast, or add one."""
    folder.change(lambda book: with_member_edited(book, name, **changes))


def with_member_edited(book: Book, name: str, /, **changes: object) -> Book:
    """A change named "appearance.TRAIT" sets that trait or, if it is empty, leaves it open."""
    old = _member_or_newcomer(book, name)
    traits = {key: changes.pop(key) for key in list(changes) if key.startswith(_TRAIT)}
    chosen = {
        key.removeprefix(_TRAIT): None if value == "" else value for key, value in traits.items()
    }
    new = old.but(**{"appearance": old.appearance.but(**chosen)} | changes)
    new = new.but(name=_proper(new.name))
    is_taken = any(other != old and other.answers_to(new.name) for other in book.cast)
    if is_taken and new.name != old.name:
        raise FairyCraftError(f"There is already a {new.name}. Choose another name.")
    # Or the story would bring on a double, and plans and pictures would lose the character.
    is_used = _is_in_story(old.but(aliases=()), book) or _is_pictured(old, book)
    if is_used and not new.answers_to(old.name):
        new = new.but(aliases=(*new.aliases, old.name))
    if new.lock and new.look != old.look and not new.lock.approved_in(book.style):
        new = new.but(lock=new.lock.but(preview=None))
    cast = book.with_character(old).cast
    return book.but(cast=[new if member == old else member for member in cast])


def unlock(folder: BookFolder, who: str) -> None:
    """Delete the photos' crops and all that was learned from them."""
    folder.change(lambda book: without_lock(book, member_of(book, who)))


def dismiss(folder: BookFolder, who: str) -> None:
    """Remove a character, with the photos' crops and all that was learned from them."""

    def without(book: Book) -> Book:
        gone = member_of(book, who)
        cast = [member for member in book.cast if member != gone]
        return without_lock(book, gone).but(cast=cast, dismissed=(*book.dismissed, gone.name))

    folder.change(without)


def forget_dismissed(folder: BookFolder) -> None:
    """Let the next search find those who were removed."""
    folder.change(lambda book: book.but(dismissed=()))


def member_of(book: Book, who: str) -> Character:
    """An alias names nobody here, since two may share one."""
    by_key = {one.name.casefold(): one for one in book.cast} | {one.id: one for one in book.cast}
    if member := by_key.get(who) or by_key.get(" ".join(who.casefold().split())):
        return member
    raise FairyCraftError("That character is no longer in the cast. Look at Cast again.")


def _member_or_newcomer(book: Book, name: str) -> Character:
    return book.character(_proper(name)) or Character(name=_proper(name)).apart_from(book.cast)


def _with_member(book: Book, member: Character) -> Book:
    """In place of anyone of that name."""
    others = (one for one in book.cast if one.name != member.name)
    return book.with_character(member.apart_from(others))


def _to_lock(book: Book, name: str) -> Character:
    """A new lock deletes the old one, which must not happen to someone who was not named."""
    member = _member_or_newcomer(book, name)
    if member.lock and member.name.casefold() != _proper(name).casefold():
        raise FairyCraftError(
            f"{_proper(name)} is another name for {member.name}, who is already locked. "
            f"To replace those photos, lock {member.name} by that name."
        )
    return member


def _is_in_story(character: Character, book: Book) -> bool:
    names = "|".join(map(re.escape, (character.name, *character.aliases)))
    return any(re.search(rf"(?<!\w)({names})(?!\w)", page.text, re.I) for page in book.pages)


def _is_pictured(character: Character, book: Book) -> bool:
    planned = (name for page in book.pages if page.scene for name in page.scene.characters)
    requests = filter(None, (page.painted_as for page in book.pages))
    return character.name in {*planned, *(one.name for each in requests for one in each.figures)}


def _proper(name: str) -> str:
    if not name.strip():
        raise FairyCraftError("The character has no name. Give the name that the story uses.")
    return " ".join(name.split())


def _photos_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    clutter = ("thumbs.db", "desktop.ini")
    return sorted(
        file
        for file in path.iterdir()
        if file.is_file() and not file.name.startswith(".") and file.name.lower() not in clutter
    )
