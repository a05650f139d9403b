"""Patterns and schemas, put in the part of JSON Schema that servers can enforce."""

import re
from dataclasses import dataclass
from typing import Any, Self

from pydantic_core import from_json

from fairycraft.llm.protocol import Schema

_LITERAL = re.compile(r"(?:(?:\\\W|[^\\\[\](){}.*+?|^$])(?![*+?{]))*")
_COUNT = re.compile(r"\{(\d+),(\d+)\}\Z")
_FURTHER = "others"


@dataclass(frozen=True)
class Form:
    """A pattern of several lines, as an object with a field for each line that is not dictated."""

    lines: list[tuple[str, str]]  # each one's literal beginning and its field, if it has one
    schema: Schema

    @classmethod
    def of(cls, pattern: str) -> Self:
        lines, fields = [], {}
        for number, line in enumerate(pattern.split("\n"), 1):
            literal = _LITERAL.findall(line)[0]
            start = re.sub(r"\\(\W)", r"\1", literal)
            name = "" if literal == line else start.strip(" .:") or f"line {number}"
            if name:
                least, most = next(iter(_COUNT.findall(line)), (0, 500))
                fields[name] = {"type": "string", "minLength": int(least) + 1}
                fields[name]["maxLength"] = int(most)
            lines.append((start, name))
        return cls(lines, _object(fields))

    def text(self, answer: object) -> str:
        """As far as the answer goes."""
        fields, lines = conformed(answer, self.schema) or {}, []
        for start, name in self.lines:
            if name and name not in fields:
                break
            lines.append(start + " ".join(fields.get(name, "").split()).removeprefix(start))
        return "\n".join(lines)


def enforceable(schema: Schema) -> Schema:
    """An array becomes an object, since servers ignore `prefixItems` beside `items`."""
    if schema.get("type") != "array":
        return schema
    fields = {str(n): item for n, item in enumerate(schema.get("prefixItems", ()), 1)}
    least, most = (schema.get(name, 0) - len(fields) for name in ("minItems", "maxItems"))
    if most > 0:
        further = {"type": "array", "items": schema["items"], "minItems": max(least, 0)}
        fields[_FURTHER] = further | {"maxItems": most}
    return _object(fields)


def answer_to(schema: Schema, reply: object) -> Any:
    """From a reply to `enforceable(schema)`. None if it is nothing of the kind."""
    if schema.get("type") == "array" and isinstance(reply, dict):
        given = [reply.get(str(n)) for n in range(1, len(schema.get("prefixItems", ())) + 1)]
        further = reply.get(_FURTHER)
        reply = given + (further if isinstance(further, list) else [])
    return conformed(reply, schema)


def json_in(text: str) -> object:
    """Whole or cut short, and despite any words or code fence around it."""
    start = re.search(r"[{\[]", text)
    try:
        return start and from_json(text[start.start() :], allow_partial=True)
    except ValueError:
        return None


def conformed(value: Any, schema: Schema) -> Any:
    """What the schema allows of `value`, or None. A server may have enforced none of it.

    An object ends before the first required field that it lacks, as if it had been cut short.
    """
    if "const" in schema:
        return None if value is None or value is False else schema["const"]
    if "enum" in schema:
        return next((one for one in schema["enum"] if str(one).lower() == str(value).lower()), None)
    match schema.get("type"), value:
        case "string", str():
            return value.strip()[: schema.get("maxLength")] or None
        case "array", list():
            schemas = [*schema.get("prefixItems", ()), *[schema["items"]] * len(value)]
            items = map(conformed, value[: schema.get("maxItems")], schemas)
            return [item for item in items if item is not None]
        case "object", dict():
            return _conformed_fields(value, schema)
        case ("boolean", bool()) | ("integer", int()) | ("number", int() | float()):
            return value
    return None


def _conformed_fields(value: dict[str, Any], schema: Schema) -> dict[str, Any]:
    fields = {}
    for name, rule in schema["properties"].items():
        if (field := conformed(value.get(name), rule)) is not None:
            fields[name] = field
        elif name in schema["required"]:
            break
    return fields


def _object(fields: Schema) -> Schema:
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"properties": fields, "required": list(fields)}
