"""Telling an infeasible problem from an unbounded one, and both from a solver that merely failed."""

from dataclasses import replace

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.backends import highs
from svmopt.qp.certificate import primal_residual
from svmopt.qp.hessian import Hessian
from svmopt.qp.problem import QP, Settings, Status
from svmopt.qp.sparse import Sparse


def diagnose(qp: QP, settings: Settings) -> Status | None:
    """INFEASIBLE or UNBOUNDED where a linear program shows it, else None."""
    size = len(qp.cost)
    settings = replace(settings, options={})
    feasibility = replace(qp, hessian=Hessian.zero(size), cost=np.zeros(size), constant=0.0)
    status = highs.solve(feasibility, settings).status
    if status is not Status.OPTIMAL:
        is_seen_whole = np.all(np.abs(qp.matrix.values) > highs.SMALLEST_ENTRY)
        return Status.INFEASIBLE if status is Status.INFEASIBLE and is_seen_whole else None
    if np.all(np.isfinite(qp.lower) & np.isfinite(qp.upper)):
        return None
    rays = _rays(replace(feasibility, cost=qp.cost * highs.cost_scale(qp.cost)), qp.hessian)
    point = highs.solve(rays, settings).point
    if point is None:
        return None
    ray = point.x.clip(rays.lower, rays.upper)
    descends = qp.cost @ ray < -1e-7 * (np.abs(qp.cost) @ np.abs(ray))
    return Status.UNBOUNDED if descends and primal_residual(rays, ray) <= 1e-11 else None


def _rays(linear: QP, hessian: Hessian) -> QP:
    """The directions that stay feasible for ever and meet no curvature, cut to a unit box."""
    pieces, height = [], 0
    for block in (linear.matrix, hessian.unfactored_sparse(), hessian.factor):
        # Each row is scaled to its largest entry, since a solver takes tiny entries for zeros.
        largest = np.zeros(block.shape[0])
        np.maximum.at(largest, block.rows, np.abs(block.values))
        pieces.append((height + block.rows, block.columns, block.values / largest[block.rows]))
        height += block.shape[0]

    def cone(bounds: Array) -> Array:
        return np.pad(np.where(np.isfinite(bounds), 0, bounds), (0, height - len(bounds)))

    return replace(
        linear,
        matrix=Sparse.summed(pieces, (height, len(linear.cost))),
        row_lower=cone(linear.row_lower),
        row_upper=cone(linear.row_upper),
        lower=np.where(np.isfinite(linear.lower), 0.0, -1.0),
        upper=np.where(np.isfinite(linear.upper), 0.0, 1.0),
        integer=np.zeros(len(linear.cost), bool),
    )
