import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.simulated_choices import as_frame, simulate

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```sh\n(.*?)\n```", README, re.DOTALL)


def test_ci_runs_the_readmes_test_command():
    [command] = [block for block in BLOCKS if "pytest" in block]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_readmes_commands_run(tmp_path):
    [block] = [block for block in BLOCKS if "study new" in block]
    script = re.sub(r"candlelight serve.*", "", block).replace("--participants 200", "--replications 2")
    as_frame(simulate(1, 20, 20)).write_csv(tmp_path / "choices.csv")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=os.environ | path, text=True)
    assert "http://127.0.0.1:8000/s/gap" in printed
    assert "Log-likelihood" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_every_link_leads_somewhere_and_every_page_is_listed():
    pages = sorted((ROOT / "docs").glob("*.md"))
    contents = (ROOT / "docs" / "index.md").read_text(encoding="utf-8")
    assert [page.name for page in pages if f"({page.name})" not in contents] == ["index.md"]
    for page in (ROOT / "README.md", *pages):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            file = page.parent / target if target else page
            assert file.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
                assert anchor in anchors, (page.name, target, anchor)


def test_every_test_and_benchmark_that_the_manual_names_exists():
    text = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    named = set(re.findall(r"\b(?:tests|benchmarks)/[\w/.-]*\w", text))
    assert len(named) > 10
    assert sorted(name for name in named if not (ROOT / name).exists()) == []
