"""A formula for `vary`, as columns of numbers. Formulas reach the server, so they may hold no code."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from candlelight.core.columns import Bools, Floats, NamedColumns
from candlelight.core.conditions import natural
from candlelight.core.errors import InvalidInput, NotEnoughData, TooLarge

LONGEST, MOST_PRODUCTS, MOST_COEFFICIENTS = 300, 5, 60
# These name things, even where they are written in digits.
ALWAYS_CATEGORIES = ("participant", "study", "arm", "block", "problem", "session", "cell", "version")
_CALL = re.compile(r"(C|log|center|scale)\((?:(\w+)|`([^`]+)`)\)")
_ZERO_AT = {"center": "at its mean", "scale": "at its mean", "log": "1"}
_IN_WORDS = {"scale": "one standard deviation of ", "log": "the log of "}
_ADVICE = (
    "Write columns joined by + or *, such as age + arm. A column may stand in C(), log(), center() or "
    "scale(), and between backticks if its name has spaces."
)


def term_in_words(term: str) -> str:
    """A coefficient's term, to follow "the effect of": `scale(age)` is one standard deviation of age."""
    return _CALL.sub(lambda call: _IN_WORDS.get(call[1], "") + (call[2] or call[3]), term)


@dataclass(frozen=True)
class Formula:
    """A checked formula, and the columns of a table that it reads."""

    text: str
    columns: dict[str, bool]  # whether each is read as numbers

    @classmethod
    def parse(cls, text: str, table: NamedColumns) -> Self:
        import formulaic  # it loads pandas, which takes longer than a fit

        bare = re.sub(r"`[^`]*`", "", text)
        if len(text) > LONGEST or bare.count("*") + bare.count(":") > MOST_PRODUCTS:
            raise TooLarge(f"A formula can have {LONGEST} characters and {MOST_PRODUCTS} interactions.")
        unreadable = InvalidInput(f"The formula {text!r} cannot be read. {_ADVICE}")
        if "**" in bare or re.search(r"[^\w\s+*:()]", bare.lstrip("~ ")):
            raise unreadable
        try:
            terms = list(formulaic.SimpleFormula(formulaic.Formula(text)))
        except (formulaic.errors.FormulaicError, SyntaxError):
            raise unreadable from None
        if len(terms) < 2 or str(terms[0]) != "1":
            raise unreadable
        columns: dict[str, bool] = {}
        for factor in (factor for term in terms[1:] for factor in term.factors):
            function, name = None, factor.expr
            if factor.eval_method.value != "lookup":
                if not (call := _CALL.fullmatch(factor.expr)):
                    raise unreadable
                function, name = call[1], call[2] or call[3]
            numeric = table.numbers(name) is not None
            if function not in (None, "C") and not numeric:
                raise InvalidInput(f"{factor.expr} needs numbers, and the column {name!r} holds text.")
            as_numbers = function != "C" if function else numeric and name not in ALWAYS_CATEGORIES
            if columns.setdefault(name, as_numbers) != as_numbers:
                raise InvalidInput(f"The formula {text!r} reads {name!r} both as numbers and as categories.")
        return cls(text, columns)

    def missing(self, table: NamedColumns) -> dict[str, Bools]:
        """By column, the rows in which it is empty."""
        return {name: table.column(name).equals("") for name in self.columns}

    def frame(self, table: NamedColumns) -> Any:
        import pandas as pd

        found: dict[str, Any] = {}
        for name, as_numbers in self.columns.items():
            labels, numbers = table.column(name), table.numbers(name)
            if as_numbers and numbers is None:
                raise InvalidInput(f"The formula {self.text!r} needs numbers in the column {name!r}.")
            if as_numbers:
                found[name] = numbers
            else:
                text = np.array(labels.names, dtype=object)[labels.codes]
                found[name] = pd.Categorical(text, sorted(labels.present(), key=natural))
        return pd.DataFrame(found)


@dataclass(frozen=True)
class Covariates:
    """A formula's columns as they were coded for one table, centred and scaled for the search."""

    formula: Formula
    names: tuple[str, ...]
    means: Floats
    sds: Floats
    levels: dict[str, list[str]]
    coding: Any  # formulaic's, which codes other rows in the same way

    @classmethod
    def of(cls, formula: Formula, table: NamedColumns) -> tuple[Self, Floats]:
        """The coding, and the table's matrix (coefficients, rows)."""
        import formulaic

        frame = formula.frame(table)
        levels = {name: list(frame[name].cat.categories) for name, n in formula.columns.items() if not n}
        for name in formula.columns:
            if frame[name].nunique() < 2:
                raise NotEnoughData(f"Nothing can depend on {name!r}: it is the same in every row fitted.")
        parsed = formulaic.Formula(formula.text)
        if _width(parsed, levels) > MOST_COEFFICIENTS:
            raise TooLarge(f"The formula {formula.text!r} needs more than {MOST_COEFFICIENTS} coefficients.")
        try:
            with np.errstate(all="ignore"):
                coded = parsed.get_model_matrix(frame, output="numpy", context={}, na_action="ignore")
        except formulaic.errors.FormulaicError:  # as where a column has the name of the function around it
            raise InvalidInput(f"The formula {formula.text!r} cannot be computed. {_ADVICE}") from None
        matrix = _finite(np.asarray(coded, dtype=float).T[1:], formula)
        names = tuple(
            re.sub(r"C\((.*?)\)\[", r"\1[", n).replace("[T.", "[") for n in coded.model_spec.column_names
        )
        means, sds = matrix.mean(axis=1), matrix.std(axis=1)
        standard = (matrix - means[:, None]) / np.where(sds > 0, sds, 1)[:, None]
        for count in range(1, len(matrix) + 1):
            if np.linalg.eigvalsh(standard[:count] @ standard[:count].T)[0] < 1e-9 * len(frame):
                raise NotEnoughData(
                    f"In the formula {formula.text!r}, {names[count]} cannot be told apart from the terms "
                    "before it in these rows. Leave one of them out."
                )
        return cls(formula, names[1:], means, sds, levels, coded.model_spec), standard

    def base(self) -> list[str]:
        """Where every term is 0, as in: arm is “a”, age is at its mean."""
        said, text = [], self.formula.text
        for name, as_numbers in self.formula.columns.items():
            functions = {call[1] for call in _CALL.finditer(text) if name in call.groups()[1:]}
            if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", _CALL.sub("", text)):
                functions.add("")
            places = {_ZERO_AT.get(function, "0") for function in functions}
            if not as_numbers:
                said.append(f"{name} is “{self.levels[name][0]}”")
            else:
                said.append(f"{name} is {places.pop()}" if len(places) == 1 else f"each term of {name} is 0")
        return said

    def matrix(self, table: NamedColumns) -> Floats:
        """For rows other than those fitted."""
        for name, empty in self.formula.missing(table).items():
            if empty.any():
                raise InvalidInput(f"The fit depends on {name!r}, which is empty in some of these rows.")
        for name, known in self.levels.items():
            if unknown := [level for level in table.column(name).present() if level not in known]:
                raise InvalidInput(f"The fit has no {name} {unknown[0]!r}. It has: {', '.join(known)}.")
        with np.errstate(all="ignore"):
            coded = np.asarray(self.coding.get_model_matrix(self.formula.frame(table)), dtype=float)
        return (_finite(coded.T[1:], self.formula) - self.means[:, None]) / self.sds[:, None]


def _width(parsed: Any, levels: dict[str, list[str]]) -> int:
    """The number of coefficients, if each interaction comes with its main effects."""

    def width(factor: Any) -> int:
        call = _CALL.fullmatch(factor.expr)
        return len(levels.get(call[2] or call[3] if call else factor.expr, "12")) - 1

    return sum(int(np.prod([width(factor) for factor in term.factors])) for term in list(parsed)[1:])


def _finite(matrix: Floats, formula: Formula) -> Floats:
    if not np.isfinite(matrix).all():
        raise InvalidInput(f"The formula {formula.text!r} takes the log of a number that is not positive.")
    return matrix
