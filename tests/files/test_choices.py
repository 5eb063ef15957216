import re

import polars as pl
import pytest

from candlelight.core.errors import InvalidInput, NotEnoughData, TooLarge
from candlelight.files.choices import read_choices
from support.tables import CHOICES, DRAWS, HEADER, changed, saved


def read(text, draws=None, **options):
    return read_choices(saved(text), draws=draws and saved(draws, name="draws.csv"), **options)


def without_counts(text):
    return pl.read_csv(text.encode(), infer_schema=False).drop(r"^._n\d$").write_csv()


def test_a_clean_file(plain):
    found = plain(read(CHOICES))
    assert found["participant"] == ["007", "7", "Zoë", "Zoë"]
    assert found["experience"] == [False, False, True, True]
    assert found["chose_a"] == [False, True, True, False]
    assert found["outcomes"][2] == [[4, 0], [3, None]]
    assert found["probabilities"][2] == [[0.8, 0.2], [1, 0]]
    assert found["counts"][0] == [[0, 0], [0, 0]]
    assert found["counts"][2] == [[2, 1], [2, 0]]


def test_equal_outcomes_are_one_and_impossible_ones_are_none(plain):
    text = "participant,mode,problem,choice,a_x7,a_p7,a_n7,a_x1,a_p1,a_n1,a_x2,a_p2,a_n2,"
    text += "b_x1,b_p1,b_n1,b_x2,b_p2\n"
    found = plain(read(text + "s,experience,p,A,5,.25,1,1,.5,4,5,.25,2,3,1,6,0,0\n"))
    assert found["outcomes"] == [[[5, 1], [3, None]]]
    assert found["probabilities"] == [[[0.5, 0.5], [1, 0]]]
    assert found["counts"] == [[[3, 4], [6, 0]]]


def test_rounded_probabilities_are_rescaled():
    found = read(changed(CHOICES, 2, a_p1="0.666", a_p2="0.333"))
    assert found.probabilities[0, 0] == pytest.approx([2 / 3, 1 / 3], abs=1e-15)


def test_experience_needs_no_probabilities(plain):
    found = plain(read(changed(CHOICES, 4, a_p1="", a_p2="", b_p1="")))
    assert found["probabilities"][2] == [[None, None], [None, 0]]


def test_an_id_in_two_studies_is_two_people(plain):
    found = plain(read(changed(CHOICES, 3, participant="007", study="main", problem="p1")))
    assert found["participant"] == ["007 (pilot)", "007 (main)", "Zoë", "Zoë"]


@pytest.mark.parametrize(
    ("row", "cells", "message"),
    [
        (2, {"a_p1": "0.79"}, "row 2, column a_p1: the probabilities of option A add up to 0.99, not 1"),
        (3, {"a_p2": "75"}, "row 3, column a_p2: '75' is not a probability"),
        (2, {"a_p2": ""}, "row 2, column a_p2: an empty cell needs its outcome's probability"),
        (4, {"a_p2": ""}, "row 4, column a_p2: an empty cell needs its outcome's probability"),
        (4, {"a_n2": "-1"}, "row 4, column a_n2: '-1' is negative"),
        (4, {"a_n2": "1.5"}, "row 4, column a_n2: '1.5' is not a whole number"),
        (4, {"a_n1": ""}, "row 4, column a_n1: a choice from experience needs how often"),
        (4, {"a_p1": "0", "a_p2": "1"}, "row 4, column a_p1: '0' is the probability of an outcome that was"),
        (2, {"a_x2": ""}, "row 2, column a_x2: an empty cell has a probability"),
        (2, {"b_x1": "", "b_p1": ""}, "row 2, column b_x1: option B has no outcome"),
        (2, {"a_x1": "inf"}, "row 2, column a_x1: 'inf' is not a finite number"),
        (2, {"a_x1": "four"}, "row 2, column a_x1: 'four' is not a number"),
        (2, {"a_x1": "10²"}, "row 2, column a_x1: '10²' is not a number"),
        (3, {"choice": "1"}, "row 3, column choice: '1' is not A or B"),
        (3, {"mode": "both"}, "row 3, column mode: 'both' is not description or experience"),
        (3, {"participant": " "}, "row 3, column participant: this cell must be filled"),
        (5, {"study": ""}, "row 5, column study: an empty cell names no study"),
        (5, {"problem": "P1"}, "row 5, column problem: a duplicate answer: .* in row 4"),
    ],
)
def test_an_impossible_value_is_refused_with_its_place(row, cells, message):
    with pytest.raises(InvalidInput, match=f"data.csv, {message}"):
        read(changed(CHOICES, row, **cells))


def test_a_header_alone_is_too_little():
    with pytest.raises(NotEnoughData, match="no choices"):
        read(HEADER)


def test_too_many_outcomes_are_refused():
    extra = "".join(f",a_x{k}" for k in range(3, 102))
    with pytest.raises(TooLarge, match="101 outcomes in an option"):
        read(CHOICES.replace(HEADER, HEADER + extra))


def test_draws_are_put_in_order_and_give_the_counts(plain):
    found = plain(read(without_counts(CHOICES), DRAWS + "left early,p1,1,A,4\n"))
    assert found["counts"] == plain(read(CHOICES))["counts"]
    assert found["draws"] == {
        "row": [2, 2, 2, 2, 2, 3, 3],
        "option": [0, 1, 0, 0, 1, 0, 1],
        "slot": [0, 0, 1, 0, 0, 1, 0],
    }


def test_draws_join_however_the_id_is_composed(plain):
    assert plain(read(CHOICES, DRAWS.replace("Zoë", "ZOE\u0308"))) == plain(read(CHOICES, DRAWS))


def test_a_repeated_problem_is_joined_on_trial():
    choices = (
        "participant,mode,problem,trial,choice,a_x1,b_x1\ns,experience,p,1,A,1,2\ns,experience,p,2.0,B,1,2\n"
    )
    draws = "participant,problem,trial,draw,option,outcome\ns,p,2,1,B,2\ns,p,1,1,A,1\ns,p,2,2,B,2\n"
    assert read(choices, draws).counts[:, :, 0].tolist() == [[1, 0], [0, 2]]
    with pytest.raises(InvalidInput, match="both tables need a trial"):
        read(choices, draws.replace("trial", "other"))


@pytest.mark.parametrize(
    ("draws", "message"),
    [
        (changed(DRAWS, 3, outcome="5"), "draws.csv, row 3, column outcome: '5' is not a possible outcome"),
        (
            changed(DRAWS, 4, draw="1"),
            "draws.csv, row 4, column draw: this choice has a draw with that number",
        ),
        (changed(DRAWS, 3, outcome="0"), "data.csv, row 4, column a_n2: the outcome 4 is counted 2 times"),
        (DRAWS.replace("Zoë", "Zed"), "No row of draws.csv has the same participant, problem"),
    ],
)
def test_draws_that_contradict_the_choices_are_refused(draws, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        read(CHOICES, draws)


def test_one_mapping_serves_both_tables(plain):
    choices = (
        CHOICES.replace("participant", "Subject ID").replace("choice", "resp").replace("study", "choice")
    )
    columns = {"participant": "subject id", "choice": "resp", "study": "choice", "outcome": "seen"}
    for draws in (DRAWS, DRAWS.replace("participant", "Subject ID")):
        found = read(choices, draws.replace("outcome", "seen"), columns=columns)
        assert plain(found) == plain(read(CHOICES, DRAWS))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "lacks participant, .* as in participant=participant_id"),
        ({"participant": "subject"}, "has no column 'subject'"),
        ({"participant_id": "participant"}, "Candlelight's name first"),
    ],
)
def test_a_missing_column_is_named_with_the_way_out(columns, message):
    with pytest.raises(InvalidInput, match=message):
        read(CHOICES.replace("participant", "participant_id"), columns=columns)


def test_the_real_draws_give_the_real_counts(real_data):
    text = (real_data / "erev2010.csv").read_text()
    drawn = read(without_counts(text), (real_data / "erev2010_draws.csv").read_text())
    recorded = ~drawn.participant.equals("s11")
    assert len(drawn.draws.row) == 31_261
    assert (drawn.counts == read(text).counts)[recorded].all()
    assert drawn.counts[~recorded].sum() == 0
