"""The contributor page's examples: as new files in a copy of the package, and as a package of their own."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import psutil
import pytest

from candlelight.server.db.migrate import open_database
from support.builder import BuilderTab
from support.dashboard import Experimenter
from support.participant import Participant
from support.runs import allow_haste, study
from support.server import COMMAND, Server

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r'```\w+ title="(.+?)"\n(.*?)```', MANUAL, re.DOTALL))
STUDY = study(trials=6, blocks="[{type: confidence}, {type: description, problems: main}]")


@pytest.fixture
def extended(tmp_path):
    """The import path of a copy of the package that has the examples."""
    for folder in ("app", "templates", "static", "migrations"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "app" / "candlelight_assets.py").write_text(
        "import pathlib\nROOT = pathlib.Path(__file__).parents[1]"
    )
    for name, content in EXAMPLES.items():
        with (tmp_path / name).open("x", encoding="utf-8") as new:
            new.write(content)
    return str(tmp_path / "app")


def rate_and_finish(page, server, link):
    with closing(open_database(server.database_url)) as db:
        allow_haste(db, "small")
    person = Participant(page, hurry=True).open(link).advance_to("confidence")
    page.get_by_role("button", name="4").click()
    person.settle().finish()


def test_the_examples_pass_the_contract_tests(extended):
    files = [
        "tests/tasks/test_contract.py",
        "tests/analysis/models/test_contract.py",
        "tests/server/exports/test_exports.py",
    ]
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *files]
    done = subprocess.run(
        [*command, "-k", "confidence or jsonl or rehearsed or power-weighting"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": extended},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    assert "[confidence] PASSED" in done.stdout and "[jsonl] PASSED" in done.stdout
    assert "[power-weighting] PASSED" in done.stdout


@pytest.mark.full
def test_a_task_a_model_and_a_format_need_only_their_own_files(extended, tmp_path, page):
    (tmp_path / "study.yaml").write_text(STUDY)
    server = Server(f"sqlite:///{tmp_path}/extended.db", tmp_path)
    server.environment["PYTHONPATH"] = extended
    with server:
        link = server.json("study", "open", "study.yaml")["link"]
        rate_and_finish(page, server, link)
        assert server.json("bots", link, "--participants", 10)["finished"] == 10
        server.command("export", "small", "--format", "jsonl", "--out", "people")
        server.command("export", "small", "--out", "all", "--include-test")
        fitted = server.json("fit", "all/choices.csv", "--model", "power-weighting")

    [line] = (tmp_path / "people" / "confidence.jsonl").read_text().splitlines()
    assert json.loads(line)["rating"] == 4
    assert (fitted["n"], set(fitted["parameters"])) == (66, {"alpha", "gamma_gain", "sigma"})


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder into which pip has installed the example task, packaged as the manual says."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    module = EXAMPLES["app/candlelight/tasks/confidence.py"]
    module = module.replace(
        "TASK = Task(", "from pathlib import Path\nTASK = Task(assets=Path(__file__).parent,"
    )
    files = {name: text for name, text in EXAMPLES.items() if name.startswith(("templates", "static"))}
    for name, text in (files | {"__init__.py": module}).items():
        path = source / "confidence_task" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (source / "pyproject.toml").write_text(re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1])
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run(
        [sys.executable, "-m", "pip", "-q", "install", *offline, "--target", target, source], check=True
    )
    return target


def test_an_installed_package_adds_a_task(installed, tmp_path, page):
    (tmp_path / "study.yaml").write_text(STUDY)
    server = Server(f"sqlite:///{tmp_path}/extended.db", tmp_path)
    server.environment["PYTHONPATH"] = str(installed)
    with server:
        link = server.json("study", "open", "study.yaml")["link"]
        rate_and_finish(page, server, link)
        assert server.json("bots", link, "--participants", 3)["finished"] == 3
        assert httpx.get(f"{server.url}/static/participant/steps/confidence.js").status_code == 200
        if hasattr(psutil.Process, "memory_maps"):
            libraries = " ".join(each.path for each in psutil.Process(server.process.pid).memory_maps())
            assert not re.search("scipy/|polars", libraries)
        with closing(open_database(server.database_url)) as db:
            tab = BuilderTab(Experimenter(server.url, db, admin=True), "/studies/small", "blocks")
        assert tab.press("add/confidence:blocks").save() == 303
        assert "set:blocks[3].name" in tab.form.visible and "data-screen" in tab.text
        server.command("export", "small", "--out", "people")
        assert server.json("rehearse", "study.yaml", "--participants", 20, "--replications", 2)[
            "recovery_description"
        ]
    header, row = (line.split(",") for line in (tmp_path / "people/confidence.csv").read_text().splitlines())
    assert row[header.index("rating")] == "4"

    # The dashboard's form is made from this schema.
    schema = subprocess.check_output([*COMMAND, "study", "schema"], env=server.environment)
    assert "confidence" in json.loads(schema)["properties"]["blocks"]["items"]["discriminator"]["mapping"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('type: Literal["confidence"]', 'type: Literal["quiz"]', "adds the block type 'quiz', which another"),
        ("assets=Path(__file__).parent,", "", "lacks templates/participant/steps/confidence.html"),
        ("import Field", "import Meadow", "cannot be loaded: ImportError"),
    ],
)
def test_a_faulty_package_is_named(installed, tmp_path, old, new, cause):
    module = shutil.copytree(installed, tmp_path / "faulty") / "confidence_task" / "__init__.py"
    module.write_text(module.read_text().replace(old, new))
    done = subprocess.run(
        [*COMMAND, "study", "schema"],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "faulty")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode and "Traceback" not in done.stderr, done.stderr
    assert "confidence = confidence_task:TASK" in done.stderr and cause in " ".join(done.stderr.split())
