"""Every model on the same choices, by BIC and by how well it predicts people it was not fitted to."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import numpy as np

from candlelight.analysis.parallel import generator, spread_chunks
from candlelight.analysis.twostage.beliefs import PRIORS, prior_title
from candlelight.analysis.twostage.estimation import Prepared, Settings, prepare
from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.analysis.twostage.model import models
from candlelight.analysis.twostage.results import Fit, Result, Tabulated
from candlelight.analysis.twostage.rows import NO_ORDER, unordered
from candlelight.analysis.twostage.search import refine, rivals
from candlelight.analysis.twostage.significance import BayesFactor, bayes_factor
from candlelight.core.choices import Choices, Floats, Ints, Mode
from candlelight.core.errors import InvalidInput
from candlelight.core.progress import Progress, silent


@dataclass(frozen=True)
class HeldOut(Result):
    """Predictions for participants who were left out of the fit."""

    log_likelihood: float
    behind_best: float  # in log-likelihood
    se: float  # of `behind_best`, over participants
    accuracy: float  # share of choices given more than an even chance; an even chance counts half


@dataclass(frozen=True)
class Contender(Result):
    title: str
    fit: Fit
    delta_bic: float
    bayes_factor: BayesFactor  # of the best model against this one
    held_out: HeldOut | None  # None with one participant, or no folds


@dataclass(frozen=True, repr=False)
class Comparison(Tabulated):
    mode: Mode
    n: int
    folds: int
    seed: int
    models: tuple[Contender, ...]  # lowest BIC first
    skipped: dict[str, str]  # title: why it could not take part
    left_out: dict[str, int]


def compare_models(
    choices: Choices,
    *,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
    **settings: Unpack[Settings],
) -> Comparison:
    """The chosen model under each prior, and the others under the chosen one. `folds=0` gives BIC alone."""
    if folds < 0 or folds == 1:
        raise InvalidInput("Cross-validation needs at least 2 folds; 0 turns it off.")
    entrants, skipped = _entrants(choices, settings)
    fits: list[Fit] = []
    for entrant in entrants.values():
        progress("Fitting each model", len(fits), len(entrants))
        fits.append(entrant.fit())
    people = fits[0].participants
    folds = min(folds, people) if people > 1 else 0

    held_out: list[HeldOut | None] = [None] * len(fits)
    if folds:
        fold_of = generator(seed, 0).permutation(people) % folds
        tasks = [[(entrant.likelihood, rivals(entrant.optima))] for entrant in entrants.values()]
        work = partial(_cross_validate, fold_of)
        scores = spread_chunks(work, tasks, label="Cross-validating", progress=progress, executor=executor)
        leader = max((own for own, _ in scores), key=np.sum)
        held_out = [
            HeldOut(float(own.sum()), float((leader - own).sum()), _se_of_sum(leader - own), accuracy)
            for own, accuracy in scores
        ]
    best = min(fits, key=lambda fit: fit.bic)
    contenders = [
        Contender(title, fit, fit.bic - best.bic, bayes_factor(best, fit), prediction)
        for title, fit, prediction in zip(entrants, fits, held_out, strict=True)
    ]
    contenders.sort(key=lambda contender: contender.delta_bic)
    return Comparison(best.mode, best.n, folds, seed, tuple(contenders), skipped, best.left_out)


def _entrants(choices: Choices, settings: Settings) -> tuple[dict[str, Prepared], dict[str, str]]:
    chosen = prepare(choices, **settings)
    rows, left_out = chosen.choices, dict(chosen.left_out)
    missing = unordered(rows)
    ordered = chosen.mode == "experience" and missing.mean() <= 0.5
    if ordered and missing.any():
        rows, left_out[NO_ORDER] = rows.where(~missing), int(missing.sum())

    entrants, skipped = {}, {}
    for name, model in models().items():
        if model.uses_order and not ordered:
            if chosen.mode == "experience":
                skipped[model.title] = "It needs the order of the draws, which most of these choices lack."
            continue
        believes = chosen.mode == "experience" and model.uses_prior
        for prior in PRIORS if believes and name == chosen.model else [settings.get("prior") or "carnap"]:
            own: Settings = {**settings, "model": name, "prior": prior}
            title = f"{model.title}, {prior_title(prior)}" if believes else model.title
            entrants[title] = replace(prepare(rows, **own), left_out=left_out)
    return entrants, skipped


def _cross_validate(
    fold_of: Ints, tasks: Sequence[tuple[Likelihood, list[dict[str, float]]]]
) -> list[tuple[Floats, float]]:
    """For each model: each participant's log-likelihood when held out, and the share of choices predicted."""
    results = []
    for likelihood, starts in tasks:
        participant = np.concatenate([chunk.participant for chunk in likelihood.chunks])
        chose_a = np.concatenate([chunk.chose_a for chunk in likelihood.chunks])
        log_odds = np.empty(len(participant))
        for fold in range(fold_of.max() + 1):
            trained = refine(likelihood.weighted((fold_of != fold).astype(float)), starts)
            rows = fold_of[participant] == fold
            log_odds[rows] = likelihood.log_odds(trained.values)[rows]
        toward_choice = np.where(chose_a, log_odds, -log_odds)
        own = np.bincount(participant, -np.logaddexp(0, -toward_choice)).astype(float)
        results.append((own, float(np.sign(toward_choice.round(9)).mean() + 1) / 2))
    return results


def _se_of_sum(terms: Floats) -> float:
    return math.sqrt(len(terms) * terms.var(ddof=1))
