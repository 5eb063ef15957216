"""How close the estimates come to what the same fit finds in a very large population."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from candlelight.analysis.twostage import Estimate
from candlelight.rehearsal.shares import Mean, Share


@dataclass(frozen=True)
class Recovery:
    """Bias and RMSE take in every estimate, flagged or not. A missing interval does not cover."""

    pooled: float | None  # the target; None where even the large population leaves it open
    pooled_error: float | None
    median: float  # of the people
    distance: float | None  # of the target from that median
    coverage: float
    coverage_error: float
    median_coverage: float
    no_estimate: int
    no_interval: int
    bias: float | None = None
    bias_error: float | None = None
    rmse: float | None = None
    rmse_error: float | None = None
    quantiles: list[float] | None = None  # 2.5%, 25%, 50%, 75% and 97.5% of the estimates


def recover(estimates: Sequence[Estimate | None], target: Estimate | None, median: float) -> Recovery:
    """`estimates` has an entry for each replication."""
    intervals = [(each.low, each.high) for each in estimates if each and each.se is not None]
    lows, highs = np.array(intervals, float).reshape(-1, 2).T

    def covering(value: float) -> Share:
        return Share.counted(int(((lows <= value) & (value <= highs)).sum()), len(estimates))

    values = np.array([each.estimate for each in estimates if each])
    coverage = covering(target.estimate if target else math.nan)
    found = Recovery(
        pooled=target.estimate if target else None,
        pooled_error=(target.se or 0.0) if target else None,
        median=median,
        distance=target.estimate - median if target else None,
        coverage=coverage.share,
        coverage_error=coverage.error,
        median_coverage=covering(median).share,
        no_estimate=len(estimates) - len(values),
        no_interval=len(estimates) - len(intervals),
    )
    if target is None or not len(values):
        return found
    bias, squared = Mean.over(values - target.estimate), Mean.over((values - target.estimate) ** 2)
    rmse = math.sqrt(squared.mean)
    return replace(
        found,
        bias=bias.mean,
        bias_error=math.hypot(bias.error, target.se or 0.0),
        rmse=rmse,
        rmse_error=squared.error / (2 * rmse) if rmse else 0.0,
        quantiles=np.quantile(values, [0.025, 0.25, 0.5, 0.75, 0.975]).tolist(),
    )
