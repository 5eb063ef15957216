"""Tables keep their other columns and their order, and know their conditions."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from candlelight import read_choices, read_judgments
from candlelight.core.conditions import conditions, in_words, varying
from candlelight.core.errors import InvalidInput
from candlelight.files.people import with_people
from support.recipes import recipe

TABLE = """\
participant,arm,mode,problem,trial,choice,a_x1,a_p1,a_n1,b_x1,b_p1,b_n1,Age,block,format
z,d,description,p2,10,A,4,1,,3,1,,31.5,second,icons
z,d,description,p1,2,B,5,1,,3,1,,31.5,first,percentages
a,e,experience,p1,1,A,5,1,2,3,1,2,,only,
"""


def texts(labels):
    return [labels.names[code] for code in labels.codes]


def sources():
    frame = pl.read_csv(TABLE.encode())
    parquet, workbook = io.BytesIO(), io.BytesIO()
    frame.write_parquet(parquet)
    frame.write_excel(workbook)
    return {
        "csv": ("t.csv", TABLE.encode()),
        "semicolons": ("t.csv", TABLE.replace(",", ";").replace(".", ",").encode()),
        "parquet": ("t.parquet", parquet.getvalue()),
        "xlsx": ("t.xlsx", workbook.getvalue()),
        "polars": frame.with_columns(nested=pl.lit([1, 2])),
        "pandas": pd.read_csv(io.StringIO(TABLE)).assign(nested=[[1], [2], [3]]),
    }


@pytest.mark.parametrize("kind", sources())
def test_every_column_survives_selection_and_pickling(kind):
    choices = read_choices(sources()[kind])
    assert texts(choices.column("participant")) == ["z", "z", "a"]
    assert choices.numbers("trial").tolist() == [10, 2, 1]
    assert choices.numbers("block") is None
    later = pickle.loads(pickle.dumps(choices.where(np.array([False, True, True]))))
    np.testing.assert_array_equal(later.numbers("Age"), [31.5, np.nan])
    assert texts(later.column("format")) == ["percentages", ""]
    assert texts(later.column("mode")) == ["description", "experience"]
    assert texts(later.column("a_x1")) == ["5", "5"]
    assert texts(later.pick(np.array([1, 1, 0]), None).column("block")) == ["only", "only", "first"]
    with pytest.raises(InvalidInput, match=r"no column 'agee'.*participant.*block, format, age"):
        later.column("agee")


def test_a_later_change_to_the_frame_does_not_reach_the_table():
    frame = pd.read_csv(io.StringIO(TABLE))
    choices = read_choices(frame)
    frame.loc[0, "Age"] = 99
    assert choices.numbers("age")[0] == 31.5


def test_judgments_keep_their_columns():
    text = "participant,arm,scenario,condition,phase,question,probability,rt\n1,x,s,control,2,G,.5,80\n"
    judgments = read_judgments(("j.csv", text.encode()))
    assert [texts(judgments.column(name)) for name in ("arm", "study", "rt")] == [["x"], [""], ["80"]]


def test_only_columns_that_tell_rows_apart_name_a_condition():
    choices = read_choices(sources()["csv"])
    found = conditions(choices)
    assert [(each.name, each.rows.tolist()) for each in found] == [
        ("description, block “first”", [1]),
        ("description, block “second”", [0]),
        ("experience", [2]),
    ]
    assert varying(found) == ["mode", "block"]
    assert in_words(conditions(choices.where(~choices.experience))) == "the blocks “first” and “second”"
    assert [each.name for each in conditions(choices.where(choices.experience))] == [""]


def test_a_study_joins_its_questionnaires_under_names_that_change_no_other_column():
    people = pl.DataFrame({"participant": ["a", "z"], "cell": "c", "version": 1, "donor": ""})
    answers = pl.DataFrame(
        [("z", "q", "mode", "bus"), ("z", "q", "mood", "3"), ("z", "r", "mood", "5"), ("a", "q", "iq", "99")],
        ["participant", "block", "question", "answer"],
        orient="row",
    )
    choices = read_choices(with_people(sources()["polars"], {"participants": people, "answers": answers}))
    assert texts(choices.column("answer_mode")) == ["bus", "bus", ""]
    np.testing.assert_array_equal(choices.numbers("r_mood"), [5, 5, np.nan])
    np.testing.assert_array_equal(choices.numbers("iq"), [np.nan, np.nan, 99])


@pytest.mark.parametrize("long_too", [False, True])
def test_what_surveys_and_a_table_say_of_a_person_stands_beside_each_of_their_answers(long_too):
    same = "set: {mode: description, a_x1: 4, a_p1: 0.5, a_x2: 0, b_x1: 3, b_p1: 1}"
    asked = "questions: {q1: {problem: 1, domain: up}, q2: {problem: 2, domain: down}}"
    entries = [f"{{file: {name}.csv, {same}, {asked}}}" for name in ("one", "two")]
    entries += [f"{{file: long.csv, {same}}}"] * long_too
    files = {
        "one.csv": "participant,q1,q2,age\nann,A,B,20\nnobody,,,unknown\nbob,,A,30\n",
        "two.csv": "participant,town,q1,q2,age\ncy,Bern,B,A,40\n",
        "long.csv": "participant,problem,choice,age\ndi,1,A,50\n",
        "people.csv": "participant,score\ncy,3\nabsent,none given\nann,1\n",
    }
    choices = read_choices(recipe(f"choices: [{', '.join(entries)}]\nparticipants: people.csv", files))
    sent = pickle.loads(pickle.dumps(choices.where(np.arange(len(choices)) > 0)))
    for table, rows in ((choices, slice(len(choices))), (sent, slice(1, len(choices)))):
        np.testing.assert_equal(table.numbers("age"), [20, 20, 30, 40, 40, 50][rows])
        np.testing.assert_equal(table.numbers("score"), [1, 1, np.nan, 3, 3, np.nan][rows])
        assert table.column("town").equals("Bern").tolist() == [0, 0, 0, 1, 1, 0][rows]
        assert table.column("domain").equals("up").tolist() == [1, 0, 0, 1, 0, 0][rows]


def test_a_wide_survey_is_not_written_out_for_each_answer():
    cells = {"participant": range(200)} | {f"{kind}{k}": ["A"] * 200 for kind in "qt" for k in range(40)}
    asked = ", ".join(f"q{k}: {{problem: {k}}}" for k in range(40))
    same = "{mode: description, a_x1: 4, a_p1: 1, b_x1: 3, b_p1: 1}"
    text = f"choices: {{file: s.csv, set: {same}, questions: {{{asked}}}}}"
    choices = read_choices(recipe(text, {"s.csv": pl.DataFrame(cells).write_csv()}))
    assert len(choices.others.columns) == 40
    assert len(pickle.dumps(choices.others)) < 40 * len(choices)  # a byte for each cell
