"""A design's budget, which `rehearsal.budget` works out, and what may go wrong in paying it."""

from decimal import ROUND_CEILING, Decimal

from pydantic import BaseModel, Field

from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count, listing
from candlelight.design.payment import format_money, money
from candlelight.design.study import Design

# The currencies that a Prolific workspace can have, each with the lowest reward for an hour.
PROLIFIC_HOURLY = {"GBP": Decimal(6), "USD": Decimal(8)}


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


def arms_without_payoff(design: Design) -> list[str]:
    """The arms in which no step can be played out for a bonus."""
    cells = {cell.arm: cell for cell in design.cells()}
    return [arm for arm, cell in cells.items() if not any(s.payoff_range() for s in design.steps(cell, ""))]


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
    """Whether `design` has a bonus with no rate. Outcomes in the payment's own currency need none."""
    if not (design.payment and design.payment.bonus) or design.currency == design.payment.currency:
        return False
    return "rate" not in design.payment.bonus.model_fields_set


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
