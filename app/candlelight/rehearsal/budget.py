"""What a design will cost. The limits come from its planned steps, and the mean from simulated people."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from random import Random
from statistics import fmean

import numpy as np
from numpy.random import Generator

from candlelight.core.choices import Choices, Floats, Ints
from candlelight.design import Design
from candlelight.design.budget import BonusRange, Budget
from candlelight.design.payment import Bonus, minor_units, round_money
from candlelight.rehearsal import rounds, simulation, valuations
from candlelight.rehearsal.plan import SimulationPlan, Trials
from candlelight.simulation.crowd import Person
from candlelight.tasks.base import Step

_PEOPLE_WITHOUT_QUOTA = 100
# For the mean bonus: the numbers simulated, the fewest and most people in an arm, and the trials played out.
_NUMBERS, _PEOPLE, _PICKS = 200_000, (20, 500), 5000
# Where a task has no simulation, this many people play its steps, unless the actions run out first.
_PLAYERS, _ACTIONS, _PAYOFFS_PER_PLAYER = 150, 6000, 20

# Whose each of some trials is, and the outcomes and costs of those among them that are picked for the bonus.
Payable = tuple[Ints, Callable[[Ints, Generator], tuple[list[float], list[Decimal]]]]


def budget(design: Design) -> Budget | None:
    """What the people who finish `design` will be paid. None if it has no `payment`."""
    if (payment := design.payment) is None:
        return None
    fee = minor_units(payment.fee, payment.currency)
    bonus = payment.bonus and _bonus_range(design, payment.bonus, payment.currency)
    quotas = [arm.quota or 0 for arm in design.arms]
    limits = [limit for limit in (design.quota, sum(quotas) if all(quotas) else None) if limit]
    people = min(limits, default=_PEOPLE_WITHOUT_QUOTA)
    return Budget(
        currency=payment.currency,
        fee=fee,
        bonus=bonus,
        people=people,
        limited=bool(limits),
        expected=people * (fee + (bonus.mean if bonus else 0)),
        most=people * (fee + (bonus.largest if bonus else 0)),
    )


def payables(plan: SimulationPlan, sample: simulation.Sample, rng: Generator) -> list[Payable]:
    """Every trial of the people in `sample` that can be picked for the bonus."""
    found: list[Payable] = []
    if plan.trials:
        offers = simulation.offer(plan, sample, rng)
        choices = simulation.choose(sample, offers, rng)
        found += [_payable(block, choices.where(offers.trials == k)) for k, block in enumerate(plan.trials)]
    if plan.valued:
        valued = valuations.value(plan, sample, rng)
        found += [
            _payable(own, valued.choices.where(valued.trials == k)) for k, own in enumerate(plan.valued)
        ]
    if plan.played and (played := rounds.play_rounds(plan, sample, rng)):
        found.append((played.who, played.payoffs))
    return found


def play_out(
    payable: Sequence[Payable],
    sample: simulation.Sample,
    rule: Bonus,
    currency: str,
    rng: Generator,
) -> Floats:
    """Everyone's bonus: random rows of the `payable` blocks are played out under the study's rule."""
    who = np.concatenate([people for people, _ in payable])
    shuffled = np.lexsort((rng.random(len(who)), who))
    rank = np.arange(len(who)) - np.searchsorted(who[shuffled], who[shuffled])
    rows = shuffled[rank < rule.trials]
    payoffs: dict[int, tuple[float, Decimal]] = {}
    start = 0
    for people, pay in payable:
        own = rows[(start <= rows) & (rows < start + len(people))]
        paid = zip(*pay(own - start, rng), strict=True)
        start += len(people)
        payoffs.update(zip(own.tolist(), paid, strict=True))
    won, costs = [payoffs[row][0] for row in rows.tolist()], [payoffs[row][1] for row in rows.tolist()]
    bounds = np.searchsorted(who[rows], np.arange(sample.crowd.size + 1)).tolist()
    return np.array(
        [
            float(rule.calculate(won[a:b], sum(costs[a:b], Decimal(0)), currency).amount) if a < b else 0.0
            for a, b in pairwise(bounds)
        ]
    )


def _payable(block: Trials, answers: Choices) -> Payable:
    return answers.participant.codes, lambda rows, rng: block.simulation.payoffs(
        answers.pick(rows, None), rng
    )


def _bonus_range(design: Design, rule: Bonus, currency: str) -> BonusRange:
    plan, arms = SimulationPlan.of(design), [_PayableSteps(design, name, rule) for name in design.arm_names]
    if any(plan.left_out.values()):
        means = [fmean(arm.played_bonuses(currency)) if arm.stages else 0.0 for arm in arms]
    else:
        means = _mean_bonuses(plan, rule, currency)
    capped = all(arm.quota for arm in design.arms) and design.quota is None
    sizes = [arm.quota if capped and arm.quota else arm.weight for arm in design.arms]
    smallest, largest = zip(*(arm.limits(currency) for arm in arms), strict=True)
    return BonusRange(
        smallest=minor_units(min(smallest), currency),
        mean=minor_units(round_money(Decimal(fmean(means, sizes)), currency), currency),
        largest=minor_units(max(largest), currency),
    )


def _mean_bonuses(plan: SimulationPlan, rule: Bonus, currency: str) -> list[float]:
    """By arm."""
    whole, rng = plan.with_people(drop_out=0.0, inattentive=0.0), np.random.default_rng(0)
    sample = simulation.recruit(whole, whole.even_cells(_NUMBERS, *_PEOPLE), rng)
    if not (payable := payables(whole, sample, rng)):
        return [0.0] * len(plan.arms)
    repeats = range(max(1, _PICKS // (sample.crowd.size * rule.trials)))
    bonuses = np.mean([play_out(payable, sample, rule, currency, rng) for _ in repeats], axis=0)
    arm = plan.arm_of[sample.cell]
    return [float(bonuses[arm == index].mean()) for index in range(len(plan.arms))]


class _PayableSteps:
    """Those of one arm. Order and scenario version do not change what is at stake, so any cell will do."""

    def __init__(self, design: Design, arm: str, rule: Bonus) -> None:
        cell = next(cell for cell in design.cells() if cell.arm == arm)
        self.design, self.rule = design, rule
        self.stages = [step.stage for step in design.steps(cell, "") if step.payoff_range()]  # of one person
        self.trials = min(rule.trials, len(self.stages))
        self.pools: defaultdict[str, list[Step]] = defaultdict(list)  # all that anyone could get, by stage
        for step in design.steps(cell, "", exhaustive=True):
            if step.payoff_range():
                self.pools[step.stage].append(step)

    def limits(self, currency: str) -> tuple[Decimal, Decimal]:
        """The smallest and the largest bonus."""
        if not self.stages:
            return Decimal(0), Decimal(0)
        lows: list[Decimal] = []
        highs: list[Decimal] = []
        for stage, given in Counter(self.stages).items():
            ranges = list(filter(None, (step.payoff_range() for step in self.pools[stage])))
            lows += sorted(low for low, _ in ranges)[:given]
            highs += sorted(high for _, high in ranges)[-given:]
        smallest, largest = (
            self.rule.calculate(extremes, Decimal(0), currency).amount
            for extremes in (sorted(lows)[: self.trials], sorted(highs)[-self.trials :])
        )
        return smallest, largest

    def played_bonuses(self, currency: str) -> Iterator[float]:
        """Each person plays only the steps that are picked, and those are paid out several times over."""
        chance, actions = Random(0), 0
        for number in range(_PLAYERS):
            person = Person(self.design.people, number)
            picked = Counter(chance.sample(self.stages, self.trials))
            steps = [
                step for stage, size in picked.items() for step in chance.sample(self.pools[stage], size)
            ]
            played = [(step, step.simulated_events(person, f"{number}/{k}")) for k, step in enumerate(steps)]
            for _ in range(_PAYOFFS_PER_PLAYER):
                payoffs = [step.payoff(events, chance) for step, events in played]
                cost = sum((payoff.cost for payoff in payoffs), Decimal(0))
                yield float(self.rule.calculate([each.outcome for each in payoffs], cost, currency).amount)
            actions += sum(len(events) for _, events in played)
            if actions > _ACTIONS:
                return
