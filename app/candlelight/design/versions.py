"""A frozen version with the files that it was made from."""

import base64
import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from candlelight.core.prospects import Problem
from candlelight.design import editing
from candlelight.design.document import YamlDocument
from candlelight.design.study import Design
from candlelight.documents.tabular import inert


@dataclass(frozen=True)
class Snapshot:
    """A study file, and the design that it gave with its attachments of that time."""

    source: str
    design: Design

    def spreadsheets(self) -> dict[str, str]:
        """The file's name, for each problem set that comes from one."""
        sets = YamlDocument(self.source).data.get("problems") or {}
        return {name: each["file"].strip() for name, each in sets.items() if each.get("file")}

    def pictures(self) -> dict[str, bytes]:
        """Each picture by name, as it was attached."""
        return {name: base64.b64decode(data.partition(",")[2]) for name, data in self.design.images.items()}

    def with_files(self, kept: Mapping[str, bytes]) -> tuple[str, dict[str, bytes]]:
        """A study file and its attachments, which together give this design again.

        `kept` has the version's own spreadsheets. One that was not kept is written out from the problems.
        """
        source, files = self.source, {**kept, **self.pictures()}
        for name, file in self.spreadsheets().items():
            if file not in kept:
                rebuilt = f"{name}-as-opened.csv"
                files[rebuilt] = _as_csv(self.design.problems[name])
                source = editing.put(source, ("problems", name, "file"), rebuilt)
        return source, files


def _as_csv(problems: Sequence[Problem]) -> bytes:
    rows = [
        {"problem": inert(problem.name)}
        | {
            f"{letter}_{part}{slot}": value
            for letter, option in zip("ab", problem.options, strict=True)
            for slot, pair in enumerate(option.pairs(), 1)
            for part, value in zip("xp", pair, strict=True)
        }
        for problem in problems
    ]
    out = io.StringIO()
    writer = csv.DictWriter(out, list(dict.fromkeys(column for row in rows for column in row)))
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue().encode("utf-8-sig")
