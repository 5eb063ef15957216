"""Fitting the hierarchical model, and judging whether its chains can be trusted."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from candlelight.analysis.bayes.results import Diagnostics, Hierarchical, ModeGroup, Posterior
from candlelight.analysis.twostage.estimation import Prepared, prepare
from candlelight.analysis.twostage.rows import ChoiceTable, as_choices, within
from candlelight.analysis.twostage.specification import FitSettings
from candlelight.core.choices import Choices
from candlelight.core.errors import InvalidInput, NotEnoughData, TooLarge
from candlelight.core.parallel import generator, spread_calls
from candlelight.core.progress import Progress, silent
from candlelight.core.wording import count, number
from candlelight.fitting.hierarchical.model import Hierarchy, Level
from candlelight.fitting.hierarchical.sampling import Chains, ChainStart, run_chains
from candlelight.fitting.hierarchical.trace import as_tree, import_arviz
from candlelight.fitting.population.estimation import approach
from candlelight.fitting.population.passes import Integrator
from candlelight.fitting.results import Flag

if TYPE_CHECKING:
    import xarray as xr

FEWEST_PEOPLE = 3
MOST_AT_ONCE = 4  # chains in one process, where the table is small enough for that to save time
MOST_STORED = 10**8  # numbers over all draws: 800 MB
WORST_R_HAT, LEAST_ESS = 1.01, 400  # for the population, after Vehtari et al. (2021)
WORST_PERSONAL_R_HAT = 1.05  # among a thousand quantities, some pass 1.01 by chance


def fit_hierarchical(
    choices: ChoiceTable,
    *,
    draws_per_chain: int = 1000,
    warm_up: int = 300,
    chains: int = 4,
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
    **settings: Unpack[FitSettings],
) -> Hierarchical:
    """Samples the posterior for each mode that the table has, or only for `mode`.

    Each of `chains` takes `warm_up` steps and then keeps `draws_per_chain`. They run on `executor` if given,
    and a `seed` gives the same draws either way. `choices` and `settings` are as for `fit`.
    """
    if chains < 2 or min(draws_per_chain, warm_up) < 20:
        raise InvalidInput("Judging convergence needs at least 2 chains, of 20 draws after 20 of warm-up.")
    prepared = _prepare_modes(as_choices(choices, settings.get("mode")), settings)
    model = prepared[0].specification.model
    levels = [Level(own.observations, own.likelihood, math.gcd(chains, MOST_AT_ONCE)) for own in prepared]
    hierarchies = Hierarchy.independent(levels)
    draws, size = draws_per_chain * chains, sum(hierarchy.size for hierarchy in hierarchies)
    if size * draws > MOST_STORED:
        raise TooLarge(
            f"{count(draws, 'draw')} of {size:,} quantities are more than the "
            f"{MOST_STORED:,} numbers that can be kept. Ask for fewer draws, or fit one study or mode."
        )
    import_arviz()
    began = time.perf_counter()
    fits = {
        level: approach(Integrator(own.observations, own.likelihood, seed, silent, None), own.optima[0])
        for own, level in zip(prepared, levels, strict=True)
    }
    calls: list[Callable[[], Chains]] = []
    for hierarchy in hierarchies:
        start = ChainStart.of(hierarchy, [fits[place.level] for place in hierarchy.places])
        for _ in range(chains // hierarchy.chains_at_once):
            random = generator(seed, len(calls))
            calls.append(partial(run_chains, hierarchy, start, draws_per_chain, warm_up, random))
    parts = iter(spread_calls(calls, label="Sampling", progress=progress, executor=executor))
    sampled = {own: Chains.join([*islice(parts, chains // own.chains_at_once)]) for own in hierarchies}
    seconds = time.perf_counter() - began

    trace = as_tree([own.mode for own in prepared], sampled)
    found = _summarise(trace["posterior"].to_dataset())
    groups = {
        own.mode: ModeGroup(
            len(own.choices),
            own.prior,
            own.outcomes,
            own.specification.beliefs.recency,
            found[f"{own.mode}_median"],
            found[f"{own.mode}_spread"],
            found.get(f"{own.mode}_effect", {}),
            found[f"{own.mode}_person"],
            own.left_out,
            level.hyperpriors(),
        )
        for own, level in zip(prepared, levels, strict=True)
    }
    pooled = [s for name, block in found.items() if not name.endswith("person") for s in block.values()]
    personal = [s for group in groups.values() for own in group.people.values() for s in own.values()]
    divergences = int(trace["sample_stats"]["diverging"].sum())
    flags = _doubts(pooled, personal, divergences, draws)
    checks = divergences, *_worst(pooled + personal), not flags
    return Hierarchical(
        model=model.name,
        study=prepared[0].study,
        seed=seed,
        groups=groups,
        gap=found.get("gap", {}),
        correlation=found.get("correlation", {}),
        diagnostics=Diagnostics(chains, draws_per_chain, warm_up, *checks, seconds),
        flags=(*flags, *dict.fromkeys(flag for own in prepared for flag in own.cautions())),
        trace=trace,
        definition=model,
    )


def _prepare_modes(choices: Choices, settings: FitSettings) -> list[Prepared]:
    main = prepare(choices, **settings)
    prepared = [main]
    chosen = within(choices, main.study, main.arm)
    wants_both = not (settings.get("mode") or main.specification.model.uses_order)
    if wants_both and main.mode == "experience" and (chosen & ~choices.experience).any():
        described: FitSettings = {**settings, "mode": "description"}
        prepared.insert(0, prepare(choices, **described))
    for own in prepared:
        own.require_free()
        if (people := len(own.choices.participant.present())) < FEWEST_PEOPLE:
            raise NotEnoughData(
                f"A hierarchical model needs at least {FEWEST_PEOPLE} participants, and there "
                f"{'is' if people == 1 else 'are'} {people} with choices from {own.mode}."
            )
    return prepared


def _summarise(posterior: "xr.Dataset") -> dict[str, Any]:
    """For each variable, dictionaries by the labels of its dimensions that end in a `Posterior`."""
    arviz = import_arviz()
    with np.errstate(all="ignore"):
        r_hats, bulk, tail = arviz.rhat(posterior), arviz.ess(posterior), arviz.ess(posterior, method="tail")
    found: dict[str, Any] = {}
    for name, variable in posterior.items():
        values = variable.values.reshape(-1, *variable.shape[2:])
        middle, low, high = np.quantile(values, [0.5, 0.025, 0.975], axis=0)
        columns = [middle, values.std(axis=0), low, high, (values > 0).mean(axis=0)]
        checks = [r_hats[name].values, np.minimum(bulk[name].values, tail[name].values)]
        labels = [variable[dimension].values.tolist() for dimension in variable.dims[2:]]
        for index in np.ndindex(middle.shape):
            *path, last = str(name), *(own[place] for own, place in zip(labels, index, strict=True))
            branch = found
            for key in path:
                branch = branch.setdefault(key, {})
            branch[last] = Posterior(
                *(float(column[index]) for column in columns),
                *(float(check[index]) if math.isfinite(check[index]) else None for check in checks),
            )
    return found


def _worst(summaries: list[Posterior]) -> tuple[float | None, float | None]:
    r_hats, sizes = [s.r_hat for s in summaries if s.r_hat], [s.ess for s in summaries if s.ess]
    return (max(r_hats), min(sizes)) if len(r_hats) == len(sizes) == len(summaries) else (None, None)


def _doubts(pooled: list[Posterior], personal: list[Posterior], divergences: int, draws: int) -> list[Flag]:
    flags = []
    (r_hat, ess), (personal_r_hat, _) = _worst(pooled), _worst(personal)
    if (
        r_hat is None
        or personal_r_hat is None
        or r_hat > WORST_R_HAT
        or personal_r_hat > WORST_PERSONAL_R_HAT
    ):
        message = (
            f"The chains do not yet agree: R-hat reaches {number(r_hat)} for the population and "
            f"{number(personal_r_hat)} for a person. Ask for more draws before relying on these numbers."
        )
        flags.append(Flag("chains_disagree", message))
    if ess is not None and ess < LEAST_ESS:
        message = (
            f"The least effective sample size is {ess:.0f}, under {LEAST_ESS}, so the ends of some intervals "
            "are rough. Ask for more draws."
        )
        flags.append(Flag("few_effective_draws", message))
    if divergences:
        message = (
            f"{divergences:,} of {draws:,} transitions diverged, so the chains may have missed a part of "
            "the posterior. A model with fewer parameters, such as a fixed prior, often helps."
        )
        flags.append(Flag("divergences", message))
    return flags
