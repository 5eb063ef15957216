"""The longest reply while people are erased, against that during an export: `python benchmarks/erasure.py`.

It runs on SQLite, and fails if an erasure held a participant up for longer, or left any bytes behind.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import large_study
import uvloop
from load_driver import Measurement, drive
from load_servers import candlelight, candlelight_participants

from candlelight.server.db.migrate import open_database
from support.dashboard import Experimenter

LARGE = f"/studies/{large_study.SLUG}"


def export(api) -> None:
    with api.stream("GET", f"{LARGE}/export/csv", timeout=900) as response:
        for _ in response.raise_for_status().iter_raw():
            pass


def erase(api, reference: str) -> None:
    api.delete(f"{LARGE}/participants/{reference}", timeout=900).raise_for_status()


def under_load(participants: list, work: dict[str, Callable[[], None]]) -> dict[str, Measurement]:
    """Does one piece of `work` after another, while everyone clicks once a second."""
    spans = {}

    def in_turn() -> None:
        time.sleep(2)
        for label, piece in work.items():
            start = time.perf_counter()
            piece()
            spans[label] = start, time.perf_counter()

    result = uvloop.run(drive(participants, 3600, [], pause=1, beside=in_turn))
    assert result.errors == 0
    return {label: result.between(*span) for label, span in spans.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--stored", type=int, default=5000, help="people in the large study")
    parser.add_argument("--clicking", type=int, default=1000, help="people who take part meanwhile")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        url = f"sqlite:///{folder}/erasure.db"
        with closing(open_database(url)) as db:
            large_study.build(db, options.stored)
        with closing(open_database(url)) as db, candlelight(url, folder) as server:
            api = Experimenter(server.url, db, admin=True).api
            listed = api.get(f"{LARGE}/participants", params={"arm": "experience"}).json()["items"]
            first, second = (person["reference"] for person in listed[:2])
            work = {
                "An export": partial(export, api),
                "The first erasure": partial(erase, api, first),
                "A later erasure": partial(erase, api, second),
            }
            # Nobody reaches a choice, since all would at once, and that would hide what is measured.
            clicking = candlelight_participants(server, options.clicking, draws_per_trial=500)
            results = under_load(clicking, work)
        stored = b"".join(path.read_bytes() for path in folder.glob("erasure.db*"))
    bound = results["An export"].latency_ms(100)
    print("| During | Seconds | Median ms | p99 ms | Longest ms | Ratio |\n|---|--:|--:|--:|--:|--:|")
    for label, result in results.items():
        median, p99, longest = (result.latency_ms(percentile) for percentile in (50, 99, 100))
        figures = f"{result.seconds:.1f} | {median:.1f} | {p99:.1f} | {longest:.0f} | {longest / bound:.2f}"
        print(f"| {label} | {figures} |")
    if first.encode() in stored or second.encode() in stored:
        sys.exit("An erased person's reference is still in the files.")
    if any(result.latency_ms(100) > bound for result in results.values()):
        sys.exit("A reply waited longer during an erasure than during the export.")


if __name__ == "__main__":
    main()
