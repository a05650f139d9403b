"""Patterns and schemas, put in the part of JSON Schema that servers can enforce."""

import re
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, Self

from pydantic_core import from_json

from fairycraft.llm.protocol import Schema

_LITERAL = re.compile(r"(?:(?:\\\W|[^\\\[\](){}.*+?|^$])(?![*+?{]))*")
_COUNT = re.compile(r"\{(\d+),(\d+)\}\Z")
_FURTHER = "others"
_EMPTY: dict[str, type] = {
    "string": str,
    "array": list,
    "boolean": bool,
    "integer": int,
    "number": float,
}


@dataclass(frozen=True)
class Form:
    """A pattern of several lines, as an object with a field for each line that is not dictated."""

    lines: list[tuple[str, str]]  # each one's literal beginning and its field, if it has one
    schema: Schema

    @classmethod
    def of(cls, pattern: str) -> Self:
        lines = []
        fields: dict[str, Schema] = {}
        for number, line in enumerate(pattern.split("\n"), 1):
            literal = _LITERAL.findall(line)[0]
            start = re.sub(r"\\(\W)", r"\1", literal)
            name = "" if literal == line else start.strip(" .:") or f"line {number}"
            if name:
                fields[name] = {"type": "string", "minLength": 1}
                if count := _COUNT.search(line):
                    least, most = int(count[1]) + 1, int(count[2])
                    fields[name] = {"type": "string", "minLength": least, "maxLength": most}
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
    """An array with `prefixItems` becomes an object, since servers ignore them beside `items`.

    Any other stays an array: asked only for the "others", a model lists none.
    """
    if not schema.get("prefixItems"):
        return {name: rule for name, rule in schema.items() if name != "prefixItems"}
    fields = {str(n): item for n, item in enumerate(schema["prefixItems"], 1)}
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

    An object keeps its valid fields. An array has every one of its `prefixItems`, in place.
    """
    if "const" in schema:
        return None if value is None or value is False else schema["const"]
    if "enum" in schema:
        return next((one for one in schema["enum"] if str(one).lower() == str(value).lower()), None)
    match schema.get("type"), value:
        case "string", str():
            return value.strip()[: schema.get("maxLength")] or None
        case "array", list():
            return _conformed_items(value, schema)
        case "object", dict():
            rules = schema["properties"].items()
            fields = {name: conformed(value.get(name), rule) for name, rule in rules}
            return {name: field for name, field in fields.items() if field is not None} or None
        case ("boolean", bool()) | ("integer", int()) | ("number", int() | float()):
            return value
    return None


def _conformed_items(values: list[Any], schema: Schema) -> list[Any]:
    """Of the items after the `prefixItems`, one that lacks a required field is dropped."""
    rules, further = schema.get("prefixItems", ()), schema["items"]
    placed = map(_completed, chain(values, repeat(None)), rules)
    others = (conformed(value, further) for value in values[len(rules) :])
    required = further.get("required", ())
    whole = (one for one in others if one is not None and all(name in one for name in required))
    return [*placed, *whole][: schema.get("maxItems")]


def _completed(value: Any, schema: Schema) -> Any:
    """Never None. What is missing or invalid is left empty, or is the first of its choices."""
    if "const" in schema:
        return schema["const"]
    if schema.get("type") != "object":
        empty = schema["enum"][0] if "enum" in schema else _EMPTY[schema["type"]]()
        return conformed(value, schema) or empty
    rules = schema["properties"]
    given = value if isinstance(value, dict) and not _is_about_another(value, rules) else {}
    required = {name: _completed(given.get(name), rules[name]) for name in schema["required"]}
    return (conformed(given, schema) or {}) | required


def _is_about_another(value: dict[str, Any], rules: dict[str, Schema]) -> bool:
    """Whether it has other words in a dictated field, such as another character's name."""
    dictated = {
        name: one["const"] for name, one in rules.items() if isinstance(one.get("const"), str)
    }
    return any(
        str(value.get(name, text)).casefold() != text.casefold() for name, text in dictated.items()
    )


def _object(fields: Schema) -> Schema:
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"properties": fields, "required": list(fields)}
