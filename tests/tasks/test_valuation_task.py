import re
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import pytest

import candlelight
from candlelight import design
from candlelight.core.errors import InvalidInput
from candlelight.rehearsal import identification
from candlelight.rehearsal.budget import budget
from candlelight.rehearsal.study import rehearse
from candlelight.tasks.valuation.prices import prices_between
from support.playing import Sitting, play, study

PAGE = (Path(__file__).parents[2] / "docs" / "valuation.md").read_text(encoding="utf-8")
SOURCE = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]
BETS = "problems: {bets: {list: [{name: rare, a: [[64, 0.1], [0, 0.9]]}, {a: [[128, 0.5], [-32, 0.5]]}]}}\n"


def first_step(settings):
    loaded = study(f"{BETS}blocks: [{{type: valuation, problems: bets, shuffle: false, {settings}}}]")
    return Sitting(loaded.plan(loaded.cells()[0], "seed")[0])


def bisect(worth):
    sitting = first_step("method: bisection")
    while view := sitting.view():
        sitting.act({"type": "choose", "side": view["side"] ^ (float(view["price"]) > worth)})
    return sitting


def test_the_manuals_study_plays_to_its_end_and_its_rows_read_back():
    loaded = design.load(SOURCE)
    run = play(loaded, loaded.cells()[0], "seed")
    rows, draws = (
        pl.DataFrame(run.rows(name)).with_columns(participant=pl.lit("p"))
        for name in ("valuations", "valuation_draws")
    )
    table = candlelight.read_valuations(rows, draws=draws)
    assert run.ending == "done" and table.experience.tolist() == [False, False, True, True]
    assert table.counts[:, 0].sum() == len(draws) and len(run.rows("valuation_offers")) == 10
    assert table.equivalent.tolist() == rows["midpoint"].to_list()


def test_the_manuals_table_and_program_run(tmp_path, monkeypatch):
    from support.simulated_valuations import simulate

    monkeypatch.chdir(tmp_path)
    Path("valuations.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1])
    table = candlelight.read_valuations("valuations.csv")
    assert (table.low.tolist(), table.high.tolist()) == ([20, -np.inf, -22], [30, 10, -22])
    simulate(0, 12, ("description", "experience")).write_csv("valuations.csv")
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names := {})
    assert len(names["predicted"]) == 384 and "error" in names["gap"].data["parameters"]


@pytest.mark.parametrize(
    ("worth", "low", "high"), [(-5, None, 2), (11, 10, 12), (33, 32, 34), (70, 62, None)]
)
def test_bisection_ends_at_the_prices_on_either_side(worth, low, high):
    sitting = bisect(worth)
    [row] = sitting.rows("valuations")
    assert (row["low"], row["high"]) == (low, high)
    offers = sitting.rows("valuation_offers")
    assert len(offers) == 5 and all(own["accepted"] == (own["price"] > worth) for own in offers)


def test_the_price_that_counts_is_drawn_over_the_whole_range_whatever_was_answered():
    payoffs = {}
    for worth in (11, 51):
        sitting, payoffs[worth] = bisect(worth), []
        payoffs[worth] = [sitting.step.payoff(sitting.events, Random(seed)) for seed in range(1500)]
        for payoff in payoffs[worth]:
            price = payoff.amounts["price"]
            assert payoff.outcome == price if price > worth else payoff.outcome in (0, 64)
    modest, greedy = ([payoff.amounts["price"] for payoff in own] for own in payoffs.values())
    counts = Counter(modest)
    assert modest == greedy and sorted(counts) == list(range(2, 64, 2)) and max(counts.values()) < 75


def test_a_price_list_takes_one_switch_within_the_list():
    sitting = first_step("prices: 7")
    assert sitting.view()["prices"] == ["8", "16", "24", "32", "40", "48", "56"]
    with pytest.raises(InvalidInput, match="only 7 amounts"):
        sitting.act({"type": "answer", "refused": 8})
    sitting.act({"type": "answer", "refused": 2})
    assert [(row["low"], row["high"], row["midpoint"]) for row in sitting.rows("valuations")] == [
        (16, 24, 20)
    ]


def test_undisclosed_outcomes_show_neither_in_the_view_nor_in_the_prices():
    sitting = first_step("mode: experience, disclose: nothing, minimum: 2, maximum: 3, prices: 3")
    assert "64" not in str(sitting.view()) and "prices" not in sitting.view()
    with pytest.raises(InvalidInput, match="draw 2 more"):
        sitting.act({"type": "continue"})
    for _ in range(3):
        sitting.act({"type": "draw"})
    with pytest.raises(InvalidInput, match="no more draws"):
        sitting.act({"type": "draw"})
    view = sitting.act({"type": "continue"})
    assert (view["prices"], view["possible"], view["option"]) == (["8", "48", "88"], None, None)
    with pytest.raises(InvalidInput):
        sitting.act({"type": "draw"})


def test_a_matched_deck_holds_the_true_frequencies():
    sitting = first_step("mode: experience, rule: matched, draws: 10")
    assert sorted(sitting.act({"type": "draw"})["last"]["amount"] for _ in range(10)) == ["0"] * 9 + ["64"]


def test_prices_are_distinct_and_inside_any_range():
    chance = Random(0)
    for _ in range(2000):
        worst = round(chance.uniform(-100, 100), chance.randrange(3))
        best, count = worst + round(10 ** chance.uniform(-2, 5), 2), chance.randint(3, 127)
        amounts = [worst, *prices_between(worst, best, count, chance.choice([None, "GBP", "JPY"])), best]
        assert amounts == sorted(set(amounts)) and len(amounts) == count + 2, amounts


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ("{type: description, problems: bets}, {type: valuation, problems: bets}", "needs 'b'"),
        ("{type: valuation, problems: bets, history: true}", "only with 'mode: experience'"),
        ("{type: valuation, problems: bets, offers: 4}", "only with 'method: bisection'"),
        ("{type: valuation, problems: bets, pick: 3}", "only 2 uncertain options"),
        ("{type: valuation, problems: bets, mode: experience, rule: matched, draws: 4}", "multiple of 10"),
    ],
)
def test_mistakes_are_named(blocks, message):
    with pytest.raises(InvalidInput, match=message):
        study(f"{BETS}blocks: [{blocks}]")


def test_the_templates_rehearsal_recovers_its_people_and_agrees_with_the_budget():
    template = design.load(design.templates()["valuation"])
    found = rehearse(template, participants=70, replications=1)
    assert found.warnings == [] and set(found.recovery) == {"description", "experience"}
    for name, truth in (("error", 0.1), ("gamma_gain", 0.6), ("alpha", 0.85)):
        own = found.recovery["experience"][name]
        assert own.median == truth and abs(own.bias) < 0.25 * truth
    assert {each.test.name for each in found.power if each.real} == {"any_gap", "gamma_gain", "gamma_loss"}
    assert found.forecast.budget.bonus.mean == pytest.approx(budget(template).bonus.mean / 100, abs=0.2)


def test_a_design_with_few_options_is_told_what_it_cannot_show():
    said = " ".join(identification.warnings(design.load(SOURCE)))
    assert "cannot identify alpha" in said and "values at most 2 options" in said
