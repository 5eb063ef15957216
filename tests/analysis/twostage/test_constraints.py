"""`fix`, `tie` and `vary`, against plain SciPy fits; and the test of nested fits."""

import json
import subprocess

import numpy as np
import polars as pl
import pytest

import candlelight
from candlelight.analysis.twostage.estimation import prepare
from candlelight.core.errors import CandlelightError, InvalidInput, NotEnoughData
from candlelight.fitting.ascent import climb
from support.own_models import TWO_STAGE_BY_HAND, mean_and_risk, mean_risk, prospect_value
from support.reference import assert_agrees, of_choices, scipy_fit
from support.server import COMMAND
from support.simulated_choices import TRUTH, as_frame, simulate

pytestmark = pytest.mark.slow

PEOPLE, TRIALS = 40, 45
AGES, ARMS = np.random.default_rng(0).integers(18, 70, PEOPLE), np.arange(PEOPLE) % 2
GAMMAS = 0.3 * np.exp(0.02 * AGES - 0.3 * ARMS)
CHOICES = simulate(1, PEOPLE, TRIALS, truth=TRUTH | {"gamma_gain": GAMMAS}, experience=False)
PERSON = CHOICES.participant.codes
AGE, ARM = AGES[PERSON], ARMS[PERSON]
FRAME = as_frame(CHOICES).with_columns(age=AGE, arm=np.array(["left", "right"])[ARM])


def test_fixed_tied_and_varied_parameters_agree_with_scipy():
    def by_row(theta):
        aversion, delta_gain, gamma, delta_loss, sigma, by_age, by_arm = theta
        gamma = gamma * np.exp(by_age * AGE + by_arm * ARM)
        shapes = delta_gain, gamma, delta_loss, gamma
        return of_choices(CHOICES, lambda x, p: prospect_value(x, p, 0.9, aversion, *shapes), sigma)

    constraints = {
        "fix": {"alpha": 0.9},
        "tie": {"gamma_loss": "gamma_gain"},
        "vary": {"gamma_gain": "age + arm"},
    }
    fit = candlelight.fit(FRAME, **constraints)
    names = [name for name in fit.parameters if name not in ("alpha", "gamma_loss")]
    assert names[-2:] == ["gamma_gain:age", "gamma_gain:arm[right]"]
    assert_agrees(fit, scipy_fit(by_row, [1.5, 0.7, 0.4, 1.2, 1, 0.01, 0], PERSON), names)
    assert fit.bic == pytest.approx(-2 * fit.log_likelihood + 7 * np.log(len(FRAME)))
    assert (fit.parameters["gamma_loss"], fit.parameters["alpha"].se) == (fit.parameters["gamma_gain"], None)


def test_an_unbounded_parameter_of_a_users_model_varies_linearly():
    def by_row(theta):
        risk = theta[0] + theta[2] * AGE + theta[3] * ARM + theta[4] * AGE * ARM
        return of_choices(CHOICES, lambda x, p: mean_and_risk(x, p, risk), theta[1])

    fit = candlelight.fit(FRAME, model=mean_risk(), vary={"risk": "age * arm"})
    assert_agrees(fit, scipy_fit(by_row, [0, 1, 0, 0, 0], PERSON), fit.parameters)


def test_a_fixed_sigma_is_in_the_tables_unit():
    def by_row(theta):
        return of_choices(CHOICES, lambda x, p: prospect_value(x, p, *theta), 2.0)

    fit = candlelight.fit(FRAME, fix={"sigma": 2})
    assert_agrees(fit, scipy_fit(by_row, [0.7, 1.5, 0.7, 0.6, 1.2, 0.7], PERSON), list(fit.parameters)[:-1])


def test_an_effect_on_alpha_does_not_depend_on_the_unit():
    cents = FRAME.with_columns(pl.col("^[ab]_x.$") * 100)
    one, other = (candlelight.fit(table, vary={"alpha": "age"}) for table in (FRAME, cents))
    assert vars(one.parameters["alpha:age"]) == pytest.approx(vars(other.parameters["alpha:age"]), rel=1e-3)


@pytest.mark.parametrize(
    ("formula", "base", "term"),
    [
        ("age", "age is 0", "age"),
        ("scale(age)", "age is at its mean", "one standard deviation of age"),
        ("log(age)", "age is 1", "the log of age"),
        ("age + log(age)", "each term of age is 0", "the log of age"),
    ],
)
def test_the_table_says_whose_value_a_varied_parameter_gives(formula, base, term):
    table = candlelight.fit(FRAME, vary={"alpha": formula}).table()
    assert f"its value where {base}," in " ".join(table.notes)
    assert table.rows[-1][1] == f"effect of {term} on utility curvature"


def test_an_estimate_at_a_bound_can_be_fixed_there():
    assert candlelight.fit(CHOICES, fix={"delta_gain": np.exp(np.log(1e4)) + 1e-11}).fix == {
        "delta_gain": 1e4
    }


def test_a_climb_towards_another_optimum_is_not_cut_short():
    def value(outcomes, beliefs, k):
        return mean_and_risk(outcomes, beliefs, 0.1 * np.exp(-4 * k**2) + 0.3 * np.exp(-((k - 3) ** 2)))

    choices = simulate(1, 20, 40, truth={"risk": 0.5, "sigma": 1.0}, experience=False, model=mean_risk())
    model = candlelight.Model("two-peaks", value=value, parameters={"k": candlelight.Parameter(0.2)})
    likelihood = prepare(choices, model=model).likelihood
    lower = climb(likelihood, likelihood.space, {})
    higher = climb(likelihood, likelihood.space, lower.values | {"k": 4.3}, [lower])
    assert (lower.values["k"], higher.values["k"]) == pytest.approx((0, 3), abs=0.01)


def test_each_kind_of_constraint_is_tested_on_the_same_rows(tmp_path):
    frame = FRAME.with_columns(age=pl.when(pl.col("participant") != "p0").then("age"))
    frame.write_csv(path := tmp_path / "choices.csv")
    fix, vary, known = {"alpha": 1}, {"gamma_gain": "age + arm"}, frame.drop_nulls("age")
    result = candlelight.analyse("fit", frame, fix=fix, vary=vary)
    both, fixed, freed = (
        candlelight.fit(known, fix=f, vary=v) for f, v in ((fix, vary), (fix, {}), ({}, vary))
    )
    tests = result.data["nested_tests"]
    assert tests["restrictions"]["p"] == pytest.approx(candlelight.nested_test(both, freed).p)
    assert tests["effects"]["p"] == pytest.approx(candlelight.nested_test(fixed, both).p)
    assert tests["effects"]["pooled"]["likelihood_ratio"] == pytest.approx(
        2 * (both.log_likelihood - fixed.log_likelihood)
    )
    section = result.document.sections[-1]
    summary, table = section.summary, section.blocks[0]
    assert {"α: utility curvature", "effect of age on sensitivity to probability, gains"} < {
        r[0] for r in table.rows
    }
    with pytest.raises(InvalidInput, match="Only one of them leaves out those in which “age” is empty"):
        candlelight.nested_test(candlelight.fit(frame), candlelight.fit(frame, vary=vary))
    assert "speak against fixing α at 1" in summary and "speak for letting γ⁺ depend on age + arm" in summary
    assert "results pool" not in summary and result.data["left_out"] == {"“age” is empty": TRIALS}

    options = ["--fix", "alpha=1", "--vary", "gamma_gain=age + arm", "--json"]
    for command in (["fit"], ["analyse", "fit"]):
        printed = json.loads(subprocess.check_output([*COMMAND, *command, path, *options]))
        assert printed == json.loads(result.numbers())


def test_a_condition_in_a_formula_is_neither_split_nor_called_pooled():
    frame = FRAME.with_columns(format=pl.col("arm") + " icons")
    result = candlelight.analyse("comparison", frame, vary={"alpha": "arm"}, models=["prelec"], folds=0)
    found = result.data["description"]
    assert (found["conditions"], found["pools"]) == ([], None)
    assert [(m["fit"]["free"], m["fit"]["flags"]) for m in found["models"]] == [(8, [])] * 2


def test_fits_that_are_not_nested_are_refused_and_a_simpler_model_is_not():
    full = candlelight.fit(CHOICES)
    for other in ({"model": "prelec", "fix": {"alpha": 1}}, {"vary": {"alpha": "a_p1"}}):
        with pytest.raises(InvalidInput, match="not a special case"):
            candlelight.nested_test(candlelight.fit(CHOICES, **other), full)
    assert candlelight.nested_test(candlelight.fit(CHOICES, model="expected-utility"), full).restrictions == 4


def test_the_nested_test_is_about_the_typical_person_and_says_when_there_is_none():
    full, fixed = (candlelight.fit(CHOICES, fix=fix) for fix in ({}, {"gamma_gain": 1}))
    found, median = (
        candlelight.nested_test(fixed, full),
        candlelight.fit_population(CHOICES).parameters["gamma_gain"],
    )
    assert found.df == (1, PEOPLE - 1)
    assert 0.6 < found.f / (np.log(median.median) / median.se) ** 2 <= 1.001  # less an allowance for skew
    few = CHOICES.where(CHOICES.participant.codes < 11)
    lacking = candlelight.nested_test(candlelight.fit(few, fix={"alpha": 1}), candlelight.fit(few))
    assert (lacking.p, lacking.pooled.p > 0) == (None, True)
    assert "at least 12 participants" in repr(lacking).replace("\n", " ")


@pytest.mark.parametrize(
    "formula",
    [
        *("exit()", "print(age)", "exec(chr(49))", "C(exit())", "log(age.sum())", "{age + 1}", "I(age)"),
        *(
            "C(age, exit())",
            "scale(C(age))",
            "log(`a`)`)",
            "C(`age`)(age)",
            "age ~ arm",
            "age | arm",
            "age - 1",
        ),
        *(
            "0 + age",
            "",
            "1",
            "(",
            "age +",
            "age arm",
            "2:age",
            "age\0",
            "`",
            "``",
            "(" * 280,
        ),
        *("(age + arm)**9", "age*" * 20 + "age", "a" * 400, "problem * participant", "log(b_x1)", "log(arm)"),
        *(
            "`exit()`",
            "C(`exit()`)",
            "`log(age)`",
            "log(not)",
            "log(1)",
            "age + C(age)",
            "ｅｘｉｔ()",
            "age:(arm",
        ),
    ],
)
def test_a_formula_that_is_code_or_nonsense_is_refused(formula):
    with pytest.raises(CandlelightError):
        candlelight.fit(FRAME, vary={"alpha": formula})


@pytest.mark.parametrize("heading", ["Age", "age (years)", "exit()", "scale", "größe", "a') + exit('"])
@pytest.mark.parametrize("formula", ["`{}`", "center(`{}`)"])
def test_a_columns_name_is_only_a_name(heading, formula):
    fit = candlelight.fit(FRAME.rename({"age": heading}), vary={"gamma_gain": formula.format(heading)})
    expected = candlelight.fit(FRAME, vary={"gamma_gain": "age"})
    assert [*fit.estimates.values()][-1] == pytest.approx(expected.estimates["gamma_gain:age"], rel=1e-4)
    assert fit.predict(FRAME.rename({"age": heading})[:5]) == pytest.approx(
        expected.predict(FRAME[:5]), rel=1e-4
    )


@pytest.mark.parametrize("model", ["two-stage", TWO_STAGE_BY_HAND])
def test_every_parameter_may_be_fixed(model):
    result = candlelight.analyse("fit", CHOICES, model=model, fix=TRUTH).data
    *values, sigma, _ = TRUTH.values()
    expected = of_choices(CHOICES, lambda x, p: prospect_value(x, p, *values), sigma).sum()
    assert (result["free"], result["log_likelihood"]) == (0, pytest.approx(expected))
    assert result["nested_tests"]["restrictions"]["restrictions"] == 7
    with pytest.raises(NotEnoughData, match="Every parameter is fixed"):
        candlelight.analyse("bootstrap", CHOICES, model=model, fix=TRUTH)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"fix": {"gamma_gain": 0.1}, "model": "tversky-kahneman"}, "from 0.28 to 100"),
        ({"fix": {"alpha": 1}, "vary": {"alpha": "age"}}, "only one of these"),
        ({"tie": {"alpha": "lambda", "lambda": "alpha"}}, "form a circle"),
        ({"tie": {"alpha": "beta"}}, "no parameter 'beta'. The names are: alpha, lambda"),
        ({"vary": {"alpha": "height"}}, "no column 'height'. Its columns are: .*age"),
    ],
)
def test_impossible_constraints_are_refused(settings, cause):
    with pytest.raises(InvalidInput, match=cause):
        candlelight.fit(FRAME, **settings)
