"""The first page: the writer's books, and four ways to start another."""

import random
from functools import partial

import gradio as gr

from fairycraft.book import archive
from fairycraft.book.folder import BookFolder, Recoverable
from fairycraft.book.model import OLDEST, USUAL_AGE, YOUNGEST, Book, Page
from fairycraft.errors import FairyCraftError, explain
from fairycraft.manuscript import SUFFIXES, Source
from fairycraft.studio import book_bin, shelf
from fairycraft.studio.studio import Studio
from fairycraft.ui import images, models_page
from fairycraft.ui.manuscript_check import Brought, ManuscriptCheck, keep
from fairycraft.ui.parts import Json, actions_of, book_address, plain_errors, uploaded, widget
from fairycraft.writing.primers import primers


def build(studio: Studio) -> None:
    gr.Markdown("# FairyCraft\nPicture books, made on your own computer.", elem_classes="masthead")
    with gr.Row():
        with gr.Column(scale=3):
            widget("shelf", list_books, rename, duplicate, delete, restore, erase, recover)
            models_page.offer_card(studio)
        with gr.Column(scale=2, elem_classes="new-book"):
            _new_book_form()


def list_books() -> Json:
    books = [
        {"book": one.path.name, "address": book_address(one)} | _spine(one)
        for one in shelf.shelved()
    ]
    return {"books": books, "bin": list(map(_bin_row, book_bin.entries()))}


def rename(book: str, title: str) -> None:
    shelf.from_shelf(book).change(lambda old: old.but(title=title.strip()))


def duplicate(book: str) -> None:
    shelf.duplicate(shelf.from_shelf(book))


def delete(book: str) -> str:
    """Gives the name of its entry in the bin."""
    return book_bin.throw_away(shelf.from_shelf(book))


def restore(entry: str) -> None:
    book_bin.restore(entry)


def erase(entry: str) -> None:
    book_bin.erase(entry)


def recover(book: str) -> str | None:
    """Gives the name under which the damaged file is kept."""
    damaged = shelf.from_shelf(book).recover()
    return damaged.name if damaged else None


def _spine(folder: BookFolder) -> Json:
    try:
        book = folder.load()
    except Recoverable as error:
        trouble = f"This book is damaged. {error.offer}"
        return {"title": folder.path.name, "trouble": trouble, "recoverable": True}
    except (FairyCraftError, OSError) as error:
        return {"title": folder.path.name, "trouble": explain(error)}
    cover = next((page.picture.file for page in book.pages if page.picture), None)
    return {
        "title": book.title or "Untitled",
        "note": f"{len(book.pages)} page{'s' * (len(book.pages) > 1)}",
        "cover": cover and images.address(folder, "thumbnail", cover),
    }


def _bin_row(entry: book_bin.Entry) -> Json:
    if entry.is_erased:
        note = f"The book is erased. The other files from its folder are in {entry.path}"
        return {"title": entry.shelf_name, "note": note}
    try:
        title = BookFolder(entry.path).load().title or "Untitled"
    except (FairyCraftError, OSError):
        title = entry.shelf_name
    last = entry.expires.astimezone()
    note = f"Kept until {last.day} {last:%B}"
    return {"entry": entry.path.name, "book": entry.shelf_name, "title": title, "note": note}


def _new_book_form() -> None:
    age = gr.Slider(YOUNGEST, OLDEST, USUAL_AGE, step=1, precision=0, label="Reader's age")
    with gr.Tab("Start a book"):
        title = gr.Textbox(label="Title", placeholder="You can leave this for later")
        premise = gr.Textbox(label="What is it about?", placeholder="And this too")
        with gr.Row():
            start = gr.Button("Start writing", variant="primary")
            surprise = gr.Button("Surprise me")
    with gr.Tab("Bring a story"):
        file = gr.File(label=f"A file ({', '.join([*SUFFIXES, archive.SUFFIX])})", height=130)
        pasted = gr.Textbox(label="Or paste the story", lines=3, max_lines=6)
        bring = gr.Button("Make it a book", variant="primary")
    waiting: dict[str, Brought] = {}
    widget("manuscript", *actions_of(ManuscriptCheck(waiting)))
    address = gr.Textbox(visible=False)
    bringing = bring.click(partial(_bring, waiting), [file, pasted, age], [address, file])
    bringing.failure(lambda: None, outputs=file)  # the upload is gone
    for event in (
        gr.on([start.click, title.submit, premise.submit], _start, [title, premise, age], address),
        surprise.click(_surprise, age, address),
        bringing,
    ):
        event.success(None, address, js="(address) => { location.assign(address); return []; }")


@plain_errors()
def _start(title: str, premise: str, age: int) -> str:
    return book_address(shelf.shelve(Book(title=title.strip(), notes=premise.strip(), age=age)))


@plain_errors()
def _surprise(age: int) -> str:
    primer = random.choice(primers())
    book = Book(title=primer.title, age=age, pages=(Page.of(primer.text),))
    return book_address(shelf.shelve(book))


@plain_errors()
def _bring(
    waiting: dict[str, Brought], file: str | None, pasted: str, age: int
) -> tuple[str, None]:
    """The address of a whole book, or the fragment that opens the check of a manuscript."""
    sources = {"pasted": Source.pasted(pasted)} if pasted.strip() or file is None else {}
    with uploaded([file] if file else []) as paths:
        for path in paths:
            if not shelf.is_packed(path):
                sources["file"] = Source.of_file(path)
            elif sources:
                raise FairyCraftError(
                    f"{path.name} is a whole book, so the pasted story would be left out. "
                    "Clear the pasted story and choose the file again, or use the story alone."
                )
            else:
                return book_address(shelf.bring(path, age)), None
    return f"#check-{keep(waiting, Brought(sources, None if age == USUAL_AGE else age))}", None
