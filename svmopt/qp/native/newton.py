"""The linear algebra of one Newton step on a BoxQP."""

from collections.abc import Callable
from functools import partial

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.native.box import BoxQP

Solver = Callable[[Array], Array]
_BLOCK = 64


class NewtonSystem:
    """Solves for (da, dv) in  M da + G'dv = -slopes  and  R dv - G da = imbalance.

    M is the box's dense part plus a diagonal, and R is 1 on w and `damping` on the multipliers. Eliminating
    da leaves normal equations with one row per row of G, however many entries `a` has.
    """

    def __init__(self, box: BoxQP, diagonal: Array, damping: float | Array) -> None:
        self._G = G = box.G
        if box.ridge is not None:
            diagonal = diagonal + box.ridge
        if box.dense is None:
            inverse = 1 / diagonal
            self._divide: Solver = inverse.__mul__
            half = G * np.sqrt(inverse)
            normal = half @ half.T
        else:
            self._divide = _factorize(box.dense.copy(), diagonal)
            normal = G @ self._divide(G.T)
        regularizer = np.ones(len(G))
        regularizer[box.rank :] = damping
        self._solve_normal = _factorize(normal, regularizer)

    def solve(self, slopes: Array, imbalance: Array) -> tuple[Array, Array]:
        dv = self._solve_normal(imbalance - self._G @ self._divide(slopes))
        return self._divide(-slopes - dv @ self._G), dv


def _factorize(matrix: Array, diagonal: Array) -> Solver:
    """A solver for `matrix` + diag(`diagonal`), which may be singular up to rounding. Overwrites `matrix`."""
    on_diagonal = matrix.reshape(-1)[:: len(matrix) + 1]
    on_diagonal += diagonal
    for nudge in (1e-15, 1e-13, 1e-11, 1e-8):
        on_diagonal *= 1 + nudge
        try:
            # The transpose is the same matrix, in the memory order that LAPACK takes without shuffling.
            factor = np.linalg.cholesky(matrix.T)
        except np.linalg.LinAlgError:
            continue
        starts = range(0, len(matrix), _BLOCK)
        inverses = [np.linalg.inv(factor[k : k + _BLOCK, k : k + _BLOCK].T) for k in starts]
        if len(inverses) == 1:
            return lambda rhs: inverses[0] @ (inverses[0].T @ rhs)  # noqa: B023
        return partial(_substitute, factor, inverses)
    raise np.linalg.LinAlgError("the Newton system is not positive definite")


def _substitute(factor: Array, inverses: list[Array], rhs: Array) -> Array:
    """Forward and back substitution in blocks, which numpy lacks."""
    x = rhs.copy()
    blocks = [(slice(k * _BLOCK, (k + 1) * _BLOCK), inverse) for k, inverse in enumerate(inverses)]
    for rows, inverse in blocks:
        x[rows] = inverse.T @ (x[rows] - factor[rows, : rows.start] @ x[: rows.start])
    for rows, inverse in reversed(blocks):
        x[rows] = inverse @ x[rows]
        x[: rows.start] -= factor[rows, : rows.start].T @ x[rows]
    return x
