import re
import subprocess

import pytest

import candlelight
from candlelight.catalogue.registry import kinds
from support.server import COMMAND

pytestmark = pytest.mark.slow


def page(request, name):
    return (request.config.rootpath / "docs" / name).read_text(encoding="utf-8")


def test_the_python_examples_run_as_a_script_with_no_main_guard(request, gap_frame, tmp_path, all_cores):
    gap_frame.write_csv(tmp_path / "choices.csv")
    examples = re.findall(r"```python\n(.*?)```", page(request, "python.md"), re.DOTALL)
    # Enough replicates for several chunks, so that the pool of processes is really used.
    (tmp_path / "script.py").write_text("\n".join(examples).replace("replicates=40", "replicates=120"))
    done = subprocess.run([COMMAND[0], "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("The gap: experience minus description") == 1
    assert (tmp_path / "report.html").exists()


def test_every_public_name_and_kind_is_documented(request):
    assert all(getattr(candlelight, name) for name in candlelight.__all__)
    assert [name for name in candlelight.__all__ if f"`{name}`" not in page(request, "python.md")] == []
    assert [name for name in kinds() if f"`{name}`" not in page(request, "analysis.md")] == []
