"""The peer: the two-stage model as a researcher would script it, with NumPy and SciPy's BFGS.

    python benchmarks/fit_script.py CHOICES.csv

Fits the choices from experience with a free c over the outcomes seen, and gives clustered errors.
It uses nothing from Candlelight. Other benchmarks import `fit`.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_expit

NAMES = ["alpha", "lambda", "delta_gain", "gamma_gain", "delta_loss", "gamma_loss", "sigma", "c"]


def option_arrays(frame, option, mass="n"):
    """Outcomes, best first, and how often each was drawn (or, with `mass="p"`, its probability)."""
    slots = range(1, 1 + sum(column.startswith(f"{option}_x") for column in frame.columns))
    x = frame[[f"{option}_x{i}" for i in slots]].fillna(0).to_numpy(float)
    n = frame[[f"{option}_{mass}{i}" for i in slots]].fillna(0).to_numpy(float)
    order = np.argsort(-x, axis=1)
    return np.take_along_axis(x, order, axis=1), np.take_along_axis(n, order, axis=1)


def weight(p, delta, gamma):
    top = delta * p**gamma
    return top / (top + (1 - p) ** gamma)


def value(x, n, alpha, aversion, delta_gain, gamma_gain, delta_loss, gamma_loss, c=0.0):
    seen = n > 0
    mass = np.maximum(n + c / seen.sum(axis=1, keepdims=True), 1e-12) * seen
    from_best, from_worst = np.cumsum(mass, axis=1), np.cumsum(mass[:, ::-1], axis=1)
    gain = np.diff(weight(from_best / from_best[:, -1:], delta_gain, gamma_gain), axis=1, prepend=0)
    loss = np.diff(weight(from_worst / from_worst[:, -1:], delta_loss, gamma_loss), axis=1, prepend=0)
    return (np.abs(x) ** alpha * np.where(x >= 0, gain, -aversion * loss[:, ::-1])).sum(axis=1)


def fit(frame, mode="experience"):
    """`frame` is a pandas table of choices. Returns the log-likelihood, estimates and standard errors."""
    frame = frame[frame["mode"] == mode]
    names = NAMES if mode == "experience" else NAMES[:7]
    a, b = (option_arrays(frame, option, "n" if mode == "experience" else "p") for option in "ab")
    sign = np.where(frame["choice"] == "A", 1.0, -1.0)

    def natural(theta):
        return np.append(np.exp(theta[:7]), theta[7:])

    def by_choice(theta):
        *rest, sigma = np.exp(theta[:7])
        return log_expit(sign * sigma * (value(*a, *rest, *theta[7:]) - value(*b, *rest, *theta[7:])))

    def scores(theta):
        steps = 1e-5 * np.eye(len(theta))
        return np.column_stack([(by_choice(theta + h) - by_choice(theta - h)) / 2e-5 for h in steps])

    start = np.append(np.log([0.85, 1, 1, 0.7, 1, 0.7, 1]), 1.0)[: len(names)]
    found = minimize(lambda theta: -by_choice(theta).sum(), start, method="BFGS")

    theta, steps = found.x, 1e-4 * np.eye(len(start))
    hessian = np.array([(scores(theta + h) - scores(theta - h)).sum(axis=0) / 2e-4 for h in steps])
    clusters = pd.DataFrame(scores(theta)).groupby(frame["participant"].to_numpy()).sum().to_numpy()
    bread = np.linalg.inv(hessian)
    covariance = bread @ clusters.T @ clusters @ bread * len(clusters) / (len(clusters) - 1)
    errors = np.sqrt(np.diag(covariance)) * np.append(np.exp(theta[:7]), 1)[: len(names)]
    return -found.fun, pd.DataFrame({"estimate": natural(theta), "se": errors}, index=names)


if __name__ == "__main__":
    log_likelihood, table = fit(pd.read_csv(sys.argv[1], dtype={"study": str}))
    print(table, f"Log-likelihood {log_likelihood:.3f}", sep="\n")
