import csv
import io
import json
import re
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import polars as pl
import pytest
from sqlalchemy import select

from candlelight.analysis.common.sources import job_for
from candlelight.core.errors import Conflict, NotEnoughData
from candlelight.files.choices import read_choices
from candlelight.files.formats import dfedb, xlsx
from candlelight.files.formats.registry import formats
from candlelight.files.judgments import read_judgments
from candlelight.files.manifest import Manifest
from candlelight.server.exclusions import service as exclusions
from candlelight.server.exports import datasets, snapshot
from candlelight.server.exports import service as exports
from candlelight.server.privacy import service as privacy
from candlelight.server.runs.tables import events
from candlelight.server.studies import service as studies
from support.collecting import BRIEF, Fieldwork

pytestmark = pytest.mark.slow


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def readable(folder):
    """Every file's content, unpacked."""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        if path.suffix == ".parquet":
            yield pl.read_parquet(path).write_csv().encode()
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                yield from map(packed.read, packed.namelist())
        else:
            yield path.read_bytes()


def assert_same(ours, theirs):
    for name, value in vars(ours).items():
        other = getattr(theirs, name)
        if name == "others":
            continue  # a study's own table also has its questionnaire answers
        if hasattr(value, "__dataclass_fields__"):
            assert_same(value, other)
        else:
            np.testing.assert_array_equal(value, other, err_msg=name)


@pytest.mark.parametrize("name", formats())
def test_every_format_holds_the_analysed_people_and_no_identity(collected, exported, name):
    folder = exported(name)
    manifest, content = Manifest.read(folder), b"".join(readable(folder))
    assert not manifest.altered(folder)
    assert len(manifest.files) + 1 == sum(path.is_file() for path in folder.rglob("*"))
    assert all(visit.reference.encode() in content for visit in collected.analysed)
    assert collected.bot.reference.encode() not in content
    assert not any(person.encode() in content for person in collected.recruiter_ids)
    assert not any(person[::-1].encode() in content for person in collected.recruiter_ids)  # submission ids


@pytest.mark.parametrize("name", formats())
def test_every_format_labels_test_runs_and_copes_with_no_runs(sqlite, tmp_path, name):
    study = Fieldwork(sqlite, BRIEF)
    bot = study.take_part(bot=True)
    exports.save(*study.args, name, "all", tmp_path / "all")
    (tmp_path / "all" / "export.json").unlink()
    content = b"".join(readable(tmp_path / "all"))
    assert bot.reference.encode() in content
    assert b"simulated" in content
    try:
        assert not any(exports.save(*study.args, name, "real", tmp_path / "real").rows.values())
    except NotEnoughData:
        assert not (tmp_path / "real").exists()


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("csv", "{}.csv"), ("parquet", "{}.parquet"), ("xlsx", "*.xlsx"), ("psychds", "data/*-{}_data.csv")],
)
def test_an_export_reads_back_to_what_the_dashboard_analyses(collected, exported, name, pattern):
    choices, draws, judgments = (
        next(exported(name).glob(pattern.format(t))) for t in ("choices", "draws", "judgments")
    )
    job = datasets.load(collected.db, collected.study.id, "real").job
    assert_same(read_choices(choices, draws=draws), job.choices)
    assert_same(read_judgments(judgments), job.judgments)
    assert sorted(job.choices.participant.present()) == sorted(
        visit.reference for visit in collected.analysed
    )


def test_the_draws_are_those_that_each_person_was_shown(collected, exported):
    draws = rows(exported("csv") / "draws.csv")
    for visit in collected.analysed:
        shown = [
            (float(reply["view"]["last"]["amount"].split()[0].replace("−", "-")), 999.0 + reply["next"])
            for _, reply in visit.did("draw")
            if not reply["view"]["trial"]["practice"]
        ]
        own = [row for row in draws if row["participant"] == visit.reference]
        assert [(float(row["outcome"]), float(row["rt_ms"])) for row in own] == shown
    assert len(draws) > 100


def test_every_stored_answer_is_in_exactly_one_table(collected, exported):
    with collected.db.read() as connection:
        stored = [record["type"] for record in connection.scalars(select(events.c.record))]
    counts = Manifest.read(exported("csv", "all")).rows

    def total(*tables):
        return sum(counts.get(table + suffix, 0) for table in tables for suffix in ("", "_left_out"))

    assert total("draws", "practice_draws") == stored.count("draw")
    assert total("choices", "practice_choices") == stored.count("choose")
    assert total("judgments") == stored.count("judge")
    assert total("estimates") == stored.count("estimate")
    assert total("answers", "quiz_tries") == stored.count("answer")
    people = {row["participant"]: row for row in rows(exported("csv") / "participants.csv")}
    fates = [
        (people[visit.reference]["status"], people[visit.reference]["stage"]) for visit in collected.left_out
    ]
    assert fates == [
        ("finished", ""),
        ("screened_out", "quiz"),
        ("under_way", "questions"),
        ("under_way", "cards: viewing"),
    ]
    assert sum(row["analysed"] == "true" for row in people.values()) == len(collected.analysed)


def test_the_codebook_describes_exactly_the_columns(exported):
    codebook = rows(exported("csv") / "codebook.csv")
    assert all(row["description"] for row in codebook)
    for path in set(exported("csv").glob("*.csv")) - {exported("csv") / "codebook.csv"}:
        assert list(rows(path)[0]) == [row["column"] for row in codebook if row["table"] == path.stem]
    assert "a_x3" in rows(exported("csv") / "choices.csv")[0]


def test_what_people_typed_stays_text(collected, exported):
    guarded = {row["answer"] for row in rows(exported("csv") / "answers.csv") if row["question"] == "comment"}
    assert guarded == {f"'{text}" for text in collected.comments[:5]} | set(collected.comments[5:])
    book = openpyxl.load_workbook(next(exported("xlsx").glob("*.xlsx")))
    cells = [row[5] for row in book["answers"].iter_rows() if row[4].value == "comment"]
    assert {(cell.value, cell.data_type) for cell in cells} == {(text, "s") for text in collected.comments}
    assert not any(cell.data_type == "f" for row in book["participants"].iter_rows() for cell in row)


def test_a_table_past_a_sheets_limit_is_split_and_read_back_whole(collected, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_PER_SHEET", 200)
    out = tmp_path / "study.xlsx"
    manifest = exports.save(*collected.study.args, "xlsx", "real", out)
    book = openpyxl.load_workbook(out, read_only=True)
    sizes = [sheet.max_row - 1 for sheet in book if re.fullmatch(r"draws_\d+", sheet.title)]
    assert (sum(sizes), max(sizes)) == (manifest.rows["draws"], 200)
    assert_same(read_choices(out), datasets.load(collected.db, collected.study.id, "real").job.choices)


def test_a_workbook_of_test_runs_is_read_whole_and_labelled(collected, exported):
    job = job_for(next(exported("xlsx", "all").glob("*.xlsx")), "answers")
    stored = datasets.load(collected.db, collected.study.id, "all").job
    assert_same(job.choices, stored.choices)
    assert_same(job.judgments, stored.judgments)
    assert "partly simulated" in job.simulated


def test_a_studys_choices_carry_their_design_and_each_persons_answers(collected, exported):
    choices = datasets.load(collected.db, collected.study.id, "real").job.choices
    assert {"arm", "block", "trial", "format", "cell", "version", "sex"} <= set(choices.column_names)
    answers = rows(exported("csv") / "answers.csv")
    ages = {row["participant"]: float(row["answer"]) for row in answers if row["question"] == "age"}
    assert choices.numbers("age").tolist() == [
        ages[choices.participant.names[k]] for k in choices.participant.codes
    ]


def test_psychds_follows_the_standards_rules(exported):
    description = json.loads((exported("psychds") / "dataset_description.json").read_bytes())
    assert (description["@context"], description["@type"]) == ("https://schema.org", "Dataset")
    columns = set()
    for path in (exported("psychds") / "data").iterdir():
        assert re.fullmatch(r"([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv", path.name)
        assert path.read_bytes().startswith(b"participant,")
        columns |= set(rows(path)[0])
    assert sorted(variable["name"] for variable in description["variableMeasured"]) == sorted(columns)


@pytest.mark.parametrize("records", [1, 300, 10**6])
def test_dfedb_has_each_draw_with_its_option_and_decision(
    collected, exported, tmp_path, monkeypatch, records
):
    monkeypatch.setattr(snapshot, "RECORDS_PER_BATCH", records)
    exports.save(*collected.study.args, "dfedb", "real", tmp_path / "out")
    data = rows(tmp_path / "out" / "field-test_1_data.csv")
    options = {row.pop("option"): row for row in rows(tmp_path / "out" / "field-test_1_options.csv")}
    assert ",".join(data[0]) == (
        "paper,study,subject,problem,options,trial,choice,outcome,decision,response_time,stage,sex,age,education,note"
    )
    assert list(options) == [dfedb.letters(index) for index in range(18)]
    draws, expected = rows(exported("csv") / "draws.csv"), []
    for choice in rows(exported("csv") / "choices.csv"):
        own = [d for d in draws if (d["participant"], d["trial"]) == (choice["participant"], choice["trial"])]
        expected += [(choice, draw) for draw in own or [None]]
    for row, (choice, draw) in zip(data, expected, strict=True):
        letter = dict(zip("AB", row["options"].split("_"), strict=True))
        assert (row["subject"], row["decision"]) == (choice["participant"], letter[choice["choice"]])
        for side in "AB":
            assert options[letter[side]]["out_1"] == choice[f"{side.lower()}_x1"]
            assert options[letter[side]]["pr_2"] == (choice[f"{side.lower()}_p2"] or "NA")
        seen = draw and f"{letter[draw['option']]}:{float(draw['outcome']):g}"
        assert (row["outcome"], row["trial"]) == ((seen, draw["draw"]) if draw else ("NA", "1"))
    assert {row["sex"] for row in data} == {"f", "m"}
    assert [dfedb.letters(index) for index in (25, 26, 701, 702)] == ["Z", "AA", "ZZ", "AAA"]


def test_answers_that_arrive_during_an_export_are_not_in_it(db, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "RECORDS_PER_BATCH", 1)
    study = Fieldwork(db, BRIEF)
    visits = [study.take_part() for _ in range(3)]

    def meanwhile(label, done, total):
        if done == 1:
            study.take_part()
            privacy.erase(*study.args, visits[2].reference)

    exports.save(*study.args, "csv", "real", tmp_path / "out", meanwhile)
    for table in ("participants", "choices"):
        assert [row["participant"] for row in rows(tmp_path / "out" / f"{table}.csv")] == [
            v.reference for v in visits
        ]


def test_a_failed_export_leaves_nothing_and_spares_the_last_one(collected, exported, tmp_path, monkeypatch):
    earlier = shutil.copytree(exported("csv"), tmp_path / "earlier")

    def fails_halfway(dataset, folder):
        (folder / "choices.csv").write_text("participant\n")
        raise OSError("No space left on device")

    monkeypatch.setitem(formats(), "csv", replace(formats()["csv"], write=fails_halfway))
    before = sorted(tmp_path.rglob("*"))
    for out in (earlier, tmp_path / "new", tmp_path / "new.zip"):
        with pytest.raises(OSError, match="No space"):
            exports.save(*collected.study.args, "csv", "real", out)
    assert sorted(tmp_path.rglob("*")) == before
    assert not Manifest.read(earlier).altered(earlier)


def test_exporting_again_leaves_no_stale_table_and_overwrites_no_edit(sqlite, tmp_path):
    study, out = Fieldwork(sqlite, BRIEF), tmp_path / "out"
    visit = study.take_part()
    exclusions.exclude(*study.args, visit.reference, "For now")
    assert "choices_left_out.csv" in exports.save(*study.args, "csv", "real", out).files
    (out / "notes.txt").write_text("mine")
    exclusions.restore(*study.args, visit.reference)
    manifest = exports.save(*study.args, "csv", "real", out)
    assert {path.name for path in out.iterdir()} == {*manifest.files, "export.json", "notes.txt"}
    assert not (out / "choices_left_out.csv").exists()
    (out / "choices.csv").write_text("edited")
    with pytest.raises(Conflict, match="was edited"):
        exports.save(*study.args, "csv", "real", out)
    assert (out / "choices.csv").read_text() == "edited"


def test_a_later_version_can_widen_the_choices_table(sqlite, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "RECORDS_PER_BATCH", 1)
    study = Fieldwork(sqlite, BRIEF)
    study.take_part()
    Fieldwork(sqlite, BRIEF.replace("[10, 0.5]", "[10, 0.25], [5, 0.25]")).take_part()
    exports.save(*study.args, "parquet", "real", tmp_path / "out")
    assert pl.read_parquet(tmp_path / "out" / "choices.parquet")["a_x3"].to_list() == [None, 5]
    assert pl.read_parquet(tmp_path / "out" / "participants.parquet")["version"].to_list() == [1, 2]


def test_the_archive_waits_while_results_are_hidden(sqlite, tmp_path):
    study = Fieldwork(sqlite, BRIEF)
    studies.hide_results(*study.args, True)
    with pytest.raises(Conflict, match="hidden"):
        exports.save(*study.args, "archive", "real", tmp_path / "out")
    assert [offer.name for offer in exports.offers(*study.args).formats if not offer.available] == ["archive"]


def test_a_download_is_made_by_a_child_process_whose_refusal_is_passed_on(db):
    study = Fieldwork(db, BRIEF)
    with pytest.raises(NotEnoughData, match="none yet"):
        exports.download(*study.args, "dfedb", "real")
    visit = study.take_part()
    download = exports.download(*study.args, "csv", "real")
    content = b"".join(download.chunks())
    assert (download.name, download.size) == ("field-test-csv.zip", len(content))
    assert visit.reference.encode() in zipfile.ZipFile(io.BytesIO(content)).read("choices.csv")
