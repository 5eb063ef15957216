"""What a design will cost, and what may go wrong in paying it. All of it is asked of the planned steps."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Decimal
from functools import lru_cache
from random import Random
from statistics import mean
from typing import NamedTuple

from pydantic import BaseModel, Field

from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count, listing
from candlelight.design.payment import Bonus, format_money, minor_units, money, round_money
from candlelight.design.study import Cell, Design
from candlelight.tasks.base import Step

# The currencies that a Prolific workspace can have, each with the lowest reward for an hour.
PROLIFIC_HOURLY = {"GBP": Decimal(6), "USD": Decimal(8)}
_PEOPLE_WITHOUT_QUOTA = 100
# The mean bonus takes this many simulated people in each arm, unless the actions run out first.
_PEOPLE, _ACTIONS = 150, 6000
_PAYOFFS_PER_PERSON = 20


class BonusRange(BaseModel):
    smallest: int
    mean: int = Field(description="Estimated from the design's simulated people.")
    largest: int


class Budget(BaseModel):
    """In minor units, without screen-out fees and without the recruiter's own charges."""

    currency: str
    fee: int
    bonus: BonusRange | None
    people: int = Field(description="The study's places, or 100 if they are not limited.")
    limited: bool
    expected: int
    most: int = Field(description="If everyone won the largest bonus.")

    def sentences(self) -> list[str]:
        """The budget in words, for a terminal."""
        expected, most = money(self.expected, self.currency), money(self.most, self.currency)
        if self.bonus is None:
            return [f"{count(self.people, 'person', 'people')} will be paid {expected}."]
        smallest, mean, largest = (money(amount, self.currency) for _, amount in self.bonus)
        return [
            f"The bonus is from {smallest} to {largest}, and about {mean} on average.",
            f"{count(self.people, 'person', 'people')} will be paid about {expected}, and at most {most}.",
        ]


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


def arms_without_payoff(design: Design) -> list[str]:
    """The arms in which no step can be played out for a bonus."""
    return [
        arm
        for arm, cell in _cells(design).items()
        if not any(step.payoff_range() for step in design.steps(cell, ""))
    ]


def require_rate(design: Design) -> None:
    """Refuses a bonus with no rate, which would pay a whole pound or dollar for each point.

    A design that was frozen without one goes on paying that, and a file without one loads, to be mended.
    """
    if lacks_rate(design):
        raise InvalidInput(
            "The bonus has no rate, so the study cannot be opened. Under the payment's bonus, set the 'rate' "
            "to the money that one unit of outcome is worth: 0.01 makes a point worth a penny or a cent."
        )


def lacks_rate(design: Design) -> bool:
    """Whether the study file of `design` has a bonus, and does not give its rate."""
    return bool(
        design.payment and design.payment.bonus and "rate" not in design.payment.bonus.model_fields_set
    )


def bonus_warnings(design: Design) -> list[str]:
    """Sentences on a bonus that may not be what was meant."""
    if design.payment and design.payment.bonus and (arms := arms_without_payoff(design)):
        return [f"People in {listing(arms)} get no bonus, since nothing that they do can be played out."]
    return []


def prolific_warnings(design: Design) -> list[str]:
    """Sentences on what Prolific would not accept in the payment of `design`."""
    if (payment := design.payment) is None:
        return []
    if payment.currency not in PROLIFIC_HOURLY:
        return [
            f"Prolific pays only in {listing(PROLIFIC_HOURLY, 'or')}, and this study pays in "
            f"{payment.currency}. Its bonuses cannot go into a Prolific batch. Change the payment's currency."
        ]
    hourly = PROLIFIC_HOURLY[payment.currency]
    least = (hourly * Decimal(str(design.minutes)) / 60).quantize(Decimal("0.01"), ROUND_CEILING)
    if payment.fee >= least:
        return []
    fee, rate, needed = (format_money(each, payment.currency) for each in (payment.fee, hourly, least))
    return [
        f"The fee of {fee} is below Prolific's minimum of {rate} an hour, towards which a bonus does not "
        f"count. For {design.minutes:g} minutes it must be at least {needed}."
    ]


def _cells(design: Design) -> dict[str, Cell]:
    """One for each arm, since order and scenario version do not change what is at stake."""
    return {cell.arm: cell for cell in design.cells()}


class _Winnings(NamedTuple):
    """What the picked steps of one arm come to after their cost, in the unit of the outcomes."""

    least: Decimal
    most: Decimal
    simulated: list[Decimal]


def _bonus_range(design: Design, rule: Bonus, currency: str) -> BonusRange:
    def paid(winnings: Decimal) -> Decimal:
        return rule.calculate([winnings], Decimal(0), currency).amount

    by_arm = [
        (paid(own.least), mean(map(paid, own.simulated)), paid(own.most)) if own else (Decimal(0),) * 3
        for own in _winnings(design.model_dump_json(exclude={"payment"}), rule.trials)
    ]
    smallest, means, largest = zip(*by_arm, strict=True)
    capped = all(arm.quota for arm in design.arms) and design.quota is None
    sizes = [Decimal(arm.quota if capped and arm.quota else arm.weight) for arm in design.arms]
    overall = sum((size * each for size, each in zip(sizes, means, strict=True)), Decimal(0)) / sum(sizes)
    return BonusRange(
        smallest=minor_units(min(smallest), currency),
        mean=minor_units(round_money(overall, currency), currency),
        largest=minor_units(max(largest), currency),
    )


@lru_cache(maxsize=4)
def _winnings(unpaid_design: str, trials: int) -> list[_Winnings | None]:
    """By arm. Simulating takes seconds, and the builder asks anew for each amount that is typed."""
    design = Design.model_validate_json(unpaid_design)
    cells = _cells(design)
    return [_arm_winnings(design, cells[arm.name], trials) for arm in design.arms]


def _arm_winnings(design: Design, cell: Cell, trials: int) -> _Winnings | None:
    stages = [step.stage for step in design.steps(cell, "") if step.payoff_range()]
    if not stages:
        return None
    pools: defaultdict[str, list[Step]] = defaultdict(list)
    for step in design.steps(cell, "", exhaustive=True):
        if step.payoff_range():
            pools[step.stage].append(step)
    trials = min(trials, len(stages))
    lows: list[Decimal] = []
    highs: list[Decimal] = []
    for stage, given in Counter(stages).items():
        ranges = list(filter(None, (step.payoff_range() for step in pools[stage])))
        lows += sorted(low for low, _ in ranges)[:given]
        highs += sorted(high for _, high in ranges)[-given:]
    least, most = sum(sorted(lows)[:trials], Decimal(0)), sum(sorted(highs)[-trials:], Decimal(0))
    return _Winnings(least, most, list(_simulated_winnings(design, stages, pools, trials)))


def _simulated_winnings(
    design: Design, stages: Sequence[str], pools: dict[str, list[Step]], trials: int
) -> Iterator[Decimal]:
    """Each person plays only the steps that are picked, and those are paid out several times over."""
    from candlelight.simulation.crowd import Person  # reading a study file does not need NumPy

    chance, actions = Random(0), 0
    for number in range(_PEOPLE):
        person = Person(design.people, number)
        picked = Counter(chance.sample(stages, trials))
        steps = [step for stage, size in picked.items() for step in chance.sample(pools[stage], size)]
        played = [
            (step, step.simulated_events(person, f"{number}/{place}")) for place, step in enumerate(steps)
        ]
        for _ in range(_PAYOFFS_PER_PERSON):
            payoffs = (step.payoff(events, chance) for step, events in played)
            yield sum((Decimal(str(payoff.outcome)) - payoff.cost for payoff in payoffs), Decimal(0))
        actions += sum(len(events) for _, events in played)
        if actions > _ACTIONS:
            return
