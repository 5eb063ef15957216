"""Fitting the population model to choices, and saying when they allow no verdict."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from candlelight.analysis.population.results import PopulationFit
from candlelight.analysis.twostage.estimation import Prepared, prepare
from candlelight.analysis.twostage.rows import ChoiceTable
from candlelight.analysis.twostage.specification import FitSettings
from candlelight.core.errors import NotEnoughData
from candlelight.core.parallel import spread_calls
from candlelight.core.progress import Progress, silent
from candlelight.core.wording import listing
from candlelight.fitting.people import personal_values
from candlelight.fitting.population.estimation import Solution, solve
from candlelight.fitting.population.inference import FEWEST_PEOPLE, Medians, summarise, too_few, unidentified
from candlelight.fitting.population.passes import PARALLEL_FROM
from candlelight.fitting.results import Flag
from candlelight.fitting.sparing import is_sparing

SIDE_BY_SIDE_FROM = 20_000  # choices in all tables; fewer are fitted before other processes have started
LABEL = "Fitting populations"


def fit_population(
    choices: ChoiceTable,
    *,
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
    **settings: Unpack[FitSettings],
) -> PopulationFit:
    """Estimates the typical person's parameters, how much people differ, and each person's own.

    `choices` and `settings` are as for `fit`. `seed` sets the points of the numerical integration, and moves
    the result by less than a tenth of a standard error. A large table is spread over `executor`.
    """
    return fit_each([prepare(choices, **settings)], seed=seed, progress=progress, executor=executor)[0]


def fit_each(
    tables: Sequence[Prepared],
    *,
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> list[PopulationFit]:
    """`fit_population` for each of `tables`, which `prepare` gave, side by side where that pays."""
    sizes = [len(table.choices) for table in tables]
    if len(tables) == 1:
        return [_fit(tables[0], seed, progress, executor)]
    if max(sizes, default=0) >= PARALLEL_FROM:

        def overall(place: int, label: str, done: int, total: int) -> None:
            progress(LABEL, int(100 * (place + done / total) / len(tables)), 100)

        # A table keeps its likelihood. A copy lets that go before the next is built.
        return [_fit(replace(own), seed, partial(overall, i), executor) for i, own in enumerate(tables)]
    return spread_calls(
        [partial(_fit, table, seed, silent, None) for table in tables],
        label=LABEL,
        progress=progress,
        executor=executor if sum(sizes) >= SIDE_BY_SIDE_FROM else None,
    )


def _fit(table: Prepared, seed: int, progress: Progress, executor: Executor | None) -> PopulationFit:
    likelihood = table.likelihood
    if len(likelihood.participants) < 2:
        raise NotEnoughData(f"There is one participant, and a verdict needs at least {FEWEST_PEOPLE}.")
    if not likelihood.space.names:
        raise NotEnoughData("Every parameter is fixed, so there is no population to estimate.")
    solution = solve(
        table.observations, likelihood, table.optima[0], seed=seed, progress=progress, executor=executor
    )
    space, population, medians = solution.space, solution.population, Medians.of(solution)
    flags = _flags(table, solution, medians)
    points = np.repeat(population.means[:, None], len(likelihood.participants), axis=1)
    points[population.random] = solution.posteriors.centres.T
    personal = personal_values(likelihood, space, points)
    random = [space.free[index] for index in population.random]
    if is_sparing():  # only the search needs these two, which are most of a solution's memory
        spent = replace(solution.posteriors, noise=np.zeros(0), information=np.zeros(0))
        solution = replace(solution, posteriors=spent)
    return PopulationFit(
        **table.settings(),
        log_likelihood=float(solution.posteriors.log_likelihood.sum()),
        converged=solution.settled,
        points=solution.points,
        monte_carlo_error=solution.noise,
        parameters=summarise(
            solution, medians, {name for flag in flags for name in flag.parameters}, likelihood.size
        ),
        correlations={
            name: dict(zip(random, row, strict=True))
            for name, row in zip(random, population.correlation.tolist(), strict=True)
        },
        people={
            person: dict(zip(personal, values, strict=True))
            for person, values in zip(
                likelihood.participants, np.transpose([*personal.values()]).tolist(), strict=True
            )
        },
        flags=(*flags, *table.cautions()),
        left_out=table.left_out,
        specification=table.specification,
        solution=solution,
    )


def _flags(table: Prepared, solution: Solution, medians: Medians) -> list[Flag]:
    """At most one reason for which the parameters that it names get no interval and no test."""
    if message := too_few(table.likelihood, table.specification.model.answer):
        return [Flag("too_few", message, medians.names)]
    if blind := unidentified(table.likelihood, solution, medians):
        lacking = blind if solution.settled else medians.names
        symbols = listing(map(table.specification.model.symbol, lacking))
        message = (
            f"These {table.specification.model.answer}s say too little about {symbols} for a verdict: very "
            f"different values fit them equally well. More problems, with other amounts and probabilities, "
            f"would help."
        )
        return [Flag("unidentified", message, lacking)]
    message = (
        "The estimates did not settle, so there is no verdict on the parameters. This happens when "
        "people's choices are nearly all alike or without error. A simpler model may settle."
    )
    return [] if solution.settled else [Flag("not_converged", message, medians.names)]
