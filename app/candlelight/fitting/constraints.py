"""`fix`, `tie` and `vary`, checked against a model's parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

from candlelight.core.errors import InvalidInput
from candlelight.fitting.parameters import Parameter
from candlelight.fitting.scales import Scale


def require_known(names: Any, parameters: Mapping[str, Parameter]) -> None:
    """Refuses the first of `names` that is not among `parameters`."""
    if unknown := [name for name in names if name not in parameters]:
        raise InvalidInput(f"There is no parameter {unknown[0]!r}. The names are: {', '.join(parameters)}.")


@dataclass(frozen=True)
class Constraints:
    fix: dict[str, float] = field(default_factory=dict)
    tie: dict[str, str] = field(default_factory=dict)  # to a parameter that is neither fixed nor tied
    vary: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        parameters: Mapping[str, Parameter],
        fix: Mapping[str, float] | None = None,
        tie: Mapping[str, str] | None = None,
        vary: Mapping[str, str] | None = None,
    ) -> Self:
        """`fix` gives a parameter its value, `tie` another parameter's value, and `vary` a formula."""
        for word, given, kind, example in (
            ("fix", fix, Real, '{"alpha": 1}'),
            ("tie", tie, str, '{"gamma_loss": "gamma_gain"}'),
            ("vary", vary, str, '{"gamma_gain": "age"}'),
        ):
            if given and not (
                isinstance(given, Mapping) and all(isinstance(v, kind) for v in given.values())
            ):
                raise InvalidInput(f"`{word}` takes a dictionary such as {example}, not {given!r}.")
        fixed, tied, varied = {n: float(v) for n, v in (fix or {}).items()}, dict(tie or {}), dict(vary or {})
        named = [*fixed, *tied, *varied]
        require_known([*named, *tied.values()], parameters)
        if twice := [name for name in named if named.count(name) > 1]:
            raise InvalidInput(f"{twice[0]} can be fixed, tied or varied, but only one of these.")
        leaders = {name: _leader(name, tied) for name in tied}
        for name, leader in leaders.items():
            own, other = (Scale.of(parameters[each]) for each in (name, leader))
            signed = [parameters[each].bounds[0] < 0 for each in (name, leader)]
            if leader not in fixed and (own.ends != other.ends or signed[0] != signed[1]):
                raise InvalidInput(f"{name} cannot be tied to {leader}: their values have different ranges.")
        fixed |= {name: fixed[leader] for name, leader in leaders.items() if leader in fixed}
        for name, value in fixed.items():
            low, high = parameters[name].bounds
            # An estimate at a bound comes back from the working scale with a rounding error.
            fixed[name] = value = next((end for end in (low, high) if math.isclose(value, end)), value)
            parameters[name].check(name, value)
            if not low <= value <= high:
                raise InvalidInput(f"{name} can be fixed only within its range, from {low:g} to {high:g}.")
        return cls(fixed, {name: leader for name, leader in leaders.items() if name not in fixed}, varied)


def _leader(name: str, tied: Mapping[str, str]) -> str:
    chain = [name]
    while chain[-1] in tied:
        chain.append(tied[chain[-1]])
        if chain[-1] in chain[:-1]:
            raise InvalidInput(f"These ties form a circle: {' to '.join(chain)}. Leave one out.")
    return chain[-1]
