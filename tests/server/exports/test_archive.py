import hashlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from candlelight.analysis.descriptive import measures
from candlelight.catalogue.registry import kind_named
from candlelight.core.errors import InvalidInput
from candlelight.core.progress import silent
from candlelight.files import writing
from candlelight.files.choices import read_choices
from candlelight.files.manifest import Manifest
from candlelight.fitting.sparing import sparing_memory
from candlelight.server.analyses import results
from candlelight.server.exclusions import service as exclusions
from candlelight.server.exports import archives, datasets
from candlelight.server.exports import service as exports
from support.analyses import work_off
from support.collecting import BRIEF, Fieldwork
from support.server import COMMAND

pytestmark = pytest.mark.slow


@pytest.fixture
def unpacked(exported, tmp_path):
    return shutil.copytree(exported("archive"), tmp_path / "elsewhere")


def edit(folder, name, old, new, *, covering_tracks):
    content = (folder / name).read_bytes()
    assert old in content
    (folder / name).write_bytes(content.replace(old, new, 1))
    if covering_tracks:
        manifest = json.loads((folder / "export.json").read_bytes())
        manifest["files"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        (folder / "export.json").write_text(json.dumps(manifest))


def test_the_readmes_command_recomputes_the_report_elsewhere_with_no_database(unpacked):
    (command,) = [
        line.split() for line in (unpacked / "README.md").read_text().splitlines() if line.startswith("    ")
    ]
    before = sorted(unpacked.rglob("*"))
    done = subprocess.run([*COMMAND, *command[1:], "--json"], cwd=unpacked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    checked = json.loads(done.stdout)
    assert (checked["altered"], checked["differences"], checked["unchecked"]) == ([], [], 0)
    assert checked["numbers"] > 1000
    assert sorted(unpacked.rglob("*")) == before


@pytest.mark.full
def test_the_archives_numbers_are_the_dashboards_even_where_memory_is_spared(
    collected, unpacked, monkeypatch
):
    monkeypatch.setattr(measures, "ROWS_AT_ONCE", 5)
    kind = kind_named("report")
    with sparing_memory():
        shown = kind.compute(kind.parse({}), datasets.load(collected.db, collected.study.id, "real").job)
    assert (unpacked / "report" / "results.json").read_bytes() == shown.numbers()
    questions = (unpacked / "report" / "jeffrey-questions.csv").read_text()
    assert "Pr(B|~G),Suppose that the card shows a hippo." in questions
    assert "Excluded (=Said that they had guessed)" in (unpacked / "report" / "report.html").read_text()


def test_an_archive_takes_the_dashboards_report_only_while_that_is_of_the_same_data(sqlite, tmp_path):
    study = Fieldwork(sqlite, BRIEF)
    people = [study.take_part() for _ in range(4)]

    def computes_its_own(name, runs="real"):
        stages = []
        exports.save(*study.args, "archive", runs, tmp_path / name, lambda stage, *_: stages.append(stage))
        checked = archives.verify(tmp_path / name)
        assert (checked.altered, checked.differences, checked.unchecked) == ([], [], 0)
        return "Sampling and choice" in stages

    results.headline(*study.args)
    assert computes_its_own("queued")
    work_off(sqlite)
    assert not computes_its_own("shown")
    assert Manifest.read(tmp_path / "shown").files.keys() == Manifest.read(tmp_path / "queued").files.keys()
    study.take_part(bot=True)
    assert computes_its_own("with-bots", "all")
    exclusions.exclude(*study.args, people[0].reference, "Asked to be left out")
    assert computes_its_own("excluded")


@pytest.mark.parametrize("size", [1, 300])
def test_tables_that_are_read_in_batches_are_the_same(exported, monkeypatch, tmp_path, size):
    monkeypatch.setattr(writing, "BATCH_BYTES", size)
    monkeypatch.setattr(datasets, "DRAWS_AT_ONCE", 2)
    data, job = exported("archive") / "data", archives._job(exported("archive"), "", silent)
    whole = read_choices(data / "choices.csv", draws=data / "draws.csv")
    np.testing.assert_equal(vars(job.choices.draws), vars(whole.draws))
    np.testing.assert_equal(job.choices.counts, whole.counts)
    typed = pl.DataFrame({"answer": ['a "b"\n\nc,\n', "=1", None, "d"], "number": [1, 2, 3, 4]})
    writing.write_csv(path := tmp_path / "typed.csv", [typed])
    assert pl.concat(writing.read_back(path, typed.schema)).equals(typed)


def test_one_changed_answer_is_noticed(unpacked):
    edit(unpacked, "data/participants.csv", b"finished", b"abandoned", covering_tracks=False)
    assert archives.verify(unpacked).altered == ["data/participants.csv"]
    edit(unpacked, "data/participants.csv", b"abandoned", b"finished", covering_tracks=False)
    edit(unpacked, "data/choices.csv", b",A,", b",B,", covering_tracks=True)
    checked = archives.verify(unpacked)
    assert not checked.altered
    assert any("log_likelihood" in difference for difference in checked.differences)


def test_an_archive_of_the_first_release_is_checked_as_far_as_it_can_be(tmp_path, scale):
    """Candlelight 1.0.0 made it from bots. Its figures and tables were then removed, to keep it small."""
    shutil.unpack_archive(Path(__file__).with_name("archive-1.0.0.zip"), tmp_path)
    done = subprocess.run([*COMMAND, "verify", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"intact, and 1,\d{3} numbers came out the same.* were not checked", done.stdout)
    assert "a higher likelihood for 1 of the fits that are flagged" in done.stdout
    for _ in range(scale(quick=0, full=1)):
        edit(tmp_path, "data/choices.csv", b",A,", b",B,", covering_tracks=True)
        assert any("log_likelihood" in difference for difference in archives.verify(tmp_path).differences)


def test_what_is_no_archive_is_refused(collected, tmp_path):
    with pytest.raises(InvalidInput, match="not an export"):
        archives.verify(tmp_path)
    exports.save(*collected.study.args, "csv", "real", tmp_path / "csv.zip")
    with pytest.raises(InvalidInput, match="--format archive"):
        archives.verify(tmp_path / "csv.zip")
