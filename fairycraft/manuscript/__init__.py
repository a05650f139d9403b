"""A writer's manuscript, read from a file or pasted."""

from fairycraft.manuscript.arranging import Manuscript
from fairycraft.manuscript.files import SUFFIXES, parse_manuscript, read_manuscript, read_text

__all__ = ["SUFFIXES", "Manuscript", "parse_manuscript", "read_manuscript", "read_text"]
