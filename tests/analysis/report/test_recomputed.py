from dataclasses import replace

import pytest

import candlelight
from candlelight.analysis.report.choices import PAPER
from candlelight.analysis.report.recomputed import compare
from support.simulated_choices import simulate


def report(*, loose=1.0, firm=1.0, likelihood=-50.0, gap=0.3, draws=10.0, flag="singular"):
    def fit(estimate, likelihood, *codes):
        flags = [{"code": code} for code in codes]
        return {"log_likelihood": likelihood, "parameters": {"c": {"estimate": estimate}}, "flags": flags}

    known = {
        "experience": {"diffuse": fit(firm, -60.0), "carnap": fit(loose, likelihood, flag)},
        "c_test": loose,
    }
    sections = [
        {"chapter": PAPER, "cell": loose},
        {"chapter": "Sampling and choice", "cell": draws},
    ]
    return {
        "numbers": {"two_stage": {"pooled": {"gaps": gap}, "outcome_rules": {"known": known}}},
        "document": {"sections": sections},
    }


def test_an_unidentified_estimate_that_ends_elsewhere_is_listed_but_no_difference():
    found = compare(report(), report(loose=40.0))
    assert (len(found.differences), len(found.unidentified)) == (0, 3)


@pytest.mark.parametrize("change", [{"firm": 2.0}, {"likelihood": -51.0}, {"gap": 0.4}, {"draws": 11.0}])
def test_it_excuses_nothing_else(change):
    assert len(compare(report(), report(loose=40.0, **change)).differences) == 1


def test_other_flags_excuse_nothing():
    assert len(compare(report(flag="pooled_arms"), report(flag="pooled_arms", loose=40.0)).differences) == 3


def test_perfect_fits_agree_although_their_digits_do_not():
    assert not compare(report(likelihood=-8.77e-6), report(likelihood=-8.80e-6)).differences


def test_an_earlier_editions_flagged_fit_may_end_higher_but_only_on_the_same_data():
    choices = simulate(1, 4, 20, signs=(1,), experience=False)
    best = candlelight.fit(choices)
    poorer = best.estimates | {"alpha": 0.5}

    def stored(fit, edition, *flags):
        entry = fit.to_dict() | {"flags": [{"code": code} for code in flags]}
        numbers = {"edition": edition, "two_stage": {"pooled": {"description": entry}}}
        return {"numbers": numbers, "document": {"sections": []}}

    then, now = candlelight.fit(choices, fix=poorer), stored(best, 3, "at_bound")
    at_bound = stored(candlelight.fit(choices, fix=poorer | {"delta_gain": 1e4}), 1)
    parameters = at_bound["numbers"]["two_stage"]["pooled"]["description"]["parameters"]
    parameters["delta_gain"]["estimate"] = 10000.00000000001  # exp(log(1e4)), as a search gives it
    assert compare(at_bound, now, choices).differences == []
    found = compare(stored(then, 1), now, choices)
    assert (len(found.improved), found.differences) == (1, [])
    other = candlelight.fit(replace(choices, chose_a=~choices.chose_a), fix=poorer)
    for archive, fresh in (
        (stored(other, 1), now),
        (stored(then, 3), now),
        (stored(then, 1), stored(best, 3)),
    ):
        found = compare(archive, fresh, choices)
        assert not found.improved and any("log_likelihood" in line for line in found.differences)
