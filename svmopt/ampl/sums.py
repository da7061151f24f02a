"""The values of iterated sums and other reductions, and of piecewise-linear terms."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import prod

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.contraction import contract, padded
from svmopt.ampl.evaluate import everywhere, number, plain, pointwise, truth, value
from svmopt.ampl.scope import CHUNK_ENTRIES, Scope, TooLarge, Value, as_value
from svmopt.ampl.sets import extend, listable
from svmopt.ampl.terms import WORTH_FACTORING, Expander
from svmopt.arrays import Array

_OPERATIONS: dict[str, tuple[np.ufunc, Value]] = {
    "sum": (np.add, 0.0),
    "prod": (np.multiply, 1.0),
    "min": (np.minimum, np.inf),
    "max": (np.maximum, -np.inf),
    "exists": (np.logical_or, False),
    "forall": (np.logical_and, True),
}


def _in_pieces(compute: Callable[[Scope], Value], operator: str, inner: Scope, axes: int) -> Value:
    """Cut the reduction's own axes while that can help; otherwise leave it to the loop outside."""
    operation, identity = _OPERATIONS[operator]
    if inner.is_dead:
        return identity
    try:
        return compute(inner)
    except TooLarge as large:
        entries, own = large.entries, prod(inner.shape[:axes])
        if own == 1 or entries > own * CHUNK_ENTRIES or prod(inner.shape[axes:]) > max(CHUNK_ENTRIES, entries - 1):
            raise
    return reduce(operation, (_in_pieces(compute, operator, piece, axes) for _, piece in inner.pieces(axes, entries)))


def _reduced(operator: str, body: ast.Node, inner: Scope, axes: int) -> Value:
    operation, identity = _OPERATIONS[operator]
    found = (truth if isinstance(identity, bool) else number)(body, inner)
    if inner.live is not None:
        inner.check_size(inner.live, found)
        found = np.where(inner.live, found, identity)
    grid = padded(found, len(inner.shape))
    if grid.shape[:axes] != inner.shape[:axes]:
        grid = np.broadcast_to(grid, inner.shape[:axes] + grid.shape[axes:])
    return operation.reduce(grid, tuple(range(axes)))


@value.register(ast.Reduction)
def _reduction(node: ast.Reduction, scope: Scope) -> Value:
    axes = len(node.indexing.entries)
    inner = extend(scope, node.indexing)
    return as_value(
        _in_pieces(lambda piece: _reduced(node.operator, node.body, piece, axes), node.operator, inner, axes)
    )


@value.register(ast.IteratedSum)
def _sum(node: ast.IteratedSum, scope: Scope) -> Value:
    axes, depth = len(node.indexing.entries), len(scope.shape)

    def total(inner: Scope) -> Value:
        if inner.size < WORTH_FACTORING and not (inner.size > 100 and node.is_nested):
            return _reduced("sum", node.body, inner, axes)
        found = 0.0
        for term in Expander(symbolic=False).summed(node, scope, inner):
            extra = len(term.shape) - depth
            part = contract(term.factors, term.shape, range(extra, extra + depth))
            scope.check_size(found, part[(0,) * extra])
            found = found + part[(0,) * extra]
        return found

    return as_value(_in_pieces(total, "sum", extend(scope, node.indexing), axes))


def listed_values(items: list[ast.Node], scope: Scope) -> list[Value]:
    """The values of an argument list at a single point, with its iterated items written out."""
    found = []
    for item in items:
        if not isinstance(item, ast.Iterated):
            found.append(plain(item, scope))
        else:
            found += [one for row in listed_rows(item.indexing, item.items, scope) for one in row]
    return found


def listed_rows(indexing: ast.Indexing | None, items: list[ast.Node], scope: Scope) -> Iterable[Sequence[Value]]:
    """`listed_values` for each member of an indexing."""
    if indexing is None:
        return [listed_values(items, scope)]
    inner = listable(extend(scope, indexing), indexing)
    if not items or any(isinstance(item, ast.Iterated) for item in items):
        return (listed_values(items, point) for point in inner.points(indexing.key))
    return zip(*(inner.flat(everywhere(item, inner, plain)).tolist() for item in items))


def pieces_of(node: ast.Piecewise, point: Scope) -> tuple[float, Array, Array]:
    """Up to a constant, the function is slope x + sum(rises max(x - breakpoints, 0))."""
    lists = [listed_values(items, point) for items in (node.breakpoints, node.slopes)]
    if any(isinstance(item, str) for items in lists for item in items):
        raise node.error("breakpoints and slopes must be numbers")
    breakpoints, slopes = np.array(lists[0], float), np.array(lists[1], float)
    if len(slopes) != len(breakpoints) + 1 or np.any(np.diff(breakpoints) < 0):
        raise node.error("the breakpoints must not decrease, and there must be one more slope than there are of them")
    passed, is_real = int(np.sum(breakpoints == -np.inf)), np.isfinite(breakpoints)
    return float(slopes[passed]), breakpoints[is_real], np.diff(slopes)[is_real]


def piecewise_value(pieces: tuple[float, Array, Array], x: float) -> float:
    slope, breakpoints, rises = pieces
    return float(slope * x + rises @ np.maximum(x - breakpoints, 0))


@value.register(ast.Piecewise)
def _piecewise(node: ast.Piecewise, scope: Scope) -> Value:
    names = [name for name in node.dummies if name in scope.bindings]

    def one(x: float, zero: float, *dummies: Value) -> float:
        pieces = pieces_of(node, scope.at_one_point(dict(zip(names, dummies))))
        return piecewise_value(pieces, x) - piecewise_value(pieces, zero)

    arguments = [number(node.argument, scope), number(node.zero, scope), *(scope.bindings[name] for name in names)]
    return pointwise(one, arguments, scope, node, "the piecewise term")
