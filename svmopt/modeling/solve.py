"""Solving a Pyomo model: the one route that Python and AMPL models both take."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.modeling.extract import Extraction, active_constraints, extract
from svmopt.modeling.polynomial import NotQuadratic
from svmopt.qp.problem import Settings, Solution, is_on, reduced_costs
from svmopt.qp.solve import solve_qp


@dataclass(frozen=True)
class SolvedModel:
    """`solution.objective` and `duals` are in the model's own sense. `extraction` is None if it is no QP."""

    solution: Solution
    constraints: list[Any]
    duals: Array
    extraction: Extraction | None = None

    def reduced_costs(self) -> list[tuple[Any, float]]:
        if self.extraction is None or self.solution.point is None:
            return []
        qp, point = self.extraction.qp, self.solution.point
        at_bound = is_on(point.x, qp.lower) | is_on(point.x, qp.upper)
        costs = np.where(at_bound, self.extraction.sign * reduced_costs(qp, point), 0) + 0.0
        return [pair for pair in zip(self.extraction.variables, costs.tolist()) if pair[0] is not None]


def solve_model(model: Any, solver: str = "auto", settings: Settings | None = None) -> SolvedModel:
    """Solve, and leave the values in the model's variables."""
    settings = settings or Settings()
    try:
        extraction = extract(model)
    except NotQuadratic:
        return solve_locally(model, solver, settings)
    solution = solve_qp(extraction.qp, solver, settings)
    duals = np.zeros(len(extraction.constraints))
    if solution.point is not None:
        duals = extraction.sign * solution.point.duals[: len(duals)] + 0.0
        for variable, found in zip(extraction.variables, solution.point.x.tolist()):
            if variable is not None:
                variable.set_value(found, skip_validation=True)
    solution = replace(solution, objective=extraction.sign * solution.objective + 0.0)
    return SolvedModel(solution, extraction.constraints, duals, extraction)


def solve_locally(model: Any, solver: str, settings: Settings) -> SolvedModel:
    from svmopt.modeling.nonlinear import solve_nonlinear

    solution, constraints = solve_nonlinear(model, solver, settings), active_constraints(model)
    duals = np.zeros(len(constraints)) if solution.point is None else solution.point.duals
    return SolvedModel(solution, constraints, duals)
