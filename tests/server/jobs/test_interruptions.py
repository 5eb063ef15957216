"""A stored analysis on PostgreSQL ends with the numbers of an undisturbed one, whatever is killed midway."""

import io
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import pytest
from sqlalchemy import text

from candlelight.server.accounts import service as accounts
from candlelight.server.actors import OPERATOR
from candlelight.server.analyses import service as analyses
from candlelight.server.analyses import uploads
from candlelight.server.db.migrate import open_database
from support import needs
from support.analyses import work_off
from support.dashboard import PASSWORD
from support.postgres import Postgres, find_programs
from support.server import free_port, wait_until
from support.workers import let_leases_lapse, record, under_way, wait_for, wait_for_exit, worker

pytestmark = [pytest.mark.full, pytest.mark.postgres, pytest.mark.usefixtures("all_cores")]

SETTINGS = {"replicates": 500, "seed": 5}  # some seconds of work


def ask(db, table):
    upload = uploads.store(
        db,
        accounts.create(db, "owner@example.org", PASSWORD),
        uploads.Incoming("choices.csv", io.BytesIO(table)),
    )
    return analyses.request(db, OPERATOR, "bootstrap", SETTINGS, upload=upload.id)


@pytest.fixture(scope="module")
def undisturbed(table, new_sqlite, tmp_path_factory):
    with closing(open_database(new_sqlite(tmp_path_factory.mktemp("undisturbed") / "test.db"))) as db:
        asked = ask(db, table)
        work_off(db)
        return analyses.file(db, OPERATOR, asked.id, "results.json")


@pytest.fixture(scope="module")
def crashable():
    with Postgres(find_programs() or needs.missing("PostgreSQL")) as postgres:
        yield postgres


class Trial:
    """One analysis in a database of its own."""

    def __init__(self, db, table, undisturbed):
        self.db, self.asked, self.undisturbed = db, ask(db, table), undisturbed

    def wait_until_midway(self):
        progress = wait_for(self.db, self.asked, under_way).progress
        assert progress["done"] < progress["total"]

    def assert_ends_the_same(self, attempts):
        ended = wait_for(self.db, self.asked, lambda row: row.status in ("done", "failed"))
        assert (ended.error, ended.attempts) == (None, attempts)
        assert analyses.file(self.db, OPERATOR, self.asked.id, "results.json") == self.undisturbed


@pytest.fixture
def trial(crashable, table, undisturbed):
    with closing(open_database(crashable.new_database())) as db:
        yield Trial(db, table, undisturbed)


class Cluster(ExitStack):
    """A Dask scheduler and two workers, on loopback."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.port = folder, free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"

    def start(self):
        self.scheduler = self._run("dask_scheduler", f"--port={self.port}")
        options = ("--nthreads=1", "--no-nanny", f"--local-directory={self.folder}")
        self.workers = [self._run("dask_worker", self.address, *options) for _ in range(2)]
        with pytest.importorskip("distributed").Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

    def _run(self, program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", "--host=127.0.0.1", "--no-dashboard"]
        process = self.enter_context(subprocess.Popen([*command, *arguments]))
        self.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    with Cluster(tmp_path) as running:
        running.start()
        monkeypatch.setenv("CANDLELIGHT_CLUSTER", running.address)
        yield running


@pytest.fixture(params=["local", "dask"])
def anywhere(request):
    if request.param == "dask":
        request.getfixturevalue("cluster")


@contextmanager
def away(postgres):
    postgres.crash()
    try:
        yield
    finally:
        postgres.start()


def test_the_worker_is_killed(trial, anywhere):
    with worker(trial.db) as first:
        trial.wait_until_midway()
        children = first.children(recursive=True)
        first.kill()
        wait_for_exit(children)
    assert record(trial.db, trial.asked).status == "running"
    let_leases_lapse(trial.db)
    with worker(trial.db):
        trial.assert_ends_the_same(attempts=2)


def test_one_of_the_local_processes_is_killed(trial):
    with worker(trial.db) as running:
        trial.wait_until_midway()
        family = running.children(recursive=True)
        next(process for process in family if "LokyProcess" in " ".join(process.cmdline())).kill()
        trial.assert_ends_the_same(attempts=2)


def test_a_dask_worker_is_killed(trial, cluster):
    with worker(trial.db):
        trial.wait_until_midway()
        cluster.workers[0].kill()
        trial.assert_ends_the_same(attempts=1)


def test_the_whole_cluster_is_restarted(trial, cluster):
    with worker(trial.db):
        trial.wait_until_midway()
        cluster.close()
        cluster.start()
        trial.assert_ends_the_same(attempts=2)


def test_the_database_is_away_when_the_result_is_ready(trial, crashable, anywhere, capfd):
    with worker(trial.db):
        trial.wait_until_midway()
        with away(crashable):
            wait_until(lambda: "waits to be stored" in capfd.readouterr().err, 200, "the result")
        trial.assert_ends_the_same(attempts=1)


def test_the_database_goes_away_while_the_data_are_read(trial, crashable):
    with closing(trial.db.engine.connect()) as blocker:
        blocker.execute(text("LOCK TABLE upload_pieces"))
        with worker(trial.db):
            wait_until(lambda: blocker.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted")))
            with away(crashable):
                blocker.invalidate()
            trial.assert_ends_the_same(attempts=2)
