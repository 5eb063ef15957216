"""Contrasts and intervals from certainty equivalents, on the `valuation` template's 20 options."""

from functools import cache, partial

import numpy as np
from parameters import rejected
from populations import MEDIANS, Design
from rates import LEAST_COVERED, LEAST_REJECTED, MOST_REJECTED, monte_carlo_error, table

import candlelight
from candlelight import design
from candlelight.core.choices import Choices, Labels
from candlelight.core.prospects import as_arrays
from candlelight.core.tables.valuations import Valuations
from candlelight.fitting.population.contrasts import differing

# `error` takes the place of sigma, and so has its spread, its skew and its correlations.
TRUE = {name: median for name, median in MEDIANS.items() if name != "sigma"} | {"error": 0.1}
STEPS = 20  # into which the price list divides an option's range
NO_GAP = [
    (Design(800, False, "varied", 1), 200),
    (Design(200, False, "skewed", 1), 300),
    (Design(200, True, "varied", 4), 200),
    (Design(50, False, "varied", 0), 200),
    (Design(50, True, "alike", 1), 200),
]
GAP = {"gamma_gain": 0.75, "delta_loss": 0.8}
WITH_GAP = (Design(50, True, "varied", 1, GAP), 60)


@cache
def options():
    return as_arrays(design.load(design.templates()["valuation"]).problems["options"])


def simulate(cell, rng):
    outcomes, chances = options()
    people = np.arange(cell.participants)
    sampling = np.repeat([False, True], len(people)) if cell.within else people % 2 == 1
    who, experience = np.tile(people, 1 + cell.within).repeat(len(outcomes)), sampling.repeat(len(outcomes))
    option = np.arange(len(who)) % len(outcomes)
    # Free sampling, with a median of 14 draws.
    usual = 14 * rng.lognormal(0, 0.5, cell.participants)[who] * rng.lognormal(0, 0.35, len(who))
    counts = rng.multinomial(
        (np.clip(np.rint(usual), 1, 100).astype(int) * experience)[:, None], chances[option]
    )
    blank, unanswered = Labels.blank(len(who)), np.full(len(who), np.inf)
    shown = Choices(
        *(Labels.of_numbers(who + 0.0), blank, blank, Labels.of_numbers(option + 0.0)),
        *(Labels(experience.astype(int), ("", "list")), experience, experience),
        *(outcomes[option], chances[option], counts.astype(float)),
    )
    valued = Valuations.of(shown, -unanswered, unanswered)
    values = {
        name: median * own * np.where(experience, cell.gap.get(name, 1), 1)
        for (name, median), own in zip(TRUE.items(), np.exp(cell.deviations(rng))[who].T, strict=True)
    }
    step = (valued.best - valued.worst) / STEPS
    worth = candlelight.certainty_equivalents(valued, values | {"c": cell.c}) + rng.normal(
        0, values["error"] * STEPS * step
    )
    refused = np.clip(np.floor((worth - valued.worst) / step), 0, STEPS - 1)
    low = np.where(refused > 0, valued.worst + refused * step, -np.inf)
    return Valuations.of(
        shown, low, np.where(refused < STEPS - 1, valued.worst + (refused + 1) * step, np.inf)
    )


def study(cell, rng):
    found = candlelight.contrast(simulate(cell, rng), "mode")
    truth = TRUE | {"c": cell.c}
    return {
        "p": {name: effect.p for name, effect in found.parameters.items()},
        "claimed": bool(differing(found.parameters)),
        "covered": [
            (name, own.low <= truth[name] <= own.high)
            for fit in found.levels.values()
            for name, own in fit.parameters.items()
            if own.low is not None
        ],
    }


def run(runner):
    def results_of(cell, count):
        return runner.studies(
            f"Valuations, {cell}" + ", with a gap" * bool(cell.gap), partial(study, cell), count
        )

    cells = [(str(cell), cell, results_of(cell, count)) for cell, count in NO_GAP]
    cells.append(("All of these", None, [result for _, _, results in cells for result in results]))
    header = ["Participants", "Studies", *(f"`{name}`" for name in TRUE)]

    def rejections(label, cell, results):
        least = LEAST_REJECTED * (cell is not None and cell.participants >= 200 and cell.people != "alike")
        own = [
            runner.rate(f"Valuations, {label}, {n}", rejected(results, "p", n), least, MOST_REJECTED)
            for n in TRUE
        ]
        claims = runner.rate(
            f"Valuations, {label}, claims", [r["claimed"] for r in results], most=MOST_REJECTED
        )
        error, untested = (
            monte_carlo_error(0.05, len(results)),
            np.mean([None in r["p"].values() for r in results]),
        )
        return label, len(results), *own, claims, f"{100 * error:.1f}", f"{100 * untested:.1f}"

    more = ["A gap is claimed", "Monte Carlo error", "Some test withheld"]
    table(
        "Valuations with no gap, % of studies that reject at 5%",
        header + more,
        (rejections(*c) for c in cells),
    )

    def coverage(label, results, name):
        covered = [hit for result in results for own, hit in result["covered"] if own == name]
        return runner.rate(f"Valuations, {label}, covers {name}", covered, LEAST_COVERED) if covered else "–"

    rows = (
        (label, len(own), *(coverage(label, own, name) for name in (*TRUE, "c"))) for label, _, own in cells
    )
    table("Valuations, % of 95% intervals that cover the true median, in both modes", [*header, "`c`"], rows)

    results = results_of(*WITH_GAP)
    shares = [
        *(np.mean(rejected(results, "p", name)) for name in GAP),
        np.mean([r["claimed"] for r in results]),
    ]
    names = [f"`{name}` × {ratio}" for name, ratio in GAP.items()]
    row = (WITH_GAP[0], len(results), *(f"{100 * share:.0f}" for share in shares))
    table("Valuations with a gap, % of studies that find it", [*header[:2], *names, more[0]], [row])
