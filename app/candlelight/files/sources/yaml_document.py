"""YAML that people write, as plain data, with the line of every setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import yaml
from yaml import MappingNode, Node, SequenceNode

from candlelight.core.errors import InvalidInput, TooLarge
from candlelight.files.sources.encoding import as_utf8

MAX_CHARACTERS = 300_000
MAX_BYTES = 4 * MAX_CHARACTERS
MAX_DEPTH = 20
# Aliases count each time they are used.
MAX_VALUES = 100_000
MAX_TEXT = 1_000_000
_MISTAKES_SHOWN = 20
_TOO_DEEP = f"settings are nested over {MAX_DEPTH} deep."

Place = tuple[str | int, ...]


def yaml_text(name: str, content: bytes) -> str:
    """The text of the file `name`, of which it is enough to read one byte more than `MAX_BYTES`."""
    if len(content) > MAX_BYTES:
        raise TooLarge(f"{name} is over {MAX_CHARACTERS:,} characters, which is the limit.")
    if b"\0" in (text := as_utf8(content)):
        raise InvalidInput(f"{name} is not text. Save it as UTF-8.")
    return text.decode()


def place_name(place: Place) -> str:
    """As in "blocks[2].rule", counting from 1."""
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part[:60]}" for part in place)
    return "".join(parts).removeprefix(".")


@dataclass(frozen=True)
class Mistake:
    line: int
    place: str
    message: str

    def __str__(self) -> str:
        return f"line {self.line}{', ' if self.place else ''}{self.place}: {self.message}"


class YamlError(InvalidInput):
    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        self.mistakes = sorted(dict.fromkeys(mistakes), key=lambda mistake: mistake.line)[:_MISTAKES_SHOWN]
        super().__init__(self.mistakes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.mistakes))


def _refuse(line: int, message: str) -> YamlError:
    return YamlError([Mistake(line, "", message)])


class PlainYaml:
    """Scalars stay as typed, so that an answer such as `1.50`, `007` or `no` is not rewritten.

    The models turn them into numbers where a number is meant.
    """

    not_a_mapping = "this is not a list of 'setting: value' lines."

    def __init__(self, source: str) -> None:
        self._lines: dict[Place, int] = {}
        self._values = self._text = 0
        root = compose(normalize("NFC", source))
        if not isinstance(root, MappingNode):
            raise _refuse(1, self.not_a_mapping)
        self.data: dict[str, Any] = self._plain(root, ())

    def mistake(self, place: Place, message: str) -> Mistake:
        """At the deepest part of `place` that the file has. Parts that it lacks are passed over."""
        found: Place = ()
        for part in place:
            if (*found, part) in self._lines:
                found = (*found, part)
        return Mistake(self._lines.get(found, 1), place_name(found), message)

    def _plain(self, node: Node, place: Place, depth: int = 0) -> Any:
        line = node.start_mark.line + 1
        self._lines.setdefault(place, line)
        self._values += 1
        if depth > MAX_DEPTH or self._values > MAX_VALUES or self._text > MAX_TEXT:
            raise _refuse(
                line,
                f"with its aliases written out, the file passes the limit of {MAX_VALUES:,} values, "
                f"{MAX_TEXT:,} characters or {MAX_DEPTH} levels.",
            )
        if not str(node.tag).startswith("tag:yaml.org,2002:"):
            raise _refuse(line, "text that starts with ! needs quotation marks around it.")
        if isinstance(node, SequenceNode):
            return [self._plain(item, (*place, index), depth + 1) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._mapping(node, place, depth + 1)
        self._text += len(node.value)
        if "\0" in node.value:
            raise _refuse(line, "this escape does not stand for a character that can be shown.")
        return None if node.tag == "tag:yaml.org,2002:null" else node.value

    def _mapping(self, node: MappingNode, place: Place, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value in node.value:
            line = key_node.start_mark.line + 1
            key = self._plain(key_node, place, depth)
            if not isinstance(key, str):
                raise _refuse(line, "a setting needs a name. Text that starts with { needs quotation marks.")
            if key in own:
                raise _refuse(line, f"'{key[:60]}' is set twice. Remove one.")
            if key == "<<" and isinstance(value, MappingNode):
                merged |= self._plain(value, place, depth)
                continue
            self._lines[(*place, key)] = line
            own[key] = self._plain(value, (*place, key), depth)
        # An empty setting takes its default. In {braces} it is kept: it is often the rest of a text.
        return {key: value for key, value in (merged | own).items() if value is not None or node.flow_style}


def compose(source: str) -> Node | None:
    if len(source) > MAX_CHARACTERS:
        raise _refuse(1, f"the file is over {MAX_CHARACTERS:,} characters. Put long lists in a spreadsheet.")
    try:
        # libyaml composes by recursion, which deep nesting would crash, so its events are counted first.
        depth = values = 0
        for event in yaml.parse(source, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            values += isinstance(event, yaml.NodeEvent)
            line = event.start_mark.line + 1 if event.start_mark else 1
            if depth > MAX_DEPTH:
                raise _refuse(line, _TOO_DEEP)
            if values > MAX_VALUES:
                advice = "Put long lists in a spreadsheet."
                raise _refuse(line, f"the file has over {MAX_VALUES:,} values. {advice}")
        root: Node | None = yaml.compose(source, yaml.CSafeLoader)
    except (yaml.YAMLError, UnicodeError) as error:
        raise _refuse(*_syntax(error, source)) from None
    return root


def _syntax(error: Exception, source: str) -> tuple[int, str]:
    mark = getattr(error, "problem_mark", None)
    before = source.encode(errors="replace")[: getattr(error, "position", 0)]
    line = 1 + (mark.line if mark else before.count(b"\n"))
    problem = str(getattr(error, "problem", None) or error).splitlines()[0][:200]
    if "nesting depth" in problem:  # libyaml reads ahead, so its own limit may be met before ours
        return line, _TOO_DEEP
    if mark and source[mark.index : mark.index + 1] == "\t":
        return line, "YAML does not allow tabs here. Indent with spaces."
    opened = getattr(error, "context_mark", None)
    since = f" (in what starts on line {opened.line + 1})" if opened and opened.line + 1 != line else ""
    advice = "Check the indentation, and put quotation marks around text that has a colon."
    return line, f"this is not valid YAML: {problem}{since}. {advice}"
