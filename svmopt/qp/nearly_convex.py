"""A QP that misses convexity only because its matrix was rounded, as a kernel saved with six decimals does."""

from collections.abc import Callable
from dataclasses import replace
from math import nan

import numpy as np

from svmopt.qp.hessian import rounding_shift
from svmopt.qp.problem import QP, Solution, Status
from svmopt.qp.sparse import Sparse

_MOST_ROUNDS = 100
_LARGEST_UNLESS_DENSE = 3000


def solve_nearly_convex(qp: QP, solve_convex: Callable[[QP], Solution]) -> Solution:
    """The proximal point method: add the missing curvature around the last point, until the objective settles."""
    hessian, size = qp.hessian, len(qp.cost)
    is_boxed = np.isfinite(qp.upper - qp.lower).all() and not qp.integer.any()
    fits = hessian.dense is not None or size <= _LARGEST_UNLESS_DENSE
    if not (is_boxed and fits and (shift := rounding_shift(matrix := hessian.unfactored_dense()))):
        message = "the objective curves the wrong way, so no answer could be certified"
        return Solution(Status.NONCONVEX, "presolve", message=message)

    ridge, before = 1.5 * shift * matrix.diagonal(), np.inf
    # A little off centre, or it could sit on a saddle point.
    x = 1e-3 * np.minimum(qp.upper - qp.lower, 1) * np.random.default_rng(0).random(size)
    sparse = Sparse.summed([hessian.sparse.triplets, (np.arange(size), np.arange(size), ridge)], (size, size))
    for _ in range(_MOST_ROUNDS):
        solution = solve_convex(replace(qp, hessian=replace(hessian, sparse=sparse), cost=qp.cost - ridge * x))
        if not solution.status.solved or solution.point is None:
            return solution
        x = solution.point.x
        if before - (objective := qp.objective(x)) <= 1e-8 * abs(objective):
            message = "its matrix is not quite positive semidefinite, as happens to a rounded kernel"
            return replace(solution, status=Status.LOCAL, gap=nan, message=message)
        before = objective
    return replace(solution, status=Status.LIMIT, gap=nan, message="its matrix is not convex, and it did not settle")
