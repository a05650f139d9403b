"""The servers that the writer has connected, one for each role, kept in a private file."""

import json
from typing import Any, Literal
from urllib.parse import urlsplit

from filelock import FileLock
from pydantic import Field, TypeAdapter, ValidationError

from fairycraft.book.schema import Frozen
from fairycraft.errors import FairyCraftError
from fairycraft.paths import data_folder, replacing

ServerRole = Literal["writer", "painter"]

_FILE = "servers.json"


class Server(Frozen):
    """Never part of a model's `settings`, which are copied into books."""

    address: str
    key: str = Field(default="", repr=False)
    model: str = ""  # its name there
    workflow: dict[str, Any] = Field(default_factory=dict, repr=False)  # ComfyUI's
    gets_pictures: bool = False  # whether photo crops and the pages' pictures may be sent


_SERVERS = TypeAdapter(dict[ServerRole, Server])


def as_typed(address: str, key: str) -> Server:
    """No message repeats either, since a key may have been pasted into the address."""
    address, key = address.strip(), key.strip()
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not address.isprintable() or " " in address:
        raise FairyCraftError("That is not an address. Give one such as http://localhost:8080.")
    if "@" in parts.netloc or parts.query:
        raise FairyCraftError("Give the address without a password or “?”, and any key by itself.")
    if not (key.isascii() and key.isprintable()):
        raise FairyCraftError("That key has a letter that no key has. Copy it again.")
    return Server(address=f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}", key=key)


def stored() -> bytes:
    file = data_folder() / _FILE
    return file.read_bytes() if file.exists() else b"{}"


def parsed(content: bytes) -> dict[ServerRole, Server]:
    try:
        return _SERVERS.validate_json(content)
    except ValidationError:  # its message would quote the keys
        raise FairyCraftError(
            f"{data_folder() / _FILE} is damaged. Delete it, then connect your servers again."
        ) from None


def save(role: ServerRole, server: Server | None) -> None:
    """None forgets the role's server, with its key."""
    file = data_folder() / _FILE
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")), replacing(file) as scratch:
        servers = parsed(stored()) | {role: server}
        scratch.touch(mode=0o600)
        kept = {name: one.model_dump() for name, one in servers.items() if one}
        scratch.write_text(json.dumps(kept, indent=2), encoding="utf-8")
