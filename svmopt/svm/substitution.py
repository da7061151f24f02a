"""Substituting a model's helper variables away, so that its other spellings read as the plain one.

Students name each row's score, add a surplus to make an equality, or keep w as a variable of the dual.
"""

from dataclasses import replace

import numpy as np

from svmopt.arrays import Array
from svmopt.modeling.extract import Extraction
from svmopt.modeling.solve import SolvedModel
from svmopt.qp.hessian import Hessian
from svmopt.qp.problem import QP
from svmopt.qp.sparse import Sparse
from svmopt.svm.matching import families


def without_helpers(solved: SolvedModel, m: int) -> SolvedModel:
    """Rows and columns keep their places: a helper's columns are left empty, and its rows hold its bounds."""
    while solved.extraction and (found := _helper(solved.extraction, m)):
        qp, point = solved.extraction.qp, solved.solution.point
        if point is not None:
            roots = np.sqrt(qp.hessian.sparse.diagonal()[found[1]])
            point = replace(point, projected=np.append(point.projected, (roots * point.x[found[1]])[roots > 0]))
        extraction = replace(solved.extraction, qp=_substituted(qp, *found))
        solved = replace(solved, extraction=extraction, solution=replace(solved.solution, point=point))
    return solved


def _helper(extraction: Extraction, m: int) -> tuple[Array, Array, Array] | None:
    """The rows, columns and coefficients by which a family of equalities defines a variable, a member each."""
    qp = extraction.qp
    is_equality = qp.row_lower == qp.row_upper
    definitions = [rows for rows in families(extraction.constraints) if len(rows) > 1 and is_equality[rows].all()]
    if not definitions or not qp.hessian.is_diagonal_plus_factor:
        return None
    curvature, (rows_of, columns_of, values) = qp.hessian.sparse.diagonal(), qp.matrix.triplets
    # A dual's w is the one helper that has a part in the objective.
    has_margins = np.sum((qp.matrix.row_counts() > 1) & ~is_equality) >= m
    for columns in families(extraction.variables):
        is_idle = len(columns) == m and not curvature[columns].any()
        is_duals_w = len(columns) != m and not has_margins and np.all(curvature[columns] > 0)
        if qp.cost[columns].any() or np.isin(columns, qp.hessian.factor.columns).any() or not (is_idle or is_duals_w):
            continue
        for rows in (rows for rows in definitions if len(rows) == len(columns)):
            own = np.isin(rows_of, rows) & np.isin(columns_of, columns)
            is_one_each = np.array_equal(rows_of[own], rows) and np.array_equal(np.sort(columns_of[own]), columns)
            if is_one_each and (is_idle or not qp.row_lower[rows].any()):
                return rows, columns_of[own], values[own]
    return None


def _substituted(qp: QP, rows: Array, columns: Array, pivots: Array) -> QP:
    """Each helper is (its row's side - the rest of its row) / its pivot."""
    from scipy import sparse

    matrix, sides = qp.matrix.to_scipy().tocsr(), qp.row_lower[rows]
    is_kept = ~np.isin(np.arange(len(qp.cost)), columns)
    kept = matrix @ sparse.diags(is_kept * 1.0)
    formulas = sparse.diags(-1 / pivots) @ kept[rows]
    uses = sparse.diags(~np.isin(np.arange(matrix.shape[0]), rows) * 1.0) @ matrix[:, columns]
    lower, upper = qp.row_lower - uses @ (sides / pivots), qp.row_upper - uses @ (sides / pivots)
    ends = sides - pivots * qp.lower[columns], sides - pivots * qp.upper[columns]
    lower[rows], upper[rows] = np.minimum(*ends), np.maximum(*ends)
    is_bounded = np.isfinite(lower) | np.isfinite(upper)

    curvature = qp.hessian.sparse.diagonal()
    squares = (sparse.diags(np.sqrt(curvature[columns])) @ formulas).tocsr()[curvature[columns] > 0]
    factor = sparse.vstack([qp.hessian.factor.to_scipy(), squares])
    return replace(
        qp,
        hessian=Hessian(Sparse.of_scipy(sparse.diags(curvature * is_kept)), Sparse.of_scipy(factor)),
        matrix=Sparse.of_scipy(sparse.diags(is_bounded * 1.0) @ (kept + uses @ formulas)),
        row_lower=lower,
        row_upper=upper,
    )
