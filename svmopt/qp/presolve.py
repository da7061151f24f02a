"""Exact simplifications that every solver gets, each beside its inverse."""

from dataclasses import replace

import numpy as np

from svmopt.arrays import Array, difference
from svmopt.qp.hessian import Hessian
from svmopt.qp.problem import QP, Point, is_on, reduced_costs
from svmopt.qp.sparse import Sparse


def _single_entry_bounds(
    matrix: Sparse, row_lower: Array, row_upper: Array
) -> tuple[tuple[Array, ...], tuple[Array, Array]]:
    """The triplets of the rows with one entry, and the bounds that each puts on its variable."""
    rows, columns, values = (part[matrix.row_counts()[matrix.rows] == 1] for part in matrix.triplets)
    ends = row_lower[rows] / values, row_upper[rows] / values
    return (rows, columns, values), (np.where(values > 0, *ends) + 0.0, np.where(values < 0, *ends) + 0.0)


def _tightened(lower: Array, upper: Array, columns: Array, implied: tuple[Array, Array]) -> tuple[Array, Array]:
    lower, upper = lower.copy(), upper.copy()
    np.maximum.at(lower, columns, implied[0])
    np.minimum.at(upper, columns, implied[1])
    return lower, upper


def _unlimited(lower: Array, upper: Array) -> tuple[Array, Array]:
    """People write 1e20 or 1e30 for no bound, and solvers read it so."""
    return np.where(lower <= -1e20, -np.inf, lower), np.where(upper >= 1e20, np.inf, upper)


def _whole(lower: Array, upper: Array, integer: Array) -> tuple[Array, Array]:
    return np.where(integer, np.ceil(lower - 1e-9) + 0.0, lower), np.where(integer, np.floor(upper + 1e-9), upper)


def implied_bounds(qp: QP) -> tuple[Array, Array]:
    """The variables' bounds, including those that are written as constraints."""
    (_, columns, _), implied = _single_entry_bounds(qp.matrix, qp.row_lower, qp.row_upper)
    return _tightened(qp.lower, qp.upper, columns, implied)


def _repeated_equalities(matrix: Sparse, row_lower: Array, row_upper: Array) -> list[int]:
    starts = matrix.row_starts()
    first: dict[tuple[bytes, bytes, float], int] = {}

    def is_repeat(row: int) -> bool:
        own = slice(starts[row], starts[row + 1])
        return (
            first.setdefault((matrix.columns[own].tobytes(), matrix.values[own].tobytes(), row_lower[row]), row) < row
        )

    return list(filter(is_repeat, np.flatnonzero(row_lower == row_upper).tolist()))


class Presolved:
    """Rows with one entry become bounds; fixed variables and rows that say nothing new are taken out."""

    def __init__(self, original: QP) -> None:
        lower, upper = _whole(*_unlimited(original.lower, original.upper), original.integer)
        row_lower, row_upper = _unlimited(original.row_lower, original.row_upper)
        self._original = original = replace(
            original, lower=lower, upper=upper, row_lower=row_lower, row_upper=row_upper
        )
        self._kept = original.lower != original.upper
        self._fixed_x = np.where(self._kept, 0, original.lower)
        offset = original.matrix @ self._fixed_x
        row_lower, row_upper = difference(row_lower, offset), difference(row_upper, offset)
        matrix = original.matrix.select(None, self._kept)
        counts = matrix.row_counts()
        self._general = (counts > 1) & (np.isfinite(row_lower) | np.isfinite(row_upper))
        self._general[_repeated_equalities(matrix, row_lower, row_upper)] = False

        self._singles, self._implied = _single_entry_bounds(matrix, row_lower, row_upper)
        lower, upper = _tightened(
            original.lower[self._kept], original.upper[self._kept], self._singles[1], self._implied
        )
        lower, upper = _whole(lower, upper, original.integer[self._kept])

        slack = 1e-12 * (abs(original.matrix) @ np.abs(self._fixed_x))
        broken = (counts == 0) & ((row_lower > slack) | (row_upper < -slack))
        crossed = lower > upper + 1e-14 * np.abs(np.where(np.isfinite(upper), upper, 0))
        self.is_infeasible = bool(np.any(broken | (row_lower > row_upper)) or crossed.any())

        any_fixed = not self._kept.all()
        self.qp = QP(
            hessian=original.hessian.select(self._kept) if any_fixed else original.hessian,
            cost=(original.cost + original.hessian @ self._fixed_x)[self._kept] if any_fixed else original.cost,
            constant=original.objective(self._fixed_x) if any_fixed else original.constant,
            matrix=matrix.select(self._general),
            row_lower=row_lower[self._general],
            row_upper=row_upper[self._general],
            lower=np.minimum(lower, upper),
            upper=upper,
            integer=original.integer[self._kept],
        )

    def restore(self, point: Point) -> Point:
        original = self._original
        x, duals = self._fixed_x.copy(), np.zeros(len(self._general))
        x[self._kept], duals[self._general] = point.x, point.duals
        projected = original.hessian.factor @ self._fixed_x
        keeps_factor = len(projected) == len(point.projected)
        restored = Point(x, duals, projected + point.projected if keeps_factor else original.hessian.factor @ x)

        # A bound's reduced cost is the dual of the first row that implied that bound.
        rows, columns, values = self._singles
        slopes = reduced_costs(original, restored)[self._kept][columns]
        holding = np.flatnonzero(is_on(point.x[columns], np.where(slopes > 0, *self._implied)))
        first = holding[np.unique(columns[holding], return_index=True)[1]]
        if not original.integer.any():
            duals[rows[first]] = slopes[first] / values[first]
        return restored


class Lifted:
    """The factor as extra variables t = F x, so that a general solver never sees F'F."""

    def __init__(self, original: QP) -> None:
        self._rows, self._columns = rows, columns = original.matrix.shape
        factor = original.hessian.factor
        rank = factor.shape[0]
        new, size = np.arange(rank), columns + rank

        def extended(values: Array, fill: float) -> Array:
            return np.concatenate([values, np.full(rank, fill, values.dtype)])

        curvature = [original.hessian.unfactored_sparse().triplets, (columns + new, columns + new, 1.0)]
        links = [(rows + factor.rows, factor.columns, factor.values), (rows + new, columns + new, -1.0)]
        self.qp = replace(
            original,
            hessian=Hessian(Sparse.summed(curvature, (size, size)), Sparse.summed([], (0, size))),
            cost=extended(original.cost, 0),
            matrix=Sparse.summed([original.matrix.triplets, *links], (rows + rank, size)),
            row_lower=extended(original.row_lower, 0),
            row_upper=extended(original.row_upper, 0),
            lower=extended(original.lower, -np.inf),
            upper=extended(original.upper, np.inf),
            integer=extended(original.integer, False),
        )

    def restore(self, x: Array, duals: Array) -> Point:
        return Point(x[: self._columns], duals[: self._rows], x[self._columns :])
