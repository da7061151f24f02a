"""Reading a Pyomo expression as a polynomial of degree at most two, with its squares left unexpanded."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pyomo.core import expr as nodes
from pyomo.core import value

from svmopt.arrays import Array
from svmopt.modeling.forms import BilinearSum, LinearForm, Maximum, QuadraticForm, listed
from svmopt.qp.gram import Gram


class NotQuadratic(Exception):
    """The model is of higher degree, or no polynomial at all."""


@dataclass(slots=True)
class Polynomial:
    """Terms by column number. Those met one at a time go in plain lists, which are quicker than arrays."""

    constant: float = 0.0
    columns: list[int] = field(default_factory=list)
    coefficients: list[float] = field(default_factory=list)
    vectors: list[tuple[Array, Array]] = field(default_factory=list)
    pairs: list[tuple[int, int, float]] = field(default_factory=list)
    products: list[tuple[Array, Array, Array]] = field(default_factory=list)
    grams: list[tuple[Array, Gram, float]] = field(default_factory=list)

    @property
    def degree(self) -> int:
        return 2 if self.pairs or self.products or self.grams else int(bool(self.columns or self.vectors))

    def linear_terms(self) -> tuple[Array, Array]:
        parts = [(np.array(self.columns, int), np.array(self.coefficients, float)), *self.vectors]
        columns, coefficients = zip(*parts)
        return np.concatenate(columns), np.concatenate(coefficients)

    def merged_terms(self) -> tuple[Array, Array]:
        """The linear terms with each column once."""
        columns, coefficients = self.linear_terms()
        distinct, inverse = np.unique(columns, return_inverse=True)
        totals = np.bincount(inverse, coefficients, len(distinct))
        return distinct[totals != 0], totals[totals != 0]


class Reader:
    """Numbers the variables, and reads expressions in them.

    abs(z) is read as 2p - z, where p is a new column that stands for max(z, 0). `kinks` lists each p with
    its z; the caller must add the rows p >= z. With `epigraphs`, a Maximum is one new column, with no sign,
    that is listed there once for each of its expressions.
    """

    def __init__(self, variables: list[Any], epigraphs: bool = False) -> None:
        self.variables = list(variables)
        self.maxima: list[int] = []
        self._epigraphs = epigraphs
        self._absolutes: dict[int, Polynomial] = {}
        self.kinks: list[tuple[int, Polynomial]] = []
        self._column = {id(variable): k for k, variable in enumerate(variables)}
        self._column_lists: dict[int, Array] = {}

    def read(self, expression: Any) -> Polynomial:
        polynomial = Polynomial()
        self._add(expression, 1.0, polynomial)
        return polynomial

    def _column_of(self, variable: Any) -> int:
        column = self._column.get(id(variable))
        if column is None:
            column = self._column[id(variable)] = len(self.variables)
            self.variables.append(variable)
        return column

    def _columns_of(self, form: Any) -> Array:
        key = id(form.variables)
        if key not in self._column_lists:
            self._column_lists[key] = np.array([self._column_of(x) for x in listed(form.variables)], int)
        return self._column_lists[key] if form.positions is None else self._column_lists[key][form.positions]

    def _add(self, node: Any, scale: float, total: Polynomial) -> None:
        if isinstance(node, nodes.SumExpression):
            for term in node.args:
                self._add(term, scale, total)
        elif type(node) is LinearForm:
            total.vectors.append((self._columns_of(node), scale * node.coefficients))
        elif monomial := self._monomial(node):
            _add_monomial(scale * monomial[0], monomial[1], total)
        elif isinstance(node, nodes.ProductExpression):
            self._add_product(node.args[0], node.args[1], scale, total)
        elif isinstance(node, nodes.NegationExpression):
            self._add(node.args[0], -scale, total)
        elif isinstance(node, QuadraticForm):
            total.grams.append((self._columns_of(node), node.coefficients, scale))
        elif isinstance(node, BilinearSum):
            columns = self._columns_of(node)
            total.products.append((columns[::2], columns[1::2], scale * node.coefficients))
        elif self._epigraphs and isinstance(node, Maximum):
            column = self._new_column([self.read(item) for item in node.variables])
            self.maxima.append(column)
            _add_monomial(scale, (column,), total)
        elif node.is_named_expression_type():
            self._add(node.expr, scale, total)
        elif isinstance(node, nodes.DivisionExpression) and _is_constant(node.args[1]):
            self._add(node.args[0], scale / value(node.args[1]), total)
        elif isinstance(node, nodes.PowExpression) and _constant_value(node.args[1]) in (1, 2):
            base = node.args[0]
            self._add_product(base, base if value(node.args[1]) == 2 else 1, scale, total)
        elif isinstance(node, nodes.AbsExpression):
            # One that is met twice must be the same column twice, or its terms could not cancel.
            if id(node) not in self._absolutes:
                self._absolutes[id(node)] = self._absolute(self.read(node.args[0]))
            absolute = self._absolutes[id(node)]
            total.constant += scale * absolute.constant
            total.vectors += [(columns, scale * coefficients) for columns, coefficients in absolute.vectors]
        elif node.is_fixed():
            total.constant += scale * value(node)
        else:
            raise NotQuadratic

    def _monomial(self, node: Any) -> tuple[float, tuple[int, ...]] | None:
        """A plain product's coefficient and columns: the common case, and worth a short cut."""
        if type(node) in nodes.native_numeric_types or not hasattr(node, "is_potentially_variable"):
            return float(node), ()
        if isinstance(node, nodes.ProductExpression):
            left, right = node.args
            if (first := self._monomial(left)) and (second := self._monomial(right)):
                return first[0] * second[0], first[1] + second[1]
            return None
        if node.is_variable_type():
            return (value(node), ()) if node.fixed else (1.0, (self._column_of(node),))
        return None if node.is_potentially_variable() else (value(node), ())

    def _add_product(self, left: Any, right: Any, scale: float, total: Polynomial) -> None:
        for factor, other in ((left, right), (right, left)):
            if (monomial := self._monomial(factor)) and not monomial[1]:
                return self._add(other, scale * monomial[0], total)
        first = self.read(left)
        second = first if right is left else self.read(right)
        if first.degree + second.degree > 2:
            raise NotQuadratic
        if 2 in (first.degree, second.degree):
            quadratic, constant = (left, second.constant) if first.degree else (right, first.constant)
            return self._add(quadratic, scale * constant, total)
        (columns, weights), (other_columns, other_weights) = first.merged_terms(), second.merged_terms()
        total.constant += scale * first.constant * second.constant
        total.vectors.append((columns, scale * second.constant * weights))
        total.vectors.append((other_columns, scale * first.constant * other_weights))
        if len(columns) > 1 and np.array_equal(columns, other_columns) and np.array_equal(weights, other_weights):
            total.grams.append((columns, Gram(factor=weights[:, None]), scale))
        elif len(columns) and len(other_columns):
            total.products.append((columns[:, None], other_columns, scale * np.outer(weights, other_weights)))
        return None

    def _absolute(self, inside: Polynomial) -> Polynomial:
        if inside.degree == 0:
            return Polynomial(abs(inside.constant))
        columns, coefficients = inside.linear_terms()
        terms = np.append(columns, self._new_column([inside])), np.append(-coefficients, 2)
        return Polynomial(-inside.constant, vectors=[terms])

    def _new_column(self, floors: list[Polynomial]) -> int:
        if any(floor.degree == 2 for floor in floors):
            raise NotQuadratic
        self.kinks += [(len(self.variables), floor) for floor in floors]
        self.variables.append(None)
        return len(self.variables) - 1


def _add_monomial(coefficient: float, columns: tuple[int, ...], total: Polynomial) -> None:
    if len(columns) == 1:
        total.columns.append(columns[0])
        total.coefficients.append(coefficient)
    elif len(columns) == 2:
        total.pairs.append((columns[0], columns[1], coefficient))
    elif not columns:
        total.constant += coefficient
    elif coefficient:
        raise NotQuadratic


def _is_constant(node: Any) -> bool:
    return bool(nodes.numvalue.is_fixed(node))


def _constant_value(node: Any) -> float | None:
    return value(node) if _is_constant(node) else None
