"""One option, perhaps sampled first, set against sure amounts until its worth lies between two of them."""

from bisect import bisect_left
from collections.abc import Generator, Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import Problem
from candlelight.tasks.actions import Action, OnSide, read_action, speed_flag
from candlelight.tasks.base import Context, Event, Json, Payoff, Step, Transition
from candlelight.tasks.player import Player
from candlelight.tasks.sampling_rules import SamplingRule, next_slot
from candlelight.tasks.task import BLOCK, RT, ExportColumn, Task
from candlelight.tasks.wording import Units, format_amount

Method = Literal["list", "bisection"]


class SwitchPoint(Action):
    refused: Annotated[int, Field(ge=0)]  # how many of the lowest prices the option is preferred to


class DrawRules(BaseModel):
    """How an option is sampled before it is valued."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rule: SamplingRule
    minimum: int
    maximum: int
    disclose: Literal["nothing", "list"]
    history: bool
    outcome_ms: int


class ValuationStep(Step):
    """While the option is sampled, the state holds `counts` and the `recent` draws that are shown.

    Afterwards it also holds `refused`: the least and the most prices that the person may still turn down.
    """

    kind: Literal["valuation"] = "valuation"
    problem: Problem  # option A is valued
    practice: bool
    trial: int  # counts through the run
    number: int  # of `count`, as the participant is told; practice is counted apart
    count: int
    method: Method
    prices: tuple[float, ...]  # rising
    span: tuple[float, float]  # the range that they divide
    units: Units
    a_side: int
    fast_ms: int
    described: Json | None = None  # the option as the page shows it
    format: str | None = None
    sampling: DrawRules | None = None

    @property
    def analysed(self) -> bool:
        return not self.practice

    def start(self) -> Json:
        if self.sampling:
            return {"counts": [0] * len(self.problem.a.outcomes), "recent": []}
        return {"refused": [0, len(self.prices)]}

    def view(self, state: Json, page: str) -> Json:
        view: Json = {"trial": {"number": self.number, "count": self.count, "practice": self.practice}}
        if rules := self.sampling:
            amounts = [self._amount(outcome) for outcome in self.problem.a.outcomes]
            drawn, recent = sum(state["counts"]), [amounts[slot] for slot in state["recent"]]
            view["possible"] = amounts if rules.disclose == "list" else None
            view["history"] = recent if rules.history else None
            if "refused" not in state:
                return view | {
                    "phase": "sampling",
                    "rule": rules.rule,
                    "outcome_ms": rules.outcome_ms,
                    "drawn": drawn,
                    "needed": max(0, rules.minimum - drawn),
                    "remaining": rules.maximum - drawn,
                    "last": {"amount": recent[-1], "number": drawn} if recent else None,
                }
        view |= {"phase": self.method, "option": self.described, "side": self.a_side}
        if self.method == "list":
            return view | {"prices": list(map(self._amount, self.prices))}
        steps, (least, most) = len(self.prices).bit_length(), state["refused"]
        number = steps - (most - least).bit_length() + 1
        return view | {"price": self._amount(self.prices[_offer(state)]), "number": number, "count": steps}

    def decide(self, state: Json, action: Json, context: Context) -> Json:
        if self.sampling and "refused" not in state:
            return self._sample(self.sampling, state["counts"], action, context)
        if self.method == "list":
            refused = read_action(action, SwitchPoint, "answer").refused
            if refused > len(self.prices):
                raise InvalidInput(f"refused: the list has only {len(self.prices)} amounts.")
            return {"type": "answer", "refused": [refused, refused]}
        kept, offer = read_action(action, OnSide, "choose").side == self.a_side, _offer(state)
        least, most = state["refused"]
        return {"type": "choose", "offer": offer, "refused": [offer + 1, most] if kept else [least, offer]}

    def evolve(self, state: Json, event: Event) -> Transition:
        record = event.record
        if record["type"] == "draw":
            counts = [count + (slot == record["slot"]) for slot, count in enumerate(state["counts"])]
            earlier = state["recent"] if self.sampling and self.sampling.history else []
            return Transition({"counts": counts, "recent": [*earlier, record["slot"]]})
        if record["type"] == "continue":
            return Transition(state | {"refused": [0, len(self.prices)]})
        least, most = record["refused"]
        after = None if least == most else state | {"refused": [least, most]}
        # Later offers of a bisection change only one number, and are rightly answered fast.
        first = state["refused"] == [0, len(self.prices)]
        return Transition(after, flags=speed_flag(event, self.fast_ms) if first else {})

    def play(self, person: Player, view: Json) -> Generator[Json, Json, None]:
        counts = None
        if rules := self.sampling:
            amounts = [self._amount(outcome) for outcome in self.problem.a.outcomes]
            counts = [0] * len(amounts)
            for _ in range(sum(person.sample_sizes(0, rules.minimum, rules.maximum))):
                view = yield {"type": "draw"}
                counts[amounts.index(view["last"]["amount"])] += 1
            yield {"type": "continue"}
        worth = person.equivalent(self.problem, counts, rules.disclose if rules else "")
        refused = bisect_left(self.prices, worth)
        if self.method == "list":
            yield {"type": "answer", "refused": refused}
            return
        least, most = 0, len(self.prices)
        while least < most:
            offer = (least + most) // 2
            yield {"type": "choose", "side": self.a_side ^ (offer >= refused)}
            least, most = (least, offer) if offer >= refused else (offer + 1, most)

    def counted_as(self, action: Json, last: bool) -> str | None:
        return "valuations" if last else "valuation_draws" if action["type"] == "draw" else None

    def timed_actions(self, person: Player) -> list[str]:
        """Draws differ between people, so the block's simulation times them."""
        return ["answer"] * 2 if self.method == "list" else ["choose"] * len(self.prices).bit_length()

    def rows(self, events: Sequence[Event]) -> Iterator[tuple[str, Json]]:
        trial, apart = {"problem": self.problem.name, "trial": self.trial}, "practice_" * self.practice
        slots = [event.record["slot"] for event in events if event.record["type"] == "draw"]
        for number, (slot, event) in enumerate(zip(slots, events, strict=False), 1):
            draw = {"draw": number, "option": "A", "outcome": self.problem.a.outcomes[slot]}
            yield f"{apart}valuation_draws", trial | draw | {"rt_ms": event.rt_ms}
        answers = [event for event in events if "refused" in event.record]
        for number, event in enumerate(answers if self.method == "bisection" and self.analysed else (), 1):
            offer = event.record["offer"]
            choice = {"price": self.prices[offer], "accepted": event.record["refused"][1] == offer}
            yield "valuation_offers", trial | {"offer": number, **choice, "rt_ms": event.rt_ms}
        if answers and len(set(answers[-1].record["refused"])) == 1:
            yield f"{apart}valuations", trial | self._result(answers, slots)

    def payoff_range(self) -> tuple[Decimal, Decimal] | None:
        amounts = self.problem.a.outcomes + self.prices
        return (Decimal(str(min(amounts))), Decimal(str(max(amounts)))) if self.analysed else None

    def payoff(self, events: Sequence[Event], chance: Random) -> Payoff:
        """Every price is equally likely whatever was answered, so no answer can steer which one counts."""
        place = chance.randrange(len(self.prices))
        price = {"price": self.prices[place]}
        if place >= events[-1].record["refused"][0]:
            return Payoff(self.number, price["price"], text="payout_price_taken", amounts=price)
        return Payoff(self.number, self.problem.a.draw(chance), text="payout_price_refused", amounts=price)

    def trial_details(self) -> Json:
        side = {"option": "A", "outcomes": self.problem.a.pairs()}
        return {
            "problem": self.problem.name,
            "role": "practice" if self.practice else "main",
            "sides": [side],
        }

    def _amount(self, amount: float) -> str:
        return format_amount(self.units, amount)

    def _sample(self, rules: DrawRules, counts: Sequence[int], action: Json, context: Context) -> Json:
        drawn, option = sum(counts), self.problem.a
        if read_action(action, Action, "draw", "continue").type == "continue":
            if drawn < rules.minimum:
                raise InvalidInput(f"type: draw {rules.minimum - drawn} more before going on.")
            return {"type": "continue"}
        if drawn >= rules.maximum:
            raise InvalidInput("type: no more draws are allowed.")
        deck = rules.maximum if rules.rule == "matched" else None
        return {"type": "draw", "slot": next_slot(option, counts, deck, context.chance(drawn))}

    def _result(self, answers: Sequence[Event], slots: Sequence[int]) -> Json:
        refused, rules = answers[-1].record["refused"][0], self.sampling
        ends = (self.span[0], *self.prices, self.span[1])[refused : refused + 2]
        row = {
            "mode": "experience" if rules else "description",
            "low": ends[0] if refused else None,
            "high": ends[1] if refused < len(self.prices) else None,
            "midpoint": float(f"{sum(ends) / 2:.15g}"),
            "block": self.stage,
            "method": self.method,
            "a_side": ("left", "right")[self.a_side],
            "rt_ms": sum(event.rt_ms for event in answers),
            "format": self.format,
            "sampling": rules and rules.rule,
            "disclosed": rules and rules.disclose,
        }
        for slot, (outcome, probability) in enumerate(self.problem.a.pairs()):
            row[f"a_x{slot + 1}"], row[f"a_p{slot + 1}"] = outcome, probability
            row[f"a_n{slot + 1}"] = slots.count(slot) if rules else None
        return row


def _offer(state: Json) -> int:
    """The place of the price that halves what is still open."""
    return int(sum(state["refused"]) // 2)


_TRIAL = {
    "problem": ExportColumn("text", "The name of the option that was valued."),
    "trial": ExportColumn("integer", "Its place among the person's trials, from 1, practice included."),
}
_VALUATIONS = {
    "mode": ExportColumn("text", "description or experience."),
    **_TRIAL,
    "low": ExportColumn("number", "The highest sure amount that was turned down; empty if none was."),
    "high": ExportColumn(
        "number", "The lowest sure amount that was preferred to the option; empty if none was."
    ),
    "midpoint": ExportColumn(
        "number", "Halfway from low to high. Where one is empty, the end of the prices' range stands in."
    ),
    "block": BLOCK,
    "method": ExportColumn("text", "list (a price list with one switch) or bisection."),
    "a_side": ExportColumn("text", "Where the option was shown beside the sure amount: left or right."),
    "rt_ms": ExportColumn(
        "number", "The time for the list, or for all offers, in milliseconds. Draws are apart."
    ),
    "format": ExportColumn("text", "How the option was described: percentages, frequencies or icons."),
    "sampling": ExportColumn("text", "How its draws came about: free, fixed or matched."),
    "disclosed": ExportColumn("text", "What was told about the outcomes before sampling: nothing or list."),
    "a_x#": ExportColumn("number", "An outcome of the option, best first."),
    "a_p#": ExportColumn("number", "Its true probability."),
    "a_n#": ExportColumn("integer", "How often it was drawn."),
}
_DRAWS = _TRIAL | {
    "draw": ExportColumn("integer", "The draw's place in the trial, from 1."),
    "option": ExportColumn("text", "Always A, the option that was valued."),
    "outcome": ExportColumn("number", "The outcome drawn."),
    "rt_ms": RT,
}

TASK = Task(
    steps=[ValuationStep],
    tables={
        "valuations": _VALUATIONS,
        "valuation_draws": _DRAWS,
        "valuation_offers": _TRIAL
        | {
            "offer": ExportColumn("integer", "The offer's place in the bisection, from 1."),
            "price": ExportColumn("number", "The sure amount that was offered."),
            "accepted": ExportColumn("boolean", "Whether it was preferred to the option."),
            "rt_ms": RT,
        },
        "practice_valuations": _VALUATIONS,
        "practice_valuation_draws": _DRAWS,
    },
)
