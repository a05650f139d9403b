"""A GGUF language model, run in this process by llama.cpp."""

from fairycraft.llm.llamacpp.model import LlamaCppModel

__all__ = ["LlamaCppModel"]
