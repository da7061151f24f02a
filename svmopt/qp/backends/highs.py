"""HiGHS: simplex for LPs, branch and cut for integer LPs, and an active-set method for QPs."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.qp.presolve import Lifted
from svmopt.qp.problem import QP, Answer, Settings, Status
from svmopt.qp.sparse import Sparse

SMALLEST_ENTRY = 1e-12

_STATUSES = {
    "kOptimal": Status.OPTIMAL,
    "kInfeasible": Status.INFEASIBLE,
    "kUnbounded": Status.UNBOUNDED,
    "kUnboundedOrInfeasible": Status.UNBOUNDED,
    "kTimeLimit": Status.LIMIT,
    "kIterationLimit": Status.LIMIT,
    "kSolutionLimit": Status.LIMIT,
}


def version() -> str:
    import highspy

    return f"HiGHS {highspy.Highs().version()}"


def solve(qp: QP, settings: Settings) -> Answer:
    import highspy

    scale = cost_scale(qp.cost) if qp.integer.any() else 1.0
    lifted = Lifted(replace(qp, cost=scale * qp.cost, constant=scale * qp.constant))
    highs = highspy.Highs()
    size = sum(lifted.qp.matrix.shape)
    defaults = {
        "output_flag": False,
        "time_limit": settings.seconds_left,
        # The active set can cycle for ever on ordinary inputs.
        "qp_iteration_limit": (5 if settings.has_fallback else 50) * size + 100,
        "qp_regularization_value": 0.0,
        "mip_rel_gap": 1e-8,
        "mip_abs_gap": 0.0,
        "small_matrix_value": SMALLEST_ENTRY,
    }
    for name, value in defaults.items():
        highs.setOptionValue(name, value)
    if "threads" in settings.options:
        highspy.Highs.resetGlobalScheduler(True)  # The count is fixed at a process's first solve.
    for name, text in settings.options.items():
        if highs.setOptionValue(name, text) == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS rejects the option {name}={text}")
    if highs.passModel(_model(lifted.qp, highspy)) == highspy.HighsStatus.kError:
        return Answer(Status.FAILED, message="HiGHS rejects coefficients of this size")
    if qp.integer.any():
        highs.HandleKeyboardInterrupt = True
    highs.solve()

    outcome, info, solution = highs.getModelStatus(), highs.getInfo(), highs.getSolution()
    point = None
    if solution.value_valid:
        duals = np.array(solution.row_dual) if solution.dual_valid else np.zeros(lifted.qp.matrix.shape[0])
        point = lifted.restore(np.array(solution.col_value), duals)
    counts = (info.simplex_iteration_count, info.qp_iteration_count, info.ipm_iteration_count)
    status = _STATUSES.get(outcome.name, Status.FAILED)
    return Answer(status, point, max(0, *counts), highs.modelStatusToString(outcome), info.mip_dual_bound / scale)


def cost_scale(cost: Array) -> float:
    """Its tolerances are absolute, so it would take small costs for zeros."""
    sizes = np.abs(cost[cost != 0])
    return float(2 ** np.round(-np.log2(max(sizes.min(), sizes.max() / 1e12)))) if len(sizes) else 1.0


def _model(qp: QP, highspy: Any) -> Any:
    model = highspy.HighsModel()
    lp = model.lp_
    lp.num_row_, lp.num_col_ = qp.matrix.shape
    lp.col_cost_, lp.offset_ = qp.cost, qp.constant
    lp.col_lower_, lp.col_upper_ = qp.lower, qp.upper
    lp.row_lower_, lp.row_upper_ = qp.row_lower, qp.row_upper
    lp.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    _fill(lp.a_matrix_, qp.matrix)
    if qp.integer.any():
        kinds = (highspy.HighsVarType.kContinuous, highspy.HighsVarType.kInteger)
        lp.integrality_ = [kinds[is_integer] for is_integer in qp.integer.tolist()]
    if not qp.hessian.is_zero:
        # HiGHS takes the lower triangle by columns, which is the upper triangle by rows.
        full = qp.hessian.sparse
        upper = full.rows <= full.columns
        model.hessian_.dim_ = len(qp.cost)
        _fill(model.hessian_, Sparse(full.rows[upper], full.columns[upper], full.values[upper], full.shape))
    return model


def _fill(target: Any, matrix: Sparse) -> None:
    target.start_, target.index_ = matrix.row_starts().tolist(), matrix.columns.tolist()
    target.value_ = matrix.values.tolist()
