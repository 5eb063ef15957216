"""A lab's own files read, by a recipe, as the same answers in our own columns do."""

import io
import unicodedata

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import candlelight
from candlelight import cli, design
from candlelight.analysis.descriptive.measures import measures_of
from candlelight.core.errors import CandlelightError, InvalidInput, NotEnoughData
from candlelight.files.choices import read_choices
from candlelight.files.judgments import read_judgments
from candlelight.files.plain_words import preview
from candlelight.files.recipes.model import Recipe, parse_recipe
from candlelight.files.recipes.writing import recipe_yaml
from candlelight.files.table import peek
from support import lab_files
from support.recipes import recipe
from support.simulated_choices import as_frame, simulate
from support.tables import saved

LOG = """draws:
  - file: log.csv
    columns: {participant: subject, problem: game, draw: trial, option: deck, outcome: payoff,
      choice: decision}
    values: {option: {0: A, 1: B}, choice: {0: A, 1: B, -1: ""}}
"""
CHOICES = "participant,problem,choice\n1,g1,A\n2,g1,B\n2,g2,A\n"
DRAWS = (
    "participant,problem,draw,option,outcome\n1,g1,1,A,4\n1,g1,2,A,4\n1,g1,3,B,3\n1,g1,4,A,0\n1,g1,5,B,3\n"
)
DRAWS += "2,g1,1,A,4\n2,g1,2,B,3\n2,g2,1,B,-2.5\n2,g2,2,A,-1\n"
PROBLEMS = "problem,a_x1,a_p1,a_x2,b_x1,b_p1,b_x2\ng1,4,0.8,0,3,1,\ng2,-1,1,,-2.5,0.4,0\n"
APART = "choices: [{file: c, set: {mode: experience}}]\ndraws: [d]\nproblems: [p]\n"


def apart(more="", text=APART, **files):
    return recipe(text + more, {"c": CHOICES, "d": DRAWS, "p": PROBLEMS} | files)


def texts(table, name):
    labels = table.column(name)
    return [labels.names[code] for code in labels.codes]


def command(*arguments):
    return CliRunner().invoke(cli.build(), list(map(str, arguments)), catch_exceptions=False)


def test_separate_tables_are_joined():
    found = read_choices(apart("participants: [who]", who="participant;Age\n2;31,5\n1;20\n"))
    assert np.nan_to_num(found.probabilities).tolist() == [[[0.8, 0.2], [1, 0]]] * 2 + [[[1, 0], [0.6, 0.4]]]
    assert found.counts.tolist() == [[[2, 1], [2, 0]], [[1, 0], [1, 0]], [[1, 0], [0, 1]]]
    assert found.numbers("age").tolist() == [20, 31.5, 31.5]


def test_problems_with_a_row_per_outcome(plain):
    long = "problem,option,outcome,probability\ng1,A,4,.8\ng1,B,3,1\ng1,A,0,.2\ng2,B,0,.6\n"
    long += "g2,A,-1,1\ng2,B,-2.5,.4\n"
    assert plain(read_choices(apart(p=long))) == plain(read_choices(apart()))


LOGS = {
    "on the last draw": (LOG, lab_files.LOG),
    "on every row": (LOG, lab_files.LOG.replace("-1\n", "0\n").replace("2,g1,1,0,4,0", "2,g1,1,0,4,1")),
    "on a row of its own": (
        LOG,
        lab_files.LOG.replace(",0\n", ",\n").replace(",1\n", ",\n") + "1,g1,,,,0\n2,g1,,,,1\n2,g2,,,,0\n",
    ),
    "with no draw numbers": (LOG.replace("draw: trial", "draw: (row), trial: ''"), lab_files.LOG),
    "with a last problem that was left midway": (LOG, lab_files.LOG + "3,g1,1,0,4,-1\n"),
    "named twice": (
        LOG
        + "choices: [{file: log.csv, where: {decision: [0, 1]}, set: {mode: experience}, values: {choice: "
        "{0: A, 1: B}}, columns: {participant: subject, problem: game, choice: decision}}]\n",
        lab_files.LOG,
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_a_log_that_holds_the_choice(name, plain):
    text, log = LOGS[name]
    assert plain(read_choices(apart("problems: [p]", text, **{"log.csv": log}))) == plain(
        read_choices(apart())
    )


def test_without_a_table_of_problems_the_outcomes_are_those_drawn():
    shown = preview(recipe(LOG, {"log.csv": lab_files.LOG}))
    assert shown.examples[0] == "Problem g1: Participant 1 drew 4, 4, 0 from A and 3, 3 from B, then chose A."
    assert [(row.a, row.b, row.chose_a) for row in shown.problems] == [
        ("4 or 0", "3", 0.5),
        ("−1", "−2.5", 1),
    ]
    plainly = read_choices(saved(CHOICES), draws=saved(DRAWS), mode="experience")
    assert plainly.counts[:, 0].tolist() == [[2, 1], [1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("text", "more", "message"),
    [
        (
            LOG,
            "2,g2,3,0,-1,1\n",
            "row 11, column decision: this participant also chose in this problem in row 10",
        ),
        (LOG, "2,g2,3,0,-1,-1\n2,g2,4,0,-1,0\n", "also chose"),
        (LOG.replace(', -1: ""', ""), "", "'-1' is not A or B. If it means that nothing was chosen"),
        (LOG.replace("draw: trial", "draw: (row), trial: ''"), "1,g1,6,0,4,-1\n", "other rows lie between"),
    ],
)
def test_a_doubtful_log_is_refused(text, more, message):
    with pytest.raises(InvalidInput, match=message):
        read_choices(recipe(text, {"log.csv": lab_files.LOG + more}))


def test_whoever_is_left_out_takes_their_draws_along():
    silent = CHOICES + "3,g1,A\n"  # who never drew, which beside stray draws would be refused
    for source in (
        apart(text=APART.replace("file: c,", "file: c, drop: {participant: 1},"), c=silent),
        apart(
            "participants: [{file: w, where: {ok: yes}}]", c=silent, w="participant,ok\n1,no\n2,Yes\n3,yes\n"
        ),
    ):
        found = read_choices(source)
        assert (texts(found, "participant"), len(found.draws.row)) == (["2", "2", "3"], 4)


def test_files_are_stacked_each_with_its_own_decimal_mark():
    head = "problem;choice;a_x1;a_p1;a_x2;b_x1\n"
    files = {
        "s10.csv": head + "p;A;1.250;0,5;0;3\n",
        "s9.csv": head.replace(";", ",") + "q,B,1.250,0.5,0,3\n",
    }
    text = "choices: [{file: 'data/s*.csv', columns: {participant: (file)}, set: {mode: description}}]"
    found = read_choices(recipe(text, files))
    assert (texts(found, "participant"), found.outcomes[:, 0, 0].tolist()) == (["s9", "s10"], [1.25, 1250])
    with pytest.raises(InvalidInput, match=r"s10\.csv, row 3, column choice: 'C' is not A or B"):
        read_choices(recipe(text, files | {"s10.csv": files["s10.csv"] + "q;C;1;1;;3\n"}))


def test_sheets_are_stacked_and_a_split_table_is_one(plain):
    book, (head, *rows) = io.BytesIO(), DRAWS.splitlines()
    sheets = {"Day 1": CHOICES.splitlines()[:2], "Day 2": CHOICES.replace("1,g1,A\n", "").splitlines()}
    with xlsxwriter.Workbook(book) as written:
        for name, lines in (sheets | {"draws_1": [head, *rows[:4]], "draws_2": [head, *rows[4:]]}).items():
            sheet = written.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line.split(","))
    text = APART.replace("file: c,", "file: b, sheet: day *,").replace("[d]", "[{file: b, sheet: draws}]")
    assert plain(read_choices(apart(text=text, b=book.getvalue()))) == plain(read_choices(apart()))


def test_problems_are_told_apart_by_their_outcomes_and_thirds_are_exact():
    text = (
        "participant,choice,a_x1,a_p1,a_x2,a_p2,a_x3,a_p3,b_x1\n1,A,9,.33,3,.33,0,.33,4\n1,B,9,.5,0,.5,,,4\n"
    )
    notes = []
    found = read_choices(saved(text + "2,B,0,.5,9,.5,,,4\n"), mode="description", notes=notes)
    assert (texts(found, "problem"), found.probabilities[0, 0].tolist()) == (["p1", "p2", "p2"], [1 / 3] * 3)
    assert len(notes) == 3
    with pytest.raises(InvalidInput, match=r"add up to 0\.99"):  # an outcome of 1% may be missing
        read_choices(saved(text + "2,B,0,.9,9,.05,1,.04,4\n"), mode="description")


def test_gambles_are_never_read_as_sure_amounts():
    text = "participant,mode,problem,choice,a_x1,a_n1,b_x1,b_n1,low,chance\n1,experience,p,A,4,3,3,2,0,0.8\n"
    with pytest.raises(InvalidInput, match="between two sure amounts"):
        read_choices(saved(text))


def test_a_column_named_condition_does_not_make_judgments():
    assert peek(saved("Participant,Condition,Phase,Response\n1,DfD,1,0\n")).nearest == "choices"


def test_relative_frequencies_serve_the_diffuse_prior():
    frame = as_frame(simulate(3, 10, 12, experience=True, signs=(1,))).to_pandas()
    shares = frame.drop(columns=frame.filter(regex="_n").columns)
    totals = {f"{side}_draws": frame.filter(regex=f"{side}_n").sum(axis=1) for side in "ab"}
    for name in frame.filter(regex="_n").columns:
        shares[name.replace("_n", "_f")] = frame[name] / totals[f"{name[0]}_draws"]
    counted = candlelight.fit(frame, prior="diffuse").log_likelihood
    assert candlelight.fit(shares, prior="diffuse").log_likelihood == pytest.approx(counted)
    with pytest.raises(NotEnoughData, match=r"enough for the diffuse prior.*a_draws"):
        candlelight.fit(shares)
    assert np.isnan(measures_of(read_choices(shares))["draws"]).all()
    rounded = shares.round(dict.fromkeys(shares.filter(regex="_f").columns, 2)).assign(**totals)
    assert read_choices(rounded).counts.tolist() == read_choices(frame).counts.tolist()


QUALTRICS = """judgments:
  - file: q
    columns: {participant: ResponseId}
    values: {condition: {1: experimental, 2: control}}
    set: {scenario: cards}
    drop: {Status: Survey Preview}
    missing: -99
    scale: 100
    questions:
      Q1_1: {phase: 1, question: G}
      Q2_1: {phase: 1, question: G|B}
      Q3_1: {phase: 2, question: G}
      Q4_1: {phase: 2, question: G}
"""
HEADER, TEXTS, _, *RESPONSES = lab_files.QUALTRICS_ROWS


@pytest.mark.parametrize(
    "export",
    [
        lab_files.QUALTRICS,
        lab_files.as_csv(lab_files.QUALTRICS_ROWS, delimiter="\t").encode("utf-16"),
        lab_files.as_csv([HEADER, TEXTS, [], *lab_files.QUALTRICS_ROWS[2:]]),
        lab_files.as_csv([HEADER, TEXTS, *RESPONSES]),
        lab_files.as_csv([HEADER, [text.replace("Response ID", "Antwort-ID") for text in TEXTS], *RESPONSES]),
        lab_files.as_csv([HEADER, *RESPONSES], delimiter=";").replace("12.5", "12,5"),
    ],
    ids=["csv", "tsv", "an empty row", "two headers", "two headers in German", "tidied in Excel"],
)
def test_qualtrics(export):
    found = read_judgments(recipe(QUALTRICS, {"q": export}))
    assert found.probability.tolist() == [0.3, 0.7, 0.45, 0.07, 0.125, 0.6]
    assert texts(found, "participant") == ["R_1"] * 3 + ["R_2"] * 2 + ["R_3"]
    assert (found.phase.tolist(), found.control.sum()) == ([1, 1, 2, 1, 2, 2], 1)


def test_a_fault_in_a_survey_is_named_by_its_own_row_and_column():
    with pytest.raises(InvalidInput, match="q, row 5, column Q2_1: '170' is not on the scale from 0 to 100"):
        read_judgments(recipe(QUALTRICS, {"q": lab_files.QUALTRICS.replace(",70,", ",170,")}))


def test_limesurvey():
    text = """choices:
      - {file: l, columns: {participant: id}, values: {choice: {AO01: A, AO02: B}}, set: {mode: description},
         drop: {submitdate: ""}, questions: {"G01Q01[SQ001]": {problem: g1}, "G01Q01[SQ002]": {problem: g2}}}
    """
    found = read_choices(apart("\nproblems: [p]", text, l=lab_files.LIMESURVEY))
    assert (texts(found, "participant"), texts(found, "choice")) == (list("1133"), list("ABBB"))
    assert found.outcomes[:, 0, 0].tolist() == [4, -1, 4, -1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("choice: [c]", "Did you mean 'choices'"),
        ("choices:\n- file: c\n  colums: {a: b}", "line 3, .*Did you mean 'columns'"),
        ("choices: [{file: c, columns: {choice: choise}}]", "no column 'choise'. Did you mean 'choice'"),
        ("choices: [{file: c, values: {resp: {0: A}}}]", "codes for 'resp'"),
        ("choices: [{file: c, values: {choice: {0: '?'}}}]", "replace the \\? to say which choice '0'"),
        ("choices: [{file: c, where: {problem: g3}}]", "No row of c is left"),
        ("choices: [{file: c, scale: 0}]", "whole number"),
        ("choices: [c]", "Nothing gives the mode"),
        ("choices: [{file: c, set: {mode: description}}]", "does not say what option A pays"),
        (APART.replace("[p]", "[p, {file: p, set: {a_x2: 1}}]"), "same problem, and differs"),
        (APART.replace("[p]", "[{file: p, values: {problem: {g2: g3}}}]"), "c, row 4, .* has problem 'g2'"),
        (APART + "participants: [{file: c, values: {participant: {1: '01'}}}]", "has participant '1'"),
        ("[1, 2]", "starts with a kind of table"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(text, message):
    with pytest.raises(InvalidInput, match=message):
        read_choices(apart(text=text))


def test_a_recipe_that_is_not_on_disk_reads_nothing_that_is(tmp_path, monkeypatch):
    (tmp_path / "mine.csv").write_text(CHOICES)
    monkeypatch.chdir(tmp_path)
    for path in ("mine.csv", tmp_path / "mine.csv", f"../{tmp_path.name}/*.csv"):
        text = f"choices: [{{file: '{path}'}}]"
        for source in (("recipe.yaml", text.encode()), recipe(text, {"other.txt": CHOICES})):
            with pytest.raises(InvalidInput, match="there is no such file"):
                read_choices(source)


@settings(max_examples=60)
@given(st.text(max_size=12), st.text(max_size=12), st.sampled_from(["", "x" * 1200]))
def test_any_heading_or_code_survives_being_written(heading, code, padding):
    heading, code = (unicodedata.normalize("NFC", own).replace("\0", "") for own in (heading, code))
    entry = {
        "file": "f",
        "columns": {"choice": heading},
        "values": {"choice": {code + padding: "A"}},
        "where": {heading: [code]},
    }
    written = Recipe.model_validate({"choices": [entry]})
    assert parse_recipe("r", recipe_yaml(written, [heading]), draft=True) == written


def test_a_draft_asks_which_code_means_a_and_then_reads(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "pilot.csv").write_text(lab_files.DESCRIBED)
    out = tmp_path / "recipe.yaml"
    command("import", tmp_path / "data", "--out", out)
    with pytest.raises(InvalidInput, match="say which choice '1' stands for"):
        read_choices(out)
    out.write_text(out.read_text().replace('"?"', "A", 1).replace('"?"', "B"))
    assert (
        "A pays 32 (2.5%) or −1 (97.5%) and B pays 3 for sure, then chose B" in command("import", out).stdout
    )
    with pytest.raises(CandlelightError, match="may hold your edits"):
        command("import", tmp_path / "data", "--out", out)


def test_a_faulty_cell_does_not_hide_its_column_from_a_draft(tmp_path):
    (tmp_path / "pilot.csv").write_text(lab_files.DESCRIBED.replace(";-1;", ";1-;"))
    assert "a_x2: outA2" in command("import", tmp_path / "pilot.csv").stdout


def test_a_study_file_can_name_a_recipe_for_its_problems(tmp_path):
    (tmp_path / "p.csv").write_text("Nr,win,chance,sure\n1,4,80,3\n")
    columns = "{problem: Nr, a_x1: win, a_p1: chance, b_x1: sure}"
    (tmp_path / "p.yaml").write_text(
        f"problems: [{{file: p.csv, columns: {columns}, set: {{a_x2: 0}}, scale: 100}}]"
    )
    study = "slug: own\ntitle: T\nconsent: Yes?\nproblems: {main: {file: p.yaml}}\n"
    (tmp_path / "s.yaml").write_text(study + "blocks: [{type: description, problems: main}]")
    assert design.load_file(tmp_path / "s.yaml").problems["main"][0].a.pairs() == [(4, 0.8), (0, 0.2)]


def drafted(tmp_path, path):
    command("import", path, "--out", out := tmp_path / "recipe.yaml")
    out.write_text(
        out.read_text().replace('-1: "?"', '-1: ""').replace('0: "?"', "0: A").replace('1: "?"', "1: B")
    )
    return out


def test_hertwig_2004_as_published(real_data, tmp_path):
    shown = preview(drafted(tmp_path, real_data / "raw" / "hertwig2004.csv"))
    assert list(shown.totals.values()) == [50, 150, 6, 3136, 15]
    assert [round(100 * row.chose_a) for row in shown.problems] == [88, 44, 28, 56, 20, 12]
    assert not shown.warnings


@pytest.mark.parametrize("mode", ["description", "experience"])
def test_the_preview_warns_of_choices_that_mostly_went_to_the_worse_option(mode):
    def warnings(better):
        """A pays more on average. Under experience, its draws said otherwise."""
        people = pl.DataFrame({"participant": range(40), "choice": [*"A" * better, *"B" * (40 - better)]})
        options = {"a_x1": 9, "a_p1": 0.5, "a_n1": 0, "a_x2": 0, "a_n2": 3, "b_x1": 3, "b_p1": 1, "b_n1": 2}
        return preview(people.with_columns(mode=pl.lit(mode), problem=1, **options)).warnings

    followed, swapped = (warnings(30), warnings(10))[:: 1 if mode == "description" else -1]
    assert not followed and "Only 25% of the choices" in swapped[0]


def test_wulff_2015_as_published(real_data, tmp_path):
    choices = read_choices(path := drafted(tmp_path, real_data / "raw" / "wulff2015"))
    assert repr(choices) == "<Choices: 1,954 by 124 participants, 1,954 from experience; 49,610 draws>"
    diffuse, carnap = candlelight.fit(path, prior="diffuse"), candlelight.fit(choices)
    assert diffuse.n == 1895
    found = diffuse.log_likelihood, carnap.log_likelihood, carnap.parameters["c"].estimate
    assert found == pytest.approx((-941.308, -933.595, -1.165), abs=0.002)
