"""The classifier and the lambdas of a solved primal model, read from its matrices."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from svmopt.arrays import Array, multiple
from svmopt.errors import InputError
from svmopt.modeling.extract import Extraction
from svmopt.modeling.solve import SolvedModel
from svmopt.svm.classifier import Classifier
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.matching import families, hyperplane_of


def read_primal(model: Any, solved: SolvedModel, data: Dataset) -> tuple[Classifier, Array | None]:
    point, extraction = solved.solution.point, solved.extraction
    assert point is not None
    if extraction is not None:
        for rows in margin_candidates(extraction, data):
            sides = right_hand_sides(extraction, rows)
            parts = [
                (coefficients, point.x[columns])
                for columns, coefficients in shared_columns(extraction, rows, sides * data.y, data)
                # A variable that shifts every margin alike, such as the nu-SVM's rho, is no part of the plane.
                if multiple(coefficients, data.y[:, None]) is None
            ]
            plane = hyperplane_of(parts, dense(data.A)) if parts else None
            # Rows with no features in them, but for a variable that other rows tie to w, are not the margins.
            if plane and any(block.shape[1] >= data.n or np.ptp(block, axis=0).any() for block, _ in parts):
                lambdas = None if extraction.qp.integer.any() else point.duals[rows] * sides + 0.0
                return Classifier(plane[1], plane[0]), lambdas
    return _by_shape(model, data), None


def margin_candidates(extraction: Extraction, data: Dataset) -> Iterator[Array]:
    """Sets of rows, one for each training row: a family of constraints, a family a class, or the hinges."""
    groups = families(extraction.constraints)
    yield from (rows for rows in groups if len(rows) == data.m)
    classes = np.flatnonzero(data.y > 0), np.flatnonzero(data.y < 0)
    for pair in permutations([rows for rows in groups if len(rows) in map(len, classes)], 2):
        if list(map(len, pair)) == list(map(len, classes)):
            yield np.concatenate(pair)[np.argsort(np.concatenate(classes))]
    hinges = np.arange(len(extraction.constraints), extraction.qp.matrix.shape[0])
    if len(hinges) >= data.m:
        yield from (hinges[-data.m :], hinges[: data.m])


def right_hand_sides(extraction: Extraction, rows: Array) -> Array:
    """What to divide each row by so that it reads "at least 1"; or just its sign, where that side is 0."""
    lower, upper = extraction.qp.row_lower[rows], extraction.qp.row_upper[rows]
    sides = np.where(np.isfinite(lower), lower, upper)
    return sides if np.all(np.isfinite(sides) & (sides != 0)) else np.where(np.isfinite(lower), 1.0, -1.0)


def shared_columns(
    extraction: Extraction, rows: Array, divisors: Array, data: Dataset
) -> Iterator[tuple[Array, Array]]:
    """Each variable's columns and its coefficients on `rows`, leaving out the slacks."""
    matrix = extraction.qp.matrix
    selected = matrix.select(np.isin(np.arange(matrix.shape[0]), rows))
    order, counts = np.argsort(np.argsort(rows)), selected.T.row_counts()
    for columns in families(extraction.variables):
        is_slack = counts[columns].max() == 1 and len(columns) != data.n
        if counts[columns].any() and not is_slack:
            block = selected.select(None, np.isin(np.arange(matrix.shape[1]), columns)).dense()
            block = block[order] / divisors[:, None]
            # Some keep the intercept as the first or last member of w.
            ends = [k for k in (0, -1) if len(columns) == data.n + 1 and multiple(block[:, k], np.ones(data.m))]
            if ends:
                yield columns[ends[:1]], block[:, ends[:1]]
                yield np.delete(columns, ends[0]), np.delete(block, ends[0], axis=1)
            elif counts[columns].max() > 1 or multiple(block, dense(data.A)) is not None:
                yield columns, block


def _by_shape(model: Any, data: Dataset) -> Classifier:
    """With no margin rows to read, w is the one variable with a member a feature, and gamma the one scalar."""
    from pyomo.core import Var

    variables = list(model.component_objects(Var))
    vectors = [variable for variable in variables if variable.is_indexed() and len(variable) == data.n]
    scalars = [variable for variable in variables if not variable.is_indexed()]
    if len(vectors) != 1 or len(scalars) > 1:
        raise InputError(
            "the model is solved, but no hyperplane shows in it: a primal model needs a margin constraint for "
            "each training row"
        )
    w = np.array([member.value or 0.0 for member in vectors[0].values()])
    return Classifier(float(scalars[0].value or 0.0) if scalars else 0.0, w)
