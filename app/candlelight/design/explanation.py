"""The study file's JSON Schema, and Pydantic's errors reworded with its help."""

import re
from functools import cache

from pydantic_core import ErrorDetails

from candlelight.core.wording import suggest
from candlelight.design.document import Place
from candlelight.design.settings import StudyFile
from candlelight.tasks import block_classes
from candlelight.tasks.base import Json
from candlelight.tasks.task import Objection

_PLAIN = {
    "string_type": "this must be text. Put it in quotation marks if it has a colon or starts with [ or {.",
    "list_type": "this must be a list: [a, b], or lines that start with a dash.",
    "int_parsing": "this must be a whole number.",
    "float_parsing": "this must be a number, with a decimal point and no unit.",
    "decimal_parsing": "this must be a number, with a decimal point and no unit.",
    "bool_parsing": "this must be true or false.",
    "union_tag_not_found": "a block needs a 'type'.",
} | dict.fromkeys(
    ["model_type", "dict_type", "model_attributes_type"],
    "this must be 'setting: value' lines, indented under it.",
)


@cache
def schema() -> Json:
    document: Json = {
        "$schema": "https://json-schema.org/draft/2020-12/schema"
    } | StudyFile.model_json_schema()
    for block in block_classes():
        document["$defs"][block.__name__]["required"].remove("name")  # filled in on loading
    return document


def variants(node: Json) -> list[Json]:
    if "$ref" in node:
        return [schema()["$defs"][node["$ref"].rpartition("/")[2]]]
    return (
        [variant for branch in node["anyOf"] for variant in variants(branch)] if "anyOf" in node else [node]
    )


def _child(node: Json, part: str | int) -> Json | None:
    if isinstance(part, int):
        return node.get("items")
    if "discriminator" in node:
        return {"$ref": node["discriminator"]["mapping"][part]}
    if "properties" in node:
        return node["properties"].get(part)  # type: ignore[no-any-return]
    return next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))


def _nodes_at(place: Place) -> list[Json]:
    nodes = [schema()]
    for part in place:
        nodes = [variant for node in nodes if (child := _child(node, part)) for variant in variants(child)]
    return nodes


def explain(error: ErrorDetails) -> Objection:
    """The place of `error` in the study file, and what is wrong there."""
    place, message = _reworded(error)
    if error["loc"][:1] == ("blocks",) and len(error["loc"]) > 2:
        place = place[:2] + place[3:]  # Pydantic puts the block's type after its position
    return place, message


def _reworded(error: ErrorDetails) -> Objection:
    place, kind, context = error["loc"], error["type"], error.get("ctx", {})
    if kind == "extra_forbidden":
        if error["input"] is None:
            return place, "there is no such setting. If it is part of a text with a comma, quote that text."
        known = [name for node in _nodes_at(place[:-1]) for name in node.get("properties", ())]
        return place, f"there is no such setting here. {suggest(place[-1], known)}"
    if kind == "missing":
        return place, f"'{place[-1]}' is missing."
    if kind in ("literal_error", "union_tag_invalid"):
        expected = re.findall(r"'(.*?)'", context.get("expected") or context["expected_tags"])
        given = context.get("tag", error["input"])
        where = (*place, "type") if "tag" in context else place
        return where, f"'{str(given)[:60]}' is not possible here. {suggest(given, expected)}"
    if kind == "string_pattern_mismatch":
        allowed = (
            "lower-case letters, digits and hyphens" if place == ("slug",) else "letters, digits and . _ -"
        )
        return place, f"use only {allowed}."
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "this must")
    message = re.sub(r"^(String|List|Dictionary) should", "this must", message).replace(
        " after validation", ""
    )
    return place, _PLAIN.get(kind, message if message.endswith((".", "?")) else f"{message}.")
