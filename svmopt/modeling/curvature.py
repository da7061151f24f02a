"""Assembling an objective's quadratic terms into a Hessian, as factored as they allow."""

import numpy as np

from svmopt.arrays import Array, row_blocks
from svmopt.modeling.polynomial import Polynomial
from svmopt.qp.hessian import Hessian, low_rank_factor
from svmopt.qp.sparse import Sparse

_DENSE_FROM = 2000


def hessian_of(objective: Polynomial, sign: float, size: int) -> Hessian:
    """The Hessian of `sign` times the objective."""
    factors: list[tuple[Array, Array]] = []
    blocks: list[tuple[Array, Array, float]] = []
    products = list(objective.products)
    if objective.pairs:
        left, right, coefficients = np.array(objective.pairs).T
        products.append((left.astype(int), right.astype(int), coefficients))
    for columns, gram, scale in objective.grams:
        if gram.factor is not None and sign * scale >= 0:
            factors.append((columns, np.sqrt(2 * sign * scale) * gram.factor.T))
        elif 2 * len(columns) >= size and len(np.unique(columns)) == len(columns):
            blocks.append((columns, gram.dense(), sign * scale))
        else:
            products.append((columns[:, None], columns, scale * gram.dense()))

    pieces = [piece for i, j, value in products for piece in ((i, j, sign * value), (j, i, sign * value))]
    sparse = Sparse.summed(pieces, (size, size))
    dense = _symmetric_sum(blocks, size)
    if len(sparse.values) > max(_DENSE_FROM, size * size / 8, size):
        dense = sparse.dense() if dense is None else dense + sparse.dense()
        sparse = Sparse.summed([], (size, size))
    if dense is not None and (factor := low_rank_factor(dense)) is not None:
        factors.append((np.arange(size), factor))
        dense = None

    rows, height = [], 0
    for columns, factor in factors:
        rows.append((height + np.arange(len(factor))[:, None], columns, factor))
        height += len(factor)
    return Hessian(sparse, Sparse.summed(rows, (height, size)), dense)


def _symmetric_sum(blocks: list[tuple[Array, Array, float]], size: int) -> Array | None:
    if not blocks:
        return None
    total = np.zeros((size, size))
    for columns, matrix, scale in blocks:
        is_whole = np.array_equal(columns, np.arange(size))
        for rows in row_blocks(len(columns), len(columns)):
            total[rows if is_whole else np.ix_(columns[rows], columns)] += scale * (matrix[rows] + matrix[:, rows].T)
    return total
