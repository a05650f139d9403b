"""The picker's controls, one for each trait of `Appearance`; see assets/app/picker.js."""

from fairycraft.book.appearance import Appearance
from fairycraft.painting.species import breeds
from fairycraft.paths import asset_table
from fairycraft.ui.parts import Json


def groups() -> list[Json]:
    """A trait that assets/picker.toml does not place goes in its last group."""
    table, schemas = asset_table("picker.toml"), Appearance.model_json_schema()["properties"]
    listed = table["groups"]
    placed = {trait for group in listed for trait in group["traits"]}
    listed[-1]["traits"] += [trait for trait in schemas if trait not in placed]
    return [
        group
        | {"traits": [_control(one, schemas[one]["anyOf"][0], table) for one in group["traits"]]}
        for group in listed
    ]


def _control(trait: str, schema: Json, table: Json) -> Json:
    label = table["labels"].get(trait, trait.replace("_", " ").capitalize())
    control = {"trait": trait, "label": label}
    if "enum" in schema:
        return control | {"options": {value: value for value in schema["enum"]}}
    if schema["type"] == "boolean":
        return control | {"options": {"true": "yes", "false": "no"}}
    if "pattern" in schema:
        return control | {"swatches": table["swatches"][table["palettes"].get(trait, "cloth")]}
    # A breed is suggested by its species.
    words = {"species": {"": sorted(breeds())}, "breed": breeds()}
    return control | {"words": words.get(trait, {}), "most": schema["maxLength"]}
