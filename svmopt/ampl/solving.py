"""The `solve` command: which solver, and what it leaves behind."""

import re
from collections.abc import Callable
from pathlib import PureWindowsPath
from time import perf_counter, process_time
from typing import Any

import numpy as np

from svmopt.ampl.build import Built
from svmopt.ampl.model import Model
from svmopt.dat.values import Scalar
from svmopt.errors import InputError
from svmopt.modeling.solve import SolvedModel, solve_locally, solve_model
from svmopt.qp import solvers
from svmopt.qp.problem import Settings, Status, solve_line

_RESULTS = {
    Status.OPTIMAL: ("solved", 0),
    Status.LOCAL: ("solved", 1),
    Status.UNCERTIFIED: ("solved?", 100),
    Status.INFEASIBLE: ("infeasible", 200),
    Status.UNBOUNDED: ("unbounded", 300),
    Status.LIMIT: ("limit", 400),
}
# Authors who name these expect a local optimum of a non-convex problem, and no refusal.
_LOCAL_SOLVERS = ("minos", "snopt", "ipopt", "loqo", "knitro", "conopt", "lancelot", "bonmin")


class Solver:
    def __init__(self, model: Model, note: Callable[[str], None]) -> None:
        self._model, self._note = model, note
        self._reached: dict[str, str] = {}
        self.forced: str | None = None
        self.on_solve: Callable[[Built, SolvedModel], None] = lambda built, solved: None

    def _reachable(self, asked: str) -> str:
        """The solver that was asked for if Pyomo can reach it, and otherwise auto."""
        if asked not in self._reached:
            short = _short_name(asked)
            names = [short] if short == asked.lower() else [asked, short]
            found = (
                "auto" if short in ("auto", "") else next((name for name in names if solvers.is_reachable(name)), None)
            )
            if found is None:
                self._note(f"the solver {asked} is not available here, so svmopt chooses one")
            self._reached[asked] = found or "auto"
        return self._reached[asked]

    def _solved(self, problem: Any, asked: str) -> SolvedModel:
        """A script's own choice of solver gives way to auto when it can't do the job. That of --solver does not."""
        name = self._reachable(asked)
        may_give_way = name != "auto" and not self.forced
        options = "" if name == "auto" else self._model.option(f"{_short_name(asked)}_options")
        words = re.split(r"[\s=]+", options.strip())
        try:
            solved = solve_model(problem, name, Settings(dict(zip(words[::2], words[1::2]))))
            if may_give_way and solved.solution.status in (Status.FAILED, Status.UNCERTIFIED):
                raise InputError(solve_line(name, solved.solution.status, np.nan, solved.solution.message))
        except InputError as error:
            if not may_give_way:
                raise
            # AMPL's drivers take models and options that the bare solvers, or their free licences, don't.
            self._note(f"{error}; so svmopt chooses a solver and its options")
            self._reached[asked], name, solved = "auto", "auto", solve_model(problem)
        wants_local = solved.solution.status is Status.NONCONVEX and _short_name(asked) in _LOCAL_SOLVERS
        if wants_local and solvers.is_reachable("ipopt"):
            return solve_locally(problem, "auto" if name in solvers.BUILT_IN else name, Settings())
        return solved

    def solve(self) -> str:
        """Solve the current problem, store its values, and return the solver's message."""
        model, built = self._model, Built(self._model)
        started = perf_counter(), process_time()
        solved = self._solved(built.pyomo, self.forced or model.option("solver").strip())
        solution = solved.solution
        if solution.point is not None:
            self._store(built, solved)
        self.on_solve(built, solved)

        message = solve_line(
            solution.solver, solution.status, solution.objective if built.objective else np.nan, solution.message
        )
        details = [f"{solution.iterations} iterations"] * (solution.iterations > 0)
        details += [f"duality gap {solution.gap:.1e}"] * (solution.gap >= 0)
        message = "\n".join(filter(None, [message, "; ".join(details)]))
        word, code = _RESULTS.get(solution.status, ("failure", 500))
        outcome: dict[str, Scalar] = {
            "solve_result": word,
            "solve_result_num": float(code),
            "solve_message": message,
            "solve_exitcode": 0.0,
        }
        model.problem.outcome = outcome
        elapsed, used = perf_counter() - started[0], process_time() - started[1]
        times = {"_solve_elapsed_time": elapsed, "_solve_time": used, "_solve_user_time": used}
        model.record(
            outcome
            | times
            | {f"_total{clock}": float(model.facts[f"_total{clock}"]) + spent for clock, spent in times.items()}
        )
        return message

    def _store(self, built: Built, solved: SolvedModel) -> None:
        model = self._model
        model.last_sense = built.objective[0].sense if built.objective else 1
        values = np.array([column.value for column in built.columns], float)
        if (places := model.number_option("solution_round", None)) is not None:
            values = values.round(int(places)) + 0.0
        elif (digits := int(model.number_option("solution_precision"))) > 0:
            values = np.array([float(f"{value:.{digits}g}") for value in values])
        costs = np.array([cost for _, cost in solved.reduced_costs()][: len(values)] or 0 * values)
        for variable, offset in built.offsets.items():
            own = slice(offset, offset + variable.domain.get().size)
            variable.set_values(slice(None), values[own])
            variable.store("rc", slice(None), costs[own])
        start = 0
        for constraint, active, _ in built.rows:
            constraint.set_values(active, solved.duals[start : start + len(active)])
            start += len(active)


def _short_name(asked: str) -> str:
    """cplex, for cplexamp, CPLEX or C:\\ampl\\cplex.exe."""
    return re.sub("(amp|_ampl)$", "", PureWindowsPath(asked).stem.lower())
