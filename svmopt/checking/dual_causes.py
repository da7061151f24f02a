"""How a dual model's matrices depart from the standard SVM's."""

from collections.abc import Iterator

import numpy as np

from svmopt.checking.findings import Finding, different, wrong
from svmopt.checking.primal_causes import penalty_causes
from svmopt.svm.dataset import Dataset
from svmopt.svm.dual_form import DualForm
from svmopt.svm.matching import KernelMatch, gaussian_rate, match_kernel, probe_rows


def dual_causes(form: DualForm, match: KernelMatch | None, is_solved: bool) -> Iterator[Finding]:
    data = form.data
    if np.all(form.qp.cost[form.columns] * form.signs > 0):
        yield wrong(
            "The objective's direction or sign is wrong: the dual maximises sum(lambda) minus the quadratic term."
        )
        return
    if match is None:
        yield _kernel_cause(form)
    if not form.balance:
        if match and match.offset > 1e-9 and match.kernel.is_linear:
            yield wrong(
                "The intercept is penalised: a constant in the kernel stands in for the equality sum(lambda y) = 0."
            )
        else:
            why = ": its constraint has other coefficients or no =" if form.other_rows else ", so there is no intercept"
            yield wrong(f"The equality sum(lambda y) = 0 is missing{why}.")
    elif form.balance_side != 0:
        yield wrong("The equality's right-hand side must be 0.")
    elif form.other_rows or not form.has_unit_gains:
        yield different("It has further constraints or another linear term, as the nu-SVM has.")
        return
    if np.any(form.floors < 0):
        yield wrong("The bound lambda >= 0 is missing.")
    if match and match.ridge > 0:
        yield different("The kernel has an extra diagonal term: it is the dual of the squared-hinge SVM.")
    elif np.isinf(form.caps).any():
        yield (different if is_solved else wrong)(
            "The bound lambda <= nu is missing, which makes it the hard-margin SVM."
        )
    elif match:
        yield from (
            penalty_causes(form.caps * match.scale, data.nu) if not np.isclose(match.scale, 2) else [wrong(_NO_HALF)]
        )


_NO_HALF = "The 1/2 is missing from the quadratic term, so the lambdas, and the w that they give, are wrong."


def _kernel_cause(form: DualForm) -> Finding:
    data, columns = form.data, form.kernel_columns()
    if other := match_kernel(columns, data, None):
        return different(f"Its kernel is {other.kernel}, and not the one that was asked for.")
    if gaussian_rate(columns, data) < 0 and np.all(columns > 0) and match_kernel(1 / columns, data, None):
        return wrong("The kernel is exp(+d^2): the minus sign is missing from its exponent.")
    if match_kernel(-columns, data, None):
        return wrong("The quadratic term has the wrong sign: it is subtracted in a maximised dual.")
    if match_kernel(columns * data.y[:, None] * data.y[probe_rows(data.m)], data, None):
        return wrong("The labels y[i] y[j] are missing from the quadratic term.")
    for first, last in [(0, k) for k in range(data.n - 1, 0, -1)][:30] + [(k, data.n) for k in range(1, data.n)][:30]:
        if match_kernel(columns, Dataset(data.A[:, first:last], data.y), None):
            return wrong(
                f"The kernel uses only features {first + 1} to {last} of {data.n}: check that sum's index range."
            )
    if not columns[:, -1].any():
        return wrong("Some rows are missing from the quadratic term: check the index ranges of its sum.")
    if form.qp.hessian.convex_form() is None:
        return wrong(
            "The kernel matrix is not positive semidefinite, so it is no kernel: check its formula and index ranges."
        )
    return different(
        "Its kernel is not the linear, RBF or polynomial kernel of this data. "
        "If it should be, check its formula and index ranges."
    )
