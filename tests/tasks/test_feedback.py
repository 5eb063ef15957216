"""Repeated choice with feedback, played without a server."""

from collections import Counter
from decimal import Decimal
from itertools import product
from random import Random

import numpy as np
import pytest

from candlelight import design
from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import as_arrays
from candlelight.rehearsal.budget import budget
from candlelight.tasks.base import Event
from support.playing import Sitting, study

PROBLEMS = """problems:
  main: {list: [{name: p, a: [[0.1, 0.3], [-0.2, 0.7]], b: [[7, 0.5], [5, 0.5]]}]}
  two: {list: [{name: q, a: 1, b: 2}, {name: r, a: 3, b: 4}]}
"""


def planned(settings, more=""):
    return study(f"{PROBLEMS}blocks: [{{type: feedback, {settings}}}]\n{more}")


def sitting_of(settings):
    loaded = planned(f"problems: main, {settings}")
    return Sitting(loaded.plan(loaded.cells()[0], "seed")[0])


def choose(sitting, option, **how):
    return sitting.act({"type": "choose", "side": sitting.step.across(option)}, **how)


@pytest.mark.parametrize(
    ("settings", "seen"),
    [
        ("feedback: none", []),
        ("feedback: partial, total: true", [0]),
        ("feedback: full", [0, 1]),
        ("feedback: full, total: true, feedback_from: 2", []),
    ],
)
def test_state_and_view_depend_only_on_the_outcomes_that_are_shown(settings, seen):
    step, known = sitting_of(settings).step, {}
    for slots in product((0, 1), repeat=2):
        state = step.evolve(
            step.start(), Event({"type": "choose", "option": 0, "slots": list(slots)}, 1)
        ).state
        known.setdefault(repr([state, step.view(state, "")]), set()).add(tuple(slots[k] for k in seen))
    assert len(known) == 2 ** len(seen) and all(len(slots) == 1 for slots in known.values())


@pytest.mark.parametrize(
    ("correlation", "expected"),
    [
        ("independent", [0.15, 0.15, 0.35, 0.35]),
        ("positive", [0.3, 0, 0.2, 0.5]),
        ("negative", [0, 0.3, 0.5, 0.2]),
    ],
)
def test_the_server_and_the_rehearsal_draw_the_same_joint_outcomes(correlation, expected):
    settings = f"rounds: 1000, feedback: full, correlation: {correlation}"
    sitting, loaded = sitting_of(settings), planned(f"problems: main, {settings}")
    for _ in range(1000):
        choose(sitting, 0)
    served = [(row["outcome"], row["forgone"]) for row in sitting.rows("rounds")]
    simulation = loaded.simulations(loaded.cells()[0])["feedback"]
    arrays = as_arrays(loaded.problems["main"])
    simulated = simulation.draw_outcomes(np.array([0]), *arrays, np.random.default_rng(1))[0]
    for pairs in (served, map(tuple, simulated.tolist())):
        counts = Counter(pairs)
        shares = [counts[pair] / 1000 for pair in product((0.1, -0.2), (7, 5))]
        assert shares == pytest.approx(expected, abs=0.05)
        assert [share == 0 for share in shares] == [share == 0 for share in expected]


def test_the_bonus_and_the_total_are_of_the_outcomes_that_were_shown():
    summed, single = (sitting_of(f"rounds: 30, total: true, pay: {pay}") for pay in ("sum", "random-round"))
    for sitting in (summed, single):
        views = [choose(sitting, 0) for _ in range(30)]
    shown = [Decimal(view["last"]["amounts"][view["last"]["side"]].replace("−", "-")) for view in views]
    assert Decimal(views[-1]["total"]["amount"].replace("−", "-")) == sum(shown)
    assert summed.step.payoff(summed.events, Random(1)).outcome == float(sum(shown))
    payoffs = [single.step.payoff(single.events, Random(seed)) for seed in range(300)]
    assert {each.numbers["round"]: each.outcome for each in payoffs} == dict(enumerate(map(float, shown), 1))
    with pytest.raises(InvalidInput, match="only 'continue'"):
        choose(summed, 0)


def test_a_late_round_has_no_row_shows_nothing_and_pays_the_worst_outcome():
    sitting = sitting_of("rounds: 2, seconds: 3, pay: sum, feedback: full")
    assert choose(sitting, 1, rt_ms=3500)["phase"] == "late"
    assert sitting.act({"type": "continue"})["last"] is None
    choose(sitting, 1)
    [row] = sitting.rows("rounds")
    assert row["round"] == 2 and [each["round"] for each in sitting.rows("timeouts")] == [1]
    payoff = sitting.step.payoff(sitting.events, Random(1))
    assert (payoff.outcome, payoff.numbers) == (pytest.approx(row["outcome"] - 0.2), {"late": 1})


@pytest.mark.parametrize(("pay", "paid"), [("sum", {3}), ("random-round", {1, 2})])
def test_a_rehearsal_pays_by_the_same_rule(pay, paid):
    loaded = planned(f"problems: main, rounds: 2, pay: {pay}")
    simulation = loaded.simulations(loaded.cells()[0])["feedback"]
    payoffs = simulation.payoffs(np.tile([1.0, 2.0], (30, 1)), np.random.default_rng(1))
    assert payoffs.shape == (30,) and set(payoffs) == paid


def test_the_budget_spans_all_rounds():
    payment = "payment: {currency: GBP, bonus: {trials: 2, rate: 0.01}}"
    bonus = budget(planned("problems: two, rounds: 10, pay: sum", payment)).bonus
    assert (bonus.smallest, bonus.largest) == (40, 60)


@pytest.mark.parametrize(("options", "failed"), [([1, 1, 0, 1], 0), ([0, 0, 1, 1], 1)])
def test_a_check_goes_by_its_later_rounds(options, failed):
    loaded = planned("problems: main, rounds: 4, checks: 1")
    sitting = Sitting(loaded.plan(loaded.cells()[0], "seed")[1])
    for option in options:
        choose(sitting, option)
    sitting.act({"type": "continue"})
    assert sitting.flags.get("failed_check", 0) == failed
    assert (len(sitting.rows("rounds")), len(sitting.rows("practice_rounds"))) == (0, 4)


def test_a_problem_can_have_settings_of_its_own():
    own = "{problem: r, described: A, correlation: negative, labels: [Tea, Coffee]}"
    loaded = planned(f"problems: two, shuffle: false, described: both, disclose: list, per_problem: [{own}]")
    first, second = map(Sitting, loaded.plan(loaded.cells()[0], "seed"))
    assert (first.step.correlation, second.step.correlation) == ("independent", "negative")
    assert all(option["description"] for option in first.view()["options"]) and not first.step.labels
    side = second.step.across(1)
    assert second.view()["options"][side] == {"possible_count": 1, "possible": ["4"]}
    assert second.view()["trial"]["labels"][side] == "Coffee"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("rounds: 5, feedback_from: 6", "only 5 rounds"),
        ("feedback: none, total: true", "need 'feedback: partial'"),
        ("feedback: none, checks: 1", "could not tell which option"),
        ("labels: [Same, Same]", "two different labels"),
        ("per_problem: [{problem: pp}]", "no problem called 'pp'"),
        ("per_problem: [{problem: p}, {problem: p}]", "listed twice"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(design.StudyFileError, match=message):
        planned(f"problems: main, {settings}")
