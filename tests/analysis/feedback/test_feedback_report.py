"""The report on rounds, alone and beside description and sampling."""

import json

import numpy as np
import polars as pl
import pytest

import candlelight
from candlelight.analysis.feedback.conduct import Conduct
from candlelight.analysis.feedback.findings import learning
from candlelight.analysis.feedback.pairs import FeedbackPlan
from candlelight.core.errors import NotEnoughData
from support import simulated_choices
from support.simulated_choices import TRUTH, as_frame
from support.simulated_rounds import rounds_frame, simulate, unplayed

pytestmark = pytest.mark.slow

RISKY = {"a_x1": 10, "a_p1": 0.1, "a_x2": 0, "a_p2": 0.9, "b_x1": 2, "b_p1": 1}
UTILITY = {"alpha": 0.8, "lambda": 1.5}
FEW = UTILITY | {"delta_gain": 0.7, "delta_loss": 1.2, "gamma_loss": 0.7}


def conduct_of(frame):
    return Conduct.of(FeedbackPlan.of(candlelight.read_rounds(frame)))


def test_rates_by_block_of_a_small_table():
    rows = [
        {
            "participant": who,
            "problem": "p",
            "round": number,
            "choice": choice,
            "outcome": 2 * (choice == "B"),
        }
        for who, choices in (("s1", "AABBB"), ("s2", "ABABB"))
        for number, choice in enumerate(choices, 1)
    ]
    found = conduct_of(pl.DataFrame([row | RISKY for row in rows])).overall
    shares = {name: [rate and rate.share for rate in own] for name, own in found.by_block.items()}
    assert shares["maximisation"] == shares["underweighting"] == shares["chose_b"] == [0, 0.5, 0.5, 1, 1]
    assert shares["alternation"] == [None, 0.5, 1, 0.5, 0]
    assert (found.learning.difference, found.learning.p, found.responses) == (1, None, {})


@pytest.mark.parametrize("listed", [True, False])
def test_the_response_to_a_rare_outcome_has_its_true_size_and_lasts_as_long_as_it_should(listed):
    rng = np.random.default_rng(0)
    table = unplayed(rng, 80, np.array([[[10, 0], [2, np.nan]]]), np.array([[[0.1, 0.9], [1, 0]]]), 100)
    paid = table.outcome()
    tempted = np.roll(paid == 10, 1) & (table.round > 1)
    chose_a = rng.random(len(table)) < 0.3 + 0.4 * tempted
    frame = rounds_frame(table).with_columns(
        choice=np.where(chose_a, "A", "B"),
        outcome=np.where(chose_a, paid, 2),
        forgone=np.where(chose_a, 2, paid),
    )
    found = conduct_of(frame if listed else frame.drop("^[ab]_.*$"))
    first, *later = found.overall.responses["rare_good"]
    assert first.low < 0.4 < first.high < first.low + 0.1
    assert max(abs(own.difference) for own in later) < 0.06
    assert (found.is_reliable("rare_good"), found.is_reliable("learning")) == (True, False)
    assert (found.estimated, "rare_bad" in found.overall.responses) == (not listed, False)
    assert ("higher expected value" if listed else "paid more on average") in learning(found)


@pytest.fixture(scope="module")
def three_modes(tmp_path_factory):
    """A recipe for simulated people who lean on their prior far more under feedback than when sampling."""
    folder = tmp_path_factory.mktemp("modes")
    frames = {
        "description": as_frame(simulated_choices.simulate(1, 20, 24, experience=False)),
        "sampling": as_frame(simulated_choices.simulate(1, 40, 24, truth=TRUTH | {"c": 0})),
        "feedback": rounds_frame(simulate(1, "two-stage", 16, 24, 6, truth={"c": 12})),
    }
    for name, frame in frames.items():
        frame.with_columns(participant=name + pl.col("participant"), arm=pl.lit(name)).write_csv(
            folder / f"{name}.csv"
        )
    recipe = {"choices": ["description.csv", "sampling.csv"], "rounds": "feedback.csv"}
    (folder / "recipe.yaml").write_text(json.dumps(recipe))
    return folder / "recipe.yaml"


def test_one_report_compares_description_sampling_and_feedback(three_modes):
    result = candlelight.report(three_modes, fix=FEW, folds=0)
    found, said = result.data["feedback"], result.document.findings()
    names = ["feedback against experience", "feedback against description"]
    assert [own["by_problem"]["name"] for own in found["comparisons"]] == names
    assert [len(own["by_problem"]["problems"]) for own in found["comparisons"]] == [24, 24]
    contrasts = found["population"]["contrasts"]
    assert [own["name"] for own in contrasts] == names
    assert "c" in contrasts[0]["differing"]
    assert contrasts[0]["parameters"]["c"]["difference"] > 0
    assert len(said) == 5
    assert any(
        "weight on prior beliefs was higher under feedback than under experience" in own for own in said
    )
    [further] = [own for own in result.document.sections if own.name == "further-findings"]
    assert [own.text.partition(":")[0] for own in further.blocks] == [
        "Choices",
        "Repeated choice with feedback",
    ]
    assert not any(sentence in own.text for sentence in said for own in further.blocks)
    ranking = found["population"]["rankings"]["feedback"]
    assert (ranking["n"], ranking["models"][0]["model"]) == (16 * 24 * 5, "two-stage")
    assert {own["model"] for own in ranking["models"] if own["worse"]} >= {"delta-rule"}


def test_a_report_on_sampling_against_feedback_opens_with_that_comparison(three_modes):
    recipe = three_modes.with_name("two.yaml")
    recipe.write_text(json.dumps({"choices": "sampling.csv", "rounds": "feedback.csv"}))
    document = candlelight.report(recipe, fix=FEW, folds=0).document
    assert all("under feedback" in own and "under experience" in own for own in document.findings()[:2])
    assert document.headline()[0].label.endswith("feedback against experience")


def test_the_mode_picks_the_table_and_a_contrast_by_mode_has_all_three(three_modes):
    assert candlelight.analyse("fit", three_modes).data["mode"] == "experience"
    assert candlelight.analyse("fit", three_modes, mode="feedback").data["n"] == 16 * 24 * 5
    assert candlelight.fit(three_modes, mode="feedback", model="delta-rule").n == 16 * 24 * 6
    result = candlelight.analyse("contrast", three_modes, by="mode", fix=FEW)
    assert list(result.data["levels"]) == ["description", "experience", "feedback"]
    c = result.data["parameters"]["c"]
    assert (list(c["medians"]), c["p_holm"] < 0.05) == (["experience", "feedback"], True)


@pytest.fixture(scope="module")
def two_arms():
    rates = np.repeat([0.15, 0.6], 16)
    frame = rounds_frame(simulate(2, "delta-rule", 32, 6, 15, truth={"rate": rates}))
    return frame.with_columns(arm=np.where(np.repeat(rates, 90) < 0.5, "slow", "fast"))


def test_a_report_on_two_arms_names_the_model_and_the_difference(two_arms):
    result = candlelight.report(two_arms, model="delta-rule", fix=UTILITY)
    said = " ".join(result.document.findings())
    assert "learning rate was lower in arm “slow” than in arm “fast”" in said
    rankings = result.data["feedback"]["population"]["rankings"]
    assert [own["models"][0]["model"] for own in rankings.values()] == ["delta-rule"] * 2


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("population", {"model": "instance-based"}),
        ("bootstrap", {"model": "delta-rule", "replicates": 20}),
        ("individuals", {"model": "delta-rule", "fix": UTILITY | {"sigma": 1.2}}),
        ("profile", {"fix": FEW}),
        ("comparison", {"model": "delta-rule", "models": ["instance-based"], "folds": 0}),
    ],
)
def test_other_kinds_take_rounds(two_arms, kind, settings):
    result = candlelight.analyse(kind, two_arms.filter(arm="slow"), **settings)
    assert not any(section.missing for section in result.document.sections)
    assert "experience" not in json.dumps(result.data)


def test_where_people_never_try_both_options_the_learning_models_are_still_fitted(two_arms):
    frame = two_arms.filter(
        pl.col("choice") == pl.col("choice").first().over("participant", "problem"), arm="slow"
    )
    result = candlelight.report(frame.with_columns(forgone=None), fix=UTILITY)
    found = result.data["feedback"]["population"]
    assert "“Two-stage model” is not fitted" in found["lacking"]["feedback"]
    assert {model: fit["n"] for model, fit in found["rivals"]["feedback"].items()} == dict.fromkeys(
        ["delta-rule", "instance-based"], len(frame)
    )


def test_too_few_people_get_a_description_and_one_notice(two_arms):
    result = candlelight.report(two_arms.head(180))
    first, notice = result.document.findings()
    assert first.startswith("Among 2 participants who played 180 rounds")
    assert "corrected" not in first
    assert "It takes at least 12 participants" in notice
    with pytest.raises(NotEnoughData, match="These are rounds, whose mode is feedback"):
        candlelight.fit(two_arms, mode="experience")
