"""The population model, its contrasts and its ranking of models. Data are simulated unless they are named."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special, stats

import candlelight
from candlelight.analysis.twostage.estimation import prepare
from candlelight.core.errors import InvalidInput, NotEnoughData
from candlelight.core.progress import silent
from candlelight.core.significance import holm
from candlelight.fitting.population import passes
from support.simulated_choices import TRUTH, as_frame, simulate, varied

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
GAINS = {"experience": False, "signs": (1,)}


def people(seed, count=40, changes=None, spread=0.3, who=None, **design):
    """`who` seeds the people's own parameters, so that two tables can share them."""
    truth = varied(seed if who is None else who, count, spread, TRUTH | (changes or {}))
    truth["c"] = (TRUTH | (changes or {}))["c"]
    return simulate(seed, count, truth=truth, **design)


def test_the_fit_is_the_top_of_the_stated_likelihood_by_quadrature():
    """One random and one shared parameter, so that the integral and the penalty can be written out."""
    choices = people(1, 30, spread=0.5)
    fixed = {name: value for name, value in TRUTH.items() if name not in ("gamma_gain", "c")}
    found = candlelight.fit_population(choices, fix=fixed)
    nodes, weights = special.roots_hermitenorm(30)

    def marginal(mean, log_spread, log_c):
        values = (
            fixed | {"gamma_gain": np.exp(mean + np.exp(log_spread) * z), "c": np.exp(log_c) - 2}
            for z in nodes
        )
        chances = np.array([candlelight.choice_probabilities(choices, own) for own in values])
        by_row = np.log(np.where(choices.chose_a, chances, 1 - chances) + 1e-300)
        by_person = by_row.reshape(len(nodes), 30, -1).sum(axis=2)
        return special.logsumexp(by_person, b=weights[:, None] / weights.sum(), axis=0).sum()

    def penalised(x):
        penalty = stats.t.logpdf([x[0], (x[2] - np.log(4)) / 1.5], 4).sum() + stats.rayleigh.logpdf(
            np.exp(x[1]) / 0.4
        )
        return -marginal(*x) - penalty

    gamma, c = found.parameters["gamma_gain"], found.parameters["c"]
    ours = np.log([gamma.median, gamma.spread, c.median + 2])
    best = optimize.minimize(penalised, ours, method="BFGS", options={"gtol": 0.01}).x
    assert np.abs(ours - best)[[0, 2]] / [gamma.se, c.se] == pytest.approx([0, 0], abs=0.1)
    assert ours[1] == pytest.approx(best[1], abs=0.05)
    assert found.log_likelihood == pytest.approx(marginal(*ours), abs=0.3)
    assert c.spread is None
    assert found.parameters["alpha"].to_dict() == {
        "median": 0.8,
        "low": None,
        "high": None,
        "spread": None,
        "se": None,
    }


def test_medians_spreads_and_people_are_recovered():
    truth = varied(2, 100, 0.4) | {"c": 2.0}
    found = candlelight.fit_population(simulate(2, 100, 90, truth=truth))
    json.dumps(found.to_dict(), allow_nan=False)
    assert (found.converged, found.flags) == (True, ())
    assert found.monte_carlo_error < 0.1
    for name, own in found.parameters.items():
        assert own.low - (own.high - own.low) / 3 < TRUTH[name] < own.high + (own.high - own.low) / 3, name
    for name in ("delta_gain", "gamma_gain"):
        shrunken = np.log([found.people[f"p{person}"][name] for person in range(100)])
        assert found.parameters[name].spread == pytest.approx(0.4, abs=0.12)
        line = stats.linregress(shrunken, np.log(truth[name]))  # estimates shrunk rightly have a slope of 1
        assert line.pvalue < 1e-4
        assert line.slope == pytest.approx(1, abs=2.5 * line.stderr)
        assert shrunken.std() < found.parameters[name].spread


def test_the_same_data_give_the_same_numbers_in_any_unit_and_on_any_executor(monkeypatch):
    choices = people(3)
    found = candlelight.fit_population(choices)
    assert candlelight.fit_population(choices) == found
    pence = candlelight.fit_population(replace(choices, outcomes=choices.outcomes * 100))
    other_points = candlelight.fit_population(choices, seed=1)
    for name, own in found.parameters.items():
        assert abs(other_points.parameters[name].median - own.median) < 0.05 * (own.high - own.low), name
        if name != "sigma":
            other = pence.parameters[name]
            assert (other.low, other.median, other.high) == pytest.approx(
                (own.low, own.median, own.high), abs=0.01
            ), name
    monkeypatch.setattr("candlelight.fitting.people.MOST_SETS", 320)
    monkeypatch.setattr(passes, "PARALLEL_FROM", 0)
    with ThreadPoolExecutor(2) as threads:
        assert candlelight.fit_population(choices, executor=threads) == candlelight.fit_population(choices)


def test_the_numerical_error_is_no_bias_that_a_large_study_would_show():
    """Proposals that were fitted to their own points leave this fit 0.66 standard errors off."""
    found = candlelight.fit_population(choices := people(6, 300, spread=0.45, experience=False))
    solution, table = found.solution, prepare(choices)
    run = passes.Integrator(table.observations, table.likelihood, 1, silent, None)
    scores = run(solution.population, solution.posteriors.proposals, 1024, adapt=False).scores
    step = solution.inverse @ (scores.sum(axis=0) + solution.population.penalty(solution.space)[0])
    assert np.abs(step / np.diag(solution.inverse) ** 0.5)[: solution.population.count].max() < 0.25


def test_a_users_model_needs_no_derivatives():
    def mean_and_risk(outcomes, beliefs, risk):
        mean = (beliefs * outcomes).sum(axis=0)
        return mean - risk * np.sqrt((beliefs * (outcomes - mean) ** 2).sum(axis=0))

    model = candlelight.Model(
        "mean-risk", value=mean_and_risk, parameters={"risk": candlelight.Parameter(start=0)}
    )
    rng = np.random.default_rng(0)
    truth = {"risk": rng.normal(0.2, 0.15, 60), "sigma": rng.lognormal(0, 0.3, 60)}
    choices = simulate(4, 60, truth=truth, model=model, prior="ignorance")
    found = candlelight.fit_population(choices, model=model, prior="ignorance")
    risk = found.parameters["risk"]
    assert risk.low < truth["risk"].mean() < risk.high < risk.low + 0.15
    assert risk.spread == pytest.approx(0.15, abs=0.05)
    ranking = candlelight.rank_models(choices, model=model, models=["expected-value"])
    assert [rank.worse for rank in ranking.models if rank.model == "expected-value"] == [True]


def test_a_parameter_can_depend_on_age_and_be_tied():
    age = np.random.default_rng(5).integers(18, 70, 80)
    truth = varied(5, 80, 0.2)
    truth["gamma_gain"] = truth["gamma_loss"] = truth["gamma_gain"] * np.exp(-0.02 * (age - 40))
    frame = as_frame(simulate(5, 80, truth=truth, experience=False)).with_columns(
        age=pl.Series(age.repeat(45))
    )
    found = candlelight.fit_population(frame, vary={"gamma_gain": "age"}, tie={"gamma_loss": "gamma_gain"})
    effect = found.parameters["gamma_gain:age"]
    assert effect.low < -0.02 < effect.high < 0
    assert found.parameters["gamma_loss"] == found.parameters["gamma_gain"]
    own = [found.people[f"p{person}"]["gamma_gain"] for person in range(80)]
    assert np.log(own / truth["gamma_gain"]).mean() == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize(("count", "trials"), [(11, 45), (40, 11)])
def test_too_few_people_or_choices_give_no_verdict_and_say_what_would(count, trials):
    found = candlelight.fit_population(people(6, count, trials=trials))
    assert [flag.code for flag in found.flags] == ["too_few"]
    assert "at least 12 participants with 12 choices each" in found.flags[0].message
    assert all(own.low is None for own in found.parameters.values())


def test_problems_that_cannot_tell_parameters_apart_give_no_verdict_on_them():
    few = as_frame(people(7, 30, trials=2, **GAINS))
    found = candlelight.fit_population(pl.concat([few.with_columns(trial=trial) for trial in range(8)]))
    assert [flag.code for flag in found.flags] == ["unidentified"]
    assert found.parameters["delta_gain"].low is None


def level(name, seed, changes=None, prefix=None, **options):
    frame = as_frame(people(seed, changes=changes, **GAINS, **options))
    return frame.with_columns(participant=(prefix or name) + pl.col("participant"), session=pl.lit(name))


def test_a_contrast_finds_the_parameter_that_differs_and_its_direction():
    table = pl.concat([level("10", 8, {"gamma_gain": 1.2}), level("9", 9)])
    found = candlelight.contrast(table, "session")
    json.dumps(found.to_dict(), allow_nan=False)
    gamma = found.parameters["gamma_gain"]
    assert (list(found.levels), found.shared_participants) == (["9", "10"], 0)
    assert 1 < gamma.low < 2 < gamma.high
    assert gamma.ratio == pytest.approx(gamma.medians["10"] / gamma.medians["9"])
    assert [name for name, own in found.parameters.items() if own.p_holm < 0.05] == ["gamma_gain"]
    assert gamma.p_holm == pytest.approx(4 * gamma.p)
    assert 39 < gamma.df <= 78
    in_pence = candlelight.contrast(table.with_columns(pl.col("^[ab]_x.$") * 100), "session")
    for name, own in found.parameters.items():
        assert np.log(in_pence.parameters[name].p) == pytest.approx(np.log(own.p), rel=0.02, abs=0.02)


def test_people_on_both_sides_are_paired():
    options = {"who": 1, "spread": 0.6, "trials": 120}
    paired, apart = (
        candlelight.contrast(
            pl.concat([level("a", 10, prefix="x", **options), level("b", 11, prefix=second, **options)]),
            "session",
        )
        for second in "xy"
    )
    assert (paired.shared_participants, apart.shared_participants) == (40, 0)
    within, between = paired.parameters["delta_gain"], apart.parameters["delta_gain"]
    assert within.df == pytest.approx(39)
    assert np.log(within.high / within.low) < 0.7 * np.log(between.high / between.low)


def test_three_levels_get_one_test_and_every_pair():
    table = pl.concat([level("a", 12), level("b", 13), level("c", 14, {"delta_gain": 1.5})])
    found = candlelight.contrast(table, "session")
    delta = found.parameters["delta_gain"]
    assert (delta.ratio, delta.p_holm < 0.01, found.parameters["gamma_gain"].p > 0.05) == (None, True, True)
    assert {(pair.earlier, pair.later): pair.p < 0.01 for pair in delta.pairs} == {
        ("a", "b"): False,
        ("a", "c"): True,
        ("b", "c"): True,
    }
    assert "all levels are equal" in repr(found)


@pytest.mark.parametrize(
    ("by", "error", "message"),
    [
        ("colour", InvalidInput, "no column 'colour'. Its columns are: participant"),
        ("mode", NotEnoughData, "needs two levels, and mode is “description”"),
        ("participant", InvalidInput, "has 40 values"),
    ],
)
def test_a_column_that_makes_no_contrast_is_refused(by, error, message):
    with pytest.raises(error, match=message):
        candlelight.contrast(level("a", 15), by)


def test_holm():
    assert holm({"a": 0.01, "b": 0.04, "c": None, "d": 0.03}) == {"a": 0.03, "b": 0.06, "c": None, "d": 0.06}


def test_a_winner_is_named_only_where_it_leads_by_more_than_chance():
    choices = people(16, 40, {"c": 0.0})
    priors = candlelight.rank_models(choices, models=[])
    assert priors.best is None
    assert {"diffuse", "carnap"} <= {rank.prior for rank in priors.models if not rank.worse}
    assert priors.verdict.startswith("These data cannot tell apart")
    described = candlelight.rank_models(
        people(16, 40, **GAINS), models=["expected-utility", "expected-value"]
    )
    assert described.best == "Two-stage model"
    assert candlelight.rank_models(people(16, 5, **GAINS)).models == ()


def test_held_out_likelihoods_are_those_of_fits_without_the_person():
    choices = people(17, 30, **GAINS)
    rank = candlelight.rank_models(choices, models=["expected-value"]).models[0]
    whole, solution = prepare(choices), rank.fit.solution
    integrate = passes.Integrator(whole.observations, whole.likelihood, 0, silent, None)
    total = 0.0
    for person in range(30):
        others = candlelight.fit_population(choices.where(choices.participant.codes != person)).solution
        total += integrate(others.population, solution.posteriors.proposals, 512).log_likelihood[person]
    assert rank.fit.log_likelihood - total > 5
    assert rank.held_out == pytest.approx(total, abs=1.5)


def test_exp3_agrees_with_an_independent_sampler(real_data):
    """Medians and the posterior SDs of their logs, from NumPyro under the hierarchical model's priors."""
    sampled = {
        "alpha": (0.840, 0.053),
        "lambda": (0.963, 0.066),
        "delta_gain": (0.707, 0.113),
        "gamma_gain": (0.577, 0.078),
        "delta_loss": (1.368, 0.118),
        "gamma_loss": (0.828, 0.115),
    }
    found = candlelight.fit_population(real_data / "glockner2016.csv", study="exp3", mode="description")
    for name, (median, sd) in sampled.items():
        assert abs(np.log(found.parameters[name].median / median)) < sd / 2, name


def test_an_unlucky_measurement_of_the_information_is_made_again():
    """With the default seed, the first measurement on these choices leaves an error of 0.4."""
    choices = simulate(1187, 13, 20, truth=varied(1187, 13, 0.6), **GAINS)
    found, other = (candlelight.fit_population(choices, seed=seed) for seed in (0, 1))
    assert found.converged and other.converged
    for name, own in found.parameters.items():
        assert abs(np.log(own.median / other.parameters[name].median)) < own.se / 4, name
        assert own.se == pytest.approx(other.parameters[name].se, rel=0.2), name


@pytest.mark.slow
def test_people_who_hardly_ever_err_get_more_points_and_the_fit_settles(real_data):
    found = candlelight.fit_population(real_data / "erev2010.csv")
    assert found.converged
    assert found.points > 256
    assert found.monte_carlo_error < 0.12


@pytest.mark.slow
def test_the_calibration_holds(request, scale):
    # Even one study of each kind with feedback or valuations takes as long as all the rest.
    few = ["--share", "0.003", "--only", "parameters", "choice_rates", "jeffrey_verdicts", "order_effects"]
    if not (options := scale(quick=few, full=[])):
        request.getfixturevalue("all_cores")
    command = [sys.executable, "benchmarks/calibration", *options]
    done = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "With no gap" in done.stdout
