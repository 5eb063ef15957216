"""Which options of a problem set are valued, and the sure amounts that they are set against."""

import math
from collections.abc import Sequence
from functools import lru_cache

from babel.numbers import get_currency_precision

from candlelight.core.prospects import Problem, Prospect

NOTHING = Prospect(outcomes=(0.0,), probabilities=(1.0,))


def valued_options(problems: Sequence[Problem]) -> list[Problem]:
    """Each distinct uncertain option of `problems`, as option A beside a sure 0.

    It has its problem's name, with -A or -B added if both of that problem's options are uncertain.
    """
    return list(_valued_options(tuple(problems)))


@lru_cache(maxsize=8)  # each block of valuations asks whenever it is planned
def _valued_options(problems: tuple[Problem, ...]) -> tuple[Problem, ...]:
    found: dict[Prospect, Problem] = {}
    for problem in problems:
        uncertain = {side: own for side, own in zip("AB", problem.options, strict=True) if own.outcomes[1:]}
        for side, option in uncertain.items():
            name = f"{problem.name}-{side}" if len(uncertain) > 1 else problem.name
            found.setdefault(option, Problem(name=name, a=option, b=NOTHING))
    return tuple(found.values())


def prices_between(worst: float, best: float, count: int, currency: str | None) -> tuple[float, ...]:
    """`count` rising amounts that divide the range from `worst` to `best` evenly, and lie inside it.

    They are rounded to two digits of the step between them, or to the `currency`'s smallest coin if the step
    is no less than that.
    """
    step = (best - worst) / (count + 1)
    leading = -math.floor(math.log10(step) + 1e-9)
    digits = max(leading, min(leading + 1, get_currency_precision(currency))) if currency else leading + 1
    return tuple(round(worst + step * place, digits) + 0.0 for place in range(1, count + 1))
