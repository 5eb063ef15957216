"""A study file as a tree of labelled parts, made from its JSON Schema. A new task needs nothing here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, get_args

from candlelight.core.errors import InvalidInput
from candlelight.core.model import FormHints
from candlelight.design.builder import problem_table
from candlelight.design.document import Place, YamlDocument, place_name
from candlelight.design.editing import as_typed, on_one_line
from candlelight.design.explanation import schema, variants
from candlelight.design.loading import IMAGE_TYPES, block_names
from candlelight.tasks.base import Json

Holder = Literal["group", "list", "named", "absent", "wordings", "problem set"]
Control = Holder | Literal["line", "text", "lines", "choice", "choices", "switch", "option", "brackets"]

_HOLDERS = get_args(Holder)
_LONGEST_LINE = 5000  # settings that allow more are Markdown
MISFIT = "The form does not fit the study file. Reload the page."


@dataclass(eq=False)
class FormPart:
    """A setting, or a group or list of them."""

    place: Place
    control: Control
    label: str
    help: str = ""
    value: Any = None
    default: Any = None
    hints: FormHints = field(default_factory=FormHints)
    options: dict[str, str] = field(default_factory=dict)  # words by value
    required: bool = False
    removable: bool = False
    applies: bool = True
    markdown: bool = False
    decimal: bool = False  # whether it takes a number with decimals
    least: int = 0  # items, in a list
    parent: "FormPart | None" = field(default=None, repr=False)
    parts: list["FormPart"] = field(default_factory=list)

    @property
    def key(self) -> str:
        return place_name(self.place)

    @property
    def name(self) -> str | int:
        return self.place[-1]

    @property
    def nested(self) -> bool:
        return self.control in _HOLDERS

    @property
    def noun(self) -> str:
        """What is added to it."""
        return self.hints.get("noun") or self.label.lower().removesuffix("s")

    @property
    def shown(self) -> list[str]:
        """What the control holds, and so what the browser sends if it is left alone."""
        held = self.default if self.value is None else self.value
        if self.control == "choices":
            return [option for option in self.options if option in (held or ())]
        if self.control == "switch":
            return ["true" if str(held).lower() in ("true", "yes", "on", "y", "t", "1") else "false"]
        if self.control == "choice":
            return [(held or "").strip()]
        if self.control == "lines":
            return ["\n".join(filter(None, self.value or ()))]
        if self.control == "option":
            return [problem_table.cell_text(self.value)]
        if self.control == "brackets" and not isinstance(self.value, str | None):
            return [on_one_line(self.value)]
        return [(self.value or "").strip()]

    @property
    def placeholder(self) -> str:
        """What holds while it is empty."""
        return self.hints.get("empty") or (self.default if isinstance(self.default, str) else "")

    @property
    def reading(self) -> str:
        """Its value in words."""
        if self.control == "switch":
            return "yes" if self.shown == ["true"] else "no"
        if self.control in ("choice", "choices"):
            return ", ".join(self.options.get(each, each) for each in self.shown) or self.placeholder
        return self.shown[0].replace("\n", "; " if self.control == "lines" else " ") or self.placeholder

    def child(self, name: str | int) -> "FormPart | None":
        return next((part for part in self.parts if part.name == name), None)

    def __getitem__(self, name: str | int) -> "FormPart":
        if (part := self.child(name)) is None:
            raise KeyError(name)
        return part

    def nearest(self, place: Place) -> "FormPart":
        """The innermost part on the way to `place`."""
        inner = self.child(place[0]) if place else None
        return self if inner is None else inner.nearest(place[1:])

    def find(self, key: str) -> "FormPart | None":
        return next((part for part in self.walk() if part.key == key), None)

    def holds(self, *keys: str) -> bool:
        return any(f"{key}.".startswith((f"{self.key}.", f"{self.key}[")) for key in keys)

    def walk(self) -> Iterator["FormPart"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def path(self) -> list["FormPart"]:
        """From the top level down to this part."""
        return [*self.parent.path(), self] if self.parent else []


def build(source: str, files: Sequence[str] = ()) -> FormPart:
    """The form for the study file `source`, which need not be valid. `files` names its attachments.

    Callers share it, and must not change it.
    """
    return _built(source, tuple(files))


@lru_cache(maxsize=4)
def _built(source: str, files: tuple[str, ...]) -> FormPart:
    data = YamlDocument(source).data
    try:
        form = _PartReader(data, files).part(schema(), (), data)
        for part, name in zip(form["blocks"].parts, block_names(data.get("blocks") or []), strict=True):
            part["name"].default = name
        return form
    except (AttributeError, KeyError, TypeError):
        # The form's own edits keep a valid file's shape, whatever they do to its values.
        raise InvalidInput(MISFIT) from None


def block_kinds() -> dict[str, tuple[str, str]]:
    """The name and the description of each type of block."""
    mapping = schema()["properties"]["blocks"]["items"]["discriminator"]["mapping"]
    shapes = {kind: variants({"$ref": reference})[0] for kind, reference in mapping.items()}
    return {kind: (_kind_label(kind, shape), _help(shape)) for kind, shape in shapes.items()}


def _kind_label(kind: str, shape: Json) -> str:
    """A block class that gives no title has its class name there."""
    return _plain_name(kind) if re.fullmatch(r"\w+Block", shape["title"]) else str(shape["title"])


def _plain_name(name: str) -> str:
    return name.replace("_ms", " (ms)").replace("_", " ").replace("-", " ").capitalize()


def _help(node: Json) -> str:
    return " ".join(node.get("description", "").split())


def _shapes(node: Json) -> list[Json]:
    return [shape for shape in variants(node) if shape.get("type") != "null"] or [{}]


def _without_zeros(default: Any) -> Any:
    """A default as a person would type it: 1, and not 1.0."""
    if isinstance(default, list):
        return list(map(_without_zeros, default))
    if isinstance(default, dict):
        return {key: _without_zeros(value) for key, value in default.items()}
    return default and re.sub(r"^(-?\d+)\.0$", r"\1", default)


def _fitting(shapes: list[Json], value: object) -> Json:
    """A setting that may be a list shows as one. One that may be a group or a number follows its value."""
    lists = (each for each in shapes if each.get("type") == "array")
    alike = (each for each in shapes if (each.get("type") == "object") == isinstance(value, dict))
    return next(lists, None) or next(alike, shapes[0])


class _PartReader:
    def __init__(self, data: Json, files: Sequence[str]) -> None:
        blocks = data.get("blocks") or []
        named = zip(block_names(blocks), blocks, strict=True)
        pictures = [name for name in files if name.lower().endswith(tuple(IMAGE_TYPES))]
        self.offered: dict[str, Sequence[str]] = {
            "arm": [arm.get("name") for arm in data.get("arms") or [{"name": "main"}]],
            "problem set": list(data.get("problems") or ()),
            "part": [block.get("part") for block in blocks],
            "sampling block": [name for name, block in named if block["type"] == "sampling"],
            "picture": pictures,
            "spreadsheet": [name for name in files if name not in pictures],
        }

    def part(self, node: Json, place: Place, value: Any, parent: FormPart | None = None) -> FormPart:
        name = str(place[-1]) if place else ""
        # Pydantic makes up a title from the name where a setting has none.
        title = node.get("title", "")
        label = title if title and title != name.replace("_", " ").title() else _plain_name(name)
        if "discriminator" in node:
            node = {"$ref": node["discriminator"]["mapping"][value["type"]]}
            label = _kind_label(value["type"], variants(node)[0])
        shapes, hints = _shapes(node), node.get("x-form", {})
        shape = _fitting(shapes, node.get("default") if value is None else value)
        part = FormPart(place, "line", label, _help(node) or _help(shape), value, hints=hints, parent=parent)
        default = as_typed(node.get("default"))
        part.default = _without_zeros(default)
        if hints.get("control") == "option":
            part.control = "option"
        elif shape.get("type") == "object":
            self._fill_group(part, shape, optional="default" in node and default is None)
        elif shape.get("type") == "array":
            self._fill_list(part, shape)
        elif "enum" in shape or "refers" in hints:
            self._offer(part, shape, [value])
            # Where a number may stand in place of a name, the names are only suggestions.
            part.control = "choice" if len(shapes) == 1 else "line"
        elif shape.get("type") == "boolean":
            part.control = "switch"
        elif shape.get("maxLength", 0) > _LONGEST_LINE or "\n" in (value or "").strip():
            part.control, part.markdown = "text", shape.get("maxLength", 0) > _LONGEST_LINE
        else:
            part.options, part.decimal = hints.get("options", {}), shape.get("type") == "number"
        return part

    def _offer(self, part: FormPart, shape: Json, chosen: Sequence[str | None]) -> None:
        """A choice that is no longer on offer stays visible, so that it can be undone."""
        refers = part.hints.get("refers", "")
        if refers == "option" and part.parent:
            names = (part.parent.value or {}).get("options") or ()
        else:
            names = as_typed(shape.get("enum")) or self.offered.get(refers, ())
        words = part.hints.get("options", {})
        part.options = {
            name: words.get(name, name) for name in map(str.strip, filter(None, [*names, *chosen]))
        }

    def _fill_group(self, group: FormPart, shape: Json, *, optional: bool) -> None:
        if optional and group.value is None:
            group.control = "absent"
            return
        group.control, group.removable, values = "group", optional, group.value or {}
        if "properties" in shape:
            for name, node in shape["properties"].items():
                if "const" not in node:
                    part = self.part(node, (*group.place, name), values.get(name), group)
                    part.required = name in shape.get("required", ())
                    group.parts.append(part)
            for part in group.parts:
                part.applies = _applies(part, group)
            return
        node = next(iter(shape.get("patternProperties", {}).values()), None) or shape["additionalProperties"]
        node = node if isinstance(node, dict) else {}
        keys = shape.get("propertyNames", {}).get("enum") or group.hints.get("options")
        defaults = group.default or {}
        if group.hints.get("control") == "wordings":
            group.control = "wordings"
        elif not (keys or defaults):
            group.control = "named"
        for key in dict.fromkeys([*(defaults or keys or ()), *values]):
            part = self.part(node, (*group.place, key), values.get(key), group)
            part.label = group.hints.get("options", {}).get(key) or (
                _plain_name(key) if group.control == "group" else key
            )
            part.removable = group.control == "named"
            if isinstance(defaults.get(key), str):
                part.default = defaults[key]
            if group.hints.get("control") == "problem set":
                part.control = "problem set"
            group.parts.append(part)

    def _fill_list(self, part: FormPart, shape: Json) -> None:
        node, part.least = shape.get("items", {"type": "array"}), shape.get("minItems", 0)
        item = _shapes(node)[0]
        if "enum" in item or "refers" in part.hints:
            part.control = "choices"
            self._offer(part, item, part.value or [])
        elif "discriminator" in item or item.get("type") == "object":
            part.control = "list"
            # A setting that takes one item or a list of them always shows as a list.
            items = [part.value] if isinstance(part.value, dict) else part.value or ()
            for index, value in enumerate(items):
                inner = self.part(node, (*part.place, index), value, part)
                if "discriminator" not in item:
                    inner.label = f"{part.noun.capitalize()} {index + 1}"
                inner.removable = True
                part.parts.append(inner)
        else:
            part.control = "brackets" if item.get("type") == "array" else "lines"


def _applies(part: FormPart, group: FormPart) -> bool:
    if part.hints.get("refers") == "arm" and len(part.options) < 2 and not part.value:
        return False
    for name, wanted in part.hints.get("when", {}).items():
        held = group[name].shown[0]
        if bool(held) != wanted if isinstance(wanted, bool) else held not in wanted:
            return False
    return True
