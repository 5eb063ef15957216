"""What choices and valuations from sampling share: how the draws come about."""

from collections.abc import Sequence
from random import Random
from typing import Literal

from candlelight.core.prospects import Prospect

SamplingRule = Literal["free", "fixed", "matched"]
RULES = {
    "free": "They stop when they like",
    "fixed": "A fixed number of random draws",
    "matched": "A deck that matches the true chances",
}


def require_draws(rule: SamplingRule, draws: int | None, source: str) -> None:
    """For a block's validator. `source` is what people draw from, such as "each option"."""
    if rule == "free" and draws is not None:
        raise ValueError("'draws' needs 'rule: fixed' or 'rule: matched'")
    if rule != "free" and draws is None:
        raise ValueError(f"{rule} sampling needs 'draws', the number from {source}")


def next_slot(option: Prospect, drawn: Sequence[int], deck: int | None, chance: Random) -> int:
    """The place of the next outcome, given how often each has been `drawn`.

    `deck` is the number of cards under matched sampling, and None for independent draws.
    """
    weights: Sequence[float] = option.probabilities
    if deck:  # taking a random card of those left is the same as a shuffled deck
        weights = [cards - gone for cards, gone in zip(option.frequencies(deck), drawn, strict=True)]
    return chance.choices(range(len(weights)), weights)[0]
