"""The cover's own picture: the hero and the story's subject, planned from the pages' scenes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import COVER, Book
from fairycraft.book.prose import words
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError, explain
from fairycraft.painting.composition.matching import is_indoors, is_subject
from fairycraft.progress import Progress
from fairycraft.studio.illustrating import Illustrating
from fairycraft.studio.toolbox import Toolbox

_T = TypeVar("_T")


def cover_scene(book: Book) -> Scene | None:
    """None until a page has been planned."""
    scenes = [page.scene for page in book.pages if page.scene]
    if not scenes:
        return None
    title = {word[:4] for word in words(book.title.casefold()) if len(word) > 2} - {"the", "and"}

    def ranked(mentions: Iterable[str], least: float) -> list[str]:
        """What the title names comes first, and then what is seen on `least` pages or more."""
        counts = Counter(mentions)
        named = {one for one in counts if title & {word[:4] for word in words(one.casefold())}}
        often = [one for one, count in counts.most_common() if one in named or count >= least]
        return sorted(often, key=lambda one: one not in named)

    appearances = [name for scene in scenes for name in scene.characters if book.character(name)]
    heroes = (ranked(appearances, len(scenes) / 2) or ranked(appearances, 1)[:1])[:3]
    theirs = [scene for scene in scenes if set(heroes[:1]) <= set(scene.characters)]
    mentions = (thing for scene in theirs for thing in dict.fromkeys(scene.things))
    things = ranked(filter(is_subject, mentions), 2)[:1]
    theirs = [scene for scene in theirs if set(things) <= set(scene.things)]
    places = [scene.place for scene in theirs if scene.place] or [""]
    # A title looks better on a sky than on a wall.
    place = max(places, key=lambda one: places.count(one) * (1 if is_indoors(one) else 2.5))
    action = [f"{hero} waving" for hero in heroes[:1]] + [f"with the {one}" for one in things]
    return Scene(
        characters=tuple(heroes),
        action=" ".join(action + [f"beside {one}" for one in heroes[1:]]) if heroes else "",
        feeling="happy",
        place=place,
        # A cover is bright, unless the night or the weather is most of the story.
        time=_mostly([scene.time for scene in scenes], "day"),
        weather=_mostly([scene.weather for scene in scenes], "clear"),
        things=tuple(things),
    )


def paint_cover(
    tools: Toolbox,
    folder: BookFolder,
    progress: Progress,
    seed: int | None = None,
    again: bool = False,
) -> None:
    """Unless asked `again`, only if it is due, and then a failure is only a notice."""
    book = folder.load()
    scene = book.cover.scene if book.cover.own_scene else cover_scene(book)
    if again and not scene:
        raise FairyCraftError("The cover is planned from the pages. Paint a page first.")
    try:
        if scene and (again or _is_due(tools, folder, book)):
            progress.step("Painting the cover")
            # Unless told, it follows from the pages' seed, so that `--seed` repeats a whole book.
            seeds = (one.seed for page in book.pages if (one := page.painted_as))
            seed = next(seeds, None) if seed is None else seed
            Illustrating(tools, folder, progress, seed).paint_scene(COVER, scene)
    except (FairyCraftError, OSError) as error:
        if again:
            raise
        progress.notice(f"The cover could not be painted. {explain(error)}")


def _is_due(tools: Toolbox, folder: BookFolder, book: Book) -> bool:
    """An older book keeps its cover, and so does one of the writer's own pictures. The painter
    must be the one that painted the pages, and be here already.
    """
    requests = (page.picture.request for page in book.pages if page.picture)
    painters = {request.painter for request in requests if request and request.framing}
    if not (book.title.strip() and painters):
        return False
    picture = book.cover.picture
    is_there = picture and folder.picture(picture.file).is_file()
    if picture and is_there and (picture.is_own or not book.is_outdated(book.cover)):
        return False
    return tools.model("painter").id in painters and tools.is_installed("painter")


def _mostly(values: Sequence[_T], otherwise: _T) -> _T:
    commonest = _commonest(values)
    return commonest if 2 * values.count(commonest) > len(values) else otherwise


def _commonest(values: Iterable[_T]) -> _T:
    return Counter(values).most_common(1)[0][0]
