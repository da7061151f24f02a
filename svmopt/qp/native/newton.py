"""The linear algebra of one Newton step on a BoxQP."""

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.native.box import BoxQP
from svmopt.qp.native.cholesky import Solver, cholesky, cholesky_of_product, shifted_solver, solver


class NewtonSystem:
    """Solves for (da, dv) in  M da + G'dv = -slopes  and  R dv - G da = imbalance.

    M is the box's dense part plus a diagonal, and R is 1 on w and `damping` on the multipliers. Eliminating
    da leaves normal equations with one row per row of G, however many entries `a` has.
    """

    def __init__(self, box: BoxQP, diagonal: Array, damping: float | Array) -> None:
        self._G = G = box.G
        if box.ridge is not None:
            diagonal = diagonal + box.ridge
        self._regularizer = regularizer = np.empty(len(G))
        self._refinements = 0
        regularizer[: box.rank], regularizer[box.rank :] = 1, damping
        if box.dense is None:
            inverse = 1 / diagonal
            # Not inverse.__mul__: numpy would take a long `inverse` for a temporary, and overwrite it.
            self._divide: Solver = lambda values: inverse * values
            half = G * np.sqrt(inverse)
            normal = half.dot(half.T)
            factor = cholesky(normal, regularizer)
            if np.count_nonzero(factor.diagonal() ** 2 < 1e-9 * normal.diagonal()):
                # Squaring has cost some pivot most of its digits.
                factor = cholesky_of_product(np.hstack([half, np.diag(np.sqrt(regularizer))]))
                self._refinements = 3
            self._solve_normal = solver(factor)
        else:
            self._divide = shifted_solver(box.dense, diagonal)
            self._solve_normal = solver(cholesky(G @ self._divide(G.T), regularizer))

    def solve(self, slopes: Array, imbalance: Array) -> tuple[Array, Array]:
        dv = self._solve_normal(imbalance - self._G.dot(self._divide(slopes)))
        da = self._divide((-dv).dot(self._G) - slopes)
        for _ in range(self._refinements):
            correction = self._solve_normal(imbalance + self._G.dot(da) - self._regularizer * dv)
            da, dv = da - self._divide(correction.dot(self._G)), dv + correction
        return da, dv
