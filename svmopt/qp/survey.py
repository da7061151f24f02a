"""Trying each solver on a tiny problem, to tell the installed from the missing and the broken."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmopt.qp import solvers
from svmopt.qp.hessian import Hessian
from svmopt.qp.problem import QP, Settings
from svmopt.qp.solve import solve_qp
from svmopt.qp.sparse import Sparse

_COMMERCIAL = ("cplex", "gurobi")


class Entry(NamedTuple):
    solver: str
    state: str
    detail: str


def survey() -> Iterator[Entry]:
    for name in (*solvers.BUILT_IN, *_COMMERCIAL):
        built_in = solvers.BUILT_IN.get(name)
        remedy = built_in.how_to_get if built_in else "put its executable on PATH, or install its Python package"
        if not solvers.is_reachable(name):
            yield Entry(name, "missing", remedy)
            continue
        try:
            detail = built_in.version() if built_in else "through Pyomo"
            solution = solve_qp(_tiny_problem(), name, Settings(time_limit=20))
        except Exception as error:  # A broken library can fail in any way, and saying so is the job here.
            yield Entry(name, "broken", f"{' '.join(str(error).split())[:200]}; {remedy}")
            continue
        works = solution.status.solved
        yield Entry(name, "installed", detail) if works else Entry(name, "broken", f"{solution.message}; {remedy}")


def _tiny_problem() -> QP:
    """min |x|^2/2 with x1 + x2 >= 1."""
    hessian, free = Hessian(Sparse.of(np.eye(2)), Sparse.summed([], (0, 2))), np.full(2, np.inf)
    return QP(
        hessian, np.zeros(2), 0.0, Sparse.of(np.ones((1, 2))), np.ones(1), free[:1], -free, free, np.zeros(2, bool)
    )
