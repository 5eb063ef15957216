"""The profile likelihood of c, which trades off against gamma too strongly for a standard error to sum up."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Unpack

import numpy as np

from candlelight.analysis.models import Model
from candlelight.analysis.models.standard import STAGE_ONE
from candlelight.analysis.twostage.estimation import Prepared
from candlelight.analysis.twostage.rows import ChoiceTable
from candlelight.analysis.twostage.significance import with_free_c
from candlelight.analysis.twostage.specification import FitSettings
from candlelight.core.progress import Progress, silent
from candlelight.core.records import INTERNAL, Record
from candlelight.core.wording import number
from candlelight.documents.printable import Printable
from candlelight.fitting.results import Z95
from candlelight.fitting.search import hold
from candlelight.fitting.uncertainty import design_effect

if TYPE_CHECKING:
    from candlelight.documents.document import Table

SCAN = np.geomspace(0.01, STAGE_ONE["c"].bounds[1], 16).tolist()  # distances from the floor
CURVE_POINTS = 21
USUAL = ("alpha", "lambda", "sigma", *STAGE_ONE)  # the rest are what c trades off against
MOST_REFINEMENTS = 30


@dataclass(frozen=True)
class ProfilePoint(Record):
    c: float
    log_likelihood: float
    statistic: float  # the cluster-adjusted likelihood ratio against the estimate
    parameters: dict[str, float]  # the weighting parameters that go with this c


@dataclass(frozen=True, repr=False)
class Profile(Record, Printable):
    """The 95% interval spans every c whose `statistic` is at most `threshold`."""

    estimate: float
    low: float
    high: float | None  # None where no c up to the end of the search is too large
    floor: float
    reaches_floor: bool
    threshold: float
    design_effect: float
    points: tuple[ProfilePoint, ...]  # across the interval and a little beyond, for plotting
    model: Model = field(compare=False, metadata=INTERNAL)

    @property
    def trades_off(self) -> list[str]:
        """The parameters to draw beside c: the curvature of weighting, or else the model's first few."""
        names = list(self.points[0].parameters)
        return [name for name in names if name.startswith("gamma")] or names[:4]

    def table(self) -> "Table":
        from candlelight.analysis.twostage.printing import Table, text

        high = "no upper limit" if self.high is None else number(self.high)
        low = number(self.low) + (" (its floor)" if self.reaches_floor else "")
        return Table(
            name="profile",
            title=f"Profile of c: {number(self.estimate)}, with a 95% interval from {low} to {high}",
            columns=[*text("c", "Log-likelihood", "Statistic", *self.points[0].parameters)],
            rows=[[p.c, p.log_likelihood, p.statistic, *p.parameters.values()] for p in self.points],
            notes=[
                f"The statistic is the likelihood ratio over a design effect of {number(self.design_effect)}."
            ],
        )


def profile_c(
    choices: ChoiceTable, *, progress: Progress = silent, **settings: Unpack[FitSettings]
) -> Profile:
    """The interval for c from its profile likelihood. `choices` and `settings` are as for `fit`."""
    return profile_of(with_free_c(choices, settings), progress)


def profile_of(prepared: Prepared, progress: Progress) -> Profile:
    """For a caller that also wants the fit, so that the search runs once. c must be free."""
    likelihood, best = prepared.likelihood, prepared.optima[0]
    effect = design_effect(likelihood, best, "c")
    estimate = best.values["c"]
    floor = likelihood.space.floor("c", {"phi": max(best.values.get("phi", 1.0), 1.0)})
    lowest = floor and floor + 1e-8
    solved = {estimate: best}
    total = 1 + len(SCAN) + CURVE_POINTS

    def statistic(c: float) -> float:
        if c not in solved:
            below, above = [x for x in solved if x < c], [x for x in solved if x > c]
            sides = [solved[x] for x in (*sorted(below)[-1:], *sorted(above)[:1])]
            solved[c] = hold(likelihood, "c", c, [*sides, *prepared.optima[1:3]])
            progress("Profiling c", min(len(solved), total - 1), total)
        return max(0.0, 2 * (best.log_likelihood - solved[c].log_likelihood)) / effect

    def crossing(inside: float, outside: float) -> float:
        """False position on the statistic's root, which is nearly straight, with bisection as a guard."""
        for attempt in range(MOST_REFINEMENTS):
            near, far = statistic(inside) ** 0.5, statistic(outside) ** 0.5
            c = inside + (outside - inside) * (0.5 if attempt % 3 == 2 else (Z95 - near) / (far - near))
            miss = statistic(c) ** 0.5 - Z95
            if abs(miss) < 5e-4:
                break
            inside, outside = (c, outside) if miss < 0 else (inside, c)
        return c

    grid = sorted(
        {lowest, *(floor + distance for distance in SCAN), *(o.values["c"] for o in prepared.optima)}
    )
    for c in sorted(grid, key=lambda c: abs(c - estimate)):
        statistic(c)
    accepted = [index for index, c in enumerate(grid) if statistic(c) <= Z95**2]
    first, last = accepted[0], accepted[-1]
    low = crossing(grid[first], grid[first - 1]) if first else floor
    high = crossing(grid[last], grid[last + 1]) if last + 1 < len(grid) else None

    top = high if high is not None else max(2 * estimate - low, low + 20)
    margin = (top - low) / 4
    shown = {estimate, *np.linspace(max(lowest, low - margin), top + margin, CURVE_POINTS).tolist()}
    points = []
    for c in sorted(shown):
        height = statistic(c)
        weighting = {
            n: v for n, v in solved[c].values.items() if n in likelihood.space.free and n not in USUAL
        }
        points.append(ProfilePoint(c, solved[c].log_likelihood, height, weighting))
    progress("Profiling c", total, total)
    return Profile(
        estimate, low, high, floor, first == 0, Z95**2, effect, tuple(points), prepared.specification.model
    )
