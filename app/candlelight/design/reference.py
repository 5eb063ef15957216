"""The manual's list of settings, written from the schema."""

import json
import re
from collections.abc import Iterator

from candlelight.design.explanation import schema
from candlelight.tasks.base import Json
from candlelight.tasks.task import Block

_TYPES = {"string": "text", "integer": "whole number", "boolean": "true, false", "object": "mapping"}


def reference() -> str:
    lines = [
        "# Settings of the study file",
        "",
        "The output of `candlelight study settings`. [The study file](study-file.md) shows them in use.",
        *_section("The top level", schema()),
    ]
    definitions = schema()["$defs"]
    blocks = {name: node for name, node in definitions.items() if name.endswith("Block")}
    shared = Block.model_json_schema() | {"description": "Every block has these.", "required": ["type"]}
    lines += _section("Any block", shared)
    for name, node in blocks.items():
        own = {key: value for key, value in node["properties"].items() if key not in shared["properties"]}
        lines += _section(_title(name), node | {"properties": own})
    for name, node in definitions.items():
        if name not in blocks:
            lines += _section(_title(name), node)
    return "\n".join(lines) + "\n"


def _title(name: str) -> str:
    return re.sub("(?<=.)([A-Z])", r" \1", name).capitalize()


def _section(title: str, node: Json) -> Iterator[str]:
    yield from ["", f"## {title}", "", _flat(node["description"]), ""]
    yield from ["| Setting | Takes | Default | Meaning |", "|---|---|---|---|"]
    for name, setting in node["properties"].items():
        default = "required" if name in node.get("required", ()) else _default(setting)
        meaning = _flat(setting["description"]).replace("|", r"\|")
        yield f"| `{name}` | {_takes(setting)} | {default} | {meaning} |"


def _flat(text: str) -> str:
    return " ".join(text.split())


def _default(setting: Json) -> str:
    value = setting.get("default")
    if value in (None, [], {}) or "$ref" in setting:
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value).replace(chr(34), '')}`"


def _takes(node: Json) -> str:
    if "$ref" in node:
        title = _title(node["$ref"].rpartition("/")[2])
        return f"[{title.lower()}](#{title.lower().replace(' ', '-')})"
    if "anyOf" in node:
        if node["anyOf"][0].get("type") == "number":  # a decimal, which the schema also takes as text
            return _takes(node["anyOf"][0])
        return " or ".join(
            dict.fromkeys(_takes(each) for each in node["anyOf"] if each.get("type") != "null")
        )
    if "enum" in node:
        return ", ".join(f"`{value}`" for value in node["enum"])
    if "oneOf" in node:
        return "[blocks](#any-block)"
    if node["type"] == "array":
        return f"list of {_takes(node['items'])}" if "items" in node else "pairs"
    values = next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))
    if values:
        return f"mapping to {_takes(values)}"
    bounded = "minimum" in node and node.get("maximum", 1e9) < 1e9
    return _TYPES.get(node["type"], "number") + (
        f", {node['minimum']:g} to {node['maximum']:,}" if bounded else ""
    )
