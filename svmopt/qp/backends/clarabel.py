"""Clarabel: a conic interior-point solver."""

import numpy as np

from svmopt.errors import InputError
from svmopt.qp.backends.options import typed
from svmopt.qp.presolve import Lifted
from svmopt.qp.problem import QP, Answer, Settings, Status

_STATUSES = {
    "Solved": Status.OPTIMAL,
    "AlmostSolved": Status.OPTIMAL,
    "PrimalInfeasible": Status.INFEASIBLE,
    "AlmostPrimalInfeasible": Status.INFEASIBLE,
    "DualInfeasible": Status.UNBOUNDED,
    "AlmostDualInfeasible": Status.UNBOUNDED,
    "MaxIterations": Status.LIMIT,
    "MaxTime": Status.LIMIT,
}


def version() -> str:
    import clarabel

    return f"Clarabel {clarabel.__version__}"


def solve(qp: QP, settings: Settings) -> Answer:
    import clarabel
    from scipy import sparse

    lifted = Lifted(qp)
    qp = lifted.qp
    rows = sparse.vstack([qp.matrix.to_scipy(), sparse.identity(len(qp.cost))], format="csr")
    lower, upper = np.concatenate([qp.row_lower, qp.lower]), np.concatenate([qp.row_upper, qp.upper])
    # Clarabel's form is A x + s = b, with s = 0 on the equalities and s >= 0 on the rest.
    equal = lower == upper
    groups = [np.flatnonzero(mask) for mask in (equal, np.isfinite(upper) & ~equal, np.isfinite(lower) & ~equal)]
    picked, signs = np.concatenate(groups), np.repeat([1.0, 1.0, -1.0], [len(group) for group in groups])
    matrix = (sparse.diags(signs) @ rows[picked]).tocsc()
    rhs = np.where(signs > 0, upper[picked], -lower[picked])
    cones = [clarabel.ZeroConeT(len(groups[0])), clarabel.NonnegativeConeT(len(picked) - len(groups[0]))]

    chosen = clarabel.DefaultSettings()
    chosen.verbose, chosen.time_limit = False, settings.seconds_left
    chosen.tol_gap_abs, chosen.tol_gap_rel, chosen.tol_feas = 1e-14, 1e-10, 1e-10
    hessian = sparse.triu(qp.hessian.sparse.to_scipy(), format="csc")
    try:
        for name, text in settings.options.items():
            setattr(chosen, name, typed(text))
        solver = clarabel.DefaultSolver(hessian, qp.cost, matrix, rhs, cones, chosen)
    except Exception as error:  # Clarabel reports a bad setting as a plain Exception.
        raise InputError(f"Clarabel rejects an option: {error}") from None
    result = solver.solve()

    duals = np.bincount(picked, -signs * np.array(result.z), minlength=len(lower))
    point = lifted.restore(np.array(result.x), duals)
    return Answer(_STATUSES.get(str(result.status), Status.FAILED), point, result.iterations, str(result.status))
