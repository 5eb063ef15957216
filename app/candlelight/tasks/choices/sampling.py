"""A choice between two options, of which one or both are known only by drawing from them."""

from collections.abc import Generator, Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Literal

from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import Disclosure
from candlelight.tasks.actions import Action, OnSide, ProbabilityAnswer, read_action
from candlelight.tasks.base import Context, Event, History, Json, Payoff, Transition
from candlelight.tasks.choices.description import Format
from candlelight.tasks.choices.trials import OPTIONS, PROBLEM, ROLE, TRIAL, ChoiceStep, timed_out
from candlelight.tasks.player import Player
from candlelight.tasks.sampling_rules import next_slot
from candlelight.tasks.task import RT, ExportColumn, Task
from candlelight.tasks.wording import Units, format_amount

Draw = tuple[int, int]  # the option (0 is A), and the outcome's place in it
Counts = Sequence[Sequence[int]]  # draws of each outcome of each option
Asked = Literal["probability", "frequency", "future-frequency"]
_FUTURE_DRAWS = 100


class FrequencyAnswer(Action):
    count: int


class SamplingStep(ChoiceStep):
    """The state holds `counts` and `last`; `history` if it is shown, and `used_ms` under a time limit.

    After the choice it holds `counts` and `estimated`.
    """

    kind: Literal["sampling"] = "sampling"
    rule: Literal["free", "fixed", "matched", "yoked", "unyoked"]
    minimum: int  # per option
    minimum_total: int
    maximum: int  # in total
    amounts: tuple[tuple[str, ...], tuple[str, ...]]
    disclose: Disclosure
    history: bool
    estimates: bool
    outcome_ms: int
    cost: tuple[Decimal, Units] | None = None
    script: tuple[Draw, ...] = ()  # the draws to replay
    backwards: bool = False  # whether that is the donor's sequence from last to first
    described: int | None = None  # the option that cannot be drawn from
    description: Json | None = None  # of that option, in `format`
    format: Format | None = None
    ask_for: Asked = "probability"

    def start(self) -> Json:
        state: Json = {"counts": self.tally([]), "last": None}
        return state | {"history": [[], []]} if self.history else state

    def _view(self, state: Json) -> Json:
        if "estimated" in state:
            asked = self._asked(state["counts"])
            option, slot = asked[state["estimated"]]
            question = {
                "phase": "estimate",
                "trial": self._trial_view(),
                "side": self.across(option),
                "amount": self.amounts[option][slot],
                "number": state["estimated"] + 1,
                "count": len(asked),
            }
            out_of = self._out_of(state["counts"], option)
            return question | {"ask_for": self.ask_for, "out_of": out_of} if out_of else question
        drawn = _sizes(state["counts"])
        total, needed, last, cost = sum(drawn), self._needed(drawn), None, None
        if state["last"]:
            option, slot = state["last"]
            last = {"side": self.across(option), "amount": self.amounts[option][slot], "number": total}
        if self.cost:
            each, units = self.cost
            cost = {
                "each": format_amount(units, float(each)),
                "total": format_amount(units, float(each * total)),
            }
        return {
            "phase": "sampling",
            "trial": self._trial_view(),
            "rule": "yoked" if self.script else self.rule,
            "outcome_ms": self.outcome_ms,
            "options": [self._option_view(state, drawn, self.across(side)) for side in (0, 1)],
            "drawn": total,
            "needed": needed,
            "remaining": self.maximum - total,
            "can_choose": needed == 0,
            "last": last,
            "cost": cost,
        }

    def _decide(self, state: Json, action: Json, context: Context) -> Json:
        if "estimated" in state:
            option, slot = self._asked(state["counts"])[state["estimated"]]
            return _estimate(action, self._out_of(state["counts"], option)) | {"option": option, "slot": slot}
        press = read_action(action, OnSide, "draw", "choose")
        option, drawn = self.across(press.side), _sizes(state["counts"])
        if press.type == "choose":
            if needed := self._needed(drawn):
                raise InvalidInput(f"type: draw {needed} more before choosing.")
            return {"type": "choose", "option": option}
        if not self._can_draw(drawn, option):
            raise InvalidInput("side: no draw is allowed from this option now.")
        return {"type": "draw", "option": option, "slot": self._draw(state["counts"], option, context)}

    def _evolve(self, state: Json, event: Event) -> Transition:
        record = event.record
        if record["type"] == "draw":
            option, slot = record["option"], record["slot"]
            counts = [list(row) for row in state["counts"]]
            counts[option][slot] += 1
            after: Json = {"counts": counts, "last": [option, slot]}
            if self.history:
                after["history"] = list(state["history"])
                after["history"][option] = [*state["history"][option], slot]
            if self.time_limit_ms:
                after["used_ms"] = state.get("used_ms", 0) + event.rt_ms
            return Transition(after)
        flags = self._check_flag(event) if record["type"] == "choose" else {}
        estimated = state.get("estimated", -1) + 1
        finished = estimated == len(self._asked(state["counts"]))
        return Transition(
            None if finished else {"counts": state["counts"], "estimated": estimated}, flags=flags
        )

    def _time_left(self, state: Json) -> float | None:
        if not self.time_limit_ms or "estimated" in state:
            return None
        return max(0.0, self.time_limit_ms - float(state.get("used_ms", 0)))

    def play(self, person: Player, view: Json) -> Generator[Json, Json, None]:
        if self._times_out(person):
            yield from self._play_choice(person, None)
            return
        order = []
        for option in [option for option, _ in self.script] or self._search(person):
            view = yield {"type": "draw", "side": self.across(option)}
            if view["phase"] == "late":
                yield {"type": "continue"}
                return
            order.append((option, self.amounts[option].index(view["last"]["amount"])))
        counts = self.tally(order)
        chooses_a = person.chooses_a(self.problem, counts, self.disclose, order, self.described)
        if (yield from self._play_choice(person, chooses_a)) is None and self.time_limit_ms:
            return
        asked = self._asked(counts)
        for option, slot in asked:
            possible = sum(other == option for other, _ in asked)
            probability = person.estimate(counts[option][slot], sum(counts[option]), possible)
            if out_of := self._out_of(counts, option):
                yield {"type": "estimate", "count": round(probability * out_of)}
            else:
                yield {"type": "estimate", "probability": probability, "entry": f"{probability * 100:g}%"}

    def rows(self, events: Sequence[Event]) -> Iterator[tuple[str, Json]]:
        trial = {"problem": self.problem.name, "trial": self.trial}
        table, role = ("draws", {}) if self.analysed else ("practice_draws", {"role": self.role})
        if self.analysed and self.time_limit_ms and timed_out(events):
            table = "timeout_draws"
        counts = self.tally(self.draws(events))
        details: Json = {"mode": "experience", "sampling": self.rule, "disclosed": self.disclose}
        details["sampling_cost"] = float(self.sampling_cost(events))
        if self.described is not None:
            details |= {"described_option": OPTIONS[self.described], "format": self.format}
        if self.backwards:
            details["replay"] = "reversed"
        sampled = [() if option == self.described else own for option, own in enumerate(counts)]
        yield from self._choice_rows(events, details, sampled)
        for number, event in enumerate(events, 1):
            record = event.record
            if "slot" not in record:
                continue
            option, slot = record["option"], record["slot"]
            outcome = self.problem.options[option].outcomes[slot]
            row = {**trial, "option": OPTIONS[option], "outcome": outcome, "rt_ms": event.rt_ms}
            if record["type"] == "draw":
                row["draw"] = number
                yield table, row | role if role else row
            else:
                row |= {"probability": record["probability"], "entry": record["entry"]}
                if out_of := self._out_of(counts, option):
                    row |= {"asked": self.ask_for, "frequency": record["count"], "out_of": out_of}
                yield "estimates", row | {"times_drawn": counts[option][slot], "draws": sum(counts[option])}

    def payoff_range(self) -> tuple[Decimal, Decimal] | None:
        outcomes, price = self._outcome_range(), self.cost[0] if self.cost else 0
        if outcomes is None:
            return None
        most = outcomes[1] - price * self._needed((0, 0))
        # Someone who lets the time run out has paid for no draw.
        return outcomes[0] - price * self.maximum, max(most, outcomes[0]) if self.time_limit_ms else most

    def payoff(self, events: Sequence[Event], chance: Random) -> Payoff:
        return self._played_once(events, chance, self.sampling_cost(events))

    def sampling_cost(self, events: Sequence[Event]) -> Decimal:
        """What the bonus loses to this trial's draws, in the unit of the outcomes."""
        return self.cost[0] * len(self.draws(events)) if self.cost and self.analysed else Decimal(0)

    def draws(self, events: Sequence[Event]) -> list[Draw]:
        return [(e.record["option"], e.record["slot"]) for e in events if e.record["type"] == "draw"]

    def tally(self, draws: Sequence[Draw]) -> list[list[int]]:
        counts = [[0] * len(amounts) for amounts in self.amounts]
        for option, slot in draws:
            counts[option][slot] += 1
        return counts

    def _owed(self, drawn: tuple[int, int], option: int) -> int:
        return 0 if option == self.described else max(0, self.minimum - drawn[option])

    def _needed(self, drawn: tuple[int, int]) -> int:
        return max(self._owed(drawn, 0) + self._owed(drawn, 1), self.minimum_total - drawn[0] - drawn[1])

    def _can_draw(self, drawn: tuple[int, int], option: int) -> bool:
        # Room is kept for what the other option is still owed, so that nobody can get stuck.
        if option == self.described or sum(drawn) + self._owed(drawn, 1 - option) >= self.maximum:
            return False
        return not self.script or self.script[sum(drawn)][0] == option

    def _draw(self, counts: Counts, option: int, context: Context) -> int:
        total = sum(_sizes(counts))
        if self.script:
            return self.script[total][1]
        deck = self.minimum if self.rule == "matched" else None
        return next_slot(self.problem.options[option], counts[option], deck, context.chance(total))

    def _option_view(self, state: Json, drawn: tuple[int, int], option: int) -> Json:
        if option == self.described:
            return {"drawn": 0, "can_draw": False, "needed": 0, "description": self.description}
        amounts = self.amounts[option]
        return {
            "drawn": drawn[option],
            "can_draw": self._can_draw(drawn, option),
            "needed": self._owed(drawn, option),
            "possible_count": None if self.disclose == "nothing" else len(amounts),
            "possible": list(amounts) if self.disclose == "list" else None,
            "history": [amounts[slot] for slot in state["history"][option]] if self.history else None,
        }

    def _asked(self, counts: Counts) -> list[Draw]:
        """The outcomes to estimate: only those that the person already knows of."""
        if not (self.estimates and self.analysed):
            return []
        return [
            (option, slot)
            for option in (self.across(0), self.across(1))
            for slot, count in enumerate(counts[option])
            if option != self.described and (count or self.disclose == "list")
        ]

    def _out_of(self, counts: Counts, option: int) -> int | None:
        """Of how many draws a frequency is judged. None where a probability is."""
        return {"frequency": sum(counts[option]), "future-frequency": _FUTURE_DRAWS}.get(self.ask_for)

    def _search(self, person: Player) -> list[int]:
        """The options that a simulated person draws from, in order."""
        if self.described is not None:
            least = self.minimum_total
            wanted, _ = person.sample_sizes(least, 2 * least, 2 * self.maximum)
            return [1 - self.described] * min(wanted, self.maximum)
        left = list(person.sample_sizes(self.minimum, self.minimum_total, self.maximum))
        option, order = self.across(0), []
        while any(left):
            if not left[option]:
                option = 1 - option
            order.append(option)
            left[option] -= 1
            if person.switches():
                option = 1 - option
        return order


def sampled_trials(history: History, block: str) -> list[tuple[SamplingStep, list[Draw]]]:
    """The sampling steps of one `block` in a run's `history`, each with its draws.

    Those in which time ran out are left out, since their samples were cut short and led to no choice.
    """
    return [
        (step, step.draws(events))
        for step, events in history
        if isinstance(step, SamplingStep) and step.stage == block and not timed_out(events)
    ]


def _estimate(action: Json, out_of: int | None) -> Json:
    if not out_of:
        return read_action(action, ProbabilityAnswer, "estimate").model_dump()
    answer = read_action(action, FrequencyAnswer, "estimate")
    if not 0 <= answer.count <= out_of:
        raise InvalidInput(f"count: give a number from 0 to {out_of}.")
    return answer.model_dump() | {"probability": answer.count / out_of, "entry": str(answer.count)}


def _sizes(counts: Counts) -> tuple[int, int]:
    return sum(counts[0]), sum(counts[1])


_OPTION = ExportColumn("text", "The option, A or B.")
_DRAWS = {
    "problem": PROBLEM,
    "trial": TRIAL,
    "draw": ExportColumn("integer", "The draw's place in the trial, from 1."),
    "option": _OPTION,
    "outcome": ExportColumn("number", "The outcome drawn."),
    "rt_ms": RT,
}

TASK = Task(
    steps=[SamplingStep],
    tables={
        "draws": _DRAWS,
        "practice_draws": {"role": ROLE} | _DRAWS,
        "timeout_draws": _DRAWS,
        "estimates": {
            "problem": PROBLEM,
            "trial": TRIAL,
            "option": _OPTION,
            "outcome": ExportColumn("number", "The outcome asked about."),
            "probability": ExportColumn(
                "number", "Its judged probability or relative frequency, from 0 to 1."
            ),
            "entry": ExportColumn("text", "The answer as typed."),
            "asked": ExportColumn(
                "text",
                "frequency (among the person's own draws) or future-frequency. Empty for a probability.",
                optional=True,
            ),
            "frequency": ExportColumn("integer", "The judged number of draws that give it.", optional=True),
            "out_of": ExportColumn("integer", "The number of draws that was asked about.", optional=True),
            "times_drawn": ExportColumn("integer", "How often that outcome was drawn."),
            "draws": ExportColumn("integer", "All draws from that option."),
            "rt_ms": RT,
        },
    },
)
