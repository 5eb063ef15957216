"""Probabilities that people judged after sampling, beside the beliefs that a fit infers."""

import numpy as np
import polars as pl

from candlelight.analysis.models.beliefs import Beliefs, weigh_evidence
from candlelight.analysis.twostage import Fit, OutcomeRule
from candlelight.analysis.twostage.rows import select
from candlelight.core.choices import Choices

# The counts tell apart the trials of someone who met a problem twice.
KEY = ["participant", "problem", "option", "outcome", "times_drawn", "draws"]


def with_inferred(
    judged: pl.DataFrame, choices: Choices, fit: Fit, outcomes: OutcomeRule | None
) -> pl.DataFrame:
    """The rows of `judged` that belong to a fitted choice, with the column `inferred`."""
    rows, _, _ = select(choices, fit.study, fit.arm, "experience", bool(fit.recency))
    evidence = weigh_evidence(rows, Beliefs(fit.prior or "diffuse", outcomes, fit.recency))
    mass = evidence.at(fit.estimates)
    slot, option, row = np.nonzero(~np.isnan(rows.outcomes.T))
    amount = rows.outcomes[row, option, slot]
    # Some outcome rules add slots to an option, so an outcome is found by its amount.
    own = np.where(evidence.outcomes[:, option, row] == amount, mass[:, option, row], 0).sum(axis=0)
    inferred = pl.DataFrame(
        {
            "participant": np.array(rows.participant.names)[rows.participant.codes[row]],
            "problem": np.array(rows.problem.names)[rows.problem.codes[row]],
            "option": np.array(["A", "B"])[option],
            "outcome": amount,
            "times_drawn": rows.counts[row, option, slot],
            "draws": rows.counts.sum(axis=2)[row, option],
            "inferred": own / mass.sum(axis=0)[option, row],
        }
    )
    alike = judged.drop_nulls("probability").cast({name: inferred.schema[name] for name in KEY})
    return alike.join(inferred.group_by(KEY).mean(), on=KEY, maintain_order="left")
