"""What running the study will be like: what people get to see, how long they take, and what they earn."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from candlelight.analysis.descriptive.measures import measures_of
from candlelight.core.choices import Choices, Floats, Ints
from candlelight.design import Cell, Design
from candlelight.rehearsal import simulation
from candlelight.rehearsal.budget import payables, play_out
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.shares import Mean
from candlelight.simulation.crowd import Crowd, Person

_BUDGETS = 2000


@dataclass(frozen=True)
class SamplingForecast:
    median_draws: float
    draws: Mean  # per choice
    unseen: Mean  # the share of choices with an outcome that was never drawn
    rare_unseen: Mean | None  # among problems that have a rare outcome
    by_probability: dict[str, Mean]  # the same, by the rare outcome's probability


@dataclass(frozen=True)
class Spread:
    """Over the people who finish."""

    mean: float
    error: float
    quantiles: list[float]  # 5%, 25%, 50%, 75% and 95%


@dataclass(frozen=True)
class CostForecast:
    currency: str
    bonus: Spread | None
    fees: float
    bonuses: float
    total: Mean
    total_95: float  # enough in 19 studies out of 20
    hourly: float


@dataclass(frozen=True)
class Forecast:
    people: int  # how many were simulated for these figures
    sampling: SamplingForecast | None
    minutes: dict[str, Spread]  # by arm
    all_minutes: Spread
    over_time_limit: Mean
    budget: CostForecast | None


def make_forecast(
    design: Design, plan: SimulationPlan, cells: Ints, participants: int, rng: Generator
) -> Forecast:
    """From one large study, with `cells` people in each. The budget is for `participants`."""
    sample = simulation.recruit(plan, cells, rng)
    minutes, bonuses, sampling = np.zeros(len(sample.cell)), None, None
    for index, cell in enumerate(plan.cells):
        who = np.flatnonzero(sample.cell == index)
        minutes[who] = _minutes(design, cell, sample.crowd, who, rng)
    if plan.trials:
        offers = simulation.offer(plan, sample, rng)
        choices = simulation.choose(sample, offers, rng)
        sampling = _sampling(choices.where(choices.experience))
        minutes += _follow_up_minutes(plan, offers, sample.crowd, rng)
    if (payment := design.payment) and payment.bonus and (payable := payables(plan, sample, rng)):
        bonuses = play_out(payable, sample, payment.bonus, payment.currency, rng)
    arm = np.where(sample.finished, plan.arm_of[sample.cell], -1)
    finished = minutes[sample.finished]
    return Forecast(
        people=len(sample.cell),
        sampling=sampling,
        minutes={name: _spread(minutes[arm == i]) for i, name in enumerate(plan.arms) if (arm == i).any()},
        all_minutes=_spread(finished),
        over_time_limit=Mean.over((finished > design.time_limit_minutes).astype(float)),
        budget=_budget(design, sample, bonuses, minutes, participants, rng),
    )


def _minutes(design: Design, cell: Cell, crowd: Crowd, who: Ints, rng: Generator) -> Floats:
    """The minutes that the people `who` of `crowd` take in `cell`, from consent to the last answer.

    Questions whose number depends on the draws are not included: see `ChoiceSimulation.follow_up_ms`.
    """
    person = Person(design.people.model_copy(update={"inattentive": 0.0}), 0)  # one who finishes
    simulations = design.simulations(cell)
    actions, total = Counter(["continue"]), np.zeros(len(who))  # the consent form is a page to read
    for block, step in design.steps_with_blocks(cell, ""):
        actions.update(step.timed_actions(person))
        total += step.display_ms()
        if (simulation := simulations[block.name]) and step.kind in simulation.kinds:
            total += simulation.step_ms(crowd, who, rng)
    for action, count in actions.items():
        total += crowd.response_ms(action, np.repeat(who, count), rng).reshape(-1, count).sum(axis=1)
    return total / 60_000


def _spread(values: Floats) -> Spread:
    mean = Mean.over(values)
    return Spread(mean.mean, mean.error, np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist())


def _sampling(choices: Choices) -> SamplingForecast | None:
    if not len(choices):
        return None
    measures, who = measures_of(choices), choices.participant.codes
    unseen = measures["rare_never_seen"]
    rare = ~np.isnan(unseen)
    least = np.where(choices.probabilities > 0, choices.probabilities, 1).min(axis=(1, 2))
    digits = 10.0 ** (1 - np.floor(np.log10(least)))  # two significant ones
    level = np.where(rare, np.rint(least * digits) / digits, np.nan)
    return SamplingForecast(
        median_draws=float(np.median(measures["draws"])),
        draws=Mean.over(measures["draws"], who),
        unseen=Mean.over(measures["never_seen"], who),
        rare_unseen=Mean.over(unseen[rare], who[rare]) if rare.any() else None,
        by_probability={
            f"{p:g}": Mean.over(unseen[level == p], who[level == p]) for p in np.unique(level[rare])
        },
    )


def _follow_up_minutes(
    plan: SimulationPlan, offers: simulation.Offers, crowd: Crowd, rng: Generator
) -> Floats:
    spent = np.zeros(len(offers.trials))
    for index, trials in enumerate(plan.trials):
        own = offers.trials == index
        spent[own] = trials.simulation.follow_up_ms(offers.choices.where(own), crowd, rng)
    return np.bincount(offers.who, spent, crowd.size) / 60_000


def _budget(
    design: Design,
    sample: simulation.Sample,
    bonuses: Floats | None,
    minutes: Floats,
    participants: int,
    rng: Generator,
) -> CostForecast | None:
    if (payment := design.payment) is None:
        return None
    fees = float(payment.fee) * sample.finished + float(payment.screen_out_fee) * sample.screened_out
    paid = fees if bonuses is None else fees + bonuses
    each = Mean.over(paid)
    # Arms are filled to plan, so only the differences within them make one study dearer than another.
    means = np.bincount(sample.cell, paid) / np.maximum(np.bincount(sample.cell), 1)
    within = paid - means[sample.cell]
    excess = [rng.choice(within, participants).sum() for _ in range(_BUDGETS)]
    return CostForecast(
        currency=payment.currency,
        bonus=None if bonuses is None else _spread(bonuses[sample.finished]),
        fees=participants * float(fees.mean()),
        bonuses=participants * float((paid - fees).mean()),
        total=Mean(participants * each.mean, participants * Mean.over(within).error),
        total_95=participants * each.mean + float(np.quantile(excess, 0.95)),
        hourly=60 * float(paid[sample.finished].sum() / minutes[sample.finished].sum()),
    )
