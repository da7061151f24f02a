"""Models that aren't QPs go whole to a nonlinear solver, whose answer is at best a local optimum."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.core import Suffix, Var, value

from svmopt.errors import InputError
from svmopt.modeling.extract import active_constraints, active_objective, range_of
from svmopt.qp import solvers
from svmopt.qp.backends import external, ipopt
from svmopt.qp.problem import Answer, Point, Settings, Solution, Status


def solve_nonlinear(model: Any, solver: str, settings: Settings) -> Solution:
    """Leaves the values in the model. The point's duals are in the order of its active constraints."""
    name = "ipopt" if solver == "auto" else solver
    if name in solvers.BUILT_IN and name != "ipopt":
        raise InputError(f"{name} cannot solve this model, which is not a quadratic program; try ipopt")
    solvers.backend(name)
    variables, constraints = list(model.component_data_objects(Var)), active_constraints(model)
    answer, duals = _run(model, name, settings)
    if answer.status in (Status.FAILED, Status.INFEASIBLE):
        # At the usual start, all zeros, a norm has no derivative, and a square has no slope to follow.
        for variable, start in zip(variables, np.random.default_rng(0).uniform(0.5, 1, len(variables)).tolist()):
            if not (variable.fixed or variable.value):
                variable.set_value(start, skip_validation=True)
        answer, duals = _run(model, name, settings)
    solution = Solution(answer.status, name, iterations=answer.iterations, message=answer.message)
    if answer.status in (Status.INFEASIBLE, Status.UNBOUNDED):
        return replace(solution, message="as far as a local search can tell")
    if answer.status is not Status.OPTIMAL:
        return solution
    for variable in variables:
        if not variable.fixed:
            lower, upper, is_integer = range_of(variable)
            found = min(max(variable.value or 0.0, lower), upper)
            variable.set_value(round(found) if is_integer else found, skip_validation=True)
    goal = active_objective(model)
    x = np.array([variable.value for variable in variables], float)
    point = Point(x, np.array([duals.get(id(row), 0.0) for row in constraints], float), np.zeros(0))
    solution = replace(solution, point=point, objective=0.0 if goal is None else value(goal))
    for row in constraints:
        if min(row.lslack(), row.uslack()) < -1e-6 * (1 + abs(value(row.body))):
            return replace(solution, status=Status.UNCERTIFIED, message=f"its answer breaks {row.name}")
    return replace(solution, status=Status.LOCAL, message="")


def _run(model: Any, name: str, settings: Settings) -> tuple[Answer, dict[int, float]]:
    if name != "ipopt":
        return _through_pyomo(model, external.reach(name), settings)
    has_integers = any(x.is_integer() and not x.fixed for x in model.component_data_objects(Var))
    if solver := ipopt.through_pyomo(settings, has_integers):
        return _through_pyomo(model, solver, ipopt.with_defaults(settings))
    return _in_process(model, settings)


def _through_pyomo(model: Any, solver: Any, settings: Settings) -> tuple[Answer, dict[int, float]]:
    borrowed = model.component("dual") is None
    if borrowed:
        model.dual = Suffix(direction=Suffix.IMPORT)
    try:
        answer = external.run(solver, model, settings)
        found = model.dual.items() if model.dual.ctype is Suffix else []
        return answer, {id(row): dual for row, dual in found}
    finally:
        if borrowed:
            model.del_component("dual")


def _in_process(model: Any, settings: Settings) -> tuple[Answer, dict[int, float]]:
    from pyomo.repn.plugins.nl_writer import NLWriter

    casadi = ipopt.load_casadi()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.nl")
        try:
            with path.open("w", newline="\n") as file:
                layout = NLWriter().write(
                    model, file, linear_presolve=False, scale_model=False, export_defined_variables=False
                )
        except InfeasibleConstraintException:
            return Answer(Status.INFEASIBLE), {}
        reader = casadi.NlpBuilder()
        try:
            reader.import_nl(str(path))
        except RuntimeError as error:
            cause = str(error).splitlines()[-1].split(": ", 1)[-1]
            raise InputError(f"this model needs Ipopt's executable, since casadi cannot read it: {cause}") from None
    functions = {"x": casadi.vertcat(*reader.x), "f": reader.f, "g": casadi.vertcat(*reader.g)}
    start = {"x0": reader.x_init, "lbx": reader.x_lb, "ubx": reader.x_ub, "lbg": reader.g_lb, "ubg": reader.g_ub}
    answer = ipopt.run_in_process(functions, start, [x.is_integer() for x in layout.variables], settings)
    assert answer.point is not None
    for variable, found in zip(layout.variables, answer.point.x.tolist()):
        variable.set_value(found, skip_validation=True)
    goal = active_objective(model)
    duals = answer.point.duals * (1 if goal is None else int(goal.sense))
    return answer, {id(row): dual for row, dual in zip(layout.constraints, duals.tolist())}
