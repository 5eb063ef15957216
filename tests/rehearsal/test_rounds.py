"""Rehearsing a study with feedback."""

import re

import numpy as np
import polars as pl
import pytest
import yaml

import candlelight
from candlelight import design
from candlelight.analysis.twostage import choice_probabilities
from candlelight.core.assets import TEMPLATES
from candlelight.core.errors import InvalidInput
from candlelight.rehearsal import rounds, simulation
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.truth import Truth
from candlelight.simulation.crowd import Person

TEMPLATE = TEMPLATES / "studies" / "feedback.yaml"
LEARNERS = {"model": "delta-rule", "feedback": {"rate": 0.6}}


def rounds_only(people, **block):
    study = yaml.safe_load(TEMPLATE.read_text(encoding="utf-8"))
    del study["arms"]
    study["blocks"] = [{"type": "feedback", "problems": "main", "rounds": 10} | block]
    return study | {"people": people}


def played(study, size=30):
    plan, rng = SimulationPlan.of(design.load(yaml.safe_dump(study), {})), np.random.default_rng(0)
    return rounds.play_rounds(plan, simulation.recruit(plan, plan.allocate(size), rng), rng)


def test_simulated_rounds_show_what_the_block_says_and_pay_what_was_obtained():
    found = played(rounds_only(LEARNERS | {"drop_out": 0}, feedback="partial", feedback_from=3, pick=4))
    table = found.rounds
    assert (len(table), len(found.who)) == (30 * 4 * 10, 30 * 4)
    assert np.array_equal(np.isnan(table.outcome()), table.round < 3)
    assert np.isnan(table.outcome(forgone=True)).all()
    assert np.array_equal(table.counts, table.history.counts(table.counts.shape[2]))

    found = played(rounds_only(LEARNERS, feedback="full", pay="sum"))
    assert found.payoff == pytest.approx(found.rounds.outcome().reshape(-1, 10).sum(axis=1))


@pytest.mark.parametrize("model", ["two-stage", "delta-rule", "instance-based"])
def test_a_bot_plays_a_round_by_the_model_that_is_fitted(model):
    study = design.load(
        yaml.safe_dump(rounds_only({"model": model, "spread": 0, "feedback": {"sigma": 0.2}})), {}
    )
    problem = next(own for own in study.problems["main"] if len(own.a.outcomes) > 1)
    shown = [(problem.a.outcomes[0], None), (None, problem.b.outcomes[0]), (problem.a.outcomes[1], None)]
    rows = [
        {"participant": "s", "problem": "p", "round": number, "choice": "B" if a is None else "A"}
        | {"outcome": b if a is None else a}
        for number, (a, b) in enumerate([*shown, (None, None)], 1)
    ]
    frame = pl.DataFrame(rows, infer_schema_length=None)
    expected = choice_probabilities(frame, study.people.medians("feedback"), model=model)[-1]
    person = Person(study.people, 1)
    share = np.mean(
        [person.chooses_a_in_round(problem, (False, False), shown, "nothing") for _ in range(300)]
    )
    assert share == pytest.approx(expected, abs=0.09)


def test_a_rehearsal_of_learners_recovers_their_rate_and_forecasts_their_bonus(tmp_path):
    study = rounds_only(LEARNERS, feedback="full") | {
        "payment": {"currency": "GBP", "fee": 1, "bonus": {"trials": 1, "rate": 0.1, "endowment": 3}}
    }
    (path := tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    found = candlelight.rehearse(path, participants=30, replications=2).data
    assert found["recovery"]["rate"]["median"] == 0.6
    assert found["recovery"]["rate"]["rmse"] < 0.12
    assert found["power"]["feedback/good_outcome"] == 1
    assert found["forecast"]["budget"]["bonuses"] > 0


def test_the_template_rehearses_the_contrast_of_the_prior_between_sampling_and_feedback():
    study = design.load(TEMPLATE.read_text(encoding="utf-8") + "people: {feedback: {c: 8}}\n", {})
    truth = Truth.of(SimulationPlan.of(study))
    assert truth.modes == {mode: mode for mode in ("description", "experience", "feedback")}
    differing = {
        name: size
        for (pair, name), size in truth.differences.items()
        if pair == "feedback against experience" and size
    }
    assert differing == {"c": pytest.approx(8 - 2.8)}


def test_the_opening_gives_the_power_of_each_contrast(tmp_path):
    study = yaml.safe_load(TEMPLATE.read_text(encoding="utf-8").replace("rounds: 25", "rounds: 8"))
    study["problems"]["main"]["generate"]["count"] = 12
    (path := tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    found = candlelight.rehearse(path, participants=90, replications=1)
    tests, opening = found.data["tests"], " ".join(found.document.sections[0].findings)
    assert tests["feedback against description/any_gap"]["real"]
    assert not tests["feedback against experience/any_gap"]["real"]
    assert re.search(r"for feedback against experience in \d+% of studies \(wrongly", opening)
    assert "needs no model, the report claims a difference for feedback against experience" in opening


def test_a_parameter_that_the_model_lacks_is_refused():
    with pytest.raises(InvalidInput, match="'rate' has no part in feedback"):
        design.load(yaml.safe_dump(rounds_only({"feedback": {"rate": 0.5}})), {})
