"""Putting chosen problems into a study file. Every other line and comment stays as it was typed."""

from collections.abc import Sequence

from candlelight.core.prospects import Problem, Prospect
from candlelight.design.document import Place
from candlelight.design.editing import Plain


def changes(name: str, problems: Sequence[Problem]) -> list[tuple[Place, Plain | None]]:
    """The edits, in order, that make `problems` the set `name`."""
    listed = [{"name": each.name, "a": _option(each.a), "b": _option(each.b)} for each in problems]
    sources: dict[str, Plain | None] = {"list": listed, "generate": None, "file": None, "classic": None}
    return [(("problems", name, source), value) for source, value in sources.items()]


def _option(prospect: Prospect) -> Plain:
    pairs = [[repr(amount).removesuffix(".0"), repr(chance)] for amount, chance in prospect.pairs()]
    return pairs[0][0] if len(pairs) == 1 else pairs
