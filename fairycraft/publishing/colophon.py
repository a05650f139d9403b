"""The small print on the copyright page: rights, credits, and what was made by machine."""

from collections.abc import Iterator
from datetime import date

from fairycraft.book.language import language_of
from fairycraft.book.model import Book
from fairycraft.models.catalogue import Catalogue
from fairycraft.publishing import emoji, isbn
from fairycraft.publishing.fonts import has_emoji
from fairycraft.publishing.phrases import phrases_for


def colophon(book: Book, catalogue: Catalogue) -> list[str]:
    phrases = phrases_for(language_of(book))
    pictures = [page.picture for page in book.pages_and_cover if page.picture]
    painters = dict.fromkeys(picture.label for picture in pictures if picture.request)
    by_machine = any(run.machine for page in book.pages for run in page.runs)
    texts = [book.title, book.subtitle, book.author, book.dedication, book.blurb, book.about_author]
    texts += [page.text + page.translation for page in book.pages]
    # Credits may give the rights to someone else, so no claim is made up beside them.
    claim = f"© {date.today().year} {book.author}" if book.author and not book.credits else ""
    lines = [
        book.copyright or claim,
        book.credits,
        isbn.labelled(book.isbn),
        phrases.made_with,
        phrases.machine_words if by_machine else "",
        f"{phrases.machine_pictures} {'; '.join(painters)}." if painters else "",
        *non_commercial(book, catalogue),
        *dict.fromkeys(picture.credit for picture in pictures),
        emoji.CREDIT if has_emoji("".join(texts)) else "",
    ]
    return [line for line in lines if line]


def non_commercial(book: Book, catalogue: Catalogue) -> Iterator[str]:
    """A sentence for each model that had a hand in the pictures and forbids selling them."""
    pictures = [page.picture for page in book.pages_and_cover if page.picture]
    painters = (catalogue.models.get(one.request.painter) for one in pictures if one.request)
    ids = {model.id for model in painters if model and not model.commercial}
    for id_ in sorted(ids.union(*(picture.non_commercial for picture in pictures))):
        model = catalogue.models.get(id_)
        name, licence = (model.name, f": {model.licence}") if model else (id_, "")
        yield f"{name} was used, whose licence does not allow commercial use{licence}."
