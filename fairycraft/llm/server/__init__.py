"""A language model on an OpenAI-compatible server."""

from fairycraft.llm.server.chat import models_on
from fairycraft.llm.server.model import ServerModel

__all__ = ["ServerModel", "models_on"]
