"""Draws per second beside oTree, with no think time: `python benchmarks/throughput.py`."""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import uvloop
from load_driver import Measurement, drive
from load_servers import DATABASES, Postgres, candlelight, candlelight_participants, find_programs, otree
from sqlalchemy import Text, func, select, type_coerce

from candlelight.server.db.migrate import open_database
from candlelight.server.runs.tables import events


def ours(url: str | None, database: list[int], count: int, seconds: float) -> tuple[Measurement, float]:
    with tempfile.TemporaryDirectory() as folder:
        url = url or f"sqlite:///{folder}/load.db"
        with candlelight(url, Path(folder)) as server:
            participants = candlelight_participants(server, count, draws_per_trial=20 if count > 1 else 500)
            result = uvloop.run(drive(participants, seconds, [server.process.pid, *database]))
            megabytes = psutil.Process(server.process.pid).memory_info().rss / 1e6
        # The server has been killed by now, so only what was committed can be found.
        with closing(open_database(url)) as db, db.read() as connection:
            stored = connection.scalar(
                select(func.count()).where(type_coerce(events.c.action, Text).contains("draw"))
            )
    assert (stored, result.errors) == (len(result.latencies), 0)
    return result, megabytes


def theirs(url: str | None, database: list[int], count: int, seconds: float, config: str) -> Measurement:
    with otree(url, count, config) as (pid, participants):
        result = uvloop.run(drive(participants, seconds, [pid, *database]))
    assert result.errors == 0
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--participants", type=int, nargs="+", default=[1, 50, 200])
    parser.add_argument("--databases", nargs="+", default=DATABASES, choices=DATABASES)
    options = parser.parse_args()
    print("| Database | Participants | Server | Draws/s | CPU ms/draw | p99 ms | Speed ratio | CPU ratio |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    with Postgres(find_programs()) as postgres:
        for name in options.databases:
            new, database = (
                (lambda: None, []) if name == "SQLite" else (postgres.new_database, [postgres.pid])
            )
            for count in options.participants:
                own, megabytes = ours(new(), database, count, options.seconds)
                rows = {f"Candlelight ({megabytes:.0f} MB)": own}
                rows["oTree"] = theirs(new(), database, count, options.seconds, "sampling")
                if count == max(options.participants):
                    rows["oTree, groups of one"] = theirs(
                        new(), database, count, options.seconds, "sampling_alone"
                    )
                for server, result in rows.items():
                    speed = own.draws_per_second / result.draws_per_second
                    cpu = result.cpu_ms_per_draw / own.cpu_ms_per_draw
                    ratios = " | " if result is own else f"{speed:.1f} | {cpu:.1f}"
                    print(
                        f"| {name} | {count} | {server} | {result.draws_per_second:,.0f} "
                        f"| {result.cpu_ms_per_draw:.3f} | {result.latency_ms(99):,.0f} | {ratios} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
