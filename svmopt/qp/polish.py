"""Turning a solver's nearly optimal point into a certified one."""

from collections.abc import Iterator

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.certificate import Certificate, certify
from svmopt.qp.native.reductions import Reduction
from svmopt.qp.native.solve import polish_box
from svmopt.qp.problem import QP, Point

# With features near 1e9, a point that misses an equality by 1e-9 can be far from the optimum. So where the
# crossover can take residuals down to rounding error, nothing less will do.
_POLISHED_RESIDUAL = 1e-12
_GENERAL_RESIDUAL = 1e-8


def polish(qp: QP, point: Point, reduction: Reduction | None, is_exact: bool) -> tuple[Point, Certificate, bool]:
    """The first candidate that the certificate accepts, or else the one with the least gap."""
    tolerance = _GENERAL_RESIDUAL if reduction is None else _POLISHED_RESIDUAL
    rejected = []
    with np.errstate(all="ignore"):
        for candidate in _candidates(qp, point, reduction, is_exact):
            candidate = _within_bounds(qp, candidate)
            certificate = certify(qp, candidate)
            if certificate.holds(tolerance):
                return candidate, certificate, True
            rejected.append((candidate, certificate, False))
    return min(rejected, key=lambda entry: entry[1].gap)


def _candidates(qp: QP, point: Point, reduction: Reduction | None, is_exact: bool) -> Iterator[Point]:
    if is_exact:
        yield point
    if reduction and (exact := polish_box(reduction.box, reduction.convert(point))):
        yield reduction.restore(exact)
    for nearness in (1e-7, 1e-10, 1e-13):
        yield Point(_snapped(point.x, qp.lower, qp.upper, nearness), point.duals, point.projected)
    yield point


def _snapped(x: Array, lower: Array, upper: Array, nearness: float) -> Array:
    near = nearness * np.abs(x).max(initial=0)
    return np.where(x - lower <= near, lower, np.where(upper - x <= near, upper, x))


def _within_bounds(qp: QP, point: Point) -> Point:
    least, most = np.where(np.isinf(qp.row_upper), 0, -np.inf), np.where(np.isinf(qp.row_lower), 0, np.inf)
    return Point(point.x.clip(qp.lower, qp.upper) + 0.0, point.duals.clip(least, most) + 0.0, point.projected)
