"""The problem, a point in it, and a solver's answer."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import inf, nan
from time import perf_counter

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.hessian import Hessian
from svmopt.qp.sparse import Sparse


@dataclass(frozen=True)
class QP:
    """minimise constant + cost.x + x.Hx / 2, with row_lower <= Ax <= row_upper and lower <= x <= upper."""

    hessian: Hessian
    cost: Array
    constant: float
    matrix: Sparse
    row_lower: Array
    row_upper: Array
    lower: Array
    upper: Array
    integer: Array

    def objective(self, x: Array) -> float:
        projected = self.hessian.factor @ x
        curved = x @ self.hessian.unfactored_times(x) + projected @ projected
        return float(self.constant + self.cost @ x + curved / 2)


@dataclass(frozen=True)
class Point:
    """x, the rows' duals d(objective)/d(right-hand side), and the solver's own value of F x.

    F x can be a sum whose terms cancel to nothing, so a solver often knows it better than x shows it.
    """

    x: Array
    duals: Array
    projected: Array


class Status(StrEnum):
    OPTIMAL = "optimal"
    LOCAL = "locally-optimal"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    NONCONVEX = "non-convex"
    LIMIT = "limit-reached"
    NOT_CONVERGED = "not-converged"
    UNCERTIFIED = "uncertified"
    FAILED = "failed"

    @property
    def solved(self) -> bool:
        return self in (Status.OPTIMAL, Status.LOCAL)


@dataclass(frozen=True)
class Answer:
    """What a solver claims. Nothing in it is trusted until it is certified."""

    status: Status
    point: Point | None = None
    iterations: int = 0
    message: str = ""
    integer_bound: float = -inf


@dataclass(frozen=True)
class Solution:
    """An answer with our own verdict. `gap` is the relative duality gap."""

    status: Status
    solver: str
    point: Point | None = None
    objective: float = nan
    gap: float = nan
    iterations: int = 0
    message: str = ""


@dataclass(frozen=True)
class Settings:
    """Options passed through to a solver, and the time that it has, counted from now."""

    options: dict[str, str] = field(default_factory=dict)
    time_limit: float = inf
    has_fallback: bool = False
    started: float = field(default_factory=perf_counter)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.time_limit - (perf_counter() - self.started))


def is_on(x: Array, bounds: Array) -> Array:
    """Up to rounding, since a variable that the rows determine can miss a bound that it also leans on."""
    return np.abs(x - bounds) <= 1e-10 * (1 + np.abs(x))


def reduced_costs(qp: QP, point: Point) -> Array:
    gradient = qp.cost + qp.hessian.unfactored_times(point.x) + qp.hessian.factor.T @ point.projected
    return np.asarray(gradient - qp.matrix.T @ point.duals)


def solve_line(solver: str, status: Status, objective: float, message: str) -> str:
    """The line that AMPL prints after a solve, with a ten-digit objective."""
    name = {"highs": "HiGHS", "clarabel": "Clarabel", "ipopt": "Ipopt"}.get(solver, solver)
    outcome = {
        Status.OPTIMAL: "optimal solution",
        Status.LOCAL: "locally optimal solution",
        Status.INFEASIBLE: "infeasible problem",
        Status.UNBOUNDED: "unbounded problem",
        Status.NONCONVEX: "non-convex problem",
    }.get(status, status.replace("-", " "))
    has_objective = objective == objective and status not in (Status.UNCERTIFIED, Status.LIMIT)
    return f"{name}: {outcome}" + f"; objective {objective:.10g}" * has_objective + f" ({message})" * bool(message)
