"""Joins two people's edits of the same study file."""

from difflib import SequenceMatcher, unified_diff
from typing import NamedTuple


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[str]

    def clashes(self, other: "_Edit") -> bool:
        # Added lines belong to whatever is next to them, so they clash with an edit that merely touches.
        reach = len(self.lines) != self.end - self.start or len(other.lines) != other.end - other.start
        return self.start < other.end + reach and other.start < self.end + reach


def merge(base: str, mine: str, theirs: str) -> tuple[str, bool]:
    """Both edits of `base`, and whether they clashed. Where they did, the result has mine."""
    lines = base.split("\n")
    own = _edits(lines, mine)
    others = [edit for edit in _edits(lines, theirs) if edit not in own]
    kept = [edit for edit in others if not any(map(edit.clashes, own))]
    for edit in sorted(own + kept, reverse=True):
        lines[edit.start : edit.end] = edit.lines
    return "\n".join(lines), len(kept) < len(others)


def difference(before: str, after: str) -> list[str]:
    """Lines that start with +, - or a space, and @ where unchanged ones are left out."""
    return list(unified_diff(before.splitlines(), after.splitlines(), n=2, lineterm=""))[3:]


def _edits(base: list[str], edited: str) -> list[_Edit]:
    lines = edited.split("\n")
    steps = SequenceMatcher(None, base, lines).get_opcodes()
    return [
        _Edit(start, end, lines[first:last]) for step, start, end, first, last in steps if step != "equal"
    ]
