"""Training by solving a model file, in the primal or in the dual."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from pathlib import Path
from time import perf_counter
from typing import Any

from svmopt import bundled, limits
from svmopt.errors import InputError
from svmopt.files import PathLike
from svmopt.modeling.solve import SolvedModel, solve_model
from svmopt.qp.problem import Settings
from svmopt.svm.dataset import Dataset
from svmopt.svm.dual_form import DualForm, is_dual, read_dual
from svmopt.svm.fit import Fit
from svmopt.svm.kernels import Kernel, KernelLike, as_kernel
from svmopt.svm.primal_form import read_primal
from svmopt.svm.python_model import build_python_model
from svmopt.svm.recovery import SUPPORT_TOLERANCE
from svmopt.svm.substitution import without_helpers


def solve_primal(
    data: Dataset,
    model: PathLike | None = None,
    solver: str = "auto",
    options: Mapping[str, Any] | None = None,
    time_limit: float = inf,
) -> Fit:
    """Solve `model`, a .py or .mod file, which by default is models/primal.py."""
    return as_primal(*_solve("primal", data, model, Kernel(), solver, options, time_limit))


def solve_dual(
    data: Dataset,
    model: PathLike | None = None,
    solver: str = "auto",
    options: Mapping[str, Any] | None = None,
    time_limit: float = inf,
    kernel: KernelLike | None = None,
    support_tolerance: float = SUPPORT_TOLERANCE,
) -> Fit:
    """Solve `model`, which by default is models/dual.py, and recover the classifier from its lambdas."""
    chosen = None if kernel is None else as_kernel(kernel)
    fit, _, solved = _solve("dual", data, model, chosen or Kernel(), solver, options, time_limit)
    return as_dual(fit, solved, chosen, support_tolerance)


def solve_either(data: Dataset, model: PathLike, kernel: Kernel) -> Fit:
    """Solve a model file in whichever form it turns out to have."""
    fit, built, solved = _solve("primal", data, model, kernel, "auto", None, inf)
    if is_dual(solved.extraction, data):
        return as_dual(fit, solved, None if kernel.is_linear else kernel, SUPPORT_TOLERANCE)
    if not kernel.is_linear:
        raise InputError(f"{model} is a primal model, and only a dual can take the {kernel.name} kernel")
    return as_primal(fit, built, solved)


def as_primal(fit: Fit, built: Any, solved: SolvedModel) -> Fit:
    if not fit.status.solved:
        return fit
    if is_dual(solved.extraction, fit.data):
        raise InputError(
            "this model is a dual: it has a variable for each row and no margin constraints; use the `dual` command"
        )
    classifier, lambdas = read_primal(built, solved, fit.data)
    return replace(fit, classifier=classifier, lambdas=lambdas)


def as_dual(fit: Fit, solved: SolvedModel, kernel: Kernel | None, support_tolerance: float) -> Fit:
    fit = replace(fit, method="dual")
    if not fit.status.solved:
        return fit
    if solved.extraction is None or solved.solution.point is None or not is_dual(solved.extraction, fit.data):
        raise InputError(
            "this model is no SVM dual, which is a QP with a variable for each row and no margin constraints. "
            "If it is a primal model, use the `primal` command"
        )
    classifier, lambdas, rule, decision = read_dual(
        DualForm(solved.extraction, fit.data), solved.solution.point, kernel, support_tolerance
    )
    return replace(fit, classifier=classifier, lambdas=lambdas, gamma_rule=rule, known_decision=decision)


def model_path(form: str, model: PathLike | None) -> Path:
    """In a lab folder the default is that folder's own models/primal.py or models/dual.py."""
    if model is not None:
        return bundled.find(Path(model))
    own = Path("models", f"{form}.py")
    # Only a folder that `init` made, or a checkout: any other models/ folder is someone else's code.
    return own if own.is_file() and Path("runs", "svm.run").is_file() else bundled.LAB / own


def build_model(path: Path, data: Dataset, kernel: Kernel) -> Any:
    if data.m > limits.MODEL_ROWS or data.m * data.n > limits.MODEL_ENTRIES:
        raise InputError(
            f"{data.m:,} rows of {data.n:,} features is past the limit for a model file ({limits.MODEL_ROWS:,} "
            f"rows, {limits.MODEL_ENTRIES:,} entries); `svmopt fit` trains without one"
        )
    if path.suffix.lower() == ".py":
        return build_python_model(path, data, kernel)
    from svmopt.svm.ampl_model import build_ampl_model

    return build_ampl_model(path, data, kernel)


def _solve(
    form: str,
    data: Dataset,
    model: PathLike | None,
    kernel: Kernel,
    solver: str,
    options: Mapping[str, Any] | None,
    time_limit: float,
) -> tuple[Fit, Any, SolvedModel]:
    import pyomo.environ  # noqa: F401  (its import is no part of a fit's time)

    started, path = perf_counter(), model_path(form, model)
    built = build_model(path, data, kernel)
    solved = solve_model(
        built, solver, Settings({name: str(value) for name, value in (options or {}).items()}, time_limit)
    )
    solved, found = without_helpers(solved, data.m), solved.solution
    fit = Fit(form, found.solver, found.status, data, None, found.objective, found.gap, found.iterations)
    return replace(fit, seconds=perf_counter() - started, message=found.message, details={"model": path}), built, solved
