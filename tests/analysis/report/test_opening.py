"""Every kind of report opens with its findings, and folds the rest away. All data are simulated."""

import re

import polars as pl
import pytest

import candlelight
from candlelight.analysis.common.job import Job
from candlelight.analysis.population import implied_contrasts
from candlelight.analysis.report.choices import PAPER, _median_draws
from candlelight.catalogue.registry import kind_named
from candlelight.core.errors import InvalidInput
from support import judgment_tables
from support.simulated_choices import TRUTH, arm, as_frame, simulate

pytestmark = pytest.mark.slow


def report(frame=None, judgments=None, **settings):
    job = Job(
        choices=None if frame is None else candlelight.read_choices(frame),
        judgments=judgments and candlelight.read_judgments(judgment_tables.simulated(1, people=judgments)),
    )
    return kind_named("report").compute(kind_named("report").parse({"folds": 0} | settings), job)


def six_problems():
    """Fifty people a mode, who weigh probabilities very differently."""
    parts = (
        simulate(1, 50, 6, truth=TRUTH | {"delta_gain": delta}, experience=delta > 1, signs=(1,))
        for delta in (0.1, 4)
    )
    return pl.concat(
        as_frame(part).with_columns(participant=pl.col("mode") + pl.col("participant")) for part in parts
    )


def frequencies(frame):
    shares = {f"{o}_f{k}": pl.col(f"{o}_n{k}") / pl.sum_horizontal(f"^{o}_n.$") for o in "ab" for k in "12"}
    return frame.with_columns(**shares).drop(r"^._n\d$")


DESIGNS = {
    "both modes": (report, "sensitivity to the probability of gains was higher under experience"),
    "description": (
        lambda f: report(f.filter(mode="description")),
        "30 participants who chose under description",
    ),
    "experience": (
        lambda f: report(f.filter(mode="experience")),
        "30 participants who chose under experience",
    ),
    "six problems": (lambda f: report(six_problems()), "the share choosing option A differed reliably in"),
    "six, one mode": (
        lambda f: report(six_problems().filter(mode="experience")),
        "share choosing option A was",
    ),
    "with judgments": (lambda f: report(f, 30), "was higher under experience"),
    "few judgments": (lambda f: report(None, 3), "undecided"),
    "four people": (lambda f: report(f.filter(pl.col("participant").str.contains("p[01]$"))), "too few"),
    "frequencies": (lambda f: report(frequencies(f)), "assuming that people believed the frequencies"),
    "another model": (lambda f: report(f, model="prelec", fix={"c": 2}), "was higher under experience"),
    "a learning model": (lambda f: report(f, model="value-updating"), "share choosing option A"),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_a_report_opens_with_three_to_five_plain_sentences(name, clear_gap):
    make, first = DESIGNS[name]
    result = make(clear_gap)
    said = result.document.findings()
    assert first in said[0] and 3 <= len(said) <= 5
    assert name != "six, one mode" or ("in problem “" in said[0] and "never drawn before" in said[-1])
    assert all(re.fullmatch(r"[A-Z].*\.", sentence) for sentence in said)
    summaries = [section.summary for section in result.document.sections]
    assert not re.search(r"[a-z]_[a-z]|\de[+−-]\d|\b(nan|None(?! of))\b", " ".join(said + summaries))
    assert next(iter(result.data.items())) == ("findings", said)
    printed = " ".join(repr(result).split())
    assert (
        re.match(r"Results Settings: [^.]*\. What was found " + re.escape(said[0][:60]), printed)
        and "Log-likelihood" not in printed
    )


def test_the_median_draws_of_each_arm_leave_out_choices_without_any():
    drawn = {"arm": list("xxxxyy"), "participant": range(6), "a_n1": [0, 1, 2, 9, 4, 7]}
    same = {"problem": 1, "a_x1": 4, "b_x1": 3, "a_p1": 1, "b_n1": 0}
    table = pl.DataFrame(drawn).with_columns(mode=pl.lit("experience"), choice=pl.lit("A"), **same)
    assert _median_draws(candlelight.read_choices(table)) == {"in arm “x”": 2, "in arm “y”": 5.5}


def test_the_opening_claims_what_the_rule_allows_and_bounds_the_rest():
    frame = pl.concat([arm("read", 0.3, False), arm("icons", 0.9, False), arm("free", 1.8, True)])
    result, family = report(frame), implied_contrasts(frame)
    found = result.data["population"]["contrasts"]
    assert [(own["name"], own["differing"]) for own in found] == [
        (own.name, own.differing) for own in family.contrasts
    ]
    claims = sum(len(own.differing) for own in family.contrasts)
    opening = " ".join(result.document.findings())
    assert 0 < claims == len(re.findall("was (higher|lower)", opening)) and "could be up to" in opening


def test_a_gap_that_only_a_wrong_prior_makes_is_not_claimed_and_the_opening_says_so():
    parts = (
        as_frame(simulate(1, 40, 40, truth=TRUTH | {"c": 8, "gamma_gain": 1}, experience=sampled, signs=(1,)))
        for sampled in (False, True)
    )
    result = report(
        pl.concat(part.with_columns(participant=pl.col("mode") + pl.col("participant")) for part in parts)
    )
    first, bounds, prior, _ = result.document.findings()
    assert "no reliable difference" in first and bounds.startswith("A difference may still exist")
    assert "gamma_gain" in result.data["population"]["sensitivity"]["diffuse"]["contrasts"][0]["differing"]
    assert prior.startswith("The conclusion depends on the prior")
    [check] = [section.summary for section in result.document.sections if section.name == "sensitivity"]
    assert (
        "diffuse prior, it would have concluded that sensitivity to the probability of gains was lower"
        in check
    )


def test_too_few_people_get_one_notice(clear_gap):
    result = report(clear_gap.filter(pl.col("participant").str.contains("p[01]$")))
    assert not any(section.missing for section in result.document.sections)
    assert 'class="doc-warning"' not in result.html()
    assert "comparison" not in result.data and "too few" in result.data["lacking"]["comparison"]
    assert "Hessian" not in repr(result) and repr(result).count("verdict on") == 1


def test_pooled_results_are_in_one_folded_chapter_with_no_tile(clear_gap):
    *before, paper = report(clear_gap).document.chapters()
    assert paper[0].chapter == PAPER and "not this report's verdict" in paper[0].chapter_note
    assert {"estimates", "gap", "priors", "profile", "comparison-experience"} <= {own.name for own in paper}
    assert not any(own.headline or own.findings for own in paper)
    assert not any("BIC" in own.summary for chapter in before for own in chapter)


def test_a_parameter_cannot_vary_with_what_the_report_keeps_apart():
    with pytest.raises(InvalidInput, match="fits each arm apart"):
        report(pl.concat([arm("one", 0.7, False), arm("other", 0.7, False)]), vary={"gamma_gain": "arm"})
