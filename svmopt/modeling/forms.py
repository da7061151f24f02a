"""`dot` and `quad_form`: Pyomo expressions that keep their coefficients in arrays.

Pyomo spends about a microsecond on each coefficient, and a dual has millions. These expressions are written
out term by term only when something other than svmopt looks inside, so every Pyomo writer accepts them.
"""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from pyomo.core import quicksum
from pyomo.core.base.expression import ExpressionData
from pyomo.core.expr import MonomialTermExpression

from svmopt.arrays import Array
from svmopt.qp.gram import Gram


class _Form(ExpressionData):
    """`coefficients` on `variables`, or on those of them at `positions`."""

    __slots__ = ("_written_out", "coefficients", "positions", "variables")
    _written_out: Any

    def __init__(self, coefficients: Any, variables: Any, positions: Array | None = None) -> None:
        super().__init__()
        self.coefficients, self.variables, self.positions = coefficients, variables, positions

    @property
    def _arg(self) -> Any:
        if self._written_out is None:
            variables = listed(self.variables)
            chosen = variables if self.positions is None else [variables[k] for k in self.positions.tolist()]
            self._written_out = self._write_out(chosen)
        return self._written_out

    @_arg.setter
    def _arg(self, expression: Any) -> None:
        self._written_out = expression

    def _write_out(self, variables: list[Any]) -> Any:
        raise NotImplementedError

    def is_component_type(self) -> bool:
        return False  # It belongs to no block, which the GAMS writer would hold against a component.

    def create_node_with_local_data(self, values: Any, classtype: Any = None) -> Any:
        return values[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.coefficients, self.variables, self.positions)

    def __deepcopy__(self, memo: dict[Any, Any]) -> "_Form":
        return type(self)(self.coefficients, copy.deepcopy(self.variables, memo), self.positions)

    # A named expression adds in place to what it holds, which would write this one out.
    def __iadd__(self, other: Any) -> Any:
        return self + other

    def __imul__(self, other: Any) -> Any:
        return self * other


class LinearForm(_Form):
    __slots__ = ()

    def _write_out(self, variables: list[Any]) -> Any:
        return _combination(self.coefficients, variables)


class QuadraticForm(_Form):
    """x'Qx, where Q is a Gram."""

    __slots__ = ()

    def _write_out(self, variables: list[Any]) -> Any:
        gram = self.coefficients
        if gram.factor is not None:
            return quicksum(_combination(column, variables) ** 2 for column in gram.factor.T)
        return quicksum(x * _combination(row, variables) for x, row in zip(variables, gram.dense()))


class BilinearSum(_Form):
    """The sum of coefficients[k] x[i] x[j], for each pair (i, j) = positions[2k], positions[2k + 1]."""

    __slots__ = ()

    def _write_out(self, variables: list[Any]) -> Any:
        terms = zip(self.coefficients.tolist(), variables[::2], variables[1::2])
        return quicksum(coefficient * left * right for coefficient, left, right in terms)


class Maximum(_Form):
    """The largest of the expressions in `variables`."""

    __slots__ = ()

    def _write_out(self, variables: list[Any]) -> Any:
        while len(variables) > 1:
            # Pairing off keeps the expression shallow.
            variables = [*map(larger, variables[::2], variables[1::2]), *variables[len(variables) // 2 * 2 :]]
        return variables[0]


def positive_part(z: Any) -> Any:
    return (z + abs(z)) * 0.5


def larger(a: Any, b: Any) -> Any:
    if isinstance(a, float):
        return max(a, b) if isinstance(b, float) else a + positive_part(b - a)
    return b + positive_part(a - b)


def dot(coefficients: Iterable[float], x: Any) -> Any:
    """sum of coefficients[j] x[j], for an indexed variable or a list of expressions."""
    coefficients = np.array(coefficients, float)
    if coefficients.shape != (len(x),):
        raise ValueError(f"dot needs {len(x)} coefficients, one a variable, not shape {coefficients.shape}")
    return LinearForm(coefficients, x) if _is_indexed_variable(x) else _combination(coefficients, listed(x))


def quad_form(Q: Gram | Array, x: Any) -> Any:
    """sum of Q[i, j] x[i] x[j], for an indexed variable or a list of expressions."""
    gram = Q if isinstance(Q, Gram) else Gram(matrix=np.array(Q, float))
    if gram.shape != (len(x), len(x)):
        raise ValueError(f"quad_form needs a {len(x)} x {len(x)} matrix, not shape {gram.shape}")
    entries = listed(x)
    terms = [entry.args if type(entry) is MonomialTermExpression else (1, entry) for entry in entries]
    if not all(isinstance(weight, int | float) and _is_variable(variable) for weight, variable in terms):
        return QuadraticForm(gram, entries).expr
    weights, variables = zip(*terms)
    return QuadraticForm(gram.scaled(np.array(weights, float)), list(variables))


def listed(x: Any) -> list[Any]:
    return x if isinstance(x, list) else list(x.values() if hasattr(x, "values") else x)


def _is_variable(entry: Any) -> bool:
    return hasattr(entry, "is_variable_type") and bool(entry.is_variable_type())


def _is_indexed_variable(x: Any) -> bool:
    return hasattr(x, "ctype") and x.ctype.__name__ == "Var"


def _combination(coefficients: Array, entries: list[Any]) -> Any:
    return quicksum(weight * entry for weight, entry in zip(coefficients.tolist(), entries) if weight)
