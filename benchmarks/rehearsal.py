"""The default rehearsal of `gap`: its time, and whether full simulations bear out its projections.

    python benchmarks/rehearsal.py [--confirm]

The time is that of the whole command, against the bare population fits of as many studies. With --confirm,
fresh studies are then simulated in full at the sizes that the rehearsal advised.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from candlelight import design
from candlelight.analysis.population import implied_contrasts
from candlelight.core.executors import Pool
from candlelight.core.parallel import generator, spread
from candlelight.rehearsal import simulation
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.recovery import relative_precision
from candlelight.rehearsal.replication import replicate
from candlelight.rehearsal.shares import Share

SOURCE = design.templates()["gap"]
TIMED_STUDIES = 8
CONFIRMED = {"any_gap": 600, "gamma_gain": 240}  # the claim whose advised size is tried, and how many studies


def default_rehearsal():
    """Its numbers, and the seconds on the clock and on all processors."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "gap.yaml")).write_text(SOURCE, encoding="utf-8")
        before = os.times()
        command = [sys.executable, "-m", "candlelight", "rehearse", path, "--json"]
        data = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    *_, user, system, elapsed = (now - then for now, then in zip(os.times(), before, strict=True))
    return data, elapsed, user + system


def seconds_per_verdict(plan, participants):
    seconds = []
    for index in range(TIMED_STUDIES + 1):
        rng = generator(0, index)
        sample = simulation.recruit(plan, plan.allocate(participants), rng)
        choices = simulation.choose(sample, simulation.offer(plan, sample, rng), rng)
        start = time.thread_time()
        implied_contrasts(choices)
        seconds.append(time.thread_time() - start)
    return sum(seconds[1:]) / TIMED_STUDIES  # the first loads SciPy


def simulate(plan, size, indices):
    return [replicate(plan, plan.allocate(size), 0.05, generator(size, index), fit=True) for index in indices]


def confirm(plan, data):
    print("\n| Claim | Size advised for 80% | Studies | Power in a full simulation |\n|---|---|---|---|")
    with Pool() as pool:
        for claim, count in CONFIRMED.items():
            needed = data["tests"][claim]["needed"]
            size = needed["participants"]
            studies = spread(partial(simulate, plan, size), count, label="", per_chunk=2, executor=pool)
            hits = sum(any(claim in ("any_gap", name) for _, name in study.claimed) for study in studies)
            share, reach = Share.counted(hits, count), f"{size} ({needed['low']} to {needed['high']})"
            print(
                f"| {claim} | {reach} | {count} | {share.share:.0%} ± {100 * share.error:.0f} |", flush=True
            )
    print(f"\n| Experience, {size} participants | Projected precision | Simulated |\n|---|---|---|")
    for name, own in data["recovery"].items():
        found = relative_precision([study.medians["experience"][name] for study in studies], own["median"])
        print(f"| {name} | {own['precision'] * (data['participants'] / size) ** 0.5:.1%} | {found:.1%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--confirm", action="store_true")
    options = parser.parse_args()
    plan, (data, elapsed, cpu) = SimulationPlan.of(design.load(SOURCE)), default_rehearsal()
    bare = data["replications"] * seconds_per_verdict(plan, data["participants"])
    print("| Task | Clock | CPU | CPU of its fits alone | Ratio | Target |\n|---|---|---|---|---|---|")
    print(
        f"| The default rehearsal of `gap`, on {os.cpu_count()} cores | {elapsed:.0f} s | {cpu:.0f} s | "
        f"{bare:.0f} s | {cpu / bare:.2f} | at most 1.5 |",
        flush=True,
    )
    if options.confirm:
        confirm(plan, data)


if __name__ == "__main__":
    main()
