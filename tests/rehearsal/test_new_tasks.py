"""A new kind of step is rehearsed as it says, or else left out by name."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import pytest

from candlelight.core.errors import InvalidInput
from candlelight.rehearsal.budget import budget
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.study import rehearse
from candlelight.tasks.choices.description import DescriptionBlock, DescriptionStep
from candlelight.tasks.choices.simulated import DescriptionSimulation
from support.playing import study

BONUS = "payment: {currency: GBP, bonus: {rate: 1}}\n"


class SlowStep(DescriptionStep):
    kind: Literal["slow"] = "slow"

    def display_ms(self):
        return 60_000


class SilentBlock(DescriptionBlock):
    """Plans a new kind of step, but only inherits the simulation of described choices."""

    def _step(self, planning, problem, place):
        return SlowStep(**dict(super()._step(planning, problem, place)) | {"kind": "slow"})


@dataclass(frozen=True, kw_only=True)
class PaysSeven(DescriptionSimulation):
    def payoffs(self, choices, rng):
        return [9.0] * len(choices), [Decimal(2)] * len(choices)


class SimulatedBlock(SilentBlock):
    def simulation(self, planning):
        return PaysSeven(kinds=frozenset({"slow"}), problem_set=self.problems, pick=None, mode="description")


def with_block(block, others="", payment=""):
    built = study(
        f"{payment}problems: {{six: {{classic: true}}}}\n"
        f"blocks: [{{type: description, name: new, problems: six}}, {others}]"
    )
    return built.model_copy(update={"blocks": [block(**dict(built.blocks[0])), *built.blocks[1:]]})


def test_a_step_with_no_simulation_is_played_for_the_budget():
    played, simulated = (budget(with_block(b, payment=BONUS)).bonus for b in (SilentBlock, DescriptionBlock))
    assert (played.smallest, played.largest) == (simulated.smallest, simulated.largest) == (0, 3200)
    assert played.mean == pytest.approx(simulated.mean, rel=0.25)


def test_a_step_with_no_simulation_of_its_own_is_left_out_by_name():
    design = with_block(SilentBlock, "{type: sampling, problems: six}")
    assert SimulationPlan.of(design).modes == ["experience"]
    rehearsal = rehearse(design, participants=20, replications=1)
    assert "leave out the block 'new'" in rehearsal.warnings[0]
    assert list(rehearsal.modes.values()) == ["experience"]


@pytest.mark.parametrize(
    ("others", "payment", "cause"),
    [("", "", "no other block"), ("{type: sampling, problems: six}", BONUS, "the bonus depends on it")],
)
def test_it_is_refused_where_the_rest_would_mislead(others, payment, cause):
    with pytest.raises(InvalidInput, match=f"block 'new'.*{cause}"):
        rehearse(with_block(SilentBlock, others, payment), participants=20, replications=1)


def test_a_step_that_says_how_is_rehearsed_with_its_own_time_and_payoff():
    new, usual = (
        rehearse(with_block(block, payment=BONUS), participants=20, replications=1).forecast
        for block in (SimulatedBlock, DescriptionBlock)
    )
    assert new.budget.bonus.quantiles == [7] * 5
    assert new.all_minutes.mean == pytest.approx(usual.all_minutes.mean + 6)
