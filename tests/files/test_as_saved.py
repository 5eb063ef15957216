"""A file as people save it reads as the clean one does, or is refused with the reason."""

import csv
import io
import random
import re
import zipfile
from contextlib import suppress

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from candlelight.core.errors import CandlelightError, InvalidInput, TooLarge
from candlelight.files.choices import read_choices
from candlelight.files.judgments import read_judgments
from candlelight.files.sources import limits
from candlelight.files.table import Layout, peek, read_table
from support.tables import CHOICES, DRAWS, JUDGMENTS, changed, saved

EUROPEAN = CHOICES.replace(",", ";").replace(".", ",")
TEXTS = {
    "semicolons and decimal commas": EUROPEAN,
    "grouped with points": EUROPEAN.replace("1250", "1.250"),
    "grouped with commas": CHOICES.replace("1250", '"1,250"'),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CHOICES),
    "tabs": CHOICES.replace(",", "\t"),
    "bars": CHOICES.replace(",", "|"),
    "spaces and NA": re.sub(r",(?=,|\n)", ",NA", CHOICES).replace(",", " "),
    "Excel's separator hint": "sep=;\n" + EUROPEAN,
    "Windows lines": CHOICES.replace("\n", "\r\n"),
    "old Mac lines": CHOICES.replace("\n", "\r"),
    "stray spaces": CHOICES.replace(",", " ,\u00a0"),
    "spaces before quotes": CHOICES.replace("pilot", ' "pilot"').replace("1250", ' "1,250"'),
    "letter case": CHOICES.replace("participant", "PARTICIPANT")
    .replace("experience", "Experience")
    .replace(",A,", ",a,"),
    "titles": 'Pilot, 2 May\n"Two\nlines"\n\n' + CHOICES,
    "empty rows": CHOICES.replace("\n", "\n\n,,,\n"),
    "trailing separators": CHOICES.replace(",,,\n", ",,,,,\n"),
    "short rows": CHOICES.replace(",,,\n", "\n"),
    "row names": "".join(f"{k or ''},{line}\n" for k, line in enumerate(CHOICES.splitlines())),
    "percentages and money": CHOICES.replace("0.025", "2.5%").replace("0.8", "4/5").replace("-2.5", "−£2.50"),
}


@pytest.fixture
def clean(plain):
    return plain(read_choices(saved(CHOICES)))


def frame():
    return pd.read_csv(io.StringIO(CHOICES), dtype={"participant": str})


def workbook(sheets, at=(0, 0)):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(at[0] + index, at[1], row)
    return "data.xlsx", out.getvalue()


def typed(text):
    return [
        [float(c) if re.fullmatch(r"(?!00)[-\d.]+", c) else c for c in row]
        for row in csv.reader(text.splitlines())
    ]


@pytest.mark.parametrize("name", TEXTS)
def test_text(name, plain, clean):
    assert plain(read_choices(saved(TEXTS[name]))) == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["Zoë", "€5", "ÅÄÖ", "é"])
def test_encodings(encoding, name):
    found = read_choices(saved(CHOICES.replace("Zoë", name), encoding))
    assert found.participant.names == ("007", "7", name)


def test_frames_and_parquet(tmp_path, plain, clean):
    polars = pl.read_csv(CHOICES.encode(), schema_overrides={"participant": pl.String})
    polars.write_parquet(tmp_path / "data.parquet")
    narrow = polars.cast({pl.Float64: pl.Float32, pl.String: pl.Categorical})
    pandas = frame()
    for source in (
        tmp_path / "data.parquet",
        polars,
        polars.lazy(),
        narrow,
        pandas,
        pandas.astype(object),
        pandas.convert_dtypes(),
        pandas.astype("category"),
        pandas.set_index(["participant", "problem"]),
    ):
        assert plain(read_choices(source)) == clean


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_statistics_packages_with_value_labels(write, tmp_path, plain, clean):
    coded = frame().assign(mode=[1, 1, 2, 2], choice=[0, 1, 1, 0])
    labels = {"mode": {1: "Description", 2: "Experience"}, "choice": {0: "B", 1: "A"}, "a_x1": {4: "four"}}
    write(coded, str(tmp_path / "data"), variable_value_labels=labels)
    assert plain(read_choices(tmp_path / "data")) == clean
    assert peek(tmp_path / "data").kind == "choices"


@pytest.mark.parametrize("version", [114, 118])
def test_stata_single_precision(version, tmp_path, plain, clean):
    single = frame().astype({"a_p1": "float32", "a_p2": "float32", "mode": "category"})
    single.to_stata(tmp_path / "data.dta", write_index=False, version=version)
    assert plain(read_choices(tmp_path / "data.dta")) == clean


def test_a_workbook_with_notes_titles_and_draws(plain):
    book = workbook(
        {"Notes": [["Read me"]], "Empty": [], "Data": [["Pilot"], [], *typed(CHOICES)], "Log": typed(DRAWS)},
        (1, 2),
    )
    assert plain(read_choices(book, draws=book)) == plain(read_choices(saved(CHOICES), draws=saved(DRAWS)))


def test_a_workbook_keeps_every_digit():
    rows = typed(JUDGMENTS)
    rows[1][-1], rows[2][-1], rows[3][-1] = 1 / 658_008, "25%", 1e-11
    assert read_judgments(workbook({"j": rows})).probability == pytest.approx(
        [1 / 658_008, 0.25, 1e-11], rel=1e-15, abs=0
    )


def test_which_sheet_is_read():
    rows = typed(CHOICES)
    assert len(read_choices(workbook({"practice": rows, "Choices": rows[:3]}))) == 2
    with pytest.raises(InvalidInput, match=r"several sheets \(one, two\)"):
        read_choices(workbook({"one": rows, "two": rows}))
    export = workbook({"practice": rows, "choices": rows[:1], "judgments": typed(JUDGMENTS)})
    with pytest.raises(CandlelightError, match="no choices"):
        read_choices(export)
    assert peek(export).kind == "judgments"
    for aside in ("choices_left_out", "practice_choices"):
        with pytest.raises(CandlelightError, match="is empty"):
            read_choices(workbook({"choices": [], aside: rows}))


def test_a_refusal_has_the_row_and_heading_that_the_user_sees():
    text = "Title\n\n" + changed(CHOICES, 4, a_p1="20").replace("a_p1", "Chance").replace("\n7", "\n\n7")
    for source in (saved(text), saved(text.replace("Title", '"Two\nlines"')), workbook({"s": typed(text)})):
        with pytest.raises(InvalidInput, match="row 7, column Chance: '20' is not a probability"):
            read_choices(source, columns={"a_p1": "chance"})


def numbers(*cells, separator=";"):
    text = f"id{separator}x\n" + "".join(f'a{separator}"{cell}"\n' for cell in cells)
    return read_table(saved(text), Layout("test", ("id", "x"), text="id", numbers="x")).numbers("x").tolist()


def test_other_numbers_settle_what_a_mark_means():
    assert numbers("1.250", "0,5", "1,250", "1.000.000,5", "1 000", "(2)") == [
        1250,
        0.5,
        1.25,
        1000000.5,
        1000,
        -2,
    ]
    assert numbers("1.250", "0.5", "1,250", "1'000.5", "1,00,000", "1e3") == [
        1.25,
        0.5,
        1250,
        1000.5,
        1e5,
        1e3,
    ]
    assert numbers("1.250", separator=",") == [1.25]


@pytest.mark.parametrize("cells", [("1.250",), ("1,250",), ("1.250", "0.5", "0,5"), ("1,250", "0.5", "0,5")])
def test_a_mark_that_nothing_settles_is_refused(cells):
    with pytest.raises(InvalidInput, match=r"row 2, column x: '1.250' could be 1\.250 or 1250"):
        numbers(*cells)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JUDGMENTS.replace("0.25", "0,25"), "row 3: has 8 cells, and the header has 7"),
        (JUDGMENTS.replace("G|~B", '"G|~B'), "row 3: a quotation mark is opened and not closed"),
        (JUDGMENTS.replace("group", "Phase"), "two columns named 'phase'"),
        (" \n\n", "is empty"),
        ("\x89PNG\0\0", "is not a table"),
        ("PK\x03\x04 cut short", "cannot be read as an xlsx workbook"),
        ("PAR1 cut short", "cannot be read as Parquet"),
        ("$FL2 cut short", "cannot be read as a file from SPSS"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(text, message):
    with pytest.raises(InvalidInput, match=message):
        read_judgments(saved(text))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="cannot be opened: No such file"):
        read_choices(tmp_path / "absent.csv")


def workbook_with(error):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate(JUDGMENTS.splitlines()):
            sheet.write_row(row, 0, line.split(","))
        sheet.write_formula("G3", "=1/0", None, error)
        sheet.write_formula("H2", "=1/0", None, "#REF!")  # in a column that is not read
    return "data.xlsx", out.getvalue()


def test_an_error_cell_reads_as_it_does_in_csv():
    for source in (workbook_with("#DIV/0!"), saved(changed(JUDGMENTS, 3, probability="#DIV/0!"))):
        with pytest.raises(InvalidInput, match="row 3, column probability: '#DIV/0!' is not a number"):
            read_judgments(source)
    read = read_judgments(workbook_with("#N/A")).probability
    assert read.tolist() == pytest.approx([0.07, float("nan"), 0.0000015], nan_ok=True)


def test_damage_never_ends_in_another_kind_of_error(scale):
    rng = random.Random(1)
    read = 0
    for _ in range(scale(quick=250, full=20_000)):
        texts = [CHOICES, DRAWS, JUDGMENTS]
        which = rng.randrange(3)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(texts[which]) + 1)
            noise = rng.choice([*"\",;\n\t -.%/'0e", "", "1e999", "1.000", "NA", "(", "\ufeff"])
            texts[which] = texts[which][:at] + noise + texts[which][at + rng.choice([0, 1, 1, 30]) :]
        with suppress(CandlelightError):
            read += bool(
                read_judgments(saved(texts[2]))
                if which == 2
                else read_choices(saved(texts[0]), draws=saved(texts[1]))
            )
    assert read > 0


def test_a_file_that_ends_in_a_stray_quote_is_refused_with_its_cell():
    text = 'participant,mode,problem,choice,a_x1,a_p1,b_x1,b_p1\np,description,q,A,4,1,3,"'
    with pytest.raises(InvalidInput, match="row 2, column b_p1"):
        read_choices(saved(text))


def test_an_apostrophe_that_guards_a_formula_is_dropped():
    text = changed(changed(CHOICES, 2, participant="'=1+1"), 3, participant="'t Hart")
    assert set(read_choices(saved(text)).participant.names) == {"=1+1", "'t Hart", "Zoë"}


def test_peek_tells_the_kind_and_the_columns():
    assert [peek(saved(text)).kind for text in (EUROPEAN, DRAWS, JUDGMENTS)] == [
        "choices",
        "draws",
        "judgments",
    ]
    other = saved("My study\n" + JUDGMENTS.replace("phase", "Round"))
    assert (peek(other).kind, peek(other).nearest, peek(other).missing) == (None, "judgments", ("phase",))
    assert peek(other).columns[4] == "Round"
    assert peek(other, columns={"phase": "round"}).kind == "judgments"
    assert peek(saved("My study\nx;y;z\n1,5;2;3\n")).columns == ("x", "y", "z")


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_is_read():
    with pytest.raises(TooLarge, match="reaches row 1,048,576 and column 16,384"):
        read_choices(workbook({"s": [["x"]]}, (1_048_575, 16_383)))


def test_a_workbook_that_unpacks_past_the_limit_is_refused():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = limits.MAX_BYTES + 1
    with pytest.raises(TooLarge, match="bytes when unpacked"):
        read_choices(("data.xlsx", out.getvalue()))


@pytest.mark.parametrize(("columns", "rows", "unit"), [(6_000, 1, "columns"), (4_000, 200_000, "cells")])
def test_a_table_past_the_limits_is_refused(columns, rows, unit):
    with pytest.raises(TooLarge, match=f"{unit}, and the limit is"):
        read_choices(saved("participant" + ",x" * columns + "\n" * rows))


@pytest.mark.parametrize("gap", ["\n", "\n\n", ",,\n", "  \n"])
@pytest.mark.parametrize("value", ["-1", "-£1"])
def test_empty_rows_under_the_header_are_counted(gap, value):
    text = changed(CHOICES, 4, a_n1=value).replace("\n", "\n" + gap, 1)
    with pytest.raises(InvalidInput, match=f"row {4 + gap.count(chr(10))}, column a_n1"):
        read_choices(saved(text))
