"""How long work reports on itself and learns that it should stop."""

from dataclasses import dataclass, field
from threading import Event

from fairycraft.errors import Stopped


@dataclass
class Progress:
    """Written by the worker and read by whichever front is watching."""

    heading: str = ""  # the larger task, such as "Page 3 of 12"
    label: str = ""
    fraction: float | None = None
    drafts: tuple[str, ...] = ()  # suggestions that are still being written
    ready: tuple[str, ...] = ()  # and those that can be taken, though they are not ranked yet
    notices: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # parts of the work, such as "page 3"
    missed: list[str] = field(default_factory=list)  # names whose likeness could not be added
    stop: Event = field(default_factory=Event)

    @property
    def status(self) -> str:
        return ": ".join(filter(None, (self.heading, self.label)))

    def check(self) -> None:
        """Raise `Stopped` if the writer has asked to stop. Call it at every token or step."""
        if self.stop.is_set():
            raise Stopped

    def step(self, label: str, fraction: float | None = None) -> None:
        """Say what is happening now and, if known, how much of it is done."""
        self.check()
        self.label, self.fraction = label, fraction

    def notice(self, message: str) -> None:
        """Tell the writer, once, something that should outlast the progress bar."""
        if message not in self.notices:
            self.notices.append(message)

    def skip(self, part: str, message: str) -> None:
        """Say why `part` is left undone while the rest goes on."""
        self.skipped.append(part)
        self.notice(message)
