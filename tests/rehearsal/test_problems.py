"""Choosing problems, and writing them into a study file."""

from itertools import combinations

import numpy as np
import pytest

import candlelight
from candlelight import design
from candlelight.core.errors import InvalidInput
from candlelight.core.parallel import generator
from candlelight.design import editing
from candlelight.rehearsal.identification import warnings
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.problems import pool, rewriting, selection
from candlelight.rehearsal.replication import replicate
from support.playing import HEAD, study

pytestmark = pytest.mark.slow

GAP = design.templates()["gap"]


@pytest.fixture(scope="module")
def chosen():
    gap = design.load(GAP)
    candidates = pool.candidates(gap, "main", None, 200, seed=0)
    return gap, candidates, selection.select(gap, "main", candidates, trials=24, parameters=["gamma", "c"])


def test_information_predicts_the_errors_of_the_reports_contrast(monkeypatch):
    monkeypatch.setattr(selection, "DOUBT", 0.0)
    plan, people = SimulationPlan.of(design.load(GAP + "people: {drop_out: 0}")), 300
    fits = replicate(plan, np.array([people, people]), 0.05, generator(0, 0), fit=True).medians
    names = list(fits["experience"])
    information = np.stack(selection._information(plan, names, 0, 0, range(8)), axis=1)
    counted = np.array([[name in fit for name in names] for fit in fits.values()])
    between = np.array([plan.people.spreads[name] ** 2 for name in names])
    table = selection._Table(information, 1e-9 * np.eye(len(names)), counted, between)
    predicted = np.median(table.variances(table.total(np.arange(48))), axis=0) / people
    fitted = [sum(fit[name].se ** 2 for fit in fits.values()) for name in names[:-1]]  # c has another scale
    assert np.sqrt(predicted[:-1]) == pytest.approx(np.sqrt(fitted), rel=0.25)


@pytest.mark.parametrize(
    ("problems", "added"),
    [
        ("classic: true", ["mixed"]),
        ("generate: {count: 24, domains: [gains]}", ["losses", "mixed"]),
    ],
)
def test_the_problems_that_a_warning_asks_for_are_added(tmp_path, problems, added):
    (path := tmp_path / "gap.yaml").write_text(GAP.replace("generate: {count: 48, seed: 1}", problems))
    assert warnings(design.load_file(path))
    assert candlelight.choose_problems(path, candidates=90, write=True).data["added"] == added
    assert warnings(design.load_file(path)) == []


def test_other_parameters_get_other_problems(chosen):
    gap, candidates, for_gamma = chosen
    assert for_gamma.targets == ["gamma_gain", "gamma_loss", "c"]
    assert len({problem.name for problem in for_gamma.problems}) == 24
    for_lambda = selection.select(gap, "main", candidates, trials=24, parameters=["lambda"])
    assert for_lambda.against_random["lambda"][1] < for_gamma.against_random["lambda"][1]
    assert for_lambda.against_random["c"][1] > for_gamma.against_random["c"][1]


def test_the_exchange_finds_the_best_of_all_subsets():
    rng = np.random.default_rng(0)
    loadings = rng.normal(size=(14, 3, 1, 2, 3, 1))
    table = selection._Table(
        loadings @ loadings.swapaxes(-1, -2), 1e-3 * np.eye(3), np.ones((1, 3)), np.array([0.1, 0.05, 0])
    )
    weights = np.array([0.6, 0.3, 0.1])

    def score(subset):
        return (np.log(table.variances(table.total(np.array(subset)))) @ weights).mean()

    found = selection._exchange(table, np.ones((6, 14), bool), weights, rng, lambda *_: None)
    assert sorted(found) == list(min(combinations(range(14), 6), key=score))


def test_candidates_are_like_the_present_problems_and_fit_the_blocks():
    decks = study("""
problems: {main: {list: [{a: [[-400, 0.5], [0, 0.5]], b: -150}]}}
blocks: [{type: sampling, problems: main, rule: matched, draws: 10}]
""")
    found = pool.candidates(decks, "main", None, 100, seed=0)
    assert 50 < len(found) < 100
    assert all(10 % option.denominator() == 0 for problem in found for option in problem.options)
    assert all(abs(x) <= 400 for problem in found for option in problem.options for x in option.outcomes)


@pytest.mark.parametrize(
    "problems",
    [
        "problems: {main: {classic: true}}  # beside\n",
        "problems:\n  # above\n  main:\n    generate:\n      count: 3\n  # below\n  more: {classic: true}\n",
        "problems:\n  main:\n    list:\n    - {a: 1, b: [[3, 1/3], [0, 2/3]]}\n# below\n",
    ],
)
def test_problems_are_written_exactly_and_comments_stay(problems):
    source = HEAD + problems + "blocks: [{type: description, problems: main}]  # last\n"
    awkward = study("""
problems:
  p:
    list:
      - {name: "no", a: [[1e11, 1/3], [-0.1, 2/3]], b: -0.00001}
      - {name: "007", a: 0, b: [[1, 1e-7], [0, 0.9999999]]}
blocks: [{type: description, problems: p}]
""").problems["p"]
    edited, before = source, design.load(source)
    for place, value in rewriting.changes({"problem_set": "main", "problems": awkward}, before.people):
        edited = editing.put(edited, place, value)
    assert design.load(edited).problems == before.problems | {"main": awkward}
    assert design.load(edited).people == before.people
    assert all(comment in edited for comment in ("# above", "# below", "# last") if comment in source)


def test_a_file_is_rewritten_only_if_asked_and_only_if_it_stays_valid(tmp_path):
    path = tmp_path / "gap.yaml"
    pooled = GAP.replace("problems:\n  main:", "problems:\n  pool: {generate: {count: 40, seed: 9}}\n  main:")
    path.write_bytes(before := pooled.replace("# pick: 24", "pick: 12").replace("\n", "\r\n").encode())
    with pytest.raises(InvalidInput, match=r"Nothing was written.*only 10 problems"):
        candlelight.choose_problems(path, pool="pool", trials=10, write=True)
    assert path.read_bytes() == before

    candlelight.choose_problems(path, pool="pool", trials=14, write=True)
    sets, after = design.load_file(path).problems, path.read_bytes()
    assert len(sets["main"]) == 14
    assert all(problem in sets["pool"] for problem in sets["main"])
    assert after.count(b"\n") == after.count(b"\r\n")
    assert [line for line in before.splitlines() if line not in after] == [
        b"    generate: {count: 48, seed: 1}"
    ]


@pytest.mark.parametrize(
    ("source", "settings", "words"),
    [
        (GAP, {"parameters": "gama"}, "Did you mean 'gamma'"),
        (GAP, {"pool": "mane"}, "Did you mean 'main'"),
        (GAP, {"problem_set": "other"}, "No block takes its trials from"),
        (GAP, {"pool": "main"}, "too few to choose 48"),
        (
            GAP.replace("  main:\n", "  gains: {generate: {count: 60, domains: [gains]}}\n  main:\n"),
            {"parameters": "lambda", "pool": "gains"},
            "say nothing about lambda",
        ),
        (design.templates()["candlelight"], {}, "no choices between options"),
    ],
)
def test_what_cannot_be_chosen_is_explained(tmp_path, source, settings, words):
    (path := tmp_path / "study.yaml").write_text(source, encoding="utf-8")
    with pytest.raises(InvalidInput, match=words):
        candlelight.choose_problems(path, candidates=100, **settings)
