"""The lambdas and the classifier of a solved dual model, read from its matrices."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmopt.arrays import Array, multiple
from svmopt.errors import InputError
from svmopt.modeling.extract import Extraction
from svmopt.qp.presolve import implied_bounds
from svmopt.qp.problem import Point
from svmopt.svm.classifier import Classifier, support_of
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.kernels import Kernel
from svmopt.svm.matching import KernelMatch, families, hyperplane_of, match_kernel, probe_rows
from svmopt.svm.recovery import recover_intercept


class DualForm:
    """Where a dual's parts lie in a QP: its lambdas, their caps, its equality and its kernel."""

    def __init__(self, extraction: Extraction, data: Dataset) -> None:
        qp = self.qp = extraction.qp
        self.data = data
        candidates = [columns for columns in families(extraction.variables) if len(columns) == data.m]
        self.columns = max(candidates, key=lambda columns: np.count_nonzero(qp.cost[columns]))
        gains = -qp.cost[self.columns]
        self.unit = float(np.abs(gains).mean()) or 1.0
        # Some write the dual in lambda[i] y[i], and then the gains carry the labels' signs.
        self.signs = data.y if multiple(gains, data.y) else np.ones(data.m)
        self.has_unit_gains = bool(multiple(gains, self.signs))
        lower, upper = (bound[self.columns] for bound in implied_bounds(qp))
        self.floors, self.caps = np.where(self.signs > 0, lower, -upper), np.where(self.signs > 0, upper, -lower)
        self.labels = self.signs * data.y

        matrix = qp.matrix.select(None, np.isin(np.arange(len(qp.cost)), self.columns))
        starts, full = matrix.row_starts(), np.flatnonzero(matrix.row_counts() == data.m).tolist()
        # The equality may be stated many times, or as two inequalities.
        ratios = {row: multiple(matrix.values[starts[row] : starts[row + 1]], self.labels) for row in full}
        self.balance = {row: ratio for row, ratio in ratios.items() if ratio}
        ends = [sorted((qp.row_lower[row] / ratio, qp.row_upper[row] / ratio)) for row, ratio in self.balance.items()]
        low, high = max((end[0] for end in ends), default=0), min((end[1] for end in ends), default=1)
        self.balance, self.balance_side = self.balance if low == high else {}, low
        self.other_rows = int(np.sum(qp.matrix.row_counts() > 1)) - len(self.balance)

    def kernel_columns(self) -> Array:
        """A few columns of the model's kernel matrix."""
        found = []
        for k in probe_rows(self.data.m):
            probe = np.zeros(len(self.qp.cost))
            probe[self.columns[k]] = self.labels[k] / self.unit
            found.append((self.qp.hessian @ probe)[self.columns] * self.labels)
        return np.stack(found, axis=1)


def is_dual(extraction: Extraction | None, data: Dataset) -> bool:
    """A dual has a variable for each row, in its objective, and no inequality that ties each to a hyperplane."""
    if extraction is None:
        return False
    qp = extraction.qp
    per_row = [columns for columns in families(extraction.variables) if len(columns) == data.m]
    is_general = qp.matrix.row_counts() > 1
    margin_rows = np.sum(is_general & (qp.row_lower != qp.row_upper))
    if qp.hessian.is_diagonal:
        return any(qp.cost[columns].all() for columns in per_row) and margin_rows <= 1
    return bool(per_row) and margin_rows < data.m


class Recovered(NamedTuple):
    classifier: Classifier
    lambdas: Array
    gamma_rule: str
    decision: Array


class _Scores(NamedTuple):
    """The classifier without its intercept, what the kernel itself adds to that, and whether the loss is the hinge."""

    classifier: Classifier
    offset: float
    is_plain: bool


def read_dual(form: DualForm, point: Point, kernel: Kernel | None, tolerance: float) -> Recovered:
    data = form.data
    lambdas = point.x[form.columns] * form.signs + 0.0
    classifier, offset, is_plain = _factored(form, point, kernel) or _expanded(form, lambdas, kernel)
    scores = classifier.decision(data.A)
    if not form.balance:
        gamma, rule = offset, "the kernel's constant term, since the model has no equality"
    elif is_plain and form.has_unit_gains and not (form.floors.any() or form.other_rows or form.balance_side):
        gamma, rule = recover_intercept(scores, data.y, lambdas, form.caps, tolerance)
    else:
        gamma = offset - sum(point.duals[row] * ratio for row, ratio in form.balance.items()) / form.unit
        rule = "the equality's multiplier, since the model is not the plain hinge dual"
    return Recovered(replace(classifier, gamma=float(gamma) + 0.0), lambdas, rule, scores + gamma)


def _factored(form: DualForm, point: Point, kernel: Kernel | None) -> _Scores | None:
    """w = sum(lambda y A), taken from the solver: in large units, adding it up again would lose every digit."""
    hessian = form.qp.hessian
    if not hessian.is_diagonal_plus_factor or hessian.is_diagonal or (kernel and not kernel.is_linear):
        return None
    coefficients = hessian.factor.dense()[:, form.columns].T * (form.labels / form.unit)[:, None]
    plane = hyperplane_of([(coefficients, point.projected)], dense(form.data.A))
    return plane and _Scores(Classifier(0.0, plane[0]), plane[1], not hessian.sparse.values.size)


def _expanded(form: DualForm, lambdas: Array, kernel: Kernel | None) -> _Scores:
    data, columns = form.data, form.kernel_columns()
    # A dual that keeps w as a variable has no kernel matrix to look at.
    match = match_kernel(columns, data, kernel) if columns.any() else KernelMatch(kernel or Kernel(), 1, 0, 0)
    if match is None:
        expected = f"the {kernel} kernel" if kernel else "the linear, RBF or polynomial kernel"
        raise InputError(f"the model is solved, but its matrix is not {expected} of this data, so it cannot predict")
    support = np.flatnonzero(lambdas)
    coefficients = match.scale * (lambdas * data.y)[support]
    if match.kernel.is_linear:
        classifier = Classifier(0.0, dense(coefficients @ data.A[support]))
    else:
        classifier = Classifier(0.0, None, match.kernel, support_of(match.kernel, data.A, support), coefficients)
    return _Scores(classifier, match.offset * float(lambdas @ data.y), not match.ridge)
