"""Latency on a busy day, and cost as the data grow: `python benchmarks/launch_day.py`."""

import argparse
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import product
from pathlib import Path

import large_study
import psutil
import uvloop
from load_driver import Measurement, drive
from load_servers import DATABASES, Postgres, candlelight, candlelight_participants, find_programs, otree
from sqlalchemy import func, select

from candlelight.server.db.migrate import open_database
from candlelight.server.runs.tables import events
from support.dashboard import Experimenter

LARGE = f"/studies/{large_study.SLUG}"
KEEPING_UP = 0.98  # of the clicks. Below that a queue grows, and the latency only tells the time.


def row(label: str, result: Measurement, note: str = "") -> None:
    rates = f"{result.draws_per_second:,.0f} | {result.cpu_ms_per_draw:.3f}"
    latencies = f"{result.latency_ms(50):,.1f} | {result.latency_ms(99):,.1f}"
    print(f"| {label} | {rates} | {latencies} | {result.errors} | {note} |", flush=True)


def keep_exporting(api, stop: threading.Event) -> int:
    started = 0
    while not stop.is_set():
        started += 1
        with api.stream("GET", f"{LARGE}/export/csv", timeout=900) as response:
            for _ in response.raise_for_status().iter_raw():
                pass
    return started


def busy_day(name: str, url: str, database: list[int], folder: Path, seconds: float) -> float:
    """Returns the 99th percentile of the latency."""
    with closing(open_database(url)) as db, candlelight(url, folder, worker=True) as server:
        large_study.build(db, 1000)
        api = Experimenter(server.url, db, admin=True).api
        participants, stop = candlelight_participants(server, 1000), threading.Event()
        asked = {"kind": "bootstrap", "settings": {"mode": "experience", "replicates": 100_000}}
        analysis = api.post(f"{LARGE}/analyses", json=asked).raise_for_status().json()
        with ThreadPoolExecutor(1) as thread:
            exports = thread.submit(keep_exporting, api, stop)
            result = uvloop.run(drive(participants, seconds, [server.process.pid, *database], pause=1))
            stop.set()
            status = api.get(f"/analyses/{analysis['id']}").json()["status"]
        megabytes = psutil.Process(server.process.pid).memory_info().rss / 1e6
        note = f"{megabytes:.0f} MB; {exports.result()} exports; analysis {status} at the end"
        row(f"{name}: Candlelight, 1,000 at a click a second", result, note)
    return result.latency_ms(99)


def peer_day(name: str, url: Callable[[], str | None], database: list[int], seconds: float) -> float:
    """Returns the 99th percentile of the latency. Where oTree falls behind, it gets half as many people."""
    for count in (100, 50, 25):
        with otree(url(), count, "sampling") as (pid, participants):
            result = uvloop.run(drive(participants, seconds, [pid, *database], pause=1))
        row(f"{name}: oTree, {count} at a click a second", result, "nothing else running")
        if result.draws_per_second > KEEPING_UP * count:
            break
    return result.latency_ms(99)


def growth(name: str, url: str, database: list[int], folder: Path) -> None:
    with closing(open_database(url)) as db, candlelight(url, folder) as server:

        def once(skipped_trials: int) -> Measurement:
            participants = candlelight_participants(server, 100, draws_per_trial=200, skip=skipped_trials)
            return uvloop.run(drive(participants, 3, [server.process.pid, *database]))

        def measure(label: str, skipped_trials: int = 0) -> None:
            three = sorted((once(skipped_trials) for _ in range(3)), key=lambda each: each.cpu_ms_per_draw)
            spread = f"CPU from {three[0].cpu_ms_per_draw:.3f} to {three[2].cpu_ms_per_draw:.3f}"
            row(f"{name}: {label}", three[1], spread)

        measure("empty database, first trial")
        measure("trials 199 and 200", skipped_trials=198)
        large_study.build(db, 10_000)
        with db.read() as connection:
            stored = connection.scalar(select(func.count()).select_from(events))
        time.sleep(20)  # for the bulk load's own checkpoint
        measure(f"{stored / 1e6:.1f} million events")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--parts", nargs="+", default=["day", "growth"], choices=["day", "growth"])
    parser.add_argument("--databases", nargs="+", default=DATABASES, choices=DATABASES)
    options = parser.parse_args()
    print("| Case | Draws/s | CPU ms/draw | Median ms | p99 ms | Errors | |\n|---|--:|--:|--:|--:|--:|---|")
    with Postgres(find_programs()) as postgres, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for part, name in product(options.parts, options.databases):
            on_sqlite = name == "SQLite"
            url = f"sqlite:///{folder}/{part}.db" if on_sqlite else postgres.new_database()
            database = [] if on_sqlite else [postgres.pid]
            if part == "growth":
                growth(name, url, database, folder)
            else:
                own = busy_day(name, url, database, folder, options.seconds)
                new_database = (lambda: None) if on_sqlite else postgres.new_database
                peer = peer_day(name, new_database, database, options.seconds)
                print(f"| {name}: our p99 over oTree's | | | | {own / peer:.2f} | | |", flush=True)


if __name__ == "__main__":
    main()
