"""Any solver that Pyomo can reach, such as a user's CPLEX or Gurobi."""

import logging
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from svmopt.qp.backends.options import typed
from svmopt.qp.presolve import Lifted
from svmopt.qp.problem import QP, Answer, Settings, Status

_STATUSES = {
    "optimal": Status.OPTIMAL,
    "locallyOptimal": Status.OPTIMAL,
    "globallyOptimal": Status.OPTIMAL,
    "feasible": Status.UNCERTIFIED,
    "infeasible": Status.INFEASIBLE,
    "unbounded": Status.UNBOUNDED,
    "infeasibleOrUnbounded": Status.UNBOUNDED,
    "maxTimeLimit": Status.LIMIT,
    "maxIterations": Status.LIMIT,
    "maxEvaluations": Status.LIMIT,
}


@contextmanager
def quiet() -> Iterator[None]:
    """Pyomo logs to standard output what we report in our own words."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)


def reach(name: str) -> Any | None:
    """Pyomo's interface to the solver of that name or path, or None if there is none that can run."""
    from pyomo.environ import SolverFactory

    executable = shutil.which(name)
    if executable is None and f"{name}_direct" in SolverFactory:
        name = f"{name}_direct"  # The vendor's Python package, where there is no executable.
    if name == "svmopt" or (name not in SolverFactory and executable is None):
        return None
    with quiet():
        if name in SolverFactory:
            solver = SolverFactory(name)
        else:
            known = Path(name).stem.lower()
            solver = SolverFactory(known if known in SolverFactory else f"asl:{known}", executable=executable)
        return solver if solver.available(exception_flag=False) else None


def run(solver: Any, model: Any, settings: Settings) -> Answer:
    """Solve a Pyomo model, leaving whatever values the solver found in it."""
    limit = {"timelimit": math.ceil(settings.seconds_left)} if math.isfinite(settings.time_limit) else {}
    options = {name: typed(text) for name, text in settings.options.items()}
    with quiet():
        try:
            results = solver.solve(model, load_solutions=False, options=options, **limit)
            if len(results.solution):
                model.solutions.load_from(results)
        except Exception as error:  # Each of Pyomo's interfaces has its own ways to fail.
            return Answer(Status.FAILED, message=" ".join(str(error).split()))
    condition = str(results.solver.termination_condition)
    bound = results.problem.lower_bound
    bound = float(bound) if isinstance(bound, int | float) else -math.inf
    return Answer(_STATUSES.get(condition, Status.FAILED), message=condition, integer_bound=bound)


def solve(solver: Any, qp: QP, settings: Settings) -> Answer:
    lifted = Lifted(qp)
    model = _pyomo_model(lifted.qp)
    answer = run(solver, model, settings)
    if answer.status is not Status.OPTIMAL and all(variable.value is None for variable in model.x.values()):
        return answer
    x = np.array([variable.value or 0.0 for variable in model.x.values()])
    found = getattr(model, "dual", {})
    duals = np.array([found.get(row, 0.0) for row in model.rows.values()], float)
    return Answer(answer.status, lifted.restore(x, duals), 0, answer.message, answer.integer_bound)


def _pyomo_model(qp: QP) -> Any:
    import pyomo.environ as pyo

    def finite(*bounds: Any) -> tuple[float | None, ...]:
        return tuple(float(bound) if math.isfinite(bound) else None for bound in bounds)

    def combination(columns: Any, values: Any) -> Any:
        return pyo.quicksum(value * x[j] for j, value in zip(columns.tolist(), values.tolist()))

    def row(_: Any, i: int) -> Any:
        entries = slice(starts[i], starts[i + 1])
        body = combination(qp.matrix.columns[entries], qp.matrix.values[entries])
        lower, upper = finite(qp.row_lower[i], qp.row_upper[i])
        return body == lower if lower == upper else (lower, body, upper)

    model = pyo.ConcreteModel()
    model.x = x = pyo.Var(
        range(len(qp.cost)),
        bounds=lambda _, j: finite(qp.lower[j], qp.upper[j]),
        domain=lambda _, j: pyo.Integers if qp.integer[j] else pyo.Reals,
    )
    starts = qp.matrix.row_starts()
    model.rows = pyo.Constraint(range(qp.matrix.shape[0]), rule=row)
    hessian = qp.hessian.sparse
    splits = hessian.row_starts()[1:-1]
    hessian_rows = enumerate(zip(np.split(hessian.columns, splits), np.split(hessian.values / 2, splits)))
    curved = pyo.quicksum(x[i] * combination(*entries) for i, entries in hessian_rows if len(entries[0]))
    model.objective = pyo.Objective(expr=qp.constant + combination(np.arange(len(qp.cost)), qp.cost) + curved)
    if not qp.integer.any():
        model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    return model
