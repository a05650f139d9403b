"""Stops and logs every attempt to reach another computer.

Python runs a module of this name as it starts, so with this folder on PYTHONPATH the app and the
commands are watched from their first import.
"""

import os
import sys
from pathlib import Path

LOG = "WATCH_LOG"
STAND_IN_PORT = "WATCH_STAND_IN_PORT"  # a test's own server, playing the outside

_THIS_COMPUTER = (None, "", "localhost", "127.0.0.1", "::1")


def _watch(event, arguments):
    match event, arguments:
        case "socket.connect" | "socket.sendto" | "socket.sendmsg", (_, (host, port, *_)):
            pass
        case "socket.getaddrinfo", (host, port, *_):
            pass
        case "socket.gethostbyname" | "socket.gethostbyaddr", (host,):
            port = None
        case _:
            return
    is_outside = host not in _THIS_COMPUTER or str(port) == os.environ.get(STAND_IN_PORT)
    if is_outside and LOG in os.environ:
        with Path(os.environ[LOG]).open("a", encoding="utf-8") as log:
            print(event, host, port, file=log)
        raise RuntimeError(f"The tests allow no call to {host}")  # which no library retries


sys.addaudithook(_watch)
