"""Everything that a reader of the paper needs: data, frozen designs, report, and how to recompute it."""

from importlib.metadata import version
from pathlib import Path

from candlelight.files.dataset import Dataset
from candlelight.files.formats import csv
from candlelight.files.formats.registry import Format

DATA, DESIGN, REPORT = "data", "design", "report"
_README = """\
# {title}

{simulated}Made with Candlelight {version}.

| Path | Holds |
|---|---|
| `data/` | The answers as tidy CSV. `codebook.csv` describes every column. |
| `design/` | Each frozen version: the study file (`.yaml`), and with its problems and pictures (`.json`). |
| `report/` | `report.html`, its numbers in `results.json`, and each table and figure as files. |
| `export.json` | When the data were read, and the SHA-256 of every file. |

Tables whose names end in `_left_out` hold the answers of people who did not finish or were excluded.
`participants.csv` says who they are, and why.

## Recompute every number

Install Candlelight {version}, and in this folder run:

    candlelight verify .

It checks the files, computes the report again from `data/` and `design/` alone, and compares the two.
"""


def write(dataset: Dataset, folder: Path) -> None:
    csv.write(dataset, folder / DATA)
    for name in (DESIGN, REPORT):
        (folder / name).mkdir()
    for design in dataset.designs:
        (folder / DESIGN / f"{design.name}.yaml").write_bytes(design.source.encode())
        (folder / DESIGN / f"{design.name}.json").write_bytes(design.resolved.encode())
    for name, content in dataset.report(folder).items():
        (folder / REPORT / name).write_bytes(content)
    simulated = f"**{dataset.simulated}** " if dataset.simulated else ""
    readme = _README.format(title=dataset.title, simulated=simulated, version=version("candlelight"))
    (folder / "README.md").write_bytes(readme.encode())


FORMAT = Format(
    "Archive",
    "The data, the frozen design, the report, and the command that recomputes every number in it. It is "
    "quickest to make once the Results tab is up to date.",
    write,
    shows_results=True,
)
