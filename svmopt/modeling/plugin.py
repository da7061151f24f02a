"""SolverFactory("svmopt"), for plain Pyomo users."""

from math import inf
from time import perf_counter
from typing import Any

from pyomo.common.collections import Bunch
from pyomo.core import Suffix, Var
from pyomo.opt import SolverFactory, SolverResults, TerminationCondition

from svmopt.qp.problem import Settings, Status

_CONDITIONS = {
    Status.OPTIMAL: TerminationCondition.optimal,
    Status.LOCAL: TerminationCondition.locallyOptimal,
    Status.INFEASIBLE: TerminationCondition.infeasible,
    Status.UNBOUNDED: TerminationCondition.unbounded,
    Status.NONCONVEX: TerminationCondition.invalidProblem,
    Status.LIMIT: TerminationCondition.maxIterations,
    Status.UNCERTIFIED: TerminationCondition.other,
    Status.FAILED: TerminationCondition.solverFailure,
}


# Pyomo's usual keywords about a solver's files and starting point. We have neither, so they change nothing.
_IDLE_KEYWORDS = {"keepfiles", "symbolic_solver_labels", "logfile", "suffixes", "warmstart", "report_timing"}


@SolverFactory.register("svmopt", doc="Certified answers from HiGHS, Clarabel, Ipopt or svmopt's own method")
class SvmoptSolver:
    """Its options are `solver`, `time_limit`, and whatever else the chosen solver takes."""

    name = "svmopt"

    def __init__(self, options: dict[str, Any] | None = None, **more_options: Any) -> None:
        self.options = Bunch(**(options or {}), **more_options)

    def __enter__(self) -> "SvmoptSolver":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def available(self, exception_flag: bool = True) -> bool:
        return True

    def license_is_valid(self) -> bool:
        return True

    def warm_start_capable(self) -> bool:
        return False

    def version(self) -> tuple[int, ...]:
        from importlib.metadata import version

        return tuple(int(part) for part in version("svmopt").split(".")[:3])

    def solve(
        self,
        model: Any,
        tee: bool = False,
        load_solutions: bool = True,
        timelimit: float | None = None,
        options: dict[str, Any] | None = None,
        solver: str | None = None,
        **for_solver_files: Any,
    ) -> Any:
        if unknown := for_solver_files.keys() - _IDLE_KEYWORDS:
            raise TypeError(f"solve() got an unexpected keyword argument {min(unknown)!r}")
        from svmopt.modeling.solve import solve_model

        chosen = {
            name: str(setting) for name, setting in {**self.options, **(options or {})}.items() if setting is not None
        }
        default_solver, time_limit = chosen.pop("solver", "auto"), float(chosen.pop("time_limit", inf))
        settings = Settings(chosen, time_limit if timelimit is None else timelimit)
        before = [(variable, variable.value) for variable in model.model().component_data_objects(Var)]
        solved = solve_model(model, solver or default_solver, settings)
        solution = solved.solution

        results = SolverResults()
        condition = _CONDITIONS[solution.status]
        if solution.status is Status.LIMIT and not settings.seconds_left:
            condition = TerminationCondition.maxTimeLimit
        results.solver.name, results.solver.termination_condition = solution.solver, condition
        results.solver.status = TerminationCondition.to_solver_status(condition)
        results.solver.message = "; ".join(filter(None, [solution.status, solution.message]))
        results.solver.time = perf_counter() - settings.started
        if tee:
            print(f"{solution.solver}: {results.solver.message}; objective {solution.objective:.10g}")
        if solution.status.solved:
            results.problem.lower_bound = results.problem.upper_bound = solution.objective
            _record(model, solved, results, load_solutions)
        if not (load_solutions and solution.status.solved):
            for variable, earlier in before:
                variable.set_value(earlier, skip_validation=True)
        return results


def _record(model: Any, solved: Any, results: Any, load_solutions: bool) -> None:
    """Into the model's suffixes, or else into the results, for `model.solutions.load_from`."""
    duals = list(zip(solved.constraints, solved.duals.tolist()))
    if load_solutions:
        for name, pairs in (("dual", lambda: duals), ("rc", solved.reduced_costs)):
            suffix = model.component(name)
            if isinstance(suffix, Suffix) and suffix.import_enabled():
                suffix.clear_all_values()
                suffix.update_values(pairs())
        return
    stored = results.solution.add()
    stored.variable.update({x.name: {"Value": x.value} for x in model.component_data_objects(Var)})
    stored.variable.update({x.name: {"Value": x.value, "Rc": cost} for x, cost in solved.reduced_costs()})
    stored.constraint.update({row.name: {"Dual": dual} for row, dual in duals})
    stored._cuid = False  # The keys above are plain names.
