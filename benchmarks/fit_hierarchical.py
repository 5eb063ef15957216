"""The hierarchical model: its speed on real choices, or how well it recovers simulated people.

python benchmarks/fit_hierarchical.py CHOICES.csv STUDY
python benchmarks/fit_hierarchical.py CHOICES.csv STUDY --peer
python benchmarks/fit_hierarchical.py --recovery

The peer is NumPyro. It needs choices from description with two outcomes, among them gains and losses.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from candlelight.analysis import twostage
from candlelight.analysis.bayes import fit_hierarchical
from candlelight.core.executors import Pool
from candlelight.files.choices import read_choices
from candlelight.fitting.hierarchical.trace import import_arviz

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.simulated_choices import simulate, varied


def speed(path, study, pool):
    found = fit_hierarchical(read_choices(path), study=study, executor=pool)
    run, groups = found.diagnostics, found.groups.values()
    print(
        f"{sum(group.n for group in groups):,} choices, {run.chains} × {run.draws_per_chain:,} draws, "
        f"{run.seconds:.0f} s, {run.divergences} divergences, converged: {run.converged}\n"
    )
    print("| Quantities | Largest R-hat | Least ESS | Median ESS | Least per second | Median per second |")
    print("|---|---|---|---|---|---|")
    for label, summaries in {
        "Population medians": [s for group in groups for s in group.median.values()],
        "Spreads": [s for group in groups for s in group.spread.values()],
        "People": [s for group in groups for own in group.people.values() for s in own.values()],
    }.items():
        least, middle = np.quantile([s.ess for s in summaries], [0, 0.5])
        print(
            f"| {label} | {max(s.r_hat for s in summaries):.3f} | {least:.0f} | {middle:.0f} "
            f"| {least / run.seconds:.1f} | {middle / run.seconds:.1f} |"
        )


def cpu_timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def against_numpyro(path, study):
    """Imports do not count. Compiling does, and so do Candlelight's start and its summary of everyone."""
    if hasattr(os, "sched_setaffinity"):  # on several cores, JAX's waiting threads would count against it
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    import fit_numpyro

    arviz = import_arviz()
    frame = pd.read_csv(path, dtype={"study": str})
    frame = frame[(frame["study"] == study) & (frame["mode"] == "description")]
    ours, found = cpu_timed(lambda: fit_hierarchical(frame))
    run, posterior = found.diagnostics, found.trace["posterior"]
    theirs, (medians, spreads, divergences) = cpu_timed(
        lambda: fit_numpyro.sample(frame, run.chains, run.draws_per_chain, run.warm_up, found.seed)
    )
    names = [f"{kind} of {name}" for kind in ("median", "spread") for name in fit_numpyro.PARAMETERS]
    own = (posterior[f"description_{kind}"].values for kind in ("median", "spread"))
    first, second = (
        arviz.summary(dict(zip(names, np.log(np.dstack(draws)).transpose(2, 0, 1), strict=True)), round_to=8)
        for draws in ([*own], [medians, spreads])
    )
    for moment in ("mean", "sd"):
        apart = abs(first[moment] - second[moment]) / np.hypot(
            *(own[f"mcse_{moment}"] for own in (first, second))
        )
        if not apart.max() < 4:
            sys.exit(f"The posteriors differ in the {moment} of the log {apart.idxmax()}:\n{first}\n{second}")
        print(f"The posteriors' {moment}s agree within {apart.max():.1f} Monte Carlo errors.")
    print("\n| Sampler | CPU-seconds | Divergences | Slowest quantity | Its ESS | Per CPU-second |")
    print("|---|---|---|---|---|---|")
    rates = []
    for name, seconds, diverged, summary in (
        ("Candlelight", ours, run.divergences, first),
        ("NumPyro", theirs, divergences, second),
    ):
        sizes = summary[["ess_bulk", "ess_tail"]].min(axis=1)
        rates.append(sizes.min() / seconds)
        print(
            f"| {name} | {seconds:.1f} | {diverged} | {sizes.idxmin()} | {sizes.min():.0f} | {rates[-1]:.1f} "
            f"|"
        )
    print(f"\nRatio: {rates[0] / rates[1]:.1f}. Target: 2.")


def recovery(pool):
    truth = varied(1, 40, 0.4)
    choices = simulate(1, 40, 90, truth=truth)
    together = fit_hierarchical(choices, executor=pool).groups["experience"].people.values()
    apart = twostage.fit_individuals(choices, executor=pool).fits.values()
    pooled = twostage.fit(choices).estimates
    print("Median absolute error for 40 simulated people with 90 choices each.\n")
    print("| Parameter | Hierarchical | Separate fits | One pooled fit | 95% intervals that cover |")
    print("|---|---|---|---|---|")
    for name, true in truth.items():
        estimates = (
            [own[name].estimate for own in together],
            [fit.estimates[name] for fit in apart],
            pooled[name],
        )
        errors = " | ".join(f"{np.median(np.abs(found - true)):.3f}" for found in estimates)
        covered = np.mean(
            [own[name].low < value < own[name].high for own, value in zip(together, true, strict=True)]
        )
        print(f"| `{name}` | {errors} | {covered:.0%} |")


if __name__ == "__main__":
    with Pool() as workers:
        match sys.argv[1:]:
            case ["--recovery"]:
                recovery(workers)
            case [file, name, "--peer"]:
                against_numpyro(file, name)
            case [file, name]:
                speed(file, name, workers)
            case _:
                sys.exit(__doc__)
