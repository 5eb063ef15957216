"""Tables of repeated choice with feedback, as labs keep them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import candlelight
from candlelight.core.conditions import conditions
from candlelight.core.errors import InvalidInput
from candlelight.files.plain_words import preview
from candlelight.files.recipes import drafting
from candlelight.files.recipes.inspection import outlines
from candlelight.files.table import peek
from support.simulated_rounds import rounds_frame, simulate

HEADER = "participant,problem,round,choice,outcome,forgone"
ROWS = ["s1,p1,1,A,4,3", "s1,p1,2,B,3,0", "s1,p1,3,A,4,", "s1,p2,1,B,-3,", "s1,p2,2,A,0,"]
PAGE = (Path(__file__).parents[2] / "docs" / "feedback-analysis.md").read_text(encoding="utf-8")


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def file(*rows, header=HEADER):
    return "rounds.csv", "\n".join([header, *(rows or ROWS)]).encode()


def seen(rounds):
    """For each row and option, how often each outcome had been shown."""
    return [
        [{x: n for x, n in zip(*option, strict=True) if n} for option in zip(*row, strict=True)]
        for row in zip(rounds.outcomes, rounds.counts, strict=True)
    ]


def test_each_round_has_what_earlier_rounds_of_its_problem_showed():
    expected = [[{}, {}], [{4: 1}, {3: 1}], [{4: 1, 0: 1}, {3: 2}], [{}, {}], [{}, {-3: 1}]]
    assert seen(candlelight.read_rounds(file())) == expected
    assert seen(candlelight.read_rounds(file(*ROWS[::-1]))) == expected[::-1]


def test_an_outcome_that_was_recorded_but_not_shown_teaches_nothing():
    rows = ["s1,p1,1,A,4,3,none", "s1,p1,2,B,3,0,partial", "s1,p1,3,A,4,3,Full", "s1,p1,4,A,4,3,none"]
    rounds = candlelight.read_rounds(file(*rows, header=f"{HEADER},feedback"))
    assert seen(rounds)[1:] == [[{}, {}], [{}, {3: 1}], [{4: 1}, {3: 2}]]
    assert rounds.numbers("forgone") == pytest.approx([np.nan, np.nan, 3, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("numbers", "expected", "note"),
    [
        ([0, 1, 2, 0, 1], [1, 2, 3, 1, 2], None),
        ([1, 2, 3, 4, 5], [1, 2, 3, 1, 2], "numbered on from problem to problem"),
        ([1, 3, 5, 2, 4], [1, 2, 3, 1, 2], "numbered on from problem to problem"),
        ([1, 2, 5, 2, 3], [1, 2, 5, 2, 3], "3 rounds are missing"),
    ],
)
def test_ways_of_numbering_rounds(numbers, expected, note):
    notes = []
    rounds = candlelight.read_rounds(
        pl.read_csv(file()[1]).with_columns(round=np.array(numbers)), notes=notes
    )
    assert rounds.round.tolist() == expected
    notes = [said for said in notes if "true outcomes" not in said]
    assert [note in said for said in notes] == [True] * bool(note)


def test_only_numbering_anew_starts_a_problem_afresh():
    rows = [f"s1,p1,{number},A,4,,{1 + (k > 1)},{k + 1}" for k, number in enumerate([1, 2, 3, 4])]
    rounds = candlelight.read_rounds(file(*rows, header=f"{HEADER},block,trial"))
    assert (rounds.round.tolist(), len(conditions(rounds))) == ([1, 2, 3, 4], 1)

    rows = [f"s1,p1,{number},A,4,,{1 + (k > 1)},{k + 1}" for k, number in enumerate([1, 2, 1, 2])]
    rounds = candlelight.read_rounds(file(*rows, header=f"{HEADER},block,trial"))
    assert (rounds.counts.sum(axis=(1, 2)).tolist(), len(conditions(rounds))) == ([0, 1, 0, 1], 2)
    with pytest.raises(InvalidInput, match="row 4, column round: a duplicate"):
        candlelight.read_rounds(file(*rows, header=f"{HEADER},note,trial"))


@pytest.mark.parametrize(
    ("more", "rows", "message"),
    [
        ("", ["s1,p1,1,A,,3"], "column outcome: an empty cell stands beside a forgone outcome"),
        ("", ["s1,p1,1,,4,"], "an outcome and no choice"),
        ("", ["s1,p1,1,A,4,-999"], "column forgone: '-999' may stand for an outcome that was not shown"),
        ("", ["s1,p1,1.5,A,4,"], "is not a whole number"),
        ("", ["s1,p1,1,A,4,", "s1,p1,2001,A,4,"], "past the limit of 2,000 rounds"),
        (",feedback", ["s1,p1,1,A,4,,full"], "column forgone: an empty cell does not say what was shown"),
        (",feedback", ["s1,p1,1,A,4,,1"], "is not none or partial or full"),
        (",described", ["s1,p1,1,A,4,,both"], "needs the outcomes and probabilities that were described"),
        (",a_x1,b_x1", ["s1,p1,1,B,3,5,4,3"], "column forgone: '5' is not among the outcomes .* option A"),
        (",a_x1,b_x1", ["s1,p1,1,A,4,,4,3", "s1,p1,2,A,0,,0,3"], "row 3, column a_x1: the options differ"),
    ],
)
def test_faults_are_named(more, rows, message):
    with pytest.raises(InvalidInput, match=message):
        candlelight.read_rounds(file(*rows, header=HEADER + more))


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("participant,problem,round,choice,outcome", "rounds"),
        (f"{HEADER},mode,a_x1,b_x1", "rounds"),
        ("participant,problem,round,choice,outcome,mode,a_x1,b_x1", "choices"),
        ("participant,problem,choice,outcome", "choices"),
        ("participant,problem,choice,x,y", "choices"),
    ],
)
def test_the_columns_tell_the_kind(header, kind):
    assert peek(file(",".join("1" for _ in header.split(",")), header=header)).nearest == kind


def test_a_recipe_joins_the_problems_and_says_what_it_read(tmp_path):
    (tmp_path / "log.csv").write_text("Subject,Game,Trial,Choice,Payoff\n7,x,1,A,4\n7,x,2,B,3\n7,x,3,A,0\n")
    (tmp_path / "games.csv").write_text("problem,a_x1,a_p1,a_x2,b_x1\nx,4,0.8,0,3\n")
    [draft] = drafting.draft_all(outlines("log.csv", tmp_path / "log.csv"))
    columns = {"participant": "Subject", "problem": "Game", "round": "Trial", "outcome": "Payoff"}
    assert (draft.kind, draft.entry.columns) == ("rounds", columns)

    recipe = {
        "rounds": {"file": "log.csv", "columns": columns, "set": {"described": "A"}},
        "problems": "games.csv",
    }
    (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
    rounds = candlelight.read_rounds(tmp_path / "recipe.yaml")
    assert rounds.described_options.tolist() == [[True, False]] * 3
    said = str(preview(tmp_path / "recipe.yaml"))
    assert "Problem x, round 2: Participant 7 chose B, and saw that it paid 3." in said
    assert "A pays 4 (80%) or 0 (20%). B pays 3 for sure. A was chosen in 67% of 3." in said


def test_the_manuals_examples(tmp_path, monkeypatch, capsys):
    assert len(candlelight.read_rounds(("rounds.csv", example("csv").encode()))) == 3
    monkeypatch.chdir(tmp_path)
    rounds_frame(simulate(1, "delta-rule", 12, 3, 8)).write_csv("rounds.csv")
    exec(example("python"), {})
    assert "Delta rule" in capsys.readouterr().out


def test_the_choice_prediction_competition(real_data, tmp_path):
    (recipe := tmp_path / "cpc.yaml").write_text(
        example("yaml").replace("cpc2018.csv", str(real_data / "raw" / "cpc2018.csv"))
    )
    rounds = candlelight.read_rounds(recipe, notes=(notes := []))
    assert (len(rounds), len(rounds.participant.present())) == (3750, 30)
    assert "nothing says that their options were described" in notes[-1]
    shares = [(~rounds.chose_a[rounds.numbers("block") == block]).mean() for block in range(1, 6)]
    assert shares == pytest.approx([0.4693, 0.4960, 0.4973, 0.5080, 0.4987], abs=5e-5)
    fixed = {"alpha": 1, "lambda": 1, "sigma": 0.05}
    fit = candlelight.fit(recipe, model="instance-based", fix=fixed | {"decay": 0.5, "noise": 0.25})
    assert fit.log_likelihood == pytest.approx(-2572.544, abs=5e-4)

    options = [f"--fix={name}={value}" for name, value in (fixed | {"rate": 0.2}).items()]
    command = [sys.executable, "-m", "candlelight", "fit", recipe, "--model=delta-rule", *options, "--json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (printed["n"], printed["log_likelihood"]) == (3750, pytest.approx(-2500.242, abs=5e-4))

    [draft] = drafting.draft_all(outlines("cpc2018.csv", real_data / "raw" / "cpc2018.csv"))
    assert (draft.kind, "a_x1" in draft.entry.columns) == ("rounds", False)
    assert draft.entry.columns.items() >= {"round": "Trial", "choice": "B"}.items()
