"""The hierarchical model: its density, what it recovers, and its command."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import stats

from candlelight import Model, Parameter
from candlelight.analysis import twostage
from candlelight.analysis.bayes import fit_hierarchical
from candlelight.analysis.twostage.estimation import prepare
from candlelight.core.errors import NotEnoughData, TooLarge
from candlelight.fitting.hierarchical.density import Conditional, Density, Quadratics
from candlelight.fitting.hierarchical.model import Hierarchy, Level
from candlelight.fitting.hierarchical.trace import import_arviz
from support.simulated_choices import TRUTH, as_frame, simulate, varied

pytestmark = pytest.mark.slow


def level(choices, **settings):
    prepared = prepare(choices, **settings)
    return Level(prepared.observations, prepared.likelihood)


def somewhere(hierarchy, seed):
    """Any quadratics, a population and scores, for one chain."""
    random, people, count = np.random.default_rng(seed), hierarchy.people, hierarchy.count
    roots = random.normal(size=(people, count, count))
    population = random.normal(hierarchy.pack(hierarchy.centres, hierarchy.usual_spreads), 0.3)
    scores = random.normal(size=(1, people, hierarchy.personal))
    return Quadratics(roots @ roots.mT, random.normal(size=(people, count))), population[None], scores


def height(hierarchy, quadratics, population, scores):
    density = Density(Conditional(hierarchy, quadratics, population), scores)
    return density.heights.sum() + hierarchy.log_prior(population)[0][0]


@pytest.fixture(scope="module")
def tables():
    """Three people gave both kinds of choice, and a fourth only one."""
    return simulate(1, 3, 12, experience=False, signs=(1,)), simulate(2, 4, 12)


def test_the_density_is_the_stated_model(tables):
    hierarchy = Hierarchy([level(table) for table in tables])

    def stated(quadratics, population, scores):
        given = Conditional(hierarchy, quadratics, population)
        (means,), (spreads,), (correlations,) = hierarchy.unpack(population)
        points, matrix = given.points(scores)[0], np.eye(hierarchy.personal)
        for name, correlation in zip(hierarchy.correlated, correlations, strict=True):
            one, other = (place.personal[place.level.names.index(name)] for place in hierarchy.places)
            matrix[one, other] = matrix[other, one] = correlation
        total = stats.multivariate_normal.logpdf(points, means, matrix * np.outer(spreads, spreads)).sum()
        total += np.log(1 - correlations**2).sum()
        total += stats.norm.logpdf(means, hierarchy.centres, hierarchy.widths).sum()
        total += stats.rayleigh.logpdf(spreads, scale=hierarchy.usual_spreads).sum()
        total += np.log(hierarchy.unpack(population + 1e-6)[1] - spreads).sum()
        for table, place in zip(tables, hierarchy.places, strict=True):
            values = place.level.space.reported(points[table.participant.codes][:, place.personal].T)
            total += stats.bernoulli.logpmf(table.chose_a, twostage.choice_probabilities(table, values)).sum()
        moved = [given.points(scores + step)[0] - points for step in np.eye(hierarchy.personal)]
        return total + np.linalg.slogdet(np.stack(moved, axis=1))[1].sum()

    first, second = somewhere(hierarchy, 1), somewhere(hierarchy, 2)
    assert hierarchy.correlated == ("alpha", "delta_gain", "gamma_gain", "sigma")
    assert height(hierarchy, *first) - height(hierarchy, *second) == pytest.approx(
        stated(*first) - stated(*second), abs=1e-3
    )


def test_the_gradient_matches_finite_differences(tables):
    aged = as_frame(tables[1]).with_columns(age=np.repeat([20, 50, 30, 35], 12))
    hierarchy = Hierarchy([level(tables[0]), level(aged, vary={"gamma_gain": "age"})])
    quadratics, population, scores = somewhere(hierarchy, 3)
    density = Density(Conditional(hierarchy, quadratics, population), scores)

    def differences(at, function):  # the step suits single precision
        steps = 3e-3 * np.eye(at.size).reshape(-1, *at.shape)
        return pytest.approx(
            [(function(at + h) - function(at - h)) / 6e-3 for h in steps], rel=2e-3, abs=5e-3
        )

    assert density.by_scores.ravel() == differences(
        scores, partial(height, hierarchy, quadratics, population)
    )
    assert (density.by_population.sum(axis=1) + hierarchy.log_prior(population)[1])[0] == differences(
        population, lambda moved: height(hierarchy, quadratics, moved, scores)
    )


def test_the_draws_follow_a_posterior_found_by_quadrature():
    """Four people with a few choices each, so that the posterior is far from normal."""
    choices = simulate(4, 4, 8, experience=False, signs=(1,))
    fix = {"alpha": 0.8, "delta_gain": 1.0, "sigma": 1.5}
    grid, means, spreads = np.linspace(-9, 9, 451), np.linspace(-4, 4, 81), np.linspace(0.03, 2, 80)
    chances = np.array(
        [
            twostage.choice_probabilities(choices, fix | {"gamma_gain": g})
            for g in np.exp(grid).clip(0.01, 100)
        ]
    )
    likelihoods = np.where(choices.chose_a, chances, 1 - chances).reshape(len(grid), 4, 8).prod(axis=2)
    marginals = stats.norm.pdf(grid, means[:, None, None], spreads[:, None]) @ likelihoods
    joint = marginals.prod(axis=2) * np.outer(stats.norm.pdf(means), stats.rayleigh.pdf(spreads, scale=0.4))
    joint /= joint.sum()

    found = fit_hierarchical(choices, fix=fix, draws_per_chain=400, warm_up=30).trace["posterior"]
    for draws, values, shares in (
        (np.log(found["description_median"].values), means, joint.sum(axis=1)),
        (found["description_spread"].values, spreads, joint.sum(axis=0)),
    ):
        sd = np.sqrt(shares @ (values - shares @ values) ** 2)
        assert (draws.mean(), draws.std()) == pytest.approx((shares @ values, sd), abs=0.1 * sd)


def test_a_model_with_no_value_at_plausible_parameters_is_flagged():
    def value(outcomes, beliefs, weight):
        return (beliefs * outcomes).sum(axis=0) * np.sqrt(weight + 0.2)

    model = Model("root", value=value, parameters={"weight": Parameter(0.0)})
    choices = simulate(4, 4, 8, experience=False, signs=(1,))
    found = fit_hierarchical(choices, model=model, chains=2, draws_per_chain=40, warm_up=20)
    assert "divergences" in {flag.code for flag in found.flags}


def test_people_are_recovered_better_than_by_separate_fits():
    truth = varied(1, 16, 0.4)
    choices = simulate(1, 16, 60, truth=truth, experience=False, signs=(1,))
    found = fit_hierarchical(choices, draws_per_chain=150, warm_up=100, chains=2)
    group, separate = found.groups["description"], twostage.fit_individuals(choices).fits.values()
    for name, median in group.median.items():
        together = np.log([own[name].estimate for own in group.people.values()] / truth[name])
        apart = np.log([fit.estimates[name] for fit in separate] / truth[name])
        assert np.abs(together).mean() < 0.7 * np.abs(apart).mean(), name
        assert abs(median.estimate - TRUTH[name]) < 3 * median.sd, name
    assert "few_effective_draws" in {flag.code for flag in found.flags}
    assert not found.diagnostics.converged
    assert len(import_arviz().summary(found.to_arviz(), var_names=["description_median"])) == 4
    assert "Description, spread" in repr(found)


def test_the_command_finds_a_gap_within_people_and_writes_the_draws(tmp_path):
    common = {"people": 12, "trials": 60, "signs": (1,)}
    described = simulate(1, truth={**TRUTH, "gamma_gain": 1.3}, experience=False, **common)
    experienced = simulate(2, truth={**TRUTH, "gamma_gain": 0.4}, prior="ignorance", **common)
    frames = as_frame(described), as_frame(experienced).with_columns(pl.col("problem") + "e")
    pl.concat(frames).write_csv(tmp_path / "choices.csv")
    options = "--prior ignorance --set chains=2 --set warm_up=80 --set draws_per_chain=60"
    command = f"-m candlelight hierarchical choices.csv {options} --json --trace trace.nc --out report.html"
    done = subprocess.run([sys.executable, *command.split()], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    result = json.loads(done.stdout)
    gap = result["gap"]["gamma_gain"]
    assert gap["high"] < 0
    assert gap["estimate"] == pytest.approx(-0.9, abs=3 * gap["sd"])
    assert set(result["correlation"]) == set(result["gap"])
    draws = import_arviz().from_netcdf(tmp_path / "trace.nc").posterior["gap"].sel(gap_parameter="gamma_gain")
    assert float(draws.median()) == pytest.approx(gap["estimate"])
    assert f"−{-gap['estimate']:.2f} for γ⁺" in (tmp_path / "report.html").read_text()


def test_a_seed_fixes_the_draws_and_the_unit_changes_only_sigma():
    choices = simulate(3, 3, 10, experience=False, signs=(1,))
    short = {"draws_per_chain": 20, "warm_up": 20, "chains": 2, "seed": 5}
    assert fit_hierarchical(choices, **short) == fit_hierarchical(choices, **short)
    pounds, pence = (Hierarchy([level(replace(choices, outcomes=choices.outcomes * k))]) for k in (1, 100))
    assert height(pounds, *somewhere(pounds, 1)) == pytest.approx(height(pence, *somewhere(pence, 1)))


def test_too_little_or_too_much_is_refused():
    with pytest.raises(NotEnoughData, match="at least 3 participants, and there are 2"):
        fit_hierarchical(simulate(1, 2))
    with pytest.raises(TooLarge, match="fewer draws"):
        fit_hierarchical(simulate(1, 4000, 3))
