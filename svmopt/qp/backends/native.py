"""The structured solver of `svmopt.qp.native`, as a backend."""

from svmopt.errors import InputError
from svmopt.qp.native.reductions import reduce
from svmopt.qp.native.solve import solve_box
from svmopt.qp.problem import QP, Answer, Settings, Status


def version() -> str:
    return "svmopt's structured interior-point method"


def solve(qp: QP, settings: Settings) -> Answer:
    options = dict(settings.options)
    max_iterations = options.pop("max_iter", None)
    if options or not (max_iterations is None or max_iterations.isdecimal()):
        given = " ".join(f"{name}={value}" for name, value in settings.options.items())
        raise InputError(f"the native solver's one option is max_iter, a whole number, but it was given {given}")
    reduction = reduce(qp)
    if reduction is None:
        return Answer(Status.FAILED, message="this QP is large and lacks the SVM's shape; try clarabel")
    status, point, iterations = solve_box(reduction.box, settings, int(max_iterations) if max_iterations else None)
    return Answer(status, None if point is None else reduction.restore(point), iterations)
