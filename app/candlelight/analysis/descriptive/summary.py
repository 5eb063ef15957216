"""Every measure of a table of choices, under each breakdown."""

from dataclasses import dataclass

import numpy as np

from candlelight.analysis.descriptive.breakdown import Breakdown, Row, break_down
from candlelight.analysis.descriptive.measures import measures_of, problem_types, with_true_problems
from candlelight.analysis.twostage.rows import ChoiceTable, as_choices, unsampled
from candlelight.core.choices import Floats, Labels
from candlelight.core.conditions import conditions, varying
from candlelight.core.errors import NotEnoughData

MAX_CONDITIONS = 100


@dataclass(frozen=True)
class Descriptives:
    """Every breakdown but `overall` is split by `type` of problem, since the gap depends on it."""

    overall: Row
    types: Breakdown
    studies: Breakdown | None  # None where there is only one, as for `arms`
    arms: Breakdown | None
    conditions: Breakdown | None  # None unless something other than one of those two varies within a mode
    problems: Breakdown  # within each study and condition
    pooled_problems: Breakdown  # within each study
    # Of the choices that bear on underweighting, the share in problems that both modes met; by type.
    matched: dict[str, float]
    blind: int  # choices from experience with no draw from one of the options, or from both
    unsampled: int  # choices from experience made with no draw at all
    without_sequence: int  # other choices from experience whose order of draws is unknown
    # Per choice.
    values: dict[str, Floats]
    type: Labels


def _matched(problems: Breakdown) -> dict[str, float]:
    one, other = (problems.measures[f"underweighting_{mode}"][0] for mode in ("description", "experience"))
    kind = problems.keys["type"]
    total = np.bincount(kind.codes, one + other)
    both = np.bincount(kind.codes, (one + other) * (one * other > 0))
    return {kind.names[code]: float(both[code] / total[code]) for code in np.flatnonzero(total)}


def describe(choices: ChoiceTable) -> Descriptives:
    """Every descriptive measure of `choices`, which is what `read_choices` gave or anything that it reads."""
    choices = as_choices(choices)
    if not len(choices):
        raise NotEnoughData("There are no choices to describe.")
    choices = with_true_problems(choices)
    values, kind = measures_of(choices), problem_types(choices)

    def by(**keys: Labels) -> Breakdown:
        return break_down(values, choices.participant, keys)

    sampled = ~np.isnan(values["draws"])
    sequenced = 0 if choices.draws is None else np.count_nonzero(np.bincount(choices.draws.row))
    columns = varying(conditions(choices, within="mode", limit=MAX_CONDITIONS))
    levels = {name: choices.column(name) for name in columns}
    pooled = by(study=choices.study, problem=choices.problem, type=kind)
    apart = levels.keys() - {"study"}
    return Descriptives(
        overall=by().row(0),
        types=by(type=kind),
        studies=by(study=choices.study, type=kind) if len(choices.study.present()) > 1 else None,
        arms=by(arm=choices.arm, type=kind) if len(choices.arm.present()) > 1 else None,
        conditions=by(**levels, type=kind) if columns not in ([], ["study"], ["arm"]) else None,
        problems=by(**{"study": choices.study} | levels, problem=choices.problem, type=kind)
        if apart
        else pooled,
        pooled_problems=pooled,
        matched=_matched(pooled),
        blind=int(unsampled(choices).sum()),
        unsampled=int((choices.experience & ~sampled).sum()),
        without_sequence=int(sampled.sum() - sequenced),
        values=values,
        type=kind,
    )
