"""Solving a QP: choose solvers, run them in turn, and believe only the certificate."""

from dataclasses import replace

import numpy as np

from svmopt.errors import InputError
from svmopt.qp import solvers
from svmopt.qp.certificate import GAP_TOLERANCE
from svmopt.qp.diagnosis import diagnose
from svmopt.qp.native.reductions import Reduction, reduce, system_size
from svmopt.qp.nearly_convex import solve_nearly_convex
from svmopt.qp.polish import polish
from svmopt.qp.presolve import Presolved
from svmopt.qp.problem import QP, Answer, Point, Settings, Solution, Status

# Above this many boxed entries, HiGHS's active set takes several times as long as the native method.
_NATIVE_FROM = 300
_NO_POINT_EXISTS = (Status.INFEASIBLE, Status.UNBOUNDED)


def solve_qp(qp: QP, solver: str, settings: Settings) -> Solution:
    if solver != "auto":
        solvers.backend(solver)
    elif settings.options:
        raise InputError("solver options differ between solvers, so name the solver that they are for")
    presolved = Presolved(qp)
    if presolved.is_infeasible:
        return Solution(Status.INFEASIBLE, "presolve", message="bounds or constraints contradict each other")
    convex = presolved.qp.hessian.convex_form()
    if convex is None:
        solution = solve_nearly_convex(presolved.qp, lambda convex: _solve_convex(convex, solver, settings))
    else:
        solution = _solve_convex(replace(presolved.qp, hessian=convex), solver, settings)
    if solution.point is None:
        return solution
    point = presolved.restore(solution.point)
    return replace(solution, point=point, objective=qp.objective(point.x))


def _solve_convex(qp: QP, solver: str, settings: Settings) -> Solution:
    if not len(qp.cost):
        return Solution(Status.OPTIMAL, "presolve", Point(qp.cost, qp.row_lower, qp.hessian.factor @ qp.cost), gap=0)
    reduction = None if qp.integer.any() else reduce(qp)
    names = _suitable(qp, reduction) if solver == "auto" else [solver]
    if qp.integer.any() and names[0] in solvers.BUILT_IN and names != _suitable(qp, None):
        raise InputError(
            f"{names[0]} cannot solve this model, with its integer variables; try {_suitable(qp, None)[0]}"
        )
    failures: list[Solution] = []
    for name in names:
        answer = solvers.backend(name)(qp, replace(settings, has_fallback=name != names[-1]))
        solution = _judge(qp, name, answer, reduction)
        if solution.status.solved or solution.status is Status.UNBOUNDED:
            return solution
        failures.append(solution)
        if not settings.seconds_left:
            return replace(solution, status=Status.LIMIT, message="the time limit was reached")
        # Two opinions come before the diagnosis, which is a linear program and has its own weaknesses.
        if len(failures) == min(2, len(names)) and (verdict := diagnose(qp, settings)):
            return Solution(verdict, name, iterations=solution.iterations)
    return min(failures, key=lambda failure: failure.gap if failure.gap >= 0 else np.inf)


def _suitable(qp: QP, reduction: Reduction | None) -> list[str]:
    if qp.integer.any():
        return ["highs" if qp.hessian.is_zero else "ipopt"]
    if reduction is None:
        is_large_qp = not qp.hessian.is_zero
        names = ["clarabel", "highs", "ipopt"] if is_large_qp else ["highs", "clarabel", "ipopt"]
    else:
        entries = reduction.shape[2]
        is_tall = entries >= 20 * system_size(reduction) and entries >= 10 * _NATIVE_FROM
        native_leads = is_tall if qp.hessian.is_zero else entries >= _NATIVE_FROM
        names = ["native", "clarabel", "highs"] if native_leads else ["highs", "native", "clarabel"]
        names.append("ipopt")
    return [name for name in names if solvers.is_reachable(name)]


def _judge(qp: QP, name: str, answer: Answer, reduction: Reduction | None) -> Solution:
    unproven = Solution(answer.status, name, iterations=answer.iterations, message=answer.message)
    if answer.status in _NO_POINT_EXISTS:
        return replace(unproven, status=Status.FAILED, message=f"it said {answer.status}, which we could not confirm")
    if answer.point is None or not np.all(np.isfinite(answer.point.x)):
        return replace(unproven, status=Status.LIMIT if answer.status is Status.LIMIT else Status.FAILED)
    if qp.integer.any():
        return _judge_integer(qp, unproven, answer, answer.point)
    if answer.status is Status.LIMIT:
        reduction = None
    is_exact = name == "native" or (name == "highs" and qp.hessian.is_zero)
    point, certificate, certified = polish(qp, answer.point, reduction, is_exact)
    found = replace(unproven, point=point, gap=certificate.gap)
    if answer.status is Status.LIMIT:
        return found
    if certified:
        return replace(found, status=Status.OPTIMAL, message="")
    residual = max(certificate.primal_residual, certificate.dual_residual)
    miss = (
        f"KKT residual, {residual:.1e}" if certificate.gap <= GAP_TOLERANCE else f"duality gap, {certificate.gap:.1e}"
    )
    message = f"its {miss}, is too large to certify"
    return replace(found, status=Status.UNCERTIFIED, message=message)


def _judge_integer(qp: QP, unproven: Solution, answer: Answer, point: Point) -> Solution:
    """We check the point ourselves. The bound can only come from the solver's search tree."""
    x = np.where(qp.integer, point.x.round(), point.x).clip(qp.lower, qp.upper) + 0.0
    found = replace(unproven, point=Point(x, np.zeros(len(point.duals)), qp.hessian.factor @ x))
    if answer.status is not Status.OPTIMAL:
        return found
    # With the integers held, what is left is a convex problem that we can certify.
    held = replace(qp, lower=np.where(qp.integer, x, qp.lower), upper=np.where(qp.integer, x, qp.upper))
    rest = solve_qp(held, "auto", Settings())
    if rest.status is Status.UNBOUNDED:
        return replace(unproven, status=rest.status, message="")
    if rest.point is None or rest.status is not Status.OPTIMAL:
        return replace(found, status=Status.UNCERTIFIED, message=f"with its integers held, the rest is {rest.status}")
    found = replace(found, point=replace(rest.point, duals=np.zeros(len(point.duals))))
    if np.isinf(answer.integer_bound):
        return replace(found, status=Status.LOCAL, message="it gave no bound to certify its answer with")
    least_cost = float(np.abs(qp.cost[qp.cost != 0]).min(initial=1))
    gap = abs(rest.objective - answer.integer_bound) / max(abs(rest.objective), least_cost)
    if gap > 10 * GAP_TOLERANCE:
        return replace(found, status=Status.UNCERTIFIED, gap=gap, message=f"it stopped at a gap of {gap:.1e}")
    return replace(found, gap=gap, message="")
