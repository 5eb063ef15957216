"""Results come by condition, say what they pool, and name their settings. All data are simulated."""

import csv
import io
import json
import subprocess
from dataclasses import replace

import polars as pl
import pytest

import candlelight
from candlelight.analysis import twostage
from candlelight.analysis.bayes import sections as hierarchical
from candlelight.analysis.common import conditions
from candlelight.analysis.common.job import Job
from candlelight.analysis.descriptive import describe
from candlelight.analysis.descriptive import sections as descriptives
from candlelight.catalogue.registry import kind_named
from support import judgment_tables
from support.server import COMMAND
from support.simulated_choices import arm, three_arms

pytestmark = pytest.mark.slow


def compute(kind, frame, **settings):
    job = Job(choices=candlelight.read_choices(frame))
    return kind_named(kind).compute(kind_named(kind).parse(settings), job)


def sections(result):
    return {section.name: section for section in result.document.sections}


def two_blocks():
    """The same people read percentages and icons, and then sample."""
    blocks = (("percentages", 1.5, False), ("icons", 0.4, False), ("draws", 0.7, True))
    return pl.concat(arm("all", gamma, mode).with_columns(block=pl.lit(name)) for name, gamma, mode in blocks)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("profile", {}), ("bootstrap", {"replicates": 20}), ("comparison", {"folds": 0}), ("individuals", {})],
)
def test_a_further_analysis_gives_each_arm_and_names_the_pool(kind, settings):
    frame = three_arms().filter(pl.col("participant").str.contains(r"p1\d"), mode="experience")
    result = compute(kind, frame, **settings)
    data = result.data.get("experience", result.data)
    assert data["pools"] == "the arms “free” and “matched”"
    assert [each["levels"] for each in data["conditions"]] == [{"arm": "free"}, {"arm": "matched"}]
    alone = compute(kind, frame.filter(arm="matched"), **settings).data
    alone = alone.get("experience", alone)
    shared = alone.keys() - {"settings", "conditions"}
    assert {key: data["conditions"][1][key] for key in shared} == {key: alone[key] for key in shared}
    free, matched, pooled = result.document.sections
    assert free.title.endswith("arm “free”") and matched.title.endswith("arm “matched”")
    assert pooled.summary.startswith("These results pool the arms “free” and “matched”.")


def test_the_hierarchical_model_gives_each_arms_own_gap():
    frame = three_arms().filter(pl.col("participant").str.contains(r"p\d$"))
    result = compute("hierarchical", frame, prior="diffuse", chains=2, warm_up=40, draws_per_chain=20)
    gaps = {each["condition"]: each["gap"]["gamma_gain"]["estimate"] for each in result.data["conditions"]}
    free, matched = (gaps[f"arm “{name}”, against description in arm “read”"] for name in ("free", "matched"))
    assert free < 0 < matched
    assert result.data["pools"] == "the arms “free” and “matched” under experience"


def test_two_blocks_of_the_same_people_are_kept_apart():
    result = compute("report", two_blocks(), folds=0)
    ratios = {
        own["name"]: own["parameters"]["gamma_gain"]["ratio"]
        for own in result.data["population"]["contrasts"]
    }
    icons, percentages = (
        ratios[f"experience, block “draws” against description, block “{name}”"]
        for name in ("icons", "percentages")
    )
    assert icons > 1 > percentages and len(ratios) == 3
    curves = sections(result)["weighting-by-condition"].summary
    assert (
        "“icons”, the pooled curve is inverse-S" in curves
        and "“percentages”, the pooled curve is S-" in curves
    )
    for name in ("weighting", "gap-pooled", "comparison-description", "choosing"):
        assert "the blocks “icons” and “percentages”" in sections(result)[name].summary
    shown = result.tables["choosing-by-problem"].to_frame().filter(Block="icons", Problem="q3")
    expected = (two_blocks().filter(block="icons", problem="q3")["choice"] == "A").mean()
    assert shown["Chose A, description"].item() == pytest.approx(expected)


def test_blocks_are_compared_within_their_arm():
    frame = pl.concat(
        two_blocks().with_columns(participant=name + pl.col("participant"), arm=pl.lit(name)) for name in "xy"
    )
    choices = candlelight.read_choices(frame)
    parts = conditions.split(choices)
    assert [(parts[one].name, parts[other].name) for one, other in conditions.pairs(choices, parts)] == [
        (f"arm “{name}”, block “draws”", f"arm “{name}”, block “{block}”")
        for name in "xy"
        for block in ("icons", "percentages")
    ]
    first = choices.where(hierarchical.compared(choices)[0].keep)
    assert (first.arm.present(), first.column("block").present()) == (["x"], ["draws", "icons"])


def test_a_column_with_too_many_levels_stays_pooled_and_is_named():
    frame = three_arms().filter(mode="experience").with_columns(block="problem")
    found = compute("comparison", frame, folds=0).data["experience"]["conditions"]
    assert [(each["condition"], each["pools"]) for each in found] == [
        (f"arm “{name}”", "30 conditions, which differ in block") for name in ("free", "matched")
    ]


def test_every_file_names_the_settings_and_the_condition():
    frame = three_arms().with_columns(study=pl.lit("exp1"))
    result = compute("profile", frame, study="exp1", outcomes="known")
    for name, content in result.files().items():
        if not name.endswith((".pdf", ".png")):  # these are made from the SVG
            assert b"exp1" in content and b"known" in content, name
            assert b"matched" in content or "free" in name, name
    table = next(name for name in result.tables if name.endswith("1-free"))
    (about,) = {row["About"] for row in csv.DictReader(io.StringIO(result.files()[f"{table}.csv"].decode()))}
    assert about == "Settings: outcome rule “known”, study “exp1”. Arm “free”"


def test_choices_made_without_sampling_give_no_gap(gap_frame):
    result = compute("report", gap_frame.with_columns(pl.col(r"^._n\d$") * 0), folds=0)
    assert result.document.findings()[0].startswith("No conditions could be compared")
    assert "underweighting_gap" not in result.data["descriptives"]["overall"]["measures"]


def test_a_profile_counts_the_choices_that_it_leaves_out(gap_frame):
    frame = gap_frame.with_columns(pl.col(r"^._n\d$") * (pl.col("participant") != "p0"))
    left_out = compute("profile", frame).document.left_out()
    assert left_out == ["30 choices in the fits to experience: an option was never sampled."]


def test_modes_with_different_problems_get_a_caution_on_underweighting(gap_frame):
    def cautioned(frame):
        return "different problems" in descriptives.present(candlelight.read_choices(frame))[1][-1].summary

    assert not cautioned(gap_frame)
    assert cautioned(
        gap_frame.filter(pl.col("problem").str.contains("[02468]$") == (pl.col("mode") == "experience"))
    )


def test_four_people_get_no_impossible_interval(gap_frame):
    for pair in range(0, 10, 2):
        few = gap_frame.filter(pl.col("participant").str.contains(f"p[{pair}{pair + 1}]$"))
        for row in describe(candlelight.read_choices(few)).problems.rows():
            for name, found in row.measures.items():
                if found.low is not None and name.startswith("draws"):
                    assert found.low >= 0
                elif found.low is not None:
                    assert -1 <= found.low <= found.high <= 1 and found.high - found.low < 2


def test_fits_that_did_not_converge_are_not_ranked(gap_frame, monkeypatch):
    fit, compare = twostage.fit, twostage.compare_models

    def stalled(found):
        return replace(found, converged=False, bic=0.0) if found.prior == "ignorance" else found

    def compared(*given, **settings):
        found = compare(*given, **settings)
        return replace(found, models=tuple(replace(m, fit=stalled(m.fit)) for m in found.models))

    monkeypatch.setattr(twostage, "fit", lambda *given, **settings: stalled(fit(*given, **settings)))
    monkeypatch.setattr(twostage, "compare_models", compared)
    result = compute("report", gap_frame, folds=0)
    for name in ("priors", "outcome-rules", "comparison-experience"):
        summary = sections(result)[name].summary
        assert "ignorance" not in summary.split(". ")[0].lower() and "not ranked" in summary.lower()
    assert not any("ignorance" in row[0].lower() for row in result.tables["comparison-experience"].rows)


def test_the_report_says_how_it_read_shared_names_and_ids(gap_frame):
    frame = gap_frame.head(90).with_columns(
        participant=pl.col("participant").replace({"dp0": "aB3x", "dp1": "Ab3X"}),
        problem=pl.when(participant="dp2")
        .then(pl.col("problem").replace({"q0": "q1", "q1": "q0"}))
        .otherwise("problem"),
    )
    result = compute("report", frame, folds=0)
    assert "“Ab3X” and “aB3x”, are different people" in sections(result)["table"].summary
    expected = [("q0 (1)", 2), ("q0 (2)", 1), ("q1 (1)", 2), ("q1 (2)", 1)]
    assert [(row[0], row[-1]) for row in result.tables["shared-names"].rows] == expected
    assert result.tables["choosing-by-problem"].to_frame().select("Problem", "Choices").rows()[:4] == expected


def test_pooled_versions_and_repeated_meetings_are_named(gap_frame):
    twice = pl.concat(gap_frame.head(60).with_columns(trial=k, version=k) for k in (1, 2))
    summary = sections(compute("fit", twice))["table"].summary
    assert "pools the table's 2 versions" in summary and "60 choices repeat a problem" in summary


def judged(column, **levels):
    """Three people at each level, numbered alike. They answer G|B with .4, and then the level's value."""
    return pl.concat(
        judgment_tables.frame(
            *(judgment_tables.answers(f"p{k}", before and {"G|B": before}, {"G|B": after}) for k in range(3))
        ).with_columns(pl.lit(name).alias(column))
        for name, (before, after) in levels.items()
    )


@pytest.mark.parametrize("column", ["arm", "study"])
def test_jeffreys_rule_is_tested_in_each_arm_and_study(column, tmp_path):
    judged(column, still=(0.4, 0.4), moved=(0.4, 0.8)).write_csv(tmp_path / "j.csv")
    done = subprocess.run(
        [*COMMAND, "jeffrey", tmp_path / "j.csv", "--json"], capture_output=True, check=True
    )
    groups = json.loads(done.stdout)["groups"]
    found = {
        (g["scenario"], g["group"], g[column]): g["measures"]["invariance_violation"]["mean"] for g in groups
    }
    assert found == {("cards", "", "moved"): 1, ("cards", "", "still"): 0}


def test_an_arm_of_controls_serves_each_arm_of_its_own_study():
    def study(name, control):
        arms = judged("arm", a=(0.4, 0.4), b=(0.4, 0.8), control=(None, control))
        return arms.with_columns(study=pl.lit(name))

    groups = candlelight.jeffrey(pl.concat([study("one", 0.125), study("two", 0.75)])).data["groups"]
    assert [
        (g["study"], g["arm"], g["control"], g["estimates"]["G|B"]["control"]["mean"]) for g in groups
    ] == [(name, own, 3, mean) for name, mean in (("one", 0.125), ("two", 0.75)) for own in "ab"]
    two = candlelight.jeffrey(judged("arm", a=(0.4, 0.4), x=(None, 0.1), y=(None, 0.9))).data["groups"]
    assert [(g["control"], g["pooled_controls"]) for g in two] == [(6, "the arms “x” and “y”")]
