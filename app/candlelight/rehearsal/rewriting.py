"""Putting chosen problems into a study file's text. Everything else stays as it was typed."""

import json
from collections.abc import Mapping, Sequence

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from candlelight import design
from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import Problem, Prospect


def write_problems(source: str, files: Mapping[str, bytes], name: str, problems: Sequence[Problem]) -> str:
    """`source` with `problems` as the set `name`. What gave that set before stays as a comment."""
    before = design.load(source, files)
    problem_set = _child(_child(YAML(typ="safe", pure=True).compose(source), "problems"), name)
    given = [pair for pair in problem_set.value if pair[0].value != "<<"] if problem_set else []
    refusal = f"The problem set '{name}' must be written out under 'problems', without an anchor or an alias."
    if not given:
        raise InvalidInput(refusal)
    first = given[0][0].start_mark
    start, end = first.index, _end(given[-1][1])
    old = source[start:end].rstrip()
    indent = " " * (2 + first.column)
    lines = [
        "list: [",
        f"{indent}# Chosen for their information, in place of:",
        *(f"{indent}#   {line.removeprefix(' ' * first.column)}".rstrip() for line in old.splitlines()),
        *(f"{indent}{_listed(problem)}," for problem in problems),
        f"{indent}]",
    ]
    line_end = "\r\n" if "\r\n" in source else "\n"
    rewritten = source[:start] + line_end.join(lines) + source[start + len(old) :]
    try:
        after = design.load(rewritten, files)
    except InvalidInput as error:
        raise InvalidInput(f"With these problems the study file would not be valid: {error}") from None
    if after.problems != before.problems | {name: list(problems)}:
        raise InvalidInput(refusal)
    return rewritten


def _child(node: Node | None, name: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for key, value in pairs if key.value.strip() == name), None)


def _end(node: Node) -> int:
    """Where its last value ends. A block's own end mark lies past any comments that follow it."""
    while not (isinstance(node, ScalarNode) or getattr(node, "flow_style", False)):
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _listed(problem: Problem) -> str:
    name = json.dumps(problem.name, ensure_ascii=False)
    return f"{{name: {name}, a: {_option(problem.a)}, b: {_option(problem.b)}}}"


def _option(prospect: Prospect) -> str:
    pairs = [(repr(amount).removesuffix(".0"), repr(chance)) for amount, chance in prospect.pairs()]
    return pairs[0][0] if len(pairs) == 1 else f"[{', '.join(f'[{x}, {p}]' for x, p in pairs)}]"
