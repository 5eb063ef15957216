"""Starts each server on loopback, on an empty database, and makes participants for it."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
from load_driver import CandlelightParticipant, OTreeParticipant

from candlelight.server.db.migrate import open_database

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))

from support.postgres import Postgres, find_programs  # noqa: E402, F401
from support.server import Server, free_port, wait_until  # noqa: E402

DATABASES = ["SQLite", "PostgreSQL"]
OTREE = "otree==6.0.15"
STUDY = """
slug: load
title: Load test (simulated participants)
consent: Simulated.
debriefing: Simulated.
currency: GBP
problems:
  main: {generate: {count: 200, seed: 1}}
blocks:
  - {type: sampling, problems: main, maximum: 1000}
"""


@contextmanager
def candlelight(database_url: str, folder: Path, worker: bool = False) -> Iterator[Server]:
    with Server(database_url, folder, worker=worker) as server:
        server.open_study(STUDY)
        yield server


def candlelight_participants(server: Server, count: int, **options: int) -> list[CandlelightParticipant]:
    """With a bot pass, since the public link admits only so many a minute from one address."""
    from candlelight.server.actors import OPERATOR
    from candlelight.server.studies.passes import for_bots

    with closing(open_database(server.database_url)) as db:
        secret = for_bots(db, OPERATOR, "load").secret
    return [CandlelightParticipant(server.port, "load", {"pass": secret}, **options) for _ in range(count)]


@contextmanager
def otree(database_url: str | None, count: int, config: str) -> Iterator[tuple[int, list[OTreeParticipant]]]:
    """`prodserver`'s process id, and a session's participants. None is oTree's own SQLite file."""
    programs, port = _otree_environment(), free_port()
    environment = os.environ | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "OTREE_PRODUCTION": "1",
    }
    if database_url:
        environment["DATABASE_URL"] = database_url
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE / "otree_peer", folder, dirs_exist_ok=True)
        Path(folder, "_static").mkdir()
        quiet = {
            "cwd": folder,
            "env": environment,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        process = subprocess.Popen(
            ["otree", "prodserver", f"127.0.0.1:{port}"], start_new_session=True, **quiet
        )
        try:
            session = wait_until(lambda: _new_session(port, count, config), what="oTree")
            yield process.pid, [OTreeParticipant(port, session["session_wide_url"]) for _ in range(count)]
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _new_session(port: int, count: int, config: str) -> dict | None:
    with suppress(httpx.ConnectError):
        wanted = {"session_config_name": config, "num_participants": count}
        return (
            httpx.post(f"http://127.0.0.1:{port}/api/sessions", json=wanted, timeout=60)
            .raise_for_status()
            .json()
        )
    return None


def _otree_environment() -> Path:
    """Its own, because oTree pins old versions of libraries that Candlelight uses."""
    programs = HERE / ".peers" / "otree" / "bin"
    if not (programs / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", OTREE, "psycopg2-binary"], check=True)
    return programs
