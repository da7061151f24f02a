"""One solved model against the certified answer on the same data."""

from typing import Any, NamedTuple

import numpy as np

from svmopt.checking.dual_causes import dual_causes
from svmopt.checking.findings import Finding, correct, different, wrong
from svmopt.checking.primal_causes import primal_causes
from svmopt.errors import InputError
from svmopt.modeling.solve import SolvedModel
from svmopt.svm.dataset import Dataset
from svmopt.svm.dual_form import DualForm, is_dual, read_dual
from svmopt.svm.fit import Fit
from svmopt.svm.kernels import Kernel
from svmopt.svm.matching import KernelMatch, match_kernel
from svmopt.svm.objective import stretched_objective
from svmopt.svm.primal_form import read_primal
from svmopt.svm.recovery import SUPPORT_TOLERANCE
from svmopt.svm.substitution import without_helpers
from svmopt.svm.training import train

ZERO_ONE_LABELS = (
    "The labels are {0:g} and {1:g}, but the model multiplies by y as if they were -1 and +1. Recode them."
)


class Judgement(NamedTuple):
    """`reference` is given only when the model is right, so that what is computed from it can be checked next."""

    findings: list[Finding]
    reference: Fit | None = None
    lambdas: Any = None


def judge(model: Any, solved: SolvedModel, data: Dataset, kernel: Kernel | None = None) -> Judgement:
    solved = without_helpers(solved, data.m)
    solution, extraction = solved.solution, solved.extraction
    is_solved, form, match = solution.status.solved, None, None
    if extraction is None:
        causes = [different("It is not a quadratic program.")]
    elif is_dual(extraction, data):
        form = DualForm(extraction, data)
        columns = form.kernel_columns()
        match = match_kernel(columns, data, kernel) if columns.any() else KernelMatch(Kernel(), 1, 0, 0)
        causes = list(dual_causes(form, match, is_solved))
    else:
        causes = list(primal_causes(extraction, data))
    name = f"The {match.kernel} dual" if match else "The dual" if form else "The primal"
    if not is_solved:
        explained = (
            bool(causes) and all(cause.verdict == "different" for cause in causes) and solution.status == "infeasible"
        )
        return Judgement(
            [
                (different if explained else wrong)(
                    f"{name} is {solution.status}, so any values that it leaves mean nothing."
                ),
                *causes,
            ]
        )
    if form and not match:
        return Judgement(causes)

    reference = train(data, match.kernel if match else "linear")
    excess, lambdas = _excess(model, solved, form, match, reference)
    # Some mistakes leave the classifier right, and still make the numbers that a student reports wrong.
    mistakes = [cause for cause in causes if cause.verdict == "wrong"]
    if excess <= 1e-5 and not mistakes:
        remarks = [different(f"{cause.text} On this data the answer is the same.") for cause in causes if extraction]
        text = (
            f"{name} gives the certified classifier, whose objective is {reference.objective:.10g} at nu = {data.nu:g}."
        )
        return Judgement([correct(text), *remarks], reference, lambdas)
    text = f"{name} has objective {solution.objective:.10g}, and the certified one is {reference.objective:.10g}."
    if excess <= 1e-5 or np.isclose(abs(solution.objective), reference.objective, rtol=1e-6, atol=0):
        text = f"{name} reaches the certified objective on this data, but that is not all."
    unexplained = wrong("Its classifier is not the optimal one, and no known mistake or variation explains that.")
    return Judgement([(wrong if mistakes or not causes else different)(text), *(causes or [unexplained])])


def _excess(
    model: Any, solved: SolvedModel, form: DualForm | None, match: KernelMatch | None, reference: Fit
) -> tuple[float, Any]:
    """How far above the optimum its classifier is, measured by the standard objective; and its lambdas."""
    data, point = reference.data, solved.solution.point
    assert point is not None
    try:
        classifier, lambdas = (
            read_dual(form, point, match.kernel, SUPPORT_TOLERANCE)[:2]
            if form and match
            else read_primal(model, solved, data)
        )
    except InputError:
        return np.inf, None
    decision = classifier.decision(data.A)
    norm = (
        (lambdas * data.y) @ (decision - classifier.gamma)
        if classifier.w is None and lambdas is not None
        else np.sum(np.asarray(classifier.w) ** 2)
    )
    objective, _ = stretched_objective(norm, data.y * decision, data.nu)
    return abs(objective / reference.objective - 1), lambdas if form else None
