"""Times every dashboard page, and each export with its peak memory, on a large simulated study.

python benchmarks/dashboard.py [--participants 5000] [--formats csv parquet] [--postgres]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import polars as pl
import psutil
import xlsxwriter
from large_study import SLUG, build
from sqlalchemy import Text, func, select, type_coerce

from candlelight.files.formats.registry import formats
from candlelight.files.formats.xlsx import ROWS_PER_SHEET
from candlelight.server.actors import OPERATOR
from candlelight.server.analyses import results
from candlelight.server.db.database import Database
from candlelight.server.db.migrate import open_database
from candlelight.server.runs.tables import events

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from support.analyses import work_off
from support.dashboard import Experimenter
from support.postgres import Postgres, find_programs
from support.server import COMMAND, Server

REPEATS = 7
MOST_MB = 300  # for any export
XLSX_RATIO = 1.5  # of the whole command, which also reads the database, to the library's writing alone
TABS = (
    "watch",
    "design",
    "rehearse",
    "recruit",
    "participants",
    "exclusions",
    "privacy",
    "results",
    "payments",
    "export",
    "team",
)
# A child's peak memory starts from its parent's, so a small process stands between this one and the export.
MEASURED = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(status, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
"""


def timed(client: httpx.Client, method: str, path: str, **options: object) -> tuple[float, httpx.Response]:
    started = time.perf_counter()
    response = client.request(method, path, timeout=120, **options).raise_for_status()
    return 1000 * (time.perf_counter() - started), response


def pages(user: Experimenter) -> str:
    """Returns a participant with draws."""
    study = f"/studies/{SLUG}"
    listing = user.api.get(f"{study}/participants", params={"arm": "experience"}).json()
    reference = listing["items"][0]["reference"]
    batch = user.api.post(f"{study}/payments/batches", json={"route": "prolific"}).json()["id"]
    deeper = [
        f"participants?arm=experience&page={listing['pages']}",
        "participants?only=flagged",
        f"participants/{reference}",
        f"payments/batches/{batch}",
    ]
    print("| Page | Median ms | Slowest ms | KB |\n|---|--:|--:|--:|")
    for path in ("/", study, *(f"{study}/{tab}" for tab in (*TABS, *deeper))):
        times, responses = zip(*(timed(user.web, "GET", path) for _ in range(REPEATS)), strict=True)
        size = len(responses[0].content) / 1024
        print(f"| `{path}` | {statistics.median(times):.0f} | {max(times):.0f} | {size:.0f} |", flush=True)
    return reference


def changes(user: Experimenter, reference: str) -> None:
    print("\n| Change | ms |\n|---|--:|")
    for label, method, path, body in [
        ("Set an exclusion rule", "POST", "exclusion-rules", {"measure": "minutes", "threshold": 8}),
        ("Make a Prolific batch", "POST", "payments/batches", {"route": "prolific"}),
        ("Find a person", "POST", "privacy/find", {"person": f"{7:024x}"}),
        ("Erase a person", "DELETE", f"participants/{reference}", None),
    ]:
        print(
            f"| {label} | {timed(user.api, method, f'/studies/{SLUG}/{path}', json=body)[0]:.0f} |",
            flush=True,
        )


def measured(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """CPU seconds, and the peak MB of all the command's processes together."""
    with subprocess.Popen(
        [sys.executable, "-c", MEASURED, *command], env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        together = 0
        while process.poll() is None:
            with suppress(psutil.Error):
                alive = psutil.Process(process.pid).children(recursive=True)
                # One that has only just been forked shows its parent's memory as its own.
                together = max(
                    together, sum({tuple(p.cmdline()): p.memory_info().rss for p in alive}.values())
                )
            time.sleep(0.5)  # the largest process's own peak is known exactly
        status, kilobytes, cpu = map(float, process.stdout.read().splitlines()[-1].split())
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return cpu, max(kilobytes * 1024, together) / 2**20


def bare_xlsx(tables: Path, out: Path) -> float:
    """The CPU seconds in which XlsxWriter alone writes the rows of a Parquet export."""
    seconds, book = 0.0, xlsxwriter.Workbook(out, {"constant_memory": True, "use_zip64": True})
    for path in tables.glob("*.parquet"):
        for part in pl.read_parquet(path).iter_slices(ROWS_PER_SHEET):
            sheet, rows, started = book.add_worksheet(), part.rows(), time.process_time()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            seconds += time.process_time() - started
    started = time.process_time()
    book.close()
    return seconds + time.process_time() - started


def exports(environment: dict[str, str], folder: Path, names: list[str], db: Database) -> list[str]:
    """Returns the targets that were missed."""

    def export(name: str, out: Path) -> tuple[float, float]:
        return measured([*COMMAND, "export", SLUG, "--format", name, "--out", str(out)], environment)

    def row(label: str, name: str) -> None:
        out = folder / f"{name}{formats()[name].suffix}"
        seconds[name], peak = export(name, out)
        print(
            f"| {label} | {seconds[name]:.1f} | {peak:.0f} | {out.stat().st_size / 2**20:.1f} |", flush=True
        )
        if peak > MOST_MB:
            missed.append(f"{label}: {peak:.0f} MB, and the target is {MOST_MB}.")

    missed, seconds = [], {}
    print("\n| Export | CPU seconds | Peak MB | File MB |\n|---|--:|--:|--:|")
    for name in names:
        row(name + ", computing its report" * formats()[name].shows_results, name)
    if "archive" in names:
        results.headline(db, OPERATOR, SLUG)
        work_off(db)
        row("archive, with the dashboard's report", "archive")
    if "xlsx" in names:
        export("parquet", folder / "tables")
        ratio = seconds["xlsx"] / (peer := bare_xlsx(folder / "tables", folder / "bare.xlsx"))
        print(f"\nXlsxWriter alone takes {peer:.1f} CPU seconds, and the export {ratio:.2f} times as long.")
        missed += [f"The target for xlsx is {XLSX_RATIO} times XlsxWriter's time."] * (ratio > XLSX_RATIO)
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--participants", type=int, default=5000)
    parser.add_argument("--formats", nargs="*", choices=list(formats()), default=list(formats()))
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = options.postgres and stack.enter_context(Postgres(find_programs()))
        url = postgres.new_database() if postgres else f"sqlite:///{folder}/large.db"
        db = open_database(url)
        stack.callback(db.close)
        build(db, options.participants)
        with db.read() as connection:
            draws = connection.scalar(
                select(func.count()).where(type_coerce(events.c.record, Text).contains('"draw"'))
            )
        print(f"{options.participants:,} simulated participants and {draws:,} draws, on {db.engine.name}.\n")
        server = stack.enter_context(Server(url, folder))
        user = Experimenter(server.url, db, admin=True)
        reference = pages(user)
        missed = exports(server.environment, folder, options.formats, db)
        changes(user, reference)
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
