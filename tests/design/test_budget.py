"""What a bonus can come to, and that each step decides its own part of it."""

import subprocess
import sys
from decimal import Decimal
from random import Random
from typing import Literal

import pytest

from candlelight import design
from candlelight.design.budget import bonus_warnings, prolific_warnings
from candlelight.rehearsal.budget import budget
from candlelight.server.payments.settlement import play_out
from candlelight.tasks.base import Event, Payoff
from candlelight.tasks.choices.description import DescriptionStep
from candlelight.tasks.choices.trials import ChoiceStep
from support import playing

SURE = """problems:
  set: {list: [{a: 10, b: 10}, {a: 20, b: 20}, {a: -30, b: -30}]}
  big: {list: [{a: 9, b: 99}]}
"""
READ = "blocks: [{type: description, problems: set, practice: big}]\n"
NO_CHOICES = "blocks: [{type: instructions, text: Hello}]\npayment: {currency: GBP, bonus: {rate: 1}}\n"


@pytest.mark.parametrize(
    ("block", "bonus", "smallest", "mean", "largest"),
    [
        ("type: description, practice: big", "rate: 0.1", 0, 100, 200),
        ("type: description, pick: 1", "rate: 0.1, trials: 5, endowment: 4", 100, 400, 600),
        ("type: description", "rate: 0.1, trials: 2, endowment: 4, cap: 5", 200, 333, 500),
        (
            "type: sampling, rule: fixed, draws: 2, cost: 1",
            "rate: 0.1, trials: 3, endowment: 4",
            280,
            280,
            280,
        ),
    ],
)
def test_the_smallest_mean_and_largest_bonus(block, bonus, smallest, mean, largest):
    payment = f"quota: 7\npayment: {{currency: GBP, fee: 2, bonus: {{{bonus}}}}}"
    found = budget(playing.study(f"{SURE}blocks: [{{problems: set, {block}}}]\n{payment}"))
    assert (found.bonus.smallest, found.bonus.largest) == (smallest, largest)
    assert found.bonus.mean == pytest.approx(mean, abs=0.1 * (largest - smallest))
    assert (found.expected, found.most) == (7 * (200 + found.bonus.mean), 7 * (200 + largest))


@pytest.mark.parametrize("name", design.templates())
def test_every_step_pays_within_its_range(name):
    study = design.load(design.templates()[name])
    for cell in {cell.arm: cell for cell in study.cells()}.values():
        for step, events in playing.play(study, cell, "seed").history:
            if limits := step.payoff_range():
                payoff = step.payoff(events, Random(1))
                assert limits[0] <= Decimal(str(payoff.outcome)) - payoff.cost <= limits[1]
            elif not step.trial_details():
                with pytest.raises(NotImplementedError, match="cannot be played out"):
                    step.payoff(events, Random(1))


def test_an_outcome_that_was_shown_is_not_drawn_again():
    class Feedback(DescriptionStep):
        kind: Literal["feedback"] = "feedback"

        def payoff(self, events, chance):
            return Payoff(self.number, sum(event.record["shown"] for event in events))

    study = playing.study(SURE + READ)
    step = Feedback(**dict(study.plan(study.cells()[0], "")[-1]) | {"kind": "feedback"})
    events = [Event({"type": "choose", "option": 0, "shown": shown}, 900) for shown in (3, 4)]
    assert {play_out([(step, events)], 1, str(seed))[0].payoff.outcome for seed in range(9)} == {7}
    assert {"payoff", "payoff_range"} <= ChoiceStep.__abstractmethods__


def test_a_bonus_with_nothing_to_play_out_is_refused():
    with pytest.raises(design.StudyFileError, match=r"line 5, payment\.bonus: nothing in this study"):
        playing.study(NO_CHOICES)
    assert budget(design.load(playing.HEAD + NO_CHOICES, stored=True)).most == 0


def test_an_arm_with_nothing_to_play_out_is_named():
    blocks = "blocks: [{type: instructions, text: Hi}, {type: description, problems: set, arms: [a]}]\n"
    payment = "payment: {currency: GBP, bonus: {rate: 1, floor: 1}}"
    study = playing.study(f"{SURE}arms: [{{name: a}}, {{name: b}}]\n{blocks}{payment}")
    assert bonus_warnings(study) == [
        "People in b get no bonus, since nothing that they do can be played out."
    ]
    assert budget(study).bonus.smallest == 0


def test_a_file_without_a_rate_loads_as_it_was_frozen():
    study = playing.study(SURE + READ + "unit: points\npayment: {currency: GBP, bonus: {}}")
    assert budget(study).bonus.largest == 2000
    assert study.model_dump(mode="json")["payment"]["bonus"]["rate"] == "1"


@pytest.mark.parametrize(
    ("payment", "words"),
    [
        ("currency: GBP, fee: 1.19", "at least £1.20"),
        ("currency: GBP, fee: 1.20", None),
        ("currency: USD, fee: 1.50", "at least US$1.60"),
        ("currency: JPY, fee: 900", "pays only in GBP or USD"),
    ],
)
def test_what_prolific_would_not_accept(payment, words):
    found = prolific_warnings(playing.study(f"{SURE}{READ}minutes: 12\npayment: {{{payment}}}"))
    assert [words in each for each in found] == ([True] if words else [])


def test_the_budget_is_light_enough_for_the_server():
    code = (
        "import sys; from candlelight import design; from candlelight.rehearsal.budget import budget;"
        "budget(design.load(design.templates()['classic']));"
        "print(*{'scipy', 'polars', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
