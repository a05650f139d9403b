"""The Models page's cards for connecting a writing server and ComfyUI."""

from typing import get_args

from fairycraft.models import servers
from fairycraft.models.servers import ServerRole
from fairycraft.progress import Progress
from fairycraft.studio import connecting
from fairycraft.studio.studio import Studio
from fairycraft.ui.parts import Json, actions_of, widget

NO_BOOK = ""  # what a download's job belongs to


def build(studio: Studio) -> None:
    widget("servers", *actions_of(_Cards(studio)))


class _Cards:
    """A key goes in, and never comes back out to the browser."""

    def __init__(self, studio: Studio) -> None:
        self._studio = studio

    def view(self) -> Json:
        return {"pictures": connecting.PICTURES} | {one: _card(one) for one in get_args(ServerRole)}

    def look(self, role: ServerRole, address: str, key: str) -> Json:
        server = servers.as_typed(address, key)
        models = connecting.models_on(role, server, Progress())
        return {"models": models, "disclosure": connecting.disclosure(role, server)}

    def connect(
        self,
        role: ServerRole,
        address: str,
        key: str,
        model: str = "",
        workflow: str = "",
        side: int = connecting.USUAL_SIDE,
        pictures: bool = False,
    ) -> None:
        server = servers.as_typed(address, key).but(model=model, gets_pictures=pictures)
        server = connecting.prepared(role, server, Progress(), workflow, side)
        self._studio.jobs.start(
            "downloads", NO_BOOK, lambda progress: connecting.connect(role, server, progress)
        )

    def disconnect(self, role: ServerRole) -> None:
        connecting.disconnect(role)

    def allow_pictures(self, allowed: bool) -> None:
        connecting.allow_pictures(allowed)


def _card(role: ServerRole) -> Json | None:
    if not (server := connecting.connected(role)):
        return None
    return {
        "address": server.address,
        "model": server.model or "your own workflow",
        "disclosure": connecting.disclosure(role, server),
        "pictures": server.gets_pictures,
    }
