"""What the desk may ask about the writer's words; see assets/app/feedback.js."""

from dataclasses import asdict

from fairycraft.studio import feedback
from fairycraft.studio.shelf import from_shelf
from fairycraft.ui.parts import Json
from fairycraft.writing.feedback.metre import scan
from fairycraft.writing.feedback.review import review
from fairycraft.writing.feedback.verse import Poem


class FeedbackActions:
    def review_words(self, book: str, page: str) -> Json:
        story = from_shelf(book).load()
        found, index = review(story), story.index_of(page)
        return {
            "page": index + 1,
            "ids": [one.id for one in story.pages],
            "age": story.age,
            "pacing": found.pacing._asdict(),
            "notes": [asdict(note) | {"key": note.key} for note in found.notes],
            "dismissed": found.dismissed,
            "lines": _scanned(found.poem, index) if found.poem else [],
        }

    def dismiss_note(self, book: str, page: str, key: str) -> None:
        feedback.dismiss(from_shelf(book), key)

    def restore_notes(self, book: str, page: str) -> None:
        feedback.restore(from_shelf(book))


def _scanned(poem: Poem, page: int) -> list[Json]:
    """A line that breaks the metre is shown as it would be spoken, not forced to fit."""
    return [
        {
            "words": line.words,
            "beats": scan(line.words, fit.metre if fit and not fit.breaks else None),
        }
        for line, fit in zip(poem.lines, poem.fits, strict=True)
        if line.page == page
    ]
