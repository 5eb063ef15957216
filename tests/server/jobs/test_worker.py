"""The real `candlelight worker`, and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys

import polars as pl
import pytest

import candlelight
from candlelight.analysis.population import estimation
from candlelight.analysis.twostage import bootstrap
from candlelight.core.executors import Pool
from candlelight.server.analyses import results
from candlelight.server.analyses import service as analyses
from support.server import COMMAND, wait_until
from support.simulated_choices import as_frame, simulate
from support.workers import let_leases_lapse, record, under_way, wait_for, wait_for_exit, worker

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("all_cores")]

LONG = {"replicates": 100_000}


@pytest.mark.full("sqlite")
def test_a_killed_workers_analysis_is_finished_by_the_next(db, uploaded, table):
    actor, upload = uploaded(db)
    asked = analyses.request(db, actor, "bootstrap", {"replicates": 60, "seed": 5}, upload=upload)
    with worker(db) as first:
        wait_until(lambda: len(first.children(recursive=True)) > 1, what="the analysis's process")
        children = first.children(recursive=True)
        first.kill()
        wait_for_exit(children)
    assert record(db, asked).status == "running"
    let_leases_lapse(db)
    with worker(db):
        assert wait_for(db, asked, lambda row: row.status == "done").attempts == 2
    expected = bootstrap(candlelight.read_choices(("c.csv", table)), replicates=60, seed=5).to_dict()
    stored = json.loads(analyses.file(db, actor, asked.id, "results.json"))["description"]
    assert {name: stored[name] for name in expected} == expected


def test_long_work_yields_survives_a_crash_and_can_be_stopped(sqlite, uploaded):
    actor, upload = uploaded(sqlite)
    asked = analyses.request(sqlite, actor, "bootstrap", LONG, upload=upload)
    with worker(sqlite) as running:
        wait_for(sqlite, asked, under_way)
        [computing] = [child for child in running.children() if child.children()]
        family = [computing, *computing.children()]
        assert all(process.nice() > running.nice() or running.nice() == 19 for process in family)

        report = results.of_upload(sqlite, actor, upload).pending
        wait_for(sqlite, report, lambda row: row.status == "done")
        assert record(sqlite, asked).status == "running"

        computing.kill()
        wait_for(sqlite, asked, lambda row: row.attempts == 2)
        wait_for_exit(family)

        analyses.cancel(sqlite, actor, asked.id)
        second = analyses.request(sqlite, actor, "bootstrap", LONG, upload=upload)
        wait_for(sqlite, second, lambda row: row.status == "running")
        running.terminate()
        assert running.wait(60) == 0
    assert (record(sqlite, second).status, record(sqlite, second).attempts) == ("queued", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a signal be addressed to a thread")
def test_a_worker_stops_whichever_of_its_threads_gets_the_signal(sqlite, uploaded):
    actor, upload = uploaded(sqlite)
    asked = analyses.request(sqlite, actor, "bootstrap", LONG, upload=upload)
    with worker(sqlite) as running:
        wait_for(sqlite, asked, under_way)
        other = next(thread for thread in running.threads() if thread.id != running.pid)
        os.kill(other.id, signal.SIGTERM)
        assert running.wait(30) == 0
    assert record(sqlite, asked).status == "queued"


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_result(table, monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed")
    choices = candlelight.read_choices(("c.csv", table))
    modes = (as_frame(simulate(2, 14, 16, experience=sampled, signs=(1,))) for sampled in (False, True))
    both_modes = candlelight.read_choices(pl.concat(modes, how="diagonal_relaxed"))
    settings = {"replicates": 600, "seed": 3}
    scheduler = distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True
    )
    with scheduler, distributed.Client(scheduler, set_as_default=False) as client:
        command = [COMMAND[0], "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen([*command, f"--local-directory={tmp_path}"]) for _ in range(2)]
        killed_at = []

        def tasks_so_far(dask_scheduler):
            return dask_scheduler.n_tasks

        def kill_midway(label, done, total):
            if done and not killed_at:
                workers[0].kill()
                killed_at.append(done)

        try:
            client.wait_for_workers(2, timeout=120)
            monkeypatch.setenv("CANDLELIGHT_CLUSTER", scheduler.scheduler_address)
            with Pool() as pool:
                found = bootstrap(choices, progress=kill_midway, executor=pool, **settings)
                before = client.run_on_scheduler(tasks_so_far)
                monkeypatch.setattr(estimation, "SIDE_BY_SIDE_FROM", 0)
                contrasted = candlelight.contrast(both_modes, executor=pool)
                assert client.run_on_scheduler(tasks_so_far) == before + 2  # a population fit for each mode
            assert len(client.nthreads()) == 1
        finally:
            for process in workers:
                process.kill()
                process.wait()
    for name, effect in candlelight.contrast(both_modes).parameters.items():
        assert contrasted.parameters[name].ratio == pytest.approx(effect.ratio)
    assert killed_at[0] < settings["replicates"]
    assert (found.draws == bootstrap(choices, **settings).draws).all()
