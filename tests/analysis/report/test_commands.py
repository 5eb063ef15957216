import json
import re
import subprocess
import sys

import pytest

import candlelight
from support import judgment_tables
from support.server import COMMAND

pytestmark = pytest.mark.slow


def run(*arguments, check=True):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert (done.returncode == 0) == check, done.stderr
    return done


def test_fit_gives_the_papers_log_likelihood(real_data):
    options = ["--study", "exp2", "--mode", "experience", "--prior", "diffuse", "--json"]
    found = json.loads(run("fit", real_data / "glockner2016.csv", *options).stdout)
    assert (found["n"], round(found["log_likelihood"], 3)) == (2912, -1296.291)
    assert set(found["parameters"]["alpha"]) >= {"estimate", "se"}


def test_fit_maps_columns_and_loads_no_more_than_it_needs(gap_frame, tmp_path):
    gap_frame.rename({"choice": "resp"}).write_csv(tmp_path / "c.csv")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "fit", tmp_path / "c.csv"]
    done = subprocess.run([*command, "--column", "choice=resp", "--json"], capture_output=True, text=True)
    assert json.loads(done.stdout) == candlelight.fit(gap_frame).to_dict()
    loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.M))
    assert "polars" in loaded and not loaded & {"scipy", "sqlalchemy", "fastapi", "rich", "vl_convert"}


def test_jeffrey_gives_the_worked_example(tmp_path):
    questions = ["G", "B", "G|B", "G|~B", "B|G"]
    before, after = ([0.36, 0.24, 0.30, 0.40, 0.20], [0.35, 0.75, 0.36, 0.40, 0.60])
    rows = judgment_tables.answers("s", *(dict(zip(questions, own, strict=True)) for own in (before, after)))
    judgment_tables.frame(rows).write_csv(tmp_path / "j.csv")
    [group] = json.loads(run("jeffrey", tmp_path / "j.csv", "--json").stdout)["groups"]
    expected = {
        "invariance_violation": 0.2,
        "converse_movement": 2,
        "total_error": 0.02,
        "jeffrey_error": 0.025,
    }
    assert {name: group["measures"][name]["mean"] for name in expected} == pytest.approx(expected)


def test_report_writes_the_page_and_every_table_and_figure(gap_frame, tmp_path):
    gap_frame.filter(mode="description").write_csv(tmp_path / "c.csv")
    done = run(
        "report", tmp_path / "c.csv", "--out", tmp_path / "r.html", "--export", tmp_path / "all", "--json"
    )
    assert json.loads(done.stdout)["two_stage"]["pooled"]["description"]["n"] == 900
    assert (tmp_path / "r.html").read_bytes() == (tmp_path / "all/report.html").read_bytes()
    names = {path.name for path in (tmp_path / "all").iterdir()}
    assert names >= {"estimates.csv", "estimates.tex", "weighting.svg", "weighting.pdf", "weighting.png"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit absent.csv", "absent.csv cannot be opened"),
        ("fit {file} --prior flat", "no prior 'flat'"),
        ("fit {file} --column choice", "NAME=VALUE"),
        ("jeffrey {file}", "lacks scenario"),
        ("analyse bootstrap {file} --set replicates=1000000", "less than or equal to 100000"),
        ("report {file} --out {file}/report.html", "no folder"),
    ],
)
def test_a_failure_names_its_cause(arguments, message, gap_frame, tmp_path):
    gap_frame.head(5).write_csv(tmp_path / "c.csv")
    done = run(*(word.format(file=tmp_path / "c.csv") for word in arguments.split()), check=False)
    assert message in done.stderr and "Traceback" not in done.stderr and not done.stdout
