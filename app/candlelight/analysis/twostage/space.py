"""The coordinates in which the search moves: the logarithm of each parameter's distance from its floor."""

import math
from collections.abc import Mapping

import numpy as np

from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.core.choices import Floats

# How far the search goes. An estimate that ends here is flagged: the data would push it further still.
RANGES = {
    "alpha": (0.01, 10.0),
    "lambda": (1e-3, 1e3),
    "delta_gain": (1e-4, 1e4),
    "gamma_gain": (0.01, 100.0),
    "delta_loss": (1e-4, 1e4),
    "gamma_loss": (0.01, 100.0),
    "sigma": (1e-12, 1e12),  # for amounts of typical size 1
    "c": (1e-8, 1e3),  # above its floor
    "phi": (1e-3, 1e3),
}


class Space:
    """With `c` given, that parameter is held fixed."""

    def __init__(self, likelihood: Likelihood, c: float | None = None) -> None:
        self.limits, self.c = likelihood.limits, c
        self.names = tuple(name for name in likelihood.names if c is None or name != "c")
        self.embedding = np.eye(len(likelihood.names))[:, [likelihood.names.index(n) for n in self.names]]
        lowest = {name: likelihood.lowest.get(name, RANGES[name][0]) for name in self.names}
        if c is not None and "phi" in lowest:
            needed = [(-c - u) / v * (1 + 1e-8) for u, v in self.limits if v > 0]
            lowest["phi"] = max([lowest["phi"], *needed])
        self.lower = np.log([lowest[name] for name in self.names])
        self.upper = np.log([RANGES[name][1] for name in self.names])

    def floor(self, phi: float) -> tuple[float, float]:
        """The value that c must exceed, and its derivative by phi."""
        room = self.limits[:, 0] + phi * self.limits[:, 1]
        tightest = room.argmin()
        return 0.0 - float(room[tightest]), -float(self.limits[tightest, 1])

    def values(self, point: Floats) -> tuple[dict[str, float], Floats]:
        """The parameters at `point`, and their derivatives by its coordinates."""
        distances = np.exp(point)
        values = dict(zip(self.names, distances.tolist(), strict=True))
        jacobian = self.embedding * distances
        if self.c is not None:
            values["c"] = self.c
        elif "c" in values:
            floor, slope = self.floor(values.get("phi", 1.0))
            values["c"] += floor
            if "phi" in values:
                jacobian[self.names.index("c"), self.names.index("phi")] = slope * values["phi"]
        return values, jacobian

    def point(self, values: Mapping[str, float]) -> Floats:
        """The nearest allowed point to `values`, in which a missing parameter is 1."""
        distances = {name: values.get(name, 1.0) for name in self.names}
        if "c" in distances:
            distances["c"] -= self.floor(distances.get("phi", 1.0))[0]
        logs = [math.log(max(distance, 1e-300)) for distance in distances.values()]
        return np.clip(logs, self.lower, self.upper)
