"""Contrasts between description and experience, and the intervals of the medians."""

from functools import partial

import numpy as np
from populations import MEDIANS, Design
from rates import LEAST_COVERED, LEAST_REJECTED, MOST_REJECTED, monte_carlo_error, table

import candlelight
from candlelight.fitting.population.contrasts import differing

NO_GAP = [
    (Design(800, False, "varied", 1), 260),
    (Design(800, False, "skewed", 1), 260),
    (Design(200, True, "varied", 1), 240),
    (Design(200, False, "skewed", 1), 300),
    (Design(200, False, "varied", 4), 440),
    (Design(200, False, "alike", 0), 200),
    (Design(100, False, "varied", 1, choices=12), 440),
    (Design(50, True, "varied", 0), 240),
    (Design(50, False, "varied", 1), 300),
    (Design(50, False, "alike", 4), 300),
    (Design(50, False, "varied", 0, disclosed="list"), 440),
    (Design(24, False, "varied", 1), 200),
]
GAP = {"gamma_gain": 0.75, "delta_loss": 0.8}
WITH_GAP = [(Design(200, False, "varied", 1, GAP), 100), (Design(50, True, "varied", 1, GAP), 100)]


def study(design, rng):
    choices = design.simulate(rng)
    found = candlelight.contrast(choices, "mode")
    pooled = candlelight.gap_test(*(candlelight.fit(choices, mode=mode) for mode in found.levels))
    return {
        "p": {name: effect.p for name, effect in found.parameters.items()},
        "pooled": {name: gap.p for name, gap in pooled.parameters.items()},
        "claimed": bool(differing(found.parameters)),
        "intervals": {
            mode: {name: (own.median, own.low, own.high) for name, own in fit.parameters.items()}
            for mode, fit in found.levels.items()
        },
    }


def rejected(results, test, name):
    return [(p := result[test][name]) is not None and p < 0.05 for result in results]


def run(runner):
    cells = [(d, runner.studies(str(d), partial(study, d), count)) for d, count in NO_GAP]
    header = ["Participants", "Studies", *(f"`{name}`" for name in MEDIANS)]

    def rejections(design, results):
        least = LEAST_REJECTED * (design.participants >= 200 and design.people != "alike")
        own = [
            runner.rate(f"{design}, {n}", rejected(results, "p", n), least, MOST_REJECTED) for n in MEDIANS
        ]
        claims = runner.rate(f"{design}, claims", [r["claimed"] for r in results], most=MOST_REJECTED)
        pooled = max(np.mean(rejected(results, "pooled", name)) for name in MEDIANS)
        error = monte_carlo_error(0.05, len(results))
        untested = np.mean([None in result["p"].values() for result in results])
        return design, len(results), *own, claims, *(f"{100 * x:.1f}" for x in (error, untested, pooled))

    more = ["A gap is claimed", "Monte Carlo error", "Some test withheld", "Pooled test, worst parameter"]
    table("With no gap, % of studies that reject at 5%", header + more, (rejections(*cell) for cell in cells))

    def coverage(design, results, mode, name):
        truth, given = design.truth(mode)[name], [result["intervals"][mode][name] for result in results]
        covered = [low <= truth <= high for _, low, high in given if low is not None]
        return runner.rate(f"{design}, {mode}, {name}", covered, LEAST_COVERED) if covered else "–"

    rows = (
        (
            design,
            len(results),
            *(
                " / ".join(coverage(design, results, mode, name) for mode in ("description", "experience"))
                for name in MEDIANS
            ),
            coverage(design, results, "experience", "c"),
        )
        for design, results in cells
    )
    table("% of 95% intervals that cover the true median: description / experience", [*header, "`c`"], rows)

    rows = []
    for design, count in WITH_GAP:
        results = runner.studies(f"{design}, with a gap", partial(study, design), count)
        shares = [np.mean(rejected(results, test, name)) for name in GAP for test in ("p", "pooled")]
        rows.append(
            (
                design,
                len(results),
                *(f"{100 * x:.0f}" for x in (*shares, np.mean([r["claimed"] for r in results]))),
            )
        )
    names = [f"`{name}` × {ratio}{test}" for name, ratio in GAP.items() for test in ("", ", pooled test")]
    table("With a gap, % of studies that find it", [*header[:2], *names, more[0]], rows)
