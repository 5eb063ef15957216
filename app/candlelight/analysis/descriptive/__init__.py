"""How people sampled and chose, with no model: overall, and per type of problem, study, arm and problem."""

from dataclasses import dataclass

import numpy as np

from candlelight.analysis.descriptive.breakdown import Breakdown, Estimate, Row, break_down
from candlelight.analysis.descriptive.measures import measures_of, problem_types, with_true_problems
from candlelight.core.choices import Choices, Floats, Labels
from candlelight.core.errors import NotEnoughData

__all__ = ["Breakdown", "Descriptives", "Estimate", "Row", "describe"]


@dataclass(frozen=True)
class Descriptives:
    """Every breakdown but `overall` is split by `type` of problem, since the gap depends on it."""

    overall: Row
    types: Breakdown
    studies: Breakdown | None  # None where there is only one, as for `arms`
    arms: Breakdown | None
    problems: Breakdown
    unsampled: int  # choices from experience made with no draw at all
    without_sequence: int  # other choices from experience whose order of draws is unknown
    # Per choice.
    values: dict[str, Floats]
    type: Labels


def describe(choices: Choices) -> Descriptives:
    if not len(choices):
        raise NotEnoughData("There are no choices to describe.")
    choices = with_true_problems(choices)
    values, kind = measures_of(choices), problem_types(choices)

    def by(**keys: Labels) -> Breakdown:
        return break_down(values, choices.participant, keys)

    sampled = ~np.isnan(values["draws"])
    sequenced = 0 if choices.draws is None else np.count_nonzero(np.bincount(choices.draws.row))
    return Descriptives(
        overall=by().row(0),
        types=by(type=kind),
        studies=by(study=choices.study, type=kind) if len(choices.study.present()) > 1 else None,
        arms=by(arm=choices.arm, type=kind) if len(choices.arm.present()) > 1 else None,
        problems=by(study=choices.study, problem=choices.problem, type=kind),
        unsampled=int((choices.experience & ~sampled).sum()),
        without_sequence=int(sampled.sum() - sequenced),
        values=values,
        type=kind,
    )
