"""Waiting for another computer in a way that Stop can end."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from threading import Event, Thread
from typing import TypeVar

from fairycraft.progress import Progress

Item = TypeVar("Item")


def stoppable(items: Iterable[Item], progress: Progress) -> Iterator[Item]:
    """Read `items` in a thread, so that Stop need not wait for a server that has gone quiet."""
    arrived: Queue[Item | Exception | None] = Queue(16)
    abandoned = Event()

    def read() -> None:
        try:
            for item in items:
                arrived.put(item)
                if abandoned.is_set():
                    return
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    Thread(target=read, daemon=True).start()
    try:
        while (item := _next_from(arrived, progress)) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        abandoned.set()
        while not arrived.empty():  # the reader may be waiting for room
            arrived.get()


def _next_from(queue: Queue[Item], progress: Progress) -> Item:
    while True:
        progress.check()
        with suppress(Empty):
            return queue.get(timeout=0.1)
