import random
import sqlite3
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import pytest
from sqlalchemy import select

from candlelight.server.db.migrate import open_database
from candlelight.server.runs.tables import runs
from support import needs
from support.postgres import Postgres, find_programs
from support.runs import DRAW_LEFT, Tab, open_study, stored_answers
from support.server import Server, wait_until

pytestmark = pytest.mark.slow


def wait_for_refusals(server):
    wait_until(lambda: " 503 " in server.log.read_text(), what="a 503")


def test_sigkill_at_random_moments(db, database_url, tmp_path, under_load, scale):
    moments = random.Random(1)
    with Server(database_url, tmp_path) as server, under_load(db, server.url) as load:
        for _ in range(scale(2, 25)):
            time.sleep(moments.uniform(0, 0.2))
            server.kill()
            server.start()
            load.wait_for_answers()


@pytest.mark.postgres
def test_postgresql_crashes_and_recovers(tmp_path, under_load, scale):
    with Postgres(find_programs() or needs.missing("PostgreSQL")) as postgres:
        url = postgres.new_database()
        with (
            closing(open_database(url)) as db,
            Server(url, tmp_path) as server,
            under_load(db, server.url) as load,
        ):
            for _ in range(scale(1, 10)):
                postgres.crash()
                assert httpx.get(f"{server.url}/healthz").status_code == 503
                postgres.start()
                load.wait_for_answers()


def test_a_locked_sqlite_file(server, under_load):
    with (
        closing(open_database(server.database_url)) as db,
        under_load(db, server.url),
        closing(sqlite3.connect(db.url.database, timeout=30)) as intruder,
    ):
        intruder.execute("BEGIN IMMEDIATE")
        wait_for_refusals(server)
        assert "database is locked" in server.log.read_text()


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=150m", "tmpfs", folder], capture_output=True
        ).returncode:
            pytest.skip("a small disk can be mounted only as root, on Linux")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
@pytest.mark.full("postgresql")
def test_a_full_disk(kind, small_disk, tmp_path, under_load):
    with ExitStack() as stack:
        url = f"sqlite:///{small_disk}/full.db"
        if kind == "postgresql":
            postgres = Postgres(find_programs() or needs.missing("PostgreSQL"), within=small_disk)
            url = stack.enter_context(postgres).new_database()
        db = stack.enter_context(closing(open_database(url)))
        server = stack.enter_context(Server(url, tmp_path))
        with under_load(db, server.url):
            with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
                for _ in range(200):
                    ballast.write(bytes(2**20))
            wait_for_refusals(server)
            (small_disk / "ballast").unlink()


def test_sigterm_finishes_what_was_accepted(db, database_url, tmp_path):
    open_study(db)
    messages = [Tab(db).join().message(DRAW_LEFT).model_dump() for _ in range(5)]
    with (
        Server(database_url, tmp_path) as server,
        ThreadPoolExecutor(5) as threads,
        httpx.Client(timeout=30) as client,
    ):
        with db.write() as connection:
            connection.execute(
                select(runs).with_for_update()
            )  # the writer must wait, with the answers in hand
            replies = [
                threads.submit(client.post, f"{server.url}/run/act", json=message) for message in messages
            ]
            time.sleep(1.5)
            server.process.terminate()
            time.sleep(0.5)
            assert not any(reply.done() for reply in replies)
        assert [reply.result().status_code for reply in replies] == [200] * 5
        assert server.process.wait(30) == 0
    assert stored_answers(db)["draws"] == 5
