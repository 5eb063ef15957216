"""Choice probabilities at given parameters, each of which may differ from row to row."""

from collections.abc import Iterable, Sequence

import numpy as np

from candlelight.analysis.twostage.beliefs import (
    Beliefs,
    OutcomeRule,
    Prior,
    Recency,
    c_limits,
    weigh_evidence,
)
from candlelight.analysis.twostage.model import NEUTRAL, Value, Values, find_model
from candlelight.analysis.twostage.rows import chunks, unsampled
from candlelight.analysis.twostage.weighting import logistic
from candlelight.core.choices import Choices, Floats, Labels
from candlelight.core.errors import InvalidInput


def choice_slopes(
    choices: Choices,
    parameters: Values,
    by: Sequence[str],
    prior: Prior = "carnap",
    outcomes: OutcomeRule | None = None,
    *,
    recency: Recency | None = None,
    model: str = "two-stage",
) -> tuple[Floats, Floats]:
    """Each row's chance `p` of choosing A, and the derivatives (`by`, rows) of its log odds.

    A row's score is `(chose_a - p) * slopes`, and its information `p * (1 - p) * outer(slopes, slopes)`.
    """
    if unknown := [name for name in (*parameters, *by) if name not in NEUTRAL]:
        raise InvalidInput(f"There is no parameter {unknown[0]!r}. The names are: {', '.join(NEUTRAL)}.")
    chosen = find_model(model)
    beliefs = Beliefs(prior if chosen.uses_prior else "diffuse", outcomes, recency)
    given = {name: np.asarray(value, dtype=float) for name, value in parameters.items()}
    for name, value in given.items():
        if value.shape not in ((), (len(choices),)):
            raise InvalidInput(f"{name} must be one number, or one for each of the {len(choices):,} choices.")
        if not (np.isfinite(value) & ((value > 0) | (name == "c"))).all():
            raise InvalidInput(f"{name} must be {'finite' if name == 'c' else 'positive and finite'}.")
    log_odds, slopes = np.empty(len(choices)), np.empty((len(by), len(choices)))
    for rows, part in chunks(choices):
        values: dict[str, Value] = {**NEUTRAL}
        values |= {name: value[rows] if value.ndim else float(value) for name, value in given.items()}
        if beliefs.prior == "carnap" and np.min(values["c"]) < 0 and part.experience.any():
            limits = c_limits(weigh_evidence(part, beliefs))
            room = (limits[0] + values["phi"] * limits[1]).min(axis=(0, 1))
            values["c"] = np.maximum(values["c"], -room * (1 - 1e-12))
        prediction = chosen.predictor(part, beliefs, 1.0, True)(values, by)
        log_odds[rows], slopes[:, rows] = prediction.log_odds, prediction.slopes
    blind = unsampled(choices)
    log_odds[blind], slopes[:, blind] = 0.0, 0.0
    return logistic(log_odds), slopes


def choice_probabilities(
    choices: Choices,
    parameters: Values,
    prior: Prior = "carnap",
    outcomes: OutcomeRule | None = None,
    *,
    recency: Recency | None = None,
    model: str = "two-stage",
) -> Floats:
    """Each row's chance of choosing A. Rows may be of both modes.

    A parameter is a number or an array with a value per row; one left out is neutral (1, and 0 for `c`).
    Where `c` is too low for a row, the lowest value that the row allows is used. A choice with an
    option that was never sampled is a coin toss.
    """
    return choice_slopes(choices, parameters, (), prior, outcomes, recency=recency, model=model)[0]


def probability_of_a(
    a: Iterable[tuple[float, float, float]],
    b: Iterable[tuple[float, float, float]],
    parameters: Values,
    *,
    experience: bool,
    prior: Prior = "carnap",
    outcomes: OutcomeRule = "seen",
) -> float:
    """`choice_probabilities` for one pair. An option is its (amount, probability, times drawn) triples."""
    options = [np.array(list(option), dtype=float) for option in (a, b)]
    table = np.zeros((3, 1, 2, max(map(len, options))))
    table[0] = np.nan
    for side, option in enumerate(options):
        amounts, slot = np.unique(-option[:, 0], return_inverse=True)
        merged = -amounts, np.bincount(slot, option[:, 1]), np.bincount(slot, option[:, 2])
        table[:, 0, side, : len(amounts)] = merged
    blank = Labels(np.zeros(1, np.intp), ("",))
    row = Choices(blank, blank, blank, blank, blank, np.array([experience]), np.array([True]), *table)
    return float(choice_probabilities(row, parameters, prior, outcomes)[0])
