"""The coefficients of a constraint family or an objective, as arrays."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from svmopt import limits
from svmopt.ampl.contraction import arranged, axes_of, contract, padded
from svmopt.ampl.scope import Scope, TooLarge, Value
from svmopt.ampl.syntax import Node
from svmopt.ampl.terms import Expander, Term
from svmopt.arrays import Array
from svmopt.modeling.polynomial import NotQuadratic
from svmopt.qp.gram import Gram


class Linear(NamedTuple):
    variable: Any
    rows: Array
    positions: Array
    values: Array


class Pairs(NamedTuple):
    first: Any
    first_positions: Array
    second: Any
    second_positions: Array
    values: Array


class Square(NamedTuple):
    """scale x'Gx, where x is the variable at those positions."""

    variable: Any
    positions: Array
    gram: Gram
    scale: float


@dataclass
class Coefficients:
    constants: Array
    linear: list[Linear] = field(default_factory=list)
    pairs: list[Pairs] = field(default_factory=list)
    squares: list[Square] = field(default_factory=list)


def coefficients_of(node: Node, scope: Scope, may_be_quadratic: bool) -> Coefficients:
    """One row for each live point of the scope. Raises NotQuadratic if the degree is too high."""
    found = Coefficients(np.zeros(scope.count()))
    try:
        for term in Expander(symbolic=True).terms(node, scope):
            if len(term.variables) == 2 and not may_be_quadratic:
                raise NotQuadratic
            term = term if scope.live is None else term.scaled(scope.live)
            (_add_constant, _add_linear, _add_quadratic)[len(term.variables)](term, scope, found)
    except TooLarge as large:
        raise node.error(
            f"this has {large.entries:,} coefficients, past the limit of {limits.TABLE_ENTRIES:,}"
        ) from None
    return found


def _summed(factors: list[Value], shape: tuple[int, ...], kept: set[int]) -> Array:
    return contract(factors, shape, kept, limits.TABLE_ENTRIES)


def _row_axes(term: Term, scope: Scope) -> set[int]:
    return set(range(len(term.shape) - len(scope.shape), len(term.shape)))


def _add_constant(term: Term, scope: Scope, found: Coefficients) -> None:
    total = _summed(term.factors, term.shape, _row_axes(term, scope))
    found.constants += scope.flat(total[(0,) * (len(term.shape) - len(scope.shape))])


def nonzeros(values: Array, *indices: Value) -> list[Array]:
    """The values that aren't zero, and each index array at them. The order is that of nested loops."""
    if (size := np.broadcast(values, *indices).size) > limits.TABLE_ENTRIES:
        raise TooLarge(size)
    values, *grids = (grid.T for grid in np.broadcast_arrays(values, *indices))
    kept = values != 0
    return [grid[kept] for grid in (values, *grids)]


def _add_linear(term: Term, scope: Scope, found: Coefficients) -> None:
    (variable, positions), depth = term.variables[0], len(term.shape)
    total = _summed(term.factors, term.shape, _row_axes(term, scope) | axes_of(padded(positions, depth)))
    values, rows, positions = nonzeros(total, scope.numbers(), positions)
    found.linear.append(Linear(variable, rows, positions, values))


def _add_quadratic(term: Term, scope: Scope, found: Coefficients) -> None:
    (first, left), (second, right) = ((variable, padded(spots, len(term.shape))) for variable, spots in term.variables)
    down, across = sorted(axes_of(left)), sorted(axes_of(right))
    is_form = (
        first is second
        and down
        and not set(down) & set(across)
        and np.array_equal(left.ravel(), right.ravel())
        and left.min() >= 0
    )
    if is_form and (square := _factored(term, down, across)):
        found.squares.append(Square(first, left.ravel(), *square))
        return
    total = _summed(term.factors, term.shape, {*down, *across})
    if is_form:
        matrix = arranged(np.broadcast_to(total, np.broadcast_shapes(left.shape, right.shape)), down, across)
        found.squares.append(Square(first, left.ravel(), Gram(matrix=matrix), 1.0))
    else:
        values, left, right = nonzeros(total, left, right)
        found.pairs.append(Pairs(first, left, second, right, values))


def _factored(term: Term, down: list[int], across: list[int]) -> tuple[Gram, float] | None:
    """F and a scale, if the coefficients are a multiple of F F'."""
    factors = [padded(factor, len(term.shape)) for factor in term.factors]
    left, right = ([factor for factor in factors if axes_of(factor) & set(side)] for side in (down, across))
    rest = [factor for factor in factors if not axes_of(factor) & {*down, *across}]
    left_axes, right_axes = (set(side).union(*map(axes_of, group)) for side, group in ((down, left), (across, right)))
    shared = sorted(left_axes & right_axes)
    if set(shared) & {*down, *across} or any(axes_of(factor) & (left_axes ^ right_axes) for factor in rest):
        return None

    def matrix(group: list[Array], axes: set[int], rows: list[int]) -> Array:
        shape = tuple(length if axis in axes else 1 for axis, length in enumerate(term.shape))
        kept = tuple(length if axis in (*rows, *shared) else 1 for axis, length in enumerate(shape))
        return arranged(np.broadcast_to(_summed(group, shape, {*rows, *shared}), kept), rows, shared)

    first, second = matrix(left, left_axes, down), matrix(right, right_axes, across)
    weights = matrix(rest, set(range(len(term.shape))) - (left_axes ^ right_axes), [])[0]
    if not np.array_equal(first, second):
        largest = np.argmax(np.abs(first))
        ratio = second.flat[largest] / first.flat[largest]
        if not np.allclose(second, ratio * first, rtol=1e-14, atol=0):
            return None
        weights = weights * ratio
    sign = 1.0 if weights.max() > 0 else -1.0
    if np.any(sign * weights < 0):
        return None
    # One common weight stays outside the factor, which then holds the data exactly as it was given.
    common = np.abs(weights).max() or 1.0
    return Gram(factor=first * np.sqrt(sign * weights / common)), float(sign * common)
