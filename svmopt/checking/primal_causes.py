"""How a primal model's matrices depart from the standard SVM's."""

from collections.abc import Iterator

import numpy as np

from svmopt.arrays import Array, multiple
from svmopt.checking.findings import Finding, different, wrong
from svmopt.modeling.extract import Extraction
from svmopt.qp.presolve import implied_bounds
from svmopt.qp.problem import QP
from svmopt.qp.sparse import sum_by
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.primal_form import margin_candidates, right_hand_sides, shared_columns


def primal_causes(extraction: Extraction, data: Dataset) -> Iterator[Finding]:
    qp, A, ones = extraction.qp, dense(data.A), np.ones((data.m, 1))
    for rows in margin_candidates(extraction, data):
        sides = right_hand_sides(extraction, rows)
        if parts := list(shared_columns(extraction, rows, sides * data.y, data)):
            break
    else:
        yield wrong("There is no margin constraint for each training row: check the constraint's index range.")
        return
    weights = [columns for columns, block in parts if multiple(block, A)]
    intercepts = [(columns[0], ratio) for columns, block in parts if (ratio := multiple(block, ones))]
    curvature = qp.hessian.sparse.diagonal() + sum_by(
        qp.hessian.factor.columns, qp.hessian.factor.values**2, len(qp.cost)
    )

    if np.all(np.where(sides > 0, np.isinf(qp.row_lower[rows]), np.isinf(qp.row_upper[rows]))):
        yield wrong(
            "The margin constraint points the wrong way: y (w.A + gamma) + s must be at least 1, not at most 1."
        )
    if np.all(qp.row_lower[rows] == qp.row_upper[rows]):
        yield different("The margin constraints are equalities, as in the least-squares SVM.")
    if not weights:
        yield from _features(parts, data)
    if not intercepts:
        is_unsigned = any(multiple(block, data.y[:, None]) for _, block in parts)
        yield (
            wrong("gamma is not multiplied by y: it belongs inside y (w.A + gamma).")
            if is_unsigned
            else different("It has no intercept.")
        )
    for column, ratio in intercepts:
        if data.n > 1 and np.isclose(abs(ratio), data.n):
            yield wrong(
                f"gamma is inside the sum over features, so it is added {data.n} times and comes out divided by n."
            )
        if curvature[column] > 0:
            yield wrong(
                "The intercept is penalised: gamma is squared in the objective along with w, which pulls it towards 0."
            )
    lower, upper = implied_bounds(qp)
    for name, families in (("w", weights), ("gamma", [column for column, _ in intercepts])):
        # A pair of variables that aren't negative can still make a free one.
        if len(families) == 1 and np.any((lower[families[0]] == 0) | (upper[families[0]] == 0)):
            yield wrong(f"{name} has a bound of 0, but it must be free to take either sign.")
    own = curvature[weights[0]] if weights else np.ones(1)
    if np.any(own < 0):
        yield wrong("The objective is maximised, or |w|^2 has the wrong sign: the primal is a minimisation.")
    elif not own.any():
        yield different("The objective has no |w|^2 term: it is a linear program, such as the 1-norm SVM.")
    elif np.ptp(own) > 1e-9 * own.max():
        yield wrong(
            "Some entries of w are missing from |w|^2 or weigh differently in it: check that sum's index range."
        )
    yield from _slacks(
        qp, rows, sides, np.concatenate([columns for columns, _ in parts]), curvature, float(own.max()), data
    )


def _features(parts: list[tuple[Array, Array]], data: Dataset) -> Iterator[Finding]:
    A = dense(data.A)
    for _, block in parts:
        used = block.any(axis=0)
        if multiple(block, A * data.y[:, None]):
            yield wrong("w.A is not multiplied by y in the margin constraint.")
        elif block.shape == A.shape and multiple(block[:, used], A[:, used]):
            yield wrong(
                f"The margin constraint leaves out feature {int(np.argmin(used)) + 1}: check that sum's index range."
            )


def _slacks(
    qp: QP, rows: Array, sides: Array, shared: Array, curvature: Array, w_curvature: float, data: Dataset
) -> Iterator[Finding]:
    divisors = np.zeros(qp.matrix.shape[0])
    divisors[rows] = sides
    is_slack = (divisors[qp.matrix.rows] != 0) & ~np.isin(qp.matrix.columns, shared)
    columns, relief = qp.matrix.columns[is_slack], qp.matrix.values[is_slack] / divisors[qp.matrix.rows[is_slack]]
    if not len(columns):
        yield different(
            "It has no slacks: it is the hard-margin SVM, which is infeasible unless the classes can be separated."
        )
        return
    lower, upper = (bound[columns] for bound in implied_bounds(qp))
    prices = qp.cost[columns] / relief
    if np.all(np.where(relief > 0, upper <= 0, lower >= 0)):
        yield wrong(
            "The slack has the wrong sign in the margin constraint, so it tightens the constraint instead of easing it."
        )
    elif multiple(relief, data.y):
        yield wrong("The slack is multiplied by y: it belongs outside y (w.A + gamma).")
    elif np.any(curvature[columns] > 0):
        yield different("The slacks are squared: it is the squared-hinge SVM.")
    elif np.any(prices < 0) and w_curvature >= 0:
        yield wrong("The slack term has the wrong sign: errors are rewarded, so the problem is unbounded.")
    elif np.any(prices == 0):
        yield wrong("Some slacks are missing from the objective, so those rows can be misclassified at no cost.")
    elif np.any(np.isinf(np.where(relief > 0, lower, upper))):
        yield wrong("The bound s >= 0 is missing, so rows beyond the margin earn a reward.")
    elif w_curvature > 0:
        yield from penalty_causes(prices / w_curvature, data.nu)


def penalty_causes(penalties: Array, nu: float) -> Iterator[Finding]:
    """`penalties` are what each row's nu really is."""
    if np.ptp(penalties) > 1e-9 * penalties.max():
        yield different("The rows have different penalties, as with class weights.")
    elif np.isclose(penalties[0], nu / 2):
        yield wrong(
            f"The 1/2 is missing from the quadratic term, so this is the SVM for nu = {nu / 2:g} and not {nu:g}."
        )
    elif not np.isclose(penalties[0], nu):
        yield different(f"Its penalty is in effect {penalties[0]:g}, and not nu = {nu:g}.")
