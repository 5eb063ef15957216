"""Every estimator and kind of analysis, on a model that exists only in its user's script."""

import json
import subprocess
import sys
from functools import partial

import numpy as np
import polars as pl
import pytest

import candlelight
from candlelight import Parameter
from candlelight.analysis import twostage
from candlelight.core.errors import InvalidInput
from support.own_models import mean_risk
from support.simulated_choices import as_frame, simulate

pytestmark = pytest.mark.slow

MODEL = mean_risk(Parameter(0, label="dislike of risk", symbol="ρ"))
RISKS = np.random.default_rng(0).normal(0.3, 0.15, 24)
CHOICES = simulate(1, 24, 60, truth={"risk": RISKS, "sigma": 1.0, "c": 2.0}, model=MODEL)
FRAME = as_frame(CHOICES).with_columns(
    age=(RISKS * 100)[CHOICES.participant.codes], trial=np.arange(1440) % 60
)


def analysed(kind, table=FRAME, **settings):
    """The numbers as JSON has them, and the document as text."""
    result = candlelight.analyse(kind, table, model=MODEL, **settings)
    assert "mean-risk" in result.html()
    return json.loads(result.numbers()), result.document.model_dump_json()


def test_the_bootstrap_agrees_with_the_clustered_errors():
    settings = {"fix": {"c": 2}, "vary": {"risk": "center(age)"}}
    data, text = analysed("bootstrap", replicates=150, **settings)
    for name, expected in candlelight.fit(FRAME, model=MODEL, **settings).parameters.items():
        assert data["experience"]["parameters"][name]["se"] == (
            expected.se and pytest.approx(expected.se, rel=0.3)
        )
    assert "ρ: dislike of risk" in text and data["settings"]["model"] == "mean-risk"


def test_separate_fits_follow_each_person():
    data, text = analysed("individuals", prior="ignorance", vary={"sigma": "trial"})
    risks = [
        data["experience"]["fits"][f"p{person}"]["parameters"]["risk"]["estimate"] for person in range(24)
    ]
    assert np.corrcoef(risks, RISKS)[0, 1] > 0.6 and "ρ: dislike of risk" in text


def test_the_profile_of_c_is_that_of_fits_with_c_fixed():
    data, text = analysed("profile")
    point = data["points"][-1]
    held = candlelight.fit(FRAME, model=MODEL, fix={"c": point["c"]})
    assert point["log_likelihood"] == pytest.approx(held.log_likelihood, abs=1e-3)
    assert data["low"] < 2 < data["high"] and "ρ" in text and "γ" not in text


@pytest.mark.parametrize("over", ["participants", "problems"])
def test_cross_validation_is_that_of_refits_to_the_rest(over):
    column = over.removesuffix("s")
    frame = FRAME.filter(pl.col(column).str.slice(1).cast(int) < 5)
    found = twostage.compare_models(
        frame, model="expected-value", models=[MODEL], prior="ignorance", over=over
    )
    total = 0.0
    for (name,), held in frame.group_by(column):
        fit = candlelight.fit(frame.filter(pl.col(column) != name), model=MODEL, prior="ignorance")
        total += np.log(np.abs((held["choice"] == "B").to_numpy() - fit.predict(held))).sum()
    [own] = [each for each in found.models if each.fit.model == "mean-risk"]
    assert (found.folds, own.held_out.log_likelihood) == (5, pytest.approx(total, abs=1e-2))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_hierarchical_model_finds_an_effect():
    described = simulate(2, 24, 30, truth={"risk": RISKS}, experience=False, model=MODEL)
    both = pl.concat([FRAME.drop("trial"), as_frame(described).with_columns(age=np.repeat(RISKS * 100, 30))])
    short = {"chains": 2, "draws_per_chain": 40, "warm_up": 60}
    data, text = analysed("hierarchical", both, prior="ignorance", vary={"risk": "center(age)"}, **short)
    effect = data["groups"]["experience"]["effects"]["risk:center(age)"]
    assert 0 < effect["low"] < 0.01 < effect["high"]
    assert "ρ: dislike of risk" in text and "effect of age on dislike of risk" in text


def test_a_newcomers_slips_are_understood_or_explained():
    for compare in (candlelight.rank_models, partial(candlelight.analyse, "comparison")):
        with pytest.raises(InvalidInput, match="risk is a parameter of the rival 'mean-risk'") as raised:
            compare(FRAME, models=MODEL, vary={"risk": "trial"})
    assert raised.value._render_traceback_() == [f"InvalidInput: {raised.value}"]

    def value(outcomes, beliefs, k):
        return (beliefs * outcomes).sum(axis=0) - (k if k > 0 else 0) * outcomes.std(axis=0)

    branching = candlelight.Model("if", value=value, parameters={"k": candlelight.Parameter(0.1)})
    with pytest.raises(ValueError, match="gets an array, not one number, for k"):
        candlelight.fit(FRAME, model=branching, vary={"k": "trial"})


SCRIPT = """
import numpy as np
import candlelight

def spread(outcomes, beliefs, mean):
    return np.sqrt((beliefs * (outcomes - mean) ** 2).sum(axis=0))

def value(outcomes, beliefs, risk):
    mean = (beliefs * outcomes).sum(axis=0)
    return mean - risk * spread(outcomes, beliefs, mean)

mine = candlelight.Model("mine", value=value, parameters={"risk": candlelight.Parameter(0)})
result = candlelight.analyse("comparison", "choices.csv", models=[mine], over="problems", folds=3)
print(result.numbers().decode())
"""


def test_a_model_from_a_script_reaches_other_processes_as_a_rival(tmp_path):
    FRAME.write_csv(tmp_path / "choices.csv")
    data = json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path))
    best = data["experience"]["models"][0]
    assert (best["fit"]["model"], best["held_out"]["behind_best"]) == ("mine", 0)
    assert (data["settings"]["models"], data["experience"]["over"]) == (["mine"], "problems")
