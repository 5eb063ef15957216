"""The estimator against its peers, side by side.

    python benchmarks/fit.py CHOICES.csv

The file needs choices from experience with two outcomes, among them gains and losses. The tables with five
outcomes and with a million rows are simulated. The JAX row appears where JAX is installed.
"""

import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fit_script
import pandas as pd

from candlelight.analysis import twostage
from candlelight.analysis.twostage.estimation import prepare
from candlelight.files.choices import read_choices
from candlelight.fitting.search import search
from candlelight.fitting.uncertainty import assess

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.own_models import TWO_STAGE_BY_HAND
from support.simulated_choices import as_frame, simulate

COMMAND = [sys.executable, "-m", "candlelight", "fit"]
# A child's peak memory starts from its parent's, so a small process stands between.
PEAK = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
PEAK += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10))"


def timed(work, repeats):
    """The median time in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def in_turns(*works, rounds=5):
    """`timed` for each (work, repeats). They take turns, so that a slow spell hits them all."""
    found = [[timed(*work) for work in works] for _ in range(rounds)]
    return [(statistics.median(t for t, _ in own), own[-1][1]) for own in zip(*found, strict=True)]


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def report(task, ours, peer, theirs, target):
    times = f"{ours * 1e3:,.1f} ms | {peer} | {theirs * 1e3:,.0f} ms"
    print(f"| {task} | {times} | {theirs / ours:.1f} | {target} |")


def require_same(fit, log_likelihood, errors):
    ratios = [found.se / se for found, se in zip(fit.parameters.values(), errors, strict=True)]
    if abs(fit.log_likelihood - log_likelihood) > 0.005 or max(abs(ratio - 1) for ratio in ratios) > 0.02:
        sys.exit(f"The peer reached another result: {log_likelihood} against {fit.log_likelihood}, {ratios}")


def against_script(task, frame, target):
    choices = read_choices(frame)
    (theirs, (log_likelihood, table)), (ours, fit), (with_reading, _) = in_turns(
        (lambda: fit_script.fit(frame), 1),
        (lambda: twostage.fit(choices), 15),
        (lambda: twostage.fit(frame), 15),
    )
    require_same(fit, log_likelihood, table["se"])
    report(f"{task}, {fit.n:,} choices", ours, "SciPy script", theirs, target)
    report("The same, with reading and checking a pandas frame", with_reading, "SciPy script", theirs, target)
    return theirs


def without_derivatives(frame, script):
    """The model is plain NumPy, as a user would write it. `script` is the SciPy script's time."""
    ours, fit = timed(lambda: twostage.fit(frame, model=TWO_STAGE_BY_HAND), 7)
    built_in = twostage.fit(frame)
    require_same(fit, built_in.log_likelihood, [found.se for found in built_in.parameters.values()])
    report("The two-stage model written with no derivatives", ours, "SciPy script", script, 4)


def against_jax(frame):
    import fit_jax

    data, prepared = fit_jax.prepare(frame), prepare(read_choices(frame))
    fit_jax.fit(*data)
    theirs, result = timed(lambda: fit_jax.fit(*data), 15)
    require_same(prepared.fit(), *result)
    ours, _ = timed(
        lambda: assess(prepared.likelihood, search(prepared.likelihood, prepared.observations.restarts)[0]),
        31,
    )
    report("One fit on prepared data", ours, "JAX, jitted and warm", theirs, 2)


def growth():
    print(
        "\n| Choices (simulated) | Fit | Per 1,000 | Whole command | Its peak memory |\n|---|---|---|---|---|"
    )
    for people in (2_000, 20_000):
        choices = simulate(1, people, 50)
        seconds, _ = timed(lambda choices=choices: twostage.fit(choices), 3)
        with tempfile.TemporaryDirectory() as folder:
            as_frame(choices).write_csv(path := Path(folder, "choices.csv"))
            whole, peak = timed(
                lambda path=path: run(sys.executable, "-c", PEAK, *COMMAND, path, "--json"), 1
            )
        each = seconds * 1e6 / len(choices)
        print(
            f"| {len(choices):,} | {seconds:.2f} s | {each:.2f} ms | {whole:.1f} s | {float(peak):.0f} MB |"
        )


def main(path):
    frame = pd.read_csv(path, dtype={"study": str}).query("mode == 'experience'")
    print("| Task | Candlelight | Peer | Its time | Ratio | Target |\n|---|---|---|---|---|---|")
    script = against_script("One fit with free c and errors", frame, 100)
    without_derivatives(frame, script)
    five = as_frame(simulate(1, 140, 60, slots=5))
    against_script("Five outcomes (simulated)", pd.DataFrame(five.to_dict(as_series=False)), 100)
    if importlib.util.find_spec("jax"):
        against_jax(frame)
    choices = read_choices(frame)
    ours, _ = timed(lambda: twostage.bootstrap(choices, replicates=1000), 1)
    report("1,000 bootstrap replicates, one core", ours, "SciPy script, three fits", 3 * script, 1)
    theirs, _ = timed(lambda: run(sys.executable, fit_script.__file__, path), 5)
    for options in (["--json"], []):
        ours, _ = timed(lambda options=options: run(*COMMAND, path, "--mode", "experience", *options), 5)
        report(f"`{' '.join(['candlelight fit', *options])}`, whole", ours, "SciPy script, whole", theirs, 3)
    growth()


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
