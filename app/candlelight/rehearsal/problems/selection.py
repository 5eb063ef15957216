"""Choosing the problems that say most about some parameters, for a range of plausible people."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from candlelight.core.choices import Bools, Floats, Ints
from candlelight.core.errors import InvalidInput
from candlelight.core.parallel import generator, spread
from candlelight.core.progress import Progress, silent
from candlelight.core.prospects import Problem
from candlelight.core.wording import listing
from candlelight.design import Design
from candlelight.rehearsal.identification import identifiability
from candlelight.rehearsal.information import InformationSample
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.problems.pool import domain_of, lacking_domains, with_problems
from candlelight.simulation.crowd import DRAWS_SD, Crowd

POPULATIONS = 16  # to choose by, and as many again to judge the choice by
DOUBT = 0.4  # the standard deviation of the logarithms of their medians; half that for alpha
# Each population is stood for by a few people, who draw this much more or less than the median person: the
# means of the quarters of that distribution. What sets them apart is much of what tells c from gamma.
_DRAWING = np.exp(DRAWS_SD[0] * np.array([-1.27, -0.32, 0.32, 1.27]))
_PLAYS, _NUMBERS = 6, 80_000  # for each of them, at most
# The weight of all other parameters together, against 1 for the chosen ones. It keeps them estimable.
_OTHERS = 0.15
_SHORTLIST, _MOST_ROUNDS, _RANDOM_SETS = 8, 5, 100
_RESERVED = 8  # one place in this many is kept for each domain that no other set of the study has
_RIDGE = 1e-9  # information per person, so that a blind set has a huge variance and not none


@dataclass(frozen=True)
class Selection:
    problems: list[Problem]
    targets: list[str]
    # By parameter, for populations that had no part in the choice: the participants that the chosen set needs
    # for the precision that the other gives with one. Quantiles 10%, 50% and 90% over the populations.
    against_random: dict[str, list[float]]
    against_present: dict[str, list[float]]


@dataclass(frozen=True)
class _Table:
    """Information. Where a mode lacks a parameter, as description lacks c, that variance does not count."""

    candidates: Floats  # (problems, populations, modes, people, names, names)
    rest: Floats  # from the study's other sets
    counted: Floats  # (modes, names)
    between: Floats  # by name: the variance between people
    paired: bool = False  # the same people give both modes, so their differences cancel in the contrast

    def total(self, chosen: Ints) -> Floats:
        summed: Floats = self.rest + self.candidates[chosen].sum(axis=0)
        return summed

    def _marginal(self, information: Floats) -> tuple[Floats, Floats]:
        """The medians' covariance under the population model, and how far each person's information counts.

        A person with information I tells (1/I + between)^-1 about the medians, however long they go on.
        """
        damping = np.linalg.inv(np.eye(len(self.between)) + information * self.between)
        return np.asarray(np.linalg.inv((damping @ information).mean(axis=-3))), np.asarray(damping)

    def variances(self, information: Floats) -> Floats:
        """(..., populations, names), for one person in each mode, summed over the modes as in a contrast."""
        diagonal = np.diagonal(self._marginal(information)[0], axis1=-2, axis2=-1)
        summed: Floats = (np.maximum(diagonal - self.paired * self.between, 1e-12) * self.counted).sum(
            axis=-2
        )
        return summed

    def gains(self, information: Floats, weights: Floats) -> Floats:
        """By candidate: how fast adding it lowers the weighted log variances."""
        covariance, damping = self._marginal(information)
        by_variance = self.counted * (weights / self.variances(information))[:, None, :]
        gradient = damping.mT @ ((covariance * by_variance[:, :, None, :]) @ covariance)[:, :, None] @ damping
        return np.asarray(self.candidates.reshape(len(self.candidates), -1) @ gradient.ravel())


def select(
    design: Design,
    replaced: str,
    pool: list[Problem],
    *,
    trials: int,
    parameters: Sequence[str],
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> Selection:
    """`parameters` are names, or `gamma` and `delta` for both of a pair."""
    if len(pool) <= trials:
        raise InvalidInput(
            f"The pool has {len(pool):,} problems that the study can show: too few to choose {trials:,} from."
        )
    plan = _with_pool(design, replaced, pool, trials)
    if not any(each.problem_set == replaced for each in plan.trials):
        if any(each.simulation.problem_set == replaced for each in plan.played):
            raise InvalidInput(
                "Problems are chosen for single choices, and not for rounds with feedback alone."
            )
        raise InvalidInput(f"No block that uses the problem set '{replaced}' says how it is simulated.")
    depends = {mode: identifiability(plan, mode).names for mode in plan.modes}
    names = list(dict.fromkeys(name for each in depends.values() for name in each))
    targets = [name for name in names if name in parameters or name.partition("_")[0] in parameters]
    if not targets:
        raise InvalidInput(
            f"These problems say nothing about {listing(parameters, 'or')}. Choose from: {', '.join(names)}."
        )
    counted = np.array([[name in depends[mode] for name in names] for mode in plan.modes], float)
    arms = [{each.arm for each in plan.trials if each.mode == mode} for mode in plan.modes]
    paired = len(arms) == 2 and arms[0] == arms[1]
    between = np.array([0.0 if name == "c" else plan.people.spreads[name] ** 2 for name in names])

    def table(plan: SimulationPlan, populations: range, label: str) -> _Table:
        work = partial(_information, plan, names, seed, populations.start)
        found = spread(work, len(populations), label=label, per_chunk=4, progress=progress, executor=executor)
        information = np.stack(found, axis=1)
        own = next(each.problems for each in plan.trials if each.problem_set == replaced)
        rest = np.delete(information, own, axis=0).sum(axis=0) + _RIDGE * np.eye(len(names))
        return _Table(information[own.start : own.stop], rest, counted, between, paired)

    rng = generator(seed, 2 * POPULATIONS)
    wanted = np.isin(names, targets)
    weights = np.where(wanted, 1 / len(targets), _OTHERS / max(1, len(names) - len(targets)))
    allowed = _allowed(pool, sorted(lacking_domains(design, without=replaced)), trials)
    chosen = _exchange(table(plan, range(POPULATIONS), "Weighing the pool"), allowed, weights, rng, progress)

    others = range(POPULATIONS, 2 * POPULATIONS)
    fresh = table(plan, others, "Checking on other people")
    present = table(SimulationPlan.of(design), others, "Checking the present set")
    achieved = fresh.variances(fresh.total(chosen))
    random = [fresh.total(rng.choice(len(pool), trials, replace=False)) for _ in range(_RANDOM_SETS)]

    def against(variances: Floats) -> dict[str, list[float]]:
        return dict(
            zip(names, np.quantile(achieved / variances, [0.1, 0.5, 0.9], axis=0).T.tolist(), strict=True)
        )

    return Selection(
        problems=[pool[index] for index in np.sort(chosen)],
        targets=targets,
        against_random=against(np.median(fresh.variances(np.array(random)), axis=0)),
        against_present=against(present.variances(present.total(np.arange(len(present.candidates))))),
    )


def _allowed(pool: list[Problem], domains: Sequence[str], trials: int) -> Bools:
    """(places, candidates). Some places are kept for each of `domains`, so that none is lost to the rest."""
    own = np.array([domain_of(problem) or "" for problem in pool])
    each = max(1, trials // _RESERVED)
    kept = [own == domain for domain in domains for _ in range(min(each, int((own == domain).sum())))]
    return np.array([*kept, *[np.ones(len(pool), bool)] * trials][:trials])


def _with_pool(design: Design, replaced: str, pool: list[Problem], trials: int) -> SimulationPlan:
    """Each candidate is as likely to be met as it would be among `trials` chosen ones."""
    plan = SimulationPlan.of(with_problems(design, replaced, pool))
    blocks = [
        replace(each, count=round(len(pool) * min(1, each.count / trials)))
        if each.problem_set == replaced
        else each
        for each in plan.trials
    ]
    return replace(plan, trials=tuple(blocks))


def _information(
    plan: SimulationPlan, names: list[str], seed: int, first: int, indices: range
) -> list[Floats]:
    found = []
    for index in indices:
        rng = generator(seed, first + index)
        typical = _one_of(plan, rng, DOUBT)
        samples = [
            InformationSample(
                _one_of(typical, rng).with_people(draws=plan.people.draws * more),
                _NUMBERS,
                _PLAYS,
                rng,
                alike=True,
            )
            for more in _DRAWING
        ]
        by_mode = [
            np.stack([each.by_problem(mode, names) for each in samples], axis=1) for mode in plan.modes
        ]
        found.append(np.stack(by_mode, axis=1))
    return found


def _one_of(plan: SimulationPlan, rng: Generator, spread: float | None = None) -> SimulationPlan:
    """`plan` with one of its people as the median person. `spread` replaces theirs for this draw."""
    people = plan.people if spread is None else plan.people.model_copy(update={"spread": spread})
    drawn = Crowd(people, 1, rng).parameters
    return plan.with_people(**{mode: {n: float(v[0]) for n, v in own.items()} for mode, own in drawn.items()})


def _exchange(table: _Table, allowed: Bools, weights: Floats, rng: Generator, progress: Progress) -> Ints:
    """Fedorov's exchange: swap problems while that lowers the weighted mean of the log variances."""
    trials = len(allowed)
    chosen = np.full(trials, -1)
    for place in range(trials):
        chosen[place] = rng.choice(np.setdiff1d(np.flatnonzero(allowed[place]), chosen))
    for done in range(_MOST_ROUNDS):
        progress("Choosing problems", done, _MOST_ROUNDS)
        before, total = chosen.copy(), table.total(chosen)
        for place in range(trials):
            without = total - table.candidates[chosen[place]]
            # The criterion's gradient shortlists the candidates that are worth an exact look.
            gains = table.gains(without, weights)
            gains[chosen] = gains[~allowed[place]] = -np.inf
            best = np.argsort(-gains)[: min(_SHORTLIST, np.isfinite(gains).sum())]
            rivals = np.concatenate([chosen[place : place + 1], best])
            scores = (np.log(table.variances(without + table.candidates[rivals])) @ weights).mean(axis=1)
            chosen[place] = rivals[scores.argmin()]
            total = without + table.candidates[chosen[place]]
        if (chosen == before).all():
            break
    return chosen
