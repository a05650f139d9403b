"""Renaming throughout, and find and replace; see assets/app/replacing.js."""

from fairycraft.studio import find_replace
from fairycraft.studio.find_replace import Proposal, Renaming, Replacement
from fairycraft.studio.shelf import from_shelf
from fairycraft.ui.parts import Json

_MOST_SHOWN = 2000  # changes


class ReplacingActions:
    def propose(
        self, book: str, edit: Renaming | Replacement | None, choices: dict[str, int | None]
    ) -> Json:
        folder = from_shelf(book)
        story = folder.load()
        proposal = edit.proposal(story, choices) if edit else Proposal(story, [])
        return proposal_view(proposal) | {
            "undoable": find_replace.undoable(folder),
            "cast": [{"id": one.id, "name": one.name} for one in story.cast],
        }

    def apply_changes(
        self, book: str, edit: Renaming | Replacement, choices: dict[str, int | None], source: str
    ) -> str:
        return find_replace.apply(from_shelf(book), edit, choices, source)

    def undo_changes(self, book: str) -> str:
        return find_replace.undo(from_shelf(book))


def proposal_view(proposal: Proposal) -> Json:
    """Each text in pieces: its plain words, and its changes. See assets/app/changes.js."""
    texts, shown = [], 0
    for field, changes in proposal.by_field:
        if (shown := shown + len(changes)) > _MOST_SHOWN:
            break
        pieces, done = list[object](), 0
        for change in changes:
            pieces += [field.text[done : change.start], vars(change) | {"id": change.id}]
            done = change.end
        pieces.append(field.text[done:])
        texts.append({"label": field.label, "aside": field.kind == "picture", "pieces": pieces})
    return {
        "texts": texts,
        "is_cut_short": shown > _MOST_SHOWN,
        "count": sum(change.choice is not None for change in proposal.changes),
        "guesses": sum(change.doubtful for change in proposal.changes),
        "source": proposal.source,
    }
