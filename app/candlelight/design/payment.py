"""What a study pays. Money is a decimal throughout, and a bonus is rounded half up, once."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Annotated, Self

from babel.numbers import get_currency_precision, is_currency
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from candlelight.core.errors import InvalidInput
from candlelight.core.model import label
from candlelight.tasks.wording import Units, format_amount

CURRENCIES = {"GBP": "Pounds", "EUR": "Euros", "USD": "US dollars"}
LARGEST_AMOUNT = 10**9
Money = Annotated[Decimal, Field(ge=0, le=LARGEST_AMOUNT)]


def minor_units(amount: Decimal, currency: str) -> int:
    """Pence for pounds, yen for yen, fils for dinars. Refuses an amount that lies between two of them."""
    places = get_currency_precision(currency)
    rounded = round_money(amount, currency)
    if rounded != amount:
        raise InvalidInput(f"{amount} cannot be paid in {currency}, which has {places} decimal places")
    return int(rounded.scaleb(places))


def major_units(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-get_currency_precision(currency))


def round_money(amount: Decimal, currency: str) -> Decimal:
    # The largest outcomes at the largest rate need more than the standard 28 digits.
    return amount.quantize(major_units(1, currency), ROUND_HALF_UP, Context(prec=50))


def format_money(amount: Decimal, currency: str, locale: str = "en-GB") -> str:
    """With the currency's usual decimals, and more only where the amount has more."""
    return format_amount(Units(locale.replace("-", "_"), currency, None), float(amount))


def money(minor: int, currency: str) -> str:
    """An amount in minor units, as the dashboard writes it."""
    return format_money(major_units(minor, currency), currency)


@dataclass(frozen=True)
class BonusCalculation:
    """How a bonus came about, in amounts that can be paid and that add up."""

    winnings: Decimal  # the outcomes, less the cost of sampling, at the exchange rate
    unbounded: Decimal  # with the endowment
    amount: Decimal  # within floor and cap, and rounded


class Bonus(BaseModel):
    """A bonus from choices that are picked at random, and played out once."""

    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_extra={"required": ["rate"]})

    trials: Annotated[int, label("How many choices are played out?")] = Field(
        1, ge=1, le=1000, description="They are picked at random, and never among practice or checks."
    )
    # No new version is opened without it. A file that lacks it still loads, so that it can be mended.
    rate: Annotated[Decimal, label("What is one unit of outcome worth?")] = Field(
        default_factory=lambda: Decimal(1),
        gt=0,
        le=LARGEST_AMOUNT,
        description="Money paid per unit of outcome: 0.01 makes a point worth a penny or a cent.",
    )
    endowment: Annotated[Money, label("Starting money")] = Field(
        Decimal(0), description="Money to start with, from which losses are taken."
    )
    floor: Annotated[Money, label("Smallest bonus")] = Field(
        Decimal(0), description="Someone who loses more still gets this much."
    )
    cap: Annotated[Money | None, label("Largest bonus", empty="No limit")] = Field(
        None, description="Nobody gets more, whatever they win."
    )

    @model_validator(mode="after")
    def _cap_is_above_floor(self) -> Self:
        if self.cap is not None and self.cap < self.floor:
            raise ValueError(f"'cap', {self.cap}, is below 'floor', {self.floor}")
        return self

    def calculate(
        self, outcomes: Sequence[float | Decimal], sampling_cost: Decimal, currency: str
    ) -> BonusCalculation:
        """The bonus for the outcomes of the played choices, and what sampling cost in those choices."""
        # Through str, 2.675 is the number that the participant saw, and not the float just below it.
        winnings = (sum(Decimal(str(outcome)) for outcome in outcomes) - sampling_cost) * self.rate
        unbounded = round_money(self.endowment + winnings, currency)
        bounded = max(self.floor, unbounded if self.cap is None else min(unbounded, self.cap))
        return BonusCalculation(unbounded - self.endowment, unbounded, round_money(bounded, currency))


class Payment(BaseModel):
    """A fee, and perhaps a bonus. Amounts are in major units, such as 2.50."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    currency: Annotated[str, label("Currency", options=CURRENCIES, start="GBP")] = Field(
        description="The money that is paid, by a code such as GBP, EUR or USD."
    )
    fee: Annotated[Money, label("Fee")] = Field(Decimal(0), description="Paid to everyone who finishes.")
    screen_out_fee: Annotated[Money, label("Fee after a failed quiz")] = Field(
        Decimal(0), description="Paid instead to someone who fails the quiz."
    )
    bonus: Annotated[Bonus | None, label("Bonus", noun="bonus")] = Field(
        None, description="A bonus from choices that are played out."
    )

    @field_validator("currency")
    @classmethod
    def _is_a_currency(cls, code: str) -> str:
        if not is_currency(code.upper()):
            raise ValueError(f"{code!r} is not a currency code such as GBP, EUR or USD")
        return code.upper()

    @model_validator(mode="after")
    def _can_be_paid(self) -> Self:
        amounts = [self.fee, self.screen_out_fee]
        if self.bonus:
            amounts += [self.bonus.endowment, self.bonus.floor, self.bonus.cap or Decimal(0)]
        for amount in amounts:
            minor_units(amount, self.currency)
        return self
