"""The contributor page's examples, added as new files to a copy of the package."""

import json
import re
import shutil
from pathlib import Path

from support.participant import Participant
from support.runs import study
from support.server import Server

ROOT = Path(__file__).parents[2]


def test_a_task_a_model_and_a_format_need_only_their_own_files(tmp_path, page):
    for folder in ("app", "templates", "static", "migrations"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "app" / "candlelight_assets.py").write_text(
        "import pathlib\nROOT = pathlib.Path(__file__).parents[1]"
    )
    manual = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    for name, content in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', manual, re.DOTALL):
        with (tmp_path / name).open("x", encoding="utf-8") as new:
            new.write(content)
    (tmp_path / "study.yaml").write_text(
        study(trials=6, blocks="[{type: confidence}, {type: description, problems: main}]")
    )

    server = Server(f"sqlite:///{tmp_path}/extended.db", tmp_path)
    server.environment["PYTHONPATH"] = str(tmp_path / "app")
    with server:
        link = server.json("study", "open", "study.yaml")["link"]
        person = Participant(page, hurry=True).open(link).advance_to("confidence")
        page.get_by_role("button", name="4").click()
        person.settle().finish()
        assert server.json("bots", link, "--participants", 10)["finished"] == 10
        server.command("export", "small", "--format", "jsonl", "--out", "people")
        server.command("export", "small", "--out", "all", "--include-test")
        fitted = server.json("fit", "all/choices.csv", "--model", "power-weighting")

    [line] = (tmp_path / "people" / "confidence.jsonl").read_text().splitlines()
    assert json.loads(line)["rating"] == 4
    assert (fitted["n"], set(fitted["parameters"])) == (66, {"alpha", "gamma_gain", "sigma"})
