"""A user's function, called with the parameters that its signature names."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from candlelight.core.columns import Floats
from candlelight.core.errors import InvalidInput
from candlelight.core.wording import listing


@dataclass(frozen=True)
class UserFunction:
    role: str  # value, weighting or utility
    function: Callable[..., Any]
    arguments: dict[str, str]  # by parameter: `lambda` is written `lambda_`, as Python requires

    @classmethod
    def of(cls, role: str, function: Any, leading: tuple[str, ...], declared: Mapping[str, Any]) -> Self:
        """`leading` describes the arguments that come before the parameters."""
        if not callable(function):
            raise InvalidInput(f"A model's {role} must be a function, not {function!r}.")
        signature = list(inspect.signature(function).parameters.values())
        if len([each for each in signature if each.kind != each.VAR_KEYWORD]) < len(leading):
            raise InvalidInput(f"A {role} function takes {' and '.join(leading)}, then its parameters.")
        arguments: dict[str, str] = {}
        for each in signature[len(leading) :]:
            name = each.name if each.name in declared else each.name.removesuffix("_")
            if each.kind == each.VAR_KEYWORD:
                arguments |= {other: other for other in declared if other not in arguments}
            elif name in declared:
                arguments[name] = each.name
            elif each.default is each.empty:
                raise InvalidInput(
                    f"The {role} function takes {name!r}, which is not among the `parameters`."
                )
        return cls(role, function, {name: arguments[name] for name in declared if name in arguments})

    def __call__(self, arrays: tuple[Floats, ...], values: Any, shape: tuple[int, ...]) -> Floats:
        """`values` are in the order of `arguments`. The function gets copies, so it may change them."""
        given = dict(zip(self.arguments.values(), values, strict=True))
        try:
            result = np.asarray(self.function(*(array.copy() for array in arrays), **given), dtype=float)
        except (TypeError, ValueError) as error:
            if several := [name for name, value in given.items() if np.ndim(value)]:
                error.add_note(
                    f"In this analysis the {self.role} function gets an array, not one number, for "
                    f"{listing(several)}. Use np.where in place of `if`, and NumPy's functions in place of "
                    f"math's."
                )
            raise
        if result.shape != shape:
            raise InvalidInput(
                f"The {self.role} function returned the shape {result.shape}, where {shape} was expected."
            )
        return result
