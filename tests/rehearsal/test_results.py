"""What a rehearsal reports is right."""

from concurrent.futures import ThreadPoolExecutor
from statistics import NormalDist

import numpy as np
import orjson
import pytest
from scipy import stats

from candlelight import design
from candlelight.analysis import jeffrey
from candlelight.analysis.population import implied_contrasts
from candlelight.core.errors import InvalidInput, NotEnoughData, TooLarge
from candlelight.core.executors import Pool
from candlelight.core.parallel import generator
from candlelight.core.significance import holm
from candlelight.fitting.population.inference import Median
from candlelight.rehearsal import assumptions, claims, power, readings, simulation
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.readings import Reading
from candlelight.rehearsal.recovery import recover
from candlelight.rehearsal.replication import Replication, replicate
from candlelight.rehearsal.sections.whole import present
from candlelight.rehearsal.shares import Share
from candlelight.rehearsal.study import rehearse
from candlelight.rehearsal.truth import Truth
from support.playing import study

pytestmark = pytest.mark.slow

GAP = design.templates()["gap"]
SHORT = GAP.replace("count: 48", "count: 12")
SIX = GAP.replace("generate: {count: 48, seed: 1}", "classic: true")
CONTRAST = "experience against description"


def gap(source=GAP, **changes):
    loaded = design.load(source)
    return loaded.model_copy(update={"people": assumptions.changed(loaded.people, changes)})


def opening(result):
    sentences = result.document.findings()
    assert 3 <= len(sentences) <= 5 and "_" not in " ".join(sentences)
    return " ".join(sentences)


def test_a_replication_claims_what_the_report_would():
    plan = SimulationPlan.of(gap(experience={"delta_gain": 1.5, "gamma_gain": 0.8}))
    rng = generator(1, 0)
    sample = simulation.recruit(plan, plan.allocate(50), rng)
    family = implied_contrasts(simulation.choose(sample, simulation.offer(plan, sample, rng), rng))
    found = replicate(plan, plan.allocate(50), 0.05, generator(1, 0), fit=True)
    [contrast] = family.contrasts
    assert {name for _, name in found.claimed} == set(contrast.differing) >= {"delta_gain"}
    assert found.medians["experience"] == family.conditions["experience"].parameters
    projected = claims.holm_rejects(np.array([*found.z.values()]))
    assert {effect for effect, rejected in zip(found.z, projected, strict=True) if rejected} == found.claimed


def test_holms_rule_on_arrays_is_the_reports():
    z = np.random.default_rng(0).normal(1.5, 1.5, (300, 6))
    z[z > 4] = np.nan
    for row, rejected in zip(z, claims.holm_rejects(z), strict=True):
        adjusted = holm({k: None if np.isnan(x) else 2 * stats.norm.sf(abs(x)) for k, x in enumerate(row)})
        assert rejected.tolist() == [p is not None and p < 0.05 for p in adjusted.values()]


def test_projected_power_is_that_of_z_tests():
    """One real effect beside a null one: Holm's rule tests it at 2.5%, unless the null one is rejected."""
    effects, rng = {("a", "alpha"): 0.1, ("a", "lambda"): 0.0}, np.random.default_rng(0)
    studies = [Replication(1, z=dict(zip(effects, rng.normal([2, 0]), strict=True))) for _ in range(1000)]
    reference = claims.Reference(100, studies)
    found = claims.measure(effects, gap().people.choice_model, reference, reference, [400], 25, 0.8, rng)
    _, real, null = found
    exact = 100 * ((stats.norm.isf(0.0125) + stats.norm.ppf(0.8)) / 2) ** 2
    assert real.needed.low < exact < real.needed.high < 1.2 * exact
    assert real.points[400].power.share == pytest.approx(stats.norm.sf(stats.norm.isf(0.0125) - 4), abs=0.02)
    assert (null.real, null.needed) == (False, None)
    assert null.points[400].power.share == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize(("prior", "c"), [("carnap", 2.8), ("diffuse", 0), ("ignorance", 2)])
def test_the_truth_is_in_the_terms_of_the_reports_fit(prior, c):
    truth = Truth.of(SimulationPlan.of(gap(SHORT, prior=prior, experience={"alpha": 0.7})))
    assert truth.medians["experience"]["c"] == c
    # Sigma is compared for amounts of typical size, so a gap in alpha is one in sigma too.
    real = {name for (_, name), difference in truth.differences.items() if difference}
    assert real == {"alpha", "gamma_gain", "gamma_loss", "sigma"}
    assert truth.differences[CONTRAST, "gamma_loss"] == pytest.approx(-0.3)


def test_a_study_with_one_mode_gets_a_size_that_gives_the_precision_wanted():
    described = study("problems: {p: {generate: {count: 24}}}\nblocks: [{type: description, problems: p}]")
    result = present(
        rehearse(described, participants=70, replications=6, wanted_precision=0.08), described, ""
    )
    assert result.data["power"] == {} and result.data["any_gap"] is None
    assert "For ±8% on every parameter, about" in opening(result)
    needed = result.data["recovery"]["gamma_gain"]["needed"]
    plan = SimulationPlan.of(described)
    fit = replicate(plan, plan.allocate(needed), 0.05, generator(9, 0), fit=True).medians["description"]
    assert needed > 140
    assert recover([fit["gamma_gain"]], 0.8).precision == pytest.approx(0.08, rel=0.2)


def test_six_problems_get_the_power_of_their_choice_rates():
    result = present(rehearse(gap(SIX), participants=40, replications=3), gap(SIX), "")
    assert set(result.data["power"].values()) == {result.data["any_gap"]} == {0}
    rates = result.data["tests"]["choice_rates"]
    assert rates["real"] and rates["curve"][0]["share"] < rates["curve"][-1]["share"]
    assert [result.data["recovery"]["alpha"][key] for key in ("no_estimate", "bias")] == [3, None]
    assert "no verdict on the model's parameters in 100%" in opening(result)
    assert "table of choice rates" in opening(result)


def test_the_verdicts_on_jeffreys_rule_are_the_reports():
    built_in = design.load(design.templates()["lottery-ultimatum"])
    plan, seen = SimulationPlan.of(built_in), set()
    for index, size in enumerate((16, 40, 80, 200, 600)):
        rng, cells = generator(3, index), plan.allocate(size)
        groups = jeffrey.analyse(simulation.judge(plan, simulation.recruit(plan, cells, rng), rng)).groups
        found = replicate(plan, cells, 0.05, generator(3, index), fit=True).readings
        told = {
            f"{group.scenario}/{question}/{getattr(group, question).outcome}"
            for group in groups
            for question in ("invariance", "prediction")
        }
        rehearsed = {test.name for test, own in found.items() if test.topic == "jeffrey" and own.p < 0.05}
        assert rehearsed == {name for name in told if not name.endswith("undecided")}
        seen |= {name.rpartition("/")[2] for name in told}
    assert seen == {"held", "failed", "undecided"}
    said = opening(present(rehearse(built_in, participants=100, replications=2), built_in, ""))
    assert "“held” for “lottery”" in said and "“failed” for “ultimatum”" in said


def test_jeffreys_tests_are_calibrated_and_have_the_power_of_theory(scale):
    count = scale(quick=100, full=2000)
    script = SimulationPlan.of(design.load(design.templates()["lottery-ultimatum"]))
    limit = replicate(script, script.allocate(20_000), 0.05, generator(0, 0), fit=False).readings
    studies = [
        replicate(script, script.allocate(120), 0.05, generator(1, i), fit=False) for i in range(count)
    ]
    tests = {test.name: test for test in limit}

    def rejected(name):
        return np.mean([each.readings[tests[name]].p < 0.05 for each in studies])

    nulls = [name for name in tests if "/control/" in name or name == "lottery/shift/G|B"]
    assert not any(power.holds(tests[name], limit[tests[name]]) for name in nulls)
    assert np.mean([rejected(name) for name in nulls]) == pytest.approx(0.05, abs=0.005 + 0.25 / count**0.5)
    shift = limit[tests["ultimatum/shift/G|B"]]
    noncentrality = abs(shift.difference / shift.se) * (120 / 20_000) ** 0.5
    theory = stats.nct.sf(stats.t.ppf(0.975, 54), 54, noncentrality)
    assert rejected("ultimatum/shift/G|B") == pytest.approx(theory, abs=0.04 + 1.5 / count**0.5)


@pytest.mark.parametrize(
    ("difference", "margin", "exact", "basis"),
    [
        (0.25, None, 126, "interpolated"),
        (0.03, None, 8721, "extrapolated"),
        (2, None, 25, "at most"),
        (0, 0.2, 215, "interpolated"),
        (0.02, 0.05, 6870, "extrapolated"),
    ],
)
def test_the_number_needed_is_that_of_a_z_test(difference, margin, exact, basis):
    test, rng, cdf = (
        readings.Test("z", "z", "paper", margin=margin),
        np.random.default_rng(0),
        NormalDist().cdf,
    )

    def one(size):
        se = size**-0.5
        mean = rng.normal(difference, se)
        p = 2 * cdf(-abs(mean) / se) if margin is None else cdf((abs(mean) - margin) / se)
        return Replication(size, {test: Reading(mean, se, p)})

    studies = {size: [one(size) for _ in range(1000)] for size in (25, 50, 100, 200, 400)}
    needed = power.measure(test, Reading(difference, 1e-4, 0), True, studies, 100, 0.8, rng).needed
    assert needed.basis == basis
    assert needed.participants == pytest.approx(exact, rel=0.08)
    assert needed.low <= exact <= needed.high


def test_a_study_without_a_test_or_an_interval_is_counted_against():
    test = readings.Test("z", "z", "paper")
    studies = {10: [Replication(10, {test: Reading(1, 0.1, 0.001)})] * 3 + [Replication(0)]}
    point = power.measure(test, Reading(1, 0, 0), True, studies, 10, 0.8, np.random.default_rng(0)).points[10]
    assert (point.power.share, point.undefined) == (0.75, 1)

    estimates = [Median(2, 0, 4), Median(5, 4, 6), Median(-1), None]
    found = recover(estimates, 1)
    assert (found.bias, found.rmse) == pytest.approx((1, 7**0.5))
    assert (found.coverage, found.no_interval, found.no_estimate, found.precision) == (0.25, 2, 1, None)
    assert recover(estimates[:3], 4).precision == 0.5


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_intervals_for_shares_are_wilsons(hits):
    share = Share.counted(hits, 20)
    assert (share.low, share.high) == pytest.approx(stats.binomtest(hits, 20).proportion_ci(method="wilson"))


def test_the_rare_outcome_goes_unseen_as_often_as_it_must():
    fixed = gap(SHORT.replace("rule: free", "rule: fixed\n    draws: 4\n#"), prior="diffuse")
    sampling = rehearse(fixed, participants=20, replications=1).forecast.sampling
    assert sampling.draws.mean == 8
    assert sampling.by_probability["0.1"].mean == pytest.approx(0.9**4, abs=0.03)


def test_a_seed_gives_the_same_result_on_any_number_of_workers(all_cores):
    short = gap(SHORT)

    def numbers(seed, executor=None):
        found = rehearse(short, participants=30, replications=2, seed=seed, executor=executor)
        return present(found, short, "").numbers()

    alone = numbers(5)
    with Pool() as processes, ThreadPoolExecutor(3) as threads:
        assert numbers(5, processes) == numbers(5, threads) == alone
    assert orjson.loads(numbers(6))["recovery"] != orjson.loads(alone)["recovery"]


def test_progress_can_cancel():
    seen = []

    def progress(label, done, total):
        seen.append(done)
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rehearse(gap(SHORT), participants=20, replications=100, progress=progress)
    assert 0 < max(seen) <= 10


def test_studies_that_nobody_finishes_are_counted():
    leaving = gap(SHORT, drop_out=0.6)
    result = present(rehearse(leaving, participants=2, replications=6), leaving, "")
    data = orjson.loads(result.numbers())
    assert data["recovery"]["alpha"]["no_estimate"] == 6
    assert data["recovery"]["alpha"]["bias"] is None
    assert set(data["power"].values()) == {0}
    assert "too few people or problems" in opening(result)


@pytest.mark.parametrize(
    ("people", "sizes", "error", "words"),
    [
        ({}, (1, 5), InvalidInput, "2 cells"),
        ({}, (100_000, 1), TooLarge, "at most 10,416 participants"),
        ({}, (10_000, 100_000), TooLarge, "at most 2,083 times"),
        ({"drop_out": 1}, (20, 2), NotEnoughData, "None of these simulated people finish"),
    ],
)
def test_what_cannot_be_rehearsed_is_refused(people, sizes, error, words):
    with pytest.raises(error, match=words):
        rehearse(gap(**people), participants=sizes[0], replications=sizes[1])
