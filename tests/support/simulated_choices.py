"""Simulated tables of choices with known parameters."""

from dataclasses import replace

import numpy as np
import polars as pl

from candlelight.analysis.twostage import choice_probabilities
from candlelight.core.choices import Choices, Draws, Labels

TRUTH = {
    "alpha": 0.8,
    "lambda": 1.5,
    "delta_gain": 0.7,
    "gamma_gain": 0.6,
    "delta_loss": 1.2,
    "gamma_loss": 0.7,
    "sigma": 1.2,
    "c": 2.0,
}


def labels(codes, prefix):
    return Labels(np.asarray(codes), tuple(f"{prefix}{code}" for code in range(max(codes) + 1)))


def table(outcomes, probabilities, sequences=None, participant=None):
    """`sequences` has the slots drawn, by row and option; without it the rows are described. A is chosen."""
    size = len(outcomes)
    drawn = [(r, o, s) for r, pair in enumerate(sequences or []) for o in (0, 1) for s in pair[o]]
    draws = Draws(*np.array(drawn, dtype=np.intp).reshape(-1, 3).T)
    blank = Labels(np.zeros(size, np.intp), ("",))
    outcomes = np.array(outcomes, dtype=float)
    return Choices(
        *(labels(participant or [0] * size, "p"), blank, blank, labels(range(size), "q"), blank),
        *(np.full(size, sequences is not None), np.ones(size, dtype=bool)),
        *(outcomes, np.array(probabilities, dtype=float), draws.tally(outcomes.shape), draws),
    )


def problems(rng, count, slots, signs):
    """Pairs of similar expected value; in a third of them B is sure."""
    sign = np.resize(signs, count)[:, None, None]
    amounts = rng.uniform(0.5, 20, (count, 2, slots))
    amounts = -np.sort(-np.where(sign == 0, 2 * amounts - 20, amounts * sign), axis=2)
    chances = 0.03 + rng.dirichlet(np.full(slots, 0.8), (count, 2))
    chances /= chances.sum(axis=2, keepdims=True)
    sure = rng.random(count) < 1 / 3
    chances[sure, 1] = np.eye(slots)[0]
    means = (amounts * chances).sum(axis=2)
    amounts[:, 1] += (means[:, 0] - means[:, 1] + rng.normal(0, 1, count))[:, None]
    amounts = np.where(sign == 0, amounts, np.abs(amounts) * sign).round(4)
    amounts[sure, 1, 1:] = np.nan
    order = np.argsort(-amounts, axis=2)
    return np.take_along_axis(amounts, order, 2), np.take_along_axis(chances, order, 2)


def simulate(seed, people=60, trials=45, *, truth=TRUTH, experience=True, slots=2, signs=(1, -1, 0), **model):
    """`signs`: 1 for gains, -1 for losses, 0 for mixed. A value of `truth` may be an array by person."""
    rng = np.random.default_rng(seed)
    amounts, chances = problems(rng, trials, slots, signs)
    person, problem = np.divmod(np.arange(people * trials), trials)
    amounts, chances = amounts[problem], chances[problem]
    sizes = rng.integers(2, 13, 2 * len(person)) * experience
    row, option = np.divmod(np.repeat(np.arange(len(sizes)), sizes), 2)
    slot = (rng.random((len(row), 1)) > chances[row, option].cumsum(axis=1)[:, :-1]).sum(axis=1)
    draws = Draws(row, option, slot)
    blank = Labels(np.zeros(len(person), np.intp), ("",))
    choices = Choices(
        *(labels(person, "p"), blank, blank, labels(problem, "q"), blank),
        *(np.full(len(person), experience), np.ones(len(person), dtype=bool)),
        *(amounts, chances, draws.tally(amounts.shape), draws),
    )
    values = {name: value[person] if np.ndim(value) else value for name, value in truth.items()}
    return replace(choices, chose_a=rng.random(len(person)) < choice_probabilities(choices, values, **model))


def varied(seed, people, spread=0.3, truth=TRUTH):
    """Parameters by person, log-normal around `truth`."""
    rng = np.random.default_rng([seed, 1])
    return {
        name: value * np.exp(rng.normal(0, spread / (1 + (name == "alpha")), people))
        for name, value in truth.items()
    }


def as_frame(choices):
    """The table as a file has it."""
    columns = {
        "participant": pl.Series(choices.participant.names).gather(choices.participant.codes),
        "problem": pl.Series(choices.problem.names).gather(choices.problem.codes),
        "mode": pl.Series(["description", "experience"]).gather(choices.experience.astype(int)),
        "choice": pl.Series(["B", "A"]).gather(choices.chose_a.astype(int)),
    }
    for side, slot in np.ndindex(choices.outcomes.shape[1:]):
        real = ~np.isnan(choices.outcomes[:, side, slot])
        for letter, array in zip(
            "xpn", (choices.outcomes, choices.probabilities, choices.counts), strict=True
        ):
            given = real & (choices.experience | (letter != "n"))
            values = np.where(given, array[:, side, slot], np.nan)
            columns[f"{'ab'[side]}_{letter}{slot + 1}"] = pl.Series(values, nan_to_null=True)
    return pl.DataFrame(columns)


def arm(name, gamma, experience):
    choices = simulate(1, 30, 30, truth=TRUTH | {"gamma_gain": gamma}, experience=experience, signs=(1,))
    return as_frame(choices).with_columns(participant=name + pl.col("participant"), arm=pl.lit(name))


def three_arms():
    return pl.concat([arm("read", 0.7, False), arm("free", 0.3, True), arm("matched", 1.6, True)])
