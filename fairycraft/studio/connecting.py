"""Connecting a server as the writer or the painter, and saying what it will be sent."""

from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

from fairycraft.errors import FairyCraftError
from fairycraft.models import servers
from fairycraft.models.catalogue import Catalogue
from fairycraft.models.servers import Server, ServerRole
from fairycraft.progress import Progress
from fairycraft.studio.toolbox import fetch

USUAL_SIDE = 1024  # of the pictures that SDXL was trained on

_LOADING_SECONDS = 300
_SENT: Mapping[ServerRole, str] = {
    "writer": "your story's words, title, notes and characters' descriptions, also as you pause "
    "in typing. It gets no photo and no picture.",
    "painter": "each picture's prompt, which describes the scene and the characters, with the "
    "skin, hair and glasses that were seen in their photos.",
}
PICTURES = (
    "Also send it crops of locked characters' photos, and any picture that I ask to have painted "
    "over. Whoever runs the server can see and keep them."
)


def disclosure(role: ServerRole, server: Server) -> str:
    parts = urlsplit(server.address)
    if _is_this_computer(parts.hostname or ""):
        way = "That address is on this computer; the program there may pass them on."
    else:
        way = "These leave this computer"
        way += "." if parts.scheme == "https" else ", unencrypted: others on the way can read them."
    return f"{server.address} is sent {_SENT[role]} {way}"


def models_on(role: ServerRole, server: Server, progress: Progress) -> list[str]:
    """Sends nothing but the key."""
    if role == "writer":
        from fairycraft.llm.server import models_on

        return models_on(server, progress)
    from fairycraft.painting.comfyui.client import checkpoints_on

    return checkpoints_on(server, progress)


def prepared(
    role: ServerRole, server: Server, progress: Progress, workflow: str = "", side: int = USUAL_SIDE
) -> Server:
    """`server` once it has answered, with its model, or with the writer's own `workflow`."""
    from fairycraft.painting.comfyui.client import Client
    from fairycraft.painting.comfyui.workflow import Workflow

    there = models_on(role, server, progress)
    if role == "painter" and workflow:
        own = Workflow.exported(workflow)
        Client(server, _LOADING_SECONDS).check(own, progress)
        return server.but(model="", workflow=own.as_json())
    if not there:
        raise FairyCraftError(f"The server at {server.address} has no model. Install one there.")
    model = server.model or (there[0] if len(there) == 1 else "")
    if not (found := next((one for one in (model, f"{model}:latest") if one in there), None)):
        raise FairyCraftError(f"Choose one of the server's models: {', '.join(there)}.")
    graph = Workflow.bundled(found, side).as_json() if role == "painter" else {}
    return server.but(model=found, workflow=graph)


def connect(role: ServerRole, server: Server, progress: Progress) -> None:
    """It becomes the best of its role, once it is seen to write, or has its picture screen."""
    if role == "writer":
        from fairycraft.llm.server.chat import Chat

        progress.step(f"Trying {server.model}")  # llama-server lists its models without the key
        Chat(server, _LOADING_SECONDS, progress)
    else:
        catalogue = Catalogue.load()
        fetch(catalogue, [catalogue["picture-screen"]], progress)
    servers.save(role, server)


def connected(role: ServerRole) -> Server | None:
    return servers.parsed(servers.stored()).get(role)


def disconnect(role: ServerRole) -> None:
    if not connected(role):
        raise FairyCraftError(f"No server is connected as the {role}.")
    servers.save(role, None)


def allow_pictures(allowed: bool) -> None:
    if server := connected("painter"):
        servers.save("painter", server.but(gets_pictures=allowed))


def _is_this_computer(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
