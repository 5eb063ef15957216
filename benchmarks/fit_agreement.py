"""Candlelight's fits beside those printed by Aydogan (2017): the tables of docs/agreement.md.

    python benchmarks/fit_agreement.py FOLDER

The folder holds the two data sets and expected.json, which lists the fits and the paper's figures.
"""

import functools
import itertools
import json
import sys
from pathlib import Path

from candlelight.analysis import twostage
from candlelight.core.wording import stars
from candlelight.files.choices import read_choices


def column(entry, choices):
    """Each figure as ours, then the paper's in brackets."""
    fit = twostage.fit(choices, **{key: entry[key] for key in ("study", "mode", "prior", "outcomes")})
    marks = {}
    if fit.mode == "experience":
        gap = twostage.gap_test(twostage.fit(choices, study=fit.study, mode="description"), fit)
        marks = {name: stars(test.p) for name, test in gap.parameters.items()}
    if "c" in fit.parameters:
        marks["c"] = stars(twostage.c_test(choices, study=fit.study, outcomes=fit.outcomes).p)
    ours = fit.estimates | {"log_likelihood": fit.log_likelihood, "bic": fit.bic}
    cells = {
        name: f"{value:.3f}{marks.get(name, '')} ({entry['paper'][name]})" for name, value in ours.items()
    }
    label = ", ".join(filter(None, [fit.prior or "description", fit.outcomes != "seen" and fit.outcomes]))
    return label, {name: cell.replace("*", r"\*") for name, cell in cells.items()}


def main(folder):
    read = functools.cache(read_choices)
    entries = [entry for entry in json.loads((folder / "expected.json").read_text()) if entry.get("paper")]
    labels = {**twostage.SYMBOLS, "log_likelihood": "LL", "bic": "BIC"}
    for (file, study), group in itertools.groupby(entries, lambda entry: (entry["file"], entry["study"])):
        columns = dict(column(entry, read(folder / file)) for entry in group)
        print(f"### {Path(file).stem}, {study or 'pooled'}\n")
        print(f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
        for name, label in labels.items():
            if any(name in cells for cells in columns.values()):
                print(f"| {label} | {' | '.join(cells.get(name, '') for cells in columns.values())} |")
        print()


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
