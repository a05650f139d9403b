"""The two ways in which work ends early."""

import errno
import logging

_CURES = {
    errno.ENOSPC: "Make some room on the disk",
    errno.EDQUOT: "Make some room on the disk",
    errno.EROFS: "Work on a copy somewhere else",
    errno.EACCES: "It may be read-only, or open in another program. Change that or work on a copy",
}
_USUAL_CURE = "Check the path, its permissions and the free disk space"


class FairyCraftError(Exception):
    """A problem that the writer can mend. The message names the cause, then the cure."""


class UnfitPicture(FairyCraftError):
    """The safety checker turned down every try at one picture. Other pictures may still pass."""


class Stopped(Exception):
    """The writer pressed Stop."""


def explain(error: Exception) -> str:
    """The one plain message shown for a failure. An unexpected one is also logged."""
    if isinstance(error, FairyCraftError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close some other programs, then try again."
    if not isinstance(error, OSError):
        logging.getLogger("fairycraft").error("Unexpected failure", exc_info=error)
        return "Something unexpected went wrong. The book is unharmed; the terminal has details."
    if isinstance(error, FileNotFoundError):
        return f"There is no file or folder {error.filename}. Check its name."
    where = f": {error.filename}" if error.filename else ""
    cure = _CURES.get(error.errno or 0, _USUAL_CURE)
    return f"{error.strerror or error}{where}. {cure}, then try again."
