"""Setting aside notes on a book's words, and bringing them back."""

from fairycraft.book.folder import BookFolder


def dismiss(folder: BookFolder, key: str) -> None:
    folder.change(lambda book: book.but(dismissed_notes=sorted({*book.dismissed_notes, key})))


def restore(folder: BookFolder) -> None:
    folder.change(lambda book: book.but(dismissed_notes=()))
