"""A log with a row per draw that also holds the choice, on one of its rows or on all of them."""

import numpy as np
import polars as pl

from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count
from candlelight.files.sources.cells import Texts, as_texts
from candlelight.files.sources.layout import CHOICES, DRAWS
from candlelight.files.sources.numbers import NOT_AVAILABLE
from candlelight.files.tables.derived import has_outcomes, named_by_outcomes
from candlelight.files.tables.draws import JOINED_ON
from candlelight.files.tables.keys import key_of
from candlelight.files.tables.options import read_options
from candlelight.files.tables.source import SourceTable


def _named(log: SourceTable) -> SourceTable:
    if "problem" in log.columns:
        return log
    if has_outcomes(log).all():
        problem = named_by_outcomes(log, read_options(log, np.ones(len(log), bool)))
        return log.with_columns({"problem": Texts(problem.codes, pl.Series(problem.names))})
    if "trial" not in log.columns:
        raise InvalidInput(
            f"{log.name} needs a column that says which problem, or which trial, a draw is from."
        )
    return log


def split_log(log: SourceTable) -> tuple[SourceTable, SourceTable]:
    """The table of choices, and that of draws."""
    log = _named(log.with_mode("experience"))
    written = as_texts(log.columns["choice"])
    chosen = ~written.values.str.to_lowercase().is_in(NOT_AVAILABLE).to_numpy()[written.codes]
    answered, occasion = log.where(chosen), key_of(log, (*JOINED_ON, "mode"))
    choice = answered.one_of("choice", ("A", "B"), ". If it means that nothing was chosen yet, say so").codes
    made, first, which, times = np.unique(
        occasion[chosen], return_index=True, return_inverse=True, return_counts=True
    )
    again = (choice != choice[first][which]) | (times < np.bincount(occasion)[made])[which]
    answered.refuse_any(
        again & (np.arange(len(which)) != first[which]),
        "choice",
        lambda row: (
            f"this participant also chose in this problem in {answered.place(first[which[row]])}. "
            "If it was shown twice, tell the two apart in a trial column"
        ),
    )
    is_draw = ~np.isnan(log.numbers("outcome")) | ~(chosen | log.columns["option"].blank)
    led_to_choice = np.isin(occasion, made)
    if stray := int((is_draw & ~led_to_choice).sum()):
        log.notes.append(f"{count(stray, 'draw was', 'draws were')} left out, as no choice followed.")
    if (times < np.bincount(occasion)[made]).any() and is_draw[chosen].any():
        log.notes.append("A row that holds a choice and an outcome also counts as a draw.")
    choices = answered.where(np.sort(first)).as_layout(CHOICES, without=("draw", "option", "outcome"))
    return choices, log.where(is_draw & led_to_choice).as_layout(DRAWS)
