"""Every model on the same choices, by BIC and by how well it predicts people it was not fitted to."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, product
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np

from candlelight.analysis.models import Model, find_model
from candlelight.analysis.models import models as known_models
from candlelight.analysis.models.beliefs import PRIORS, prior_title
from candlelight.analysis.models.equivalents import for_valuations
from candlelight.analysis.twostage.estimation import Prepared, prepare
from candlelight.analysis.twostage.results import Fit
from candlelight.analysis.twostage.rows import (
    NO_ORDER,
    NOTHING_SHOWN,
    ChoiceTable,
    leave_out,
    unordered,
    unsampled,
)
from candlelight.analysis.twostage.significance import BayesFactor, bayes_factor
from candlelight.analysis.twostage.specification import FitSettings
from candlelight.core.choices import Floats, Ints, Mode
from candlelight.core.errors import InvalidInput
from candlelight.core.parallel import generator, spread_chunks
from candlelight.core.progress import Progress, silent
from candlelight.core.records import Record
from candlelight.core.tables.valuations import Valuations
from candlelight.core.wording import count
from candlelight.documents.printable import Printable
from candlelight.fitting import resampling
from candlelight.fitting.constraints import Constraints
from candlelight.fitting.search import rivals
from candlelight.fitting.sparing import is_sparing

if TYPE_CHECKING:
    from candlelight.documents.document import Table

HeldOutUnit = Literal["participants", "problems"]
FEEDBACK_RIVALS = ("two-stage", "delta-rule", "instance-based")


@dataclass(frozen=True)
class HeldOut(Record):
    """Predictions for the participants, or the problems, that were left out of the fit."""

    log_likelihood: float
    behind_best: float  # in log-likelihood
    se: float  # of `behind_best`, over those left out
    accuracy: float  # share of choices given more than an even chance; an even chance counts half


@dataclass(frozen=True)
class Contender(Record):
    title: str
    fit: Fit
    delta_bic: float
    bayes_factor: BayesFactor  # of the best model against this one
    held_out: HeldOut | None  # None with one participant, or no folds


@dataclass(frozen=True, repr=False)
class Comparison(Record, Printable):
    mode: Mode
    n: int
    over: HeldOutUnit
    folds: int
    seed: int
    models: tuple[Contender, ...]  # lowest BIC first; those that did not converge are last, and not ranked
    skipped: dict[str, str]  # title: why it could not take part
    left_out: dict[str, int]

    def table(self) -> "Table":
        from candlelight.analysis.twostage.printing import Column, Table, left_out_notes, text

        labels = "Parameters", "Log-likelihood", "BIC", "ΔBIC", "Held out", "Behind best", "SE"
        return Table(
            name="comparison",
            title=f"Models of the same {count(self.n, self.models[0].fit.specification.model.answer)} "
            f"from {self.mode}",
            columns=[*text("Model"), *(Column(label=label, digits=1) for label in labels)],
            rows=[
                [
                    *(m.title, m.fit.free, m.fit.log_likelihood, m.fit.bic, m.delta_bic),
                    *(
                        (held.log_likelihood, held.behind_best, held.se)
                        if (held := m.held_out)
                        else [None] * 3
                    ),
                ]
                for m in self.models
            ],
            notes=[
                f"Held out: the log-likelihood of {self.over} left out of the fit, in {self.folds} folds.",
                *(f"{title} is left out. {reason}" for title, reason in self.skipped.items()),
                *left_out_notes(self.left_out),
            ][0 if self.folds else 1 :],
        )


def compare_models(
    choices: ChoiceTable,
    *,
    models: Sequence[str | Model] | None = None,
    over: HeldOutUnit = "participants",
    folds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
    **settings: Unpack[FitSettings],
) -> Comparison:
    """Pooled fits of `model` under each prior, and of its rivals under `prior`, to the same choices.

    models: the rivals, by name or as `Model`s. By default every model that is built in or installed;
        for rounds with feedback, `FEEDBACK_RIVALS`.
    over: whether cross-validation holds out "participants" or "problems".
    folds: how many groups are held out in turn; 0 gives BIC alone. `seed` decides who is in which.
    settings: as for `fit`. A rival takes the part of `fix`, `tie` and `vary` that names its parameters.
    """
    if folds < 0 or folds == 1:
        raise InvalidInput("Cross-validation needs at least 2 folds; 0 turns it off.")
    if over not in ("participants", "problems"):
        raise InvalidInput(f"Cross-validation is over participants or problems, not {over!r}.")
    prepared, skipped = entrants(choices, models, settings)
    fits: list[Fit] = []
    tasks = []
    for entrant in prepared.values():
        progress("Fitting each model", len(fits), len(prepared))
        own = replace(entrant)  # a table keeps its likelihood, and a copy lets that go
        fits.append(own.fit().without_rows() if is_sparing() else own.fit())
        tasks.append([(entrant, rivals(own.optima))])
    unit = own.likelihood.person if over == "participants" else own.choices.problem_numbers()
    del own
    units = int(unit.max()) + 1
    folds = min(folds, units) if units > 1 else 0
    ranked = [fit.converged or not any(other.converged for other in fits) for fit in fits]
    held_out: list[HeldOut | None] = [None] * len(fits)
    if folds:
        work = partial(_held_out, (generator(seed, 0).permutation(units) % folds)[unit])
        by_row = spread_chunks(work, tasks, label="Cross-validating", progress=progress, executor=executor)
        sums = [np.bincount(unit, rows).astype(float) for rows in by_row]
        leader = max(compress(sums, ranked), key=np.sum)
        held_out = [
            HeldOut(float(own.sum()), float((leader - own).sum()), se_of_sum(leader - own), _accuracy(rows))
            for own, rows in zip(sums, by_row, strict=True)
        ]
    best = min(compress(fits, ranked), key=lambda fit: fit.bic)
    contenders = [
        Contender(title, fit, fit.bic - best.bic, bayes_factor(best, fit), prediction)
        for title, fit, prediction in zip(prepared, fits, held_out, strict=True)
    ]
    contenders.sort(key=lambda contender: (not contender.fit.converged, contender.delta_bic))
    return Comparison(best.mode, best.n, over, folds, seed, tuple(contenders), skipped, best.left_out)


def _held_out(fold_of: Ints, tasks: Sequence[tuple[Prepared, resampling.Starts]]) -> list[Floats]:
    return resampling.held_out(fold_of, [(replace(entrant).likelihood, starts) for entrant, starts in tasks])


def entrants(
    choices: ChoiceTable, others: Sequence[str | Model] | None, settings: FitSettings
) -> tuple[dict[str, Prepared], dict[str, str]]:
    """By title, the models to compare on the same rows; and those that cannot take part, with the reason."""
    constrained = [*(settings.get("fix") or ()), *(settings.get("tie") or ()), *(settings.get("vary") or ())]
    rivals = find_rivals([] if others is None else others, settings.get("model"), constrained)
    chosen = prepare(choices, **settings)
    rows, left_out, own = chosen.choices, dict(chosen.left_out), chosen.specification.model
    asked_for = others is not None
    if others is None:
        rivals = list(map(find_model, FEEDBACK_RIVALS if chosen.mode == "feedback" else known_models()))
    if isinstance(rows, Valuations):
        rivals = [for_valuations(model) for model in rivals if model.has_power_utility or asked_for]
    contestants = dict.fromkeys([own, *rivals])
    if chosen.mode == "feedback" and not all(model.has_start for model in contestants):
        rows = leave_out(rows, {NOTHING_SHOWN: unsampled(rows)}, left_out, "rounds")
    if len({model.title for model in contestants}) < len(contestants):
        raise InvalidInput("Two of these models have the same name. Give each its own.")
    missing = unordered(rows)
    ordered = chosen.mode != "description" and missing.mean() <= 0.5
    if ordered and missing.any() and any(model.uses_order for model in contestants):
        rows, left_out[NO_ORDER] = rows.where(~missing), int(missing.sum())
    found, skipped = {}, {}
    for model in contestants:
        if model.uses_order and not ordered:
            if chosen.mode == "experience":
                skipped[model.title] = "It needs the order of the draws, which most of these choices lack."
            continue
        believes = chosen.mode != "description" and model.uses_prior
        shared = constraints_for(model, chosen.specification.constraints)
        every = believes and model is own and not rows.lacks_counts
        for prior in PRIORS if every else [settings.get("prior") or "carnap"]:
            title = f"{model.title}, {prior_title(prior)}" if believes else model.title
            variant: FitSettings = {**settings, **shared, "model": model, "prior": prior}
            found[title] = replace(prepare(rows, **variant), left_out=left_out)
    return found, skipped


def find_rivals(
    given: str | Model | Sequence[str | Model], model: str | Model | None, constrained: Sequence[str]
) -> list[Model]:
    """The `given` rivals of `model`, to which the parameters that are fixed, tied or varied must belong."""
    rivals = list(map(find_model, [given] if isinstance(given, str | Model) else given))
    for rival, name in product(rivals, constrained):
        if name in rival.parameters and name not in find_model(model).parameters:
            raise InvalidInput(
                f"{name} is a parameter of the rival {rival.name!r}, and only those of `model` can be fixed, "
                "tied or varied. Give it as `model`, and the others as `models`."
            )
    return rivals


def constraints_for(model: Model, asked: Constraints) -> FitSettings:
    """The part of `asked` that names the model's own parameters."""
    has = model.parameters
    return {
        "fix": {name: value for name, value in asked.fix.items() if name in has},
        "tie": {name: leader for name, leader in asked.tie.items() if name in has and leader in has},
        "vary": {name: formula for name, formula in asked.vary.items() if name in has},
    }


def _accuracy(log_likelihoods: Floats) -> float:
    return float(np.sign((log_likelihoods - math.log(0.5)).round(9)).mean() + 1) / 2


def se_of_sum(terms: Floats) -> float:
    return math.sqrt(len(terms) * terms.var(ddof=1))
