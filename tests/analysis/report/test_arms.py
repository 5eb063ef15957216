"""The report on arms that share a mode. All data are simulated."""

import polars as pl
import pytest

import candlelight
from support.simulated_choices import arm, three_arms

pytestmark = pytest.mark.slow


def test_opposite_gaps_in_two_arms_are_reported_apart():
    result = candlelight.report(three_arms(), folds=0)
    summary = next(section.summary for section in result.document.sections if section.name == "gap")
    free, matched = summary.split("Experience in “matched”")
    assert "“free”" in free and "it stars γ⁺" in free and "it stars γ⁺" in matched
    found = {own["name"]: own["parameters"]["gamma_gain"] for own in result.data["population"]["contrasts"]}
    lower, higher = (
        found[f"experience, arm “{name}” against description, arm “read”"] for name in ("free", "matched")
    )
    assert lower["ratio"] < 1 < higher["ratio"] and len(found) == 3
    shown = result.tables["estimates-by-arm"].to_frame().filter(Quantity="γ⁺", Fit="Diffuse")
    alone = candlelight.fit(three_arms(), arm="matched", prior="diffuse")
    assert shown["matched"].item() == pytest.approx(alone.estimates["gamma_gain"])


def test_arms_that_each_have_both_modes_are_compared_within_themselves():
    parts = [
        arm(name, gamma, experience)
        for name in ("paid", "unpaid")
        for gamma, experience in ((0.7, False), (0.4, True))
    ]
    found = candlelight.report(pl.concat(parts), folds=0).data["two_stage"]["gaps_between_arms"]
    assert [(each["experience"], each["description"]) for each in found] == [("paid",) * 2, ("unpaid",) * 2]
    assert found[0]["gaps"]["diffuse"]["shared_participants"] == 30
