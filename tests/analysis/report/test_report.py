import json
import math
import re
from dataclasses import replace

import jsonschema
import numpy as np
import polars as pl
import pytest

import candlelight
from candlelight.analysis.common.job import Job
from candlelight.analysis.twostage.judged import with_inferred
from candlelight.catalogue.registry import kind_named, kinds
from candlelight.core.errors import InvalidInput
from candlelight.core.wording import p_value
from candlelight.fitting.population.contrasts import differing
from support import judgment_tables
from support.simulated_choices import as_frame, simulate

pytestmark = pytest.mark.slow


def compute(choices=None, judgments=None, kind="report", **settings):
    """In this process, with no pool."""
    job = Job(choices=choices, judgments=judgments)
    return kind_named(kind).compute(kind_named(kind).parse(settings), job)


def sections(result):
    return {section.name: section for section in result.document.sections}


@pytest.fixture(scope="module")
def report(gap_frame):
    return compute(candlelight.read_choices(gap_frame))


@pytest.fixture(scope="module")
def glockner(real_data):
    return candlelight.report(real_data / "glockner2016.csv", folds=0)


def test_the_opening_of_the_real_report_follows_the_rule_and_not_the_papers_stars(glockner, real_data):
    verdict = candlelight.contrast(real_data / "glockner2016.csv", by="mode")
    first, bounds, prior, _ = glockner.document.findings()
    assert differing(verdict.parameters) == [] and "no reliable difference was found" in first
    assert p_value(min(effect.p_holm for effect in verdict.parameters.values())) in first
    assert f"up to {math.ceil(100 * (1 - verdict.parameters['gamma_loss'].low))}% lower" in bounds
    assert glockner.data["two_stage"]["pooled"]["gaps"]["diffuse"]["parameters"]["gamma_gain"]["p"] < 0.05
    assert prior.startswith("The conclusion depends on the prior")


@pytest.mark.full
def test_no_tile_on_erev_claims_a_gap_that_rests_on_an_assumption(real_data):
    result = candlelight.report(real_data / "erev2010.csv", folds=0)
    tiles = {fact.label: fact.value for fact in result.document.headline()}
    assert tiles == {
        "Choice consistency": "Higher under experience",
        "Sensitivity to the probability of gains": "No reliable difference",
        "Sensitivity to the probability of losses": "No reliable difference",
        "Assumptions about people's beliefs": "They matter",
    }
    assert result.document.findings()[2].startswith("The conclusion depends on the prior")


def test_the_table_by_study_has_the_reference_fits_and_the_papers_stars(glockner, real_data):
    table = glockner.tables["estimates-by-study"].to_frame()
    symbols = candlelight.analysis.twostage.SYMBOLS
    checked = 0
    for entry in json.loads((real_data / "expected.json").read_text()):
        if entry["file"] != "glockner2016.csv" or entry["outcomes"] not in (None, "seen"):
            continue
        study, prior = entry["study"] or "Pooled", entry["prior"]
        rows = table.filter(Fit=(prior or "description").capitalize()).rows_by_key(
            "Quantity", named=True, unique=True
        )
        assert rows["Log-likelihood"][study] == pytest.approx(entry["log_likelihood"], abs=0.005)
        assert rows["BIC"][study] == pytest.approx(entry["bic"], abs=0.01)
        for name, expected in entry["parameters"].items():
            row = rows[symbols[name]]
            assert row[study] == pytest.approx(expected["estimate"], abs=max(0.002, 0.02 * expected["se"]))
            assert row[f"{study} SE"] == pytest.approx(expected["se"], rel=0.02)
            if prior in ("diffuse", "ignorance"):
                assert row[f"{study} mark"] == "*" * entry["paper"][name].count("*")
        checked += 1
    assert checked == 20


def test_the_sentences_say_what_the_numbers_show(report, gap_frame):
    choices = candlelight.read_choices(gap_frame)
    described, sampled = (
        candlelight.fit(choices, mode="description"),
        candlelight.fit(choices, prior="diffuse"),
    )
    numbers = (
        f"{sampled.estimates['gamma_gain']:.2f} under experience, {described.estimates['gamma_gain']:.2f}"
    )
    assert f"γ⁺ ({numbers} under description)" in sections(report)["gap"].summary
    assert re.findall(r"With (?:the )?(\w+)", sections(report)["gap"].summary) == [
        "Carnap",
        "diffuse",
        "ignorance",
    ]
    fits = report.data["two_stage"]["pooled"]["experience"]
    best = min(fits, key=lambda prior: fits[prior]["bic"])
    assert re.search(f"{best}('s)? prior has the lowest BIC", sections(report)["priors"].summary, re.I)
    factors = report.tables["estimates"].to_frame().filter(Quantity="Bayes factor")
    expected = np.exp((fits["diffuse"]["bic"] - fits["carnap"]["bic"]) / 2)
    assert factors["Experience, Carnap"].item() == pytest.approx(expected)


def test_the_page_is_self_contained_and_the_same_each_time(report, gap_frame):
    addresses = re.findall(r'(?:src|href)="([^"]{0,5})', report.html())
    assert addresses and all(address.startswith(("data:", "#")) for address in addresses)
    assert compute(candlelight.read_choices(gap_frame)).document == report.document


def test_methods_and_omissions_follow_the_settings_and_the_data():
    choices = simulate(2, 12, 12, signs=(1,))
    counts = choices.counts.copy()
    counts[:3, 0] = 0
    result = compute(replace(choices, counts=counts, draws=None), outcomes="comprehensive", folds=3, seed=7)
    methods = " ".join(result.document.methods())
    assert "drawn from either option" in methods and "3-fold" in methods and "seed 7" in methods
    assert "λ" not in methods and "Wald test on its natural scale" not in methods
    assert "3 choices in the fits to experience: an option was never sampled." in result.document.left_out()
    assert "gap" not in sections(result)


def test_the_slow_parts_and_their_figures():
    result = compute(simulate(3, 7, 30, signs=(1,), experience=False), thorough=True, replicates=40)
    assert result.tables["individuals-description"].to_frame().height == 7
    shown = result.tables["bootstrap-description"].to_frame()
    found = result.data["bootstrap"]["description"]["parameters"].values()
    assert shown["Estimate low"].to_list() == [parameter["low"] for parameter in found]
    assert result.html().count("data:image/svg+xml") == 2 * len(result.figures)


def test_figures_are_valid_vega_lite(report):
    from altair.vegalite.v6.schema import load_schema

    validator = jsonschema.Draft7Validator(load_schema())

    def few(spec):
        return {**spec, "data": {"values": []}} if "data" in spec else spec

    assert [name for name, spec in report.figures.items() if not validator.is_valid(few(spec))] == []


RATED = ("always A", "nothing sampled", "sure things")  # these have enough people for choice rates
AWKWARD = {
    "one choice": lambda frame: frame.tail(1),
    "one person": lambda frame: frame.filter(participant="p0"),
    "always A": lambda frame: frame.filter(pl.col("participant").str.contains("p1")).with_columns(
        choice=pl.lit("A")
    ),
    "nothing sampled": lambda frame: frame.filter(mode="experience").with_columns(pl.col(r"^._n\d$") * 0),
    "sure things": lambda frame: frame.select(
        "participant", "mode", "problem", "choice", "a_x1", "b_x1"
    ).with_columns(a_p1=1, b_p1=1, a_n1=2, b_n1=2),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_end_in_a_report_that_says_what_is_missing(name, gap_frame):
    result = compute(candlelight.read_choices(AWKWARD[name](gap_frame)), folds=2)
    assert 3 <= len(result.document.findings()) <= 5
    assert (
        "no verdict" in result.document.findings()[0]
        or "too few" in result.document.findings()[0]
        or name in RATED
    )
    words = re.sub(r'"data:[^"]*"', "", result.html())
    assert not re.search(r"\b(nan|None(?! of)|inf)\b", words)


def test_amounts_in_millions_do_not_show_sigma_as_zero():
    frame = as_frame(simulate(4, 20, 30, signs=(1,), experience=False)).with_columns(pl.col(r"^._x\d$") * 1e6)
    result = compute(candlelight.read_choices(frame), folds=0)
    sigma = candlelight.fit(frame).estimates["sigma"]
    assert sigma < 0.001 and f" {sigma:.3g} " in repr(result.tables["estimates"])


def test_inferred_beliefs_are_those_of_the_papers_example():
    columns = "participant mode problem choice a_x1 a_n1 b_x1 b_n1 b_x2 b_n2".split()  # noqa: SIM905
    choices = candlelight.read_choices(
        pl.DataFrame([("s", "experience", "p", "A", 8.7, 10, 9.6, 9, -6.4, 1)], schema=columns, orient="row")
    )
    judged = pl.DataFrame(
        {"option": ["A", "B", "B"], "outcome": [8.7, 9.6, -6.4], "times_drawn": [10, 9, 1]}
    ).with_columns(participant=pl.lit("s"), problem=pl.lit("p"), draws=10, probability=0.5)
    for rule, expected in (
        ("context", [11 / 12, 10 / 12, 2 / 12]),
        ("comprehensive", [11 / 13, 10 / 13, 2 / 13]),
    ):
        fit = candlelight.fit(choices, prior="ignorance", outcomes=rule)
        assert with_inferred(judged, choices, fit, rule)["inferred"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("marks", "label"), [([False], ""), ([True], "are simulated"), ([True, False], "partly")]
)
def test_a_table_that_marks_test_runs_is_labelled(marks, label, gap_frame, tmp_path):
    frame = gap_frame.head(60).with_columns(simulated=np.resize(marks, 60))
    frame.write_csv(tmp_path / "export.csv")
    document = candlelight.analyse("fit", tmp_path / "export.csv").document
    assert label in document.simulated and bool(label) == bool(document.simulated)


def test_judgments_are_recognised_by_their_columns():
    result = candlelight.report(judgment_tables.simulated(1, people=6))
    alone = candlelight.jeffrey(judgment_tables.simulated(1, people=6)).data
    assert {"findings": result.data["findings"]} | result.data["jeffrey"] == alone


@pytest.mark.parametrize("name", kinds())
def test_every_kind_has_defaults_and_refuses_unknown_settings(name):
    kind = kind_named(name)
    defaults = kind.parse({})
    assert kind.parse(defaults.model_dump(mode="json")) == defaults
    with pytest.raises(InvalidInput, match="replicas"):
        kind.parse({"replicas": 5})
