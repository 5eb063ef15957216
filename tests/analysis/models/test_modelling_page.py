"""The examples of docs/modelling.md, and its model as an installed package."""

import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from candlelight.server.db.migrate import open_database
from support.dashboard import Experimenter
from support.server import COMMAND, Server
from support.simulated_choices import as_frame, simulate

PAGE = (Path(__file__).parents[3] / "docs" / "modelling.md").read_text(encoding="utf-8")
pytestmark = pytest.mark.slow


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def table(tmp_path):
    frame = as_frame(simulate(1, 20, 30, experience=False)).with_columns(
        age=np.repeat(np.arange(20, 60, 2), 30)
    )
    frame.write_csv(tmp_path / "choices.csv")
    return tmp_path / "choices.csv"


def test_the_examples_run(table):
    printed = subprocess.check_output(
        [sys.executable, "-c", "\n".join(blocks("python"))], cwd=table.parent
    ).decode()
    assert all(
        text in printed for text in ("ρ: dislike of risk", "Each year multiplies", "Of the typical person")
    )
    [command] = blocks("sh")
    printed = subprocess.check_output([*COMMAND, *shlex.split(command)[1:]], cwd=table.parent).decode()
    said = " ".join(printed.split())
    # Three restrictions: α, and the level and the age effect that the tie gives γ⁻.
    assert (
        "fixing α at 1 and tying γ⁻ to γ⁺: F(3, 17)" in said and "letting γ⁺ depend on age: F(1, 19)" in said
    )


@pytest.mark.full
def test_an_installed_model_reaches_commands_the_api_and_the_dashboard(table, tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "mean_risk.py").write_text(blocks("python")[0].partition("print(")[0], encoding="utf-8")
    (source / "pyproject.toml").write_text(blocks("toml")[0])
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--target", tmp_path / "installed"]
    subprocess.run([sys.executable, "-m", "pip", "-q", "install", *offline, source], check=True)

    server = Server(f"sqlite:///{tmp_path}/test.db", tmp_path, worker=True)
    server.environment["PYTHONPATH"] = str(tmp_path / "installed")
    with server:
        expected = server.json("fit", "choices.csv", "--model", "mean-risk", "--vary", "risk=age")
        assert list(expected["parameters"]) == ["risk", "sigma", "risk:age"]
        rivals = server.json("analyse", "comparison", "choices.csv", "--set", "folds=0")["description"][
            "models"
        ]
        assert "mean-risk" in [rival["fit"]["model"] for rival in rivals]

        owner = Experimenter(server.url, db := open_database(server.database_url))
        upload = owner.api.post("/uploads", files={"table": ("choices.csv", table.read_bytes())}).json()["id"]
        form = f"/uploads/{upload}/analyses"
        assert "<strong>ρ</strong> dislike of risk" in owner.web.get(form).text
        asked = owner.post(form, kind="fit", model="mean-risk", **{"how.risk": "vary:age"}).headers[
            "location"
        ]
        while owner.api.get(asked).json()["status"] in ("queued", "running"):
            time.sleep(0.2)
        assert owner.api.get(f"{asked}/data").json()["parameters"]["risk:age"] == pytest.approx(
            expected["parameters"]["risk:age"]
        )
        db.close()
