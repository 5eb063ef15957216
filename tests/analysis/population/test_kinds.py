"""The kinds on the population model, and the rule behind a report. All data are simulated."""

import json
import re
import subprocess

import numpy as np
import polars as pl
import pytest

import candlelight
from candlelight.analysis.models import find_model
from candlelight.analysis.population import estimation, implied_contrasts
from candlelight.analysis.population.sections.words import amount, meaning, some
from candlelight.core.errors import InvalidInput
from candlelight.core.significance import holm
from candlelight.fitting.population.contrasts import differing
from support.server import COMMAND
from support.simulated_choices import arm, three_arms

pytestmark = pytest.mark.slow


def test_with_one_contrast_the_rule_is_that_of_the_contrast(clear_gap):
    [found] = implied_contrasts(clear_gap).contrasts
    alone = candlelight.contrast(clear_gap, by="mode")
    assert found.contrast.parameters == alone.parameters
    assert found.differing == differing(alone.parameters) == ["gamma_gain"]


def test_large_tables_are_fitted_under_one_progress_bar(clear_gap, monkeypatch):
    monkeypatch.setattr(estimation, "PARALLEL_FROM", 0)
    shares = []
    candlelight.contrast(clear_gap, by="mode", progress=lambda _, done, total: shares.append(done / total))
    assert shares == sorted(shares) and 0.5 in shares and shares[-1] == 1


def test_several_contrasts_are_corrected_together_and_share_their_fits():
    family = implied_contrasts(three_arms())
    effects = {(own.name, n): e for own in family.contrasts for n, e in own.contrast.parameters.items()}
    assert (len(family.conditions), len(family.contrasts), family.tests) == (3, 3, 13)
    assert {key: e.p_holm for key, e in effects.items()} == holm({key: e.p for key, e in effects.items()})
    assert len({id(fit) for own in family.contrasts for fit in own.contrast.levels.values()}) == 3


@pytest.mark.parametrize(("kept", "names"), [("", [""]), (r"p1?\d$", [", in study “a”", ", in study “b”"])])
def test_studies_are_pooled_only_where_they_divide_people_between_the_modes_alike(kept, names):
    parts = [
        arm(f"{study}{sampled}", 0.7, sampled)
        .drop("arm")
        .with_columns(study=pl.lit(study))
        .filter(pl.col("participant").str.contains(kept if sampled == (study == "a") else ""))
        for study in "ab"
        for sampled in (False, True)
    ]
    found = implied_contrasts(pl.concat(parts)).contrasts
    assert [own.name.removeprefix("experience against description") for own in found] == names


def test_the_kinds_give_their_documented_numbers_after_their_findings(clear_gap, tmp_path):
    result = candlelight.analyse("population", clear_gap, mode="description", fix={"alpha": 0.8})
    gamma = result.data["parameters"]["gamma_gain"]
    assert gamma["low"] < 0.3 < gamma["high"] and gamma["spread"] > 0
    assert f"gains was {gamma['median']:.2f} (95% CI {gamma['low']:.2f} to" in result.data["findings"][0]
    assert result.tables["people"].to_frame().height == 30
    clear_gap.write_csv(tmp_path / "choices.csv")
    command = [*COMMAND, "analyse", "contrast", tmp_path / "choices.csv", "--set", "by=mode", "--json"]
    data = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    gamma = data["parameters"]["gamma_gain"]
    assert next(iter(data)) == "findings" and 1 < gamma["low"] < gamma["ratio"] < gamma["high"]
    assert gamma["p"] <= gamma["p_holm"] < 0.05
    assert re.search(
        "gains was higher under experience than under description.*less weight on rare", data["findings"][0]
    )


def test_a_contrast_of_three_groups_names_their_mode_and_tests_them_together():
    frame = pl.concat(arm(name, gamma, False) for name, gamma in (("a", 0.4), ("b", 0.8), ("c", 1.6)))
    result = candlelight.analyse("contrast", frame.rename({"arm": "hand"}), by="hand")
    assert re.search(
        "gains under description differed by hand .* where hand is “a” to", result.data["findings"][0]
    )
    assert result.tables["contrast-pairs"].to_frame().height == 4 * 3 and "<img" in result.html()
    with pytest.raises(InvalidInput, match="shoe"):
        candlelight.analyse("contrast", frame, by="shoe")


def test_a_users_model_and_covariates_are_named_in_words(gap_frame):
    def value(outcomes, beliefs, risk_aversion):
        mean = (beliefs * outcomes).sum(axis=0)
        return mean - risk_aversion * np.sqrt((beliefs * (outcomes - mean) ** 2).sum(axis=0))

    model = candlelight.Model(
        "mean-risk", value=value, parameters={"risk_aversion": candlelight.Parameter(0)}
    )
    result = candlelight.analyse("contrast", gap_frame, model=model, prior="diffuse")
    assert "risk aversion" in " ".join(result.data["findings"]) and "risk_a" not in " ".join(
        result.data["findings"]
    )
    assert result.files()["report.html"]
    aged = gap_frame.with_columns(age=pl.col("participant").str.extract(r"(\d+)").cast(int) - 15)
    found = candlelight.analyse("population", aged, mode="description", vary={"gamma_gain": "age"})
    assert (
        "effect of age on sensitivity to the probability of gains" in " ".join(found.data["findings"]).lower()
    )


def test_the_comparison_names_a_winner_only_from_held_out_participants(gap_frame):
    def compared(frame, rival):
        return candlelight.analyse("comparison", frame, mode="description", models=[rival], folds=0).data

    clear, close = compared(gap_frame, "expected-value"), compared(gap_frame, "prelec")
    assert clear["description"]["best"] == "Two-stage model" and "better than" in clear["findings"][0]
    assert close["description"]["best"] is None and "cannot tell apart" in close["findings"][0]
    few = compared(gap_frame.head(120), "expected-value")
    assert (
        "no verdict on the models" in few["findings"][0] and few["description"]["models"][0]["delta_bic"] == 0
    )


@pytest.mark.parametrize("name", ["two-stage", "prelec"])
def test_the_words_for_a_higher_delta_are_true_of_each_weighting_function(name):
    model = find_model(name)
    low, high = (model.family(np.zeros(1), [delta, 0.7])[0].item() for delta in (0.5, 2.0))
    assert meaning(model, "delta_gain").higher.startswith("more" if high > low else "less")
    assert meaning(model, "delta_loss").higher.startswith("less" if high > low else "more")


def test_numbers_and_lists_read_as_in_a_paper():
    assert list(map(amount, (3200.4, 0.0000321, -1.5, 0.0))) == ["3,200", "0.000032", "−1.50", "0.00"]
    assert (
        some(["weight of gains", "weight of losses", "x"], 2, "thing")
        == "weight of gains and of losses and 1 other thing"
    )
