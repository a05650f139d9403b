"""The small print at the end of a book: credits, and what was made by machine."""

from fairycraft.book.model import Book
from fairycraft.models.catalogue import Catalogue
from fairycraft.publishing import emoji
from fairycraft.publishing.fonts import has_emoji


def colophon(book: Book) -> list[str]:
    pictures = [page.picture for page in book.pages if page.picture]
    painters = dict.fromkeys(picture.label for picture in pictures if picture.request)
    by_machine = any(run.machine for page in book.pages for run in page.runs)
    text = "".join([book.title, book.author, book.dedication, *(page.text for page in book.pages)])
    lines = [
        book.credits,
        "Made with FairyCraft.",
        "Some of the words were written by a language model." if by_machine else "",
        f"Pictures made by machine: {'; '.join(painters)}." if painters else "",
        *non_commercial(book),
        *dict.fromkeys(picture.credit for picture in pictures),
        emoji.CREDIT if has_emoji(text) else "",
    ]
    return [line for line in lines if line]


def non_commercial(book: Book) -> list[str]:
    """A sentence for each model that had a hand in the pictures and forbids selling them."""
    pictures = (page.picture for page in book.pages if page.picture)
    made = {(one.request.painter, one.label) for one in pictures if one.request}
    return [
        f"{model.name} was used, whose licence does not allow commercial use: {model.licence}."
        for model in Catalogue.load().models.values()
        if not model.commercial
        and any(model.id == painter or model.name in label for painter, label in made)
    ]
