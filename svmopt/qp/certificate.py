"""Proof that a point solves a convex QP, from the problem's own matrices and no solver's word.

For any row duals y and any t, the Lagrangian with |Fx|^2/2 replaced by its tangent t.Fx - |t|^2/2 lies below
the objective. The gap is the distance from the objective at x down to that function's least value.
"""

from dataclasses import dataclass

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.problem import QP, Point, reduced_costs
from svmopt.qp.sparse import Sparse

GAP_TOLERANCE = 1e-7
ROUNDING = 2e-14


@dataclass(frozen=True)
class Certificate:
    """The relative gap, and the worst residuals relative to the terms that they are sums of."""

    gap: float
    primal_residual: float
    dual_residual: float

    def holds(self, residual_tolerance: float) -> bool:
        residuals = (self.primal_residual, self.dual_residual)
        return self.gap <= GAP_TOLERANCE and all(residual <= residual_tolerance for residual in residuals)


def certify(qp: QP, point: Point) -> Certificate:
    x, hessian = point.x, qp.hessian
    slopes = reduced_costs(qp, point)
    curved_terms = hessian.unfactored_magnitude(x)
    terms = np.abs(qp.cost) + curved_terms + abs(hessian.factor).T @ np.abs(point.projected)
    terms += _term_sizes(qp.matrix.T, point.duals, np.inf, np.abs(qp.cost))
    curvature = hessian.sparse.diagonal() if hessian.is_diagonal_plus_factor else np.zeros(len(x))
    column_gap, unabsorbed = _descent_left(slopes, x, qp.lower, qp.upper, curvature, ROUNDING * terms)

    duals = point.duals
    leaned_on = np.where(duals > 0, qp.row_lower, qp.row_upper)
    row_gap = np.abs(duals[duals != 0]) @ np.abs(qp.matrix @ x - leaned_on)[duals != 0]
    mismatch = hessian.factor @ x - point.projected

    # An optimum of zero has no size of its own, so its terms lend it one.
    term_size = abs(qp.constant) + np.abs(qp.cost) @ np.abs(x)
    size = max(abs(qp.objective(x)), 1e-6 * term_size, 1e-40)
    gap = (column_gap + row_gap + mismatch @ mismatch / 2) / size
    return Certificate(float(gap), primal_residual(qp, x), _worst_ratio(unabsorbed, terms))


def primal_residual(qp: QP, x: Array) -> float:
    if not np.all((qp.lower <= x) & (x <= qp.upper)):
        return np.inf
    activity = qp.matrix @ x
    violation = np.maximum(qp.row_lower - activity, activity - qp.row_upper).clip(min=0)
    reach, sides = np.maximum(-qp.lower, qp.upper), np.where(activity < qp.row_lower, qp.row_lower, qp.row_upper)
    return _worst_ratio(violation, _term_sizes(qp.matrix, x, reach, np.abs(sides)))


def _term_sizes(matrix: Sparse, vector: Array, reach: Array | float, constants: Array) -> Array:
    """|A| |v|. Entries that should be zero hold noise from the largest, so they count for a little.

    That little is never more than an entry's own `reach`, nor far more than a sum's constant term, if it has one.
    """
    sizes, matrix = np.abs(vector), abs(matrix)
    noise = matrix @ np.minimum(np.full(len(sizes), 1e-6 * sizes.max(initial=0)), reach)
    return matrix @ sizes + np.minimum(noise, np.where(constants > 0, 1e4 * constants, np.inf))


def _descent_left(
    slopes: Array, x: Array, lower: Array, upper: Array, curvature: Array, noise: Array
) -> tuple[float, Array]:
    """How far the Lagrangian can still fall along each variable, and the slopes that nothing stops."""
    steepness = np.abs(slopes)
    room = np.where(slopes > 0, x - lower, upper - x)
    room = np.minimum(room, np.divide(steepness, curvature, out=np.full(len(x), np.inf), where=curvature > 0))
    endless = np.isinf(room)
    # A slope that is only rounding error has no sign, and can't be charged for the whole width of the box.
    room = np.where(endless | (steepness <= noise), np.minimum(room, np.abs(x)), room)
    return float(room @ (steepness - curvature * room / 2)), np.where(endless, steepness, 0)


def _worst_ratio(residuals: Array, terms: Array) -> float:
    return float(np.max(residuals / np.maximum(terms, 1e-300), initial=0))
