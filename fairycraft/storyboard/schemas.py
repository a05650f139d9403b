"""Building blocks for JSON schemas. Everything has a limit, so that an answer always ends."""

from collections.abc import Collection

from fairycraft.llm.protocol import Schema


def text_of(most_letters: int) -> Schema:
    return {"type": "string", "minLength": 1, "maxLength": most_letters}


def list_of(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "maxItems": most}


def object_of(optional: Collection[str] = (), **fields: Schema) -> Schema:
    """The model writes the fields in the order given."""
    return {
        "type": "object",
        "properties": fields,
        "required": [name for name in fields if name not in optional],
        "additionalProperties": False,
    }
