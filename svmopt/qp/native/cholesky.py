"""Cholesky factors of matrices that may be singular up to rounding, and solving with them."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from svmopt.arrays import Array, row_blocks

Solver = Callable[[Array], Array]
_BLOCK = 64


def _lapack(size: int) -> Any:
    """scipy's bare LAPACK calls save a third of a small solve, but never enough to pay for importing scipy."""
    return sys.modules.get("scipy.linalg.lapack") if 0 < size <= 2 * _BLOCK else None


def cholesky(matrix: Array, diagonal: Array) -> Array:
    """The lower factor of `matrix` + diag(`diagonal`). That sum is left in `matrix`."""
    on_diagonal = matrix.reshape(-1)[:: len(matrix) + 1]
    on_diagonal += diagonal
    # The transpose is the same matrix, in the memory order that LAPACK takes without shuffling.
    if lapack := _lapack(len(matrix)):
        factor, failed = lapack.dpotrf(matrix.T, 1)
        if not failed:
            return np.asarray(factor)
    for nudge in (1e-15, 1e-13, 1e-11, 1e-8):
        try:
            return np.linalg.cholesky(matrix.T)
        except np.linalg.LinAlgError:
            on_diagonal *= 1 + nudge
    return np.linalg.cholesky(matrix.T)


def cholesky_of_product(half: Array) -> Array:
    """The lower factor of half half', by QR: slower than forming that product, but it squares nothing."""
    if lapack := _lapack(len(half)):
        return np.tril(lapack.dgeqrt(min(8, len(half)), half.T, overwrite_a=True)[0][: len(half)].T)
    return np.asarray(np.linalg.qr(half.T, mode="r")).T


def solver(factor: Array) -> Solver:
    if lapack := _lapack(len(factor)):
        return lambda rhs: lapack.dpotrs(factor, rhs, 1)[0]
    inverses = [(rows, np.linalg.inv(factor[rows, rows].T)) for rows in row_blocks(len(factor), 1, _BLOCK)]
    return partial(_substitute, factor, inverses)


def shifted_solver(matrix: Array, diagonal: Array) -> Solver:
    """For `matrix` + diag(`diagonal`). A large one is factored by matrix products, which spares three copies of it."""
    if len(matrix) > 8 * _BLOCK:
        with suppress(np.linalg.LinAlgError):
            upper, inverses = np.empty_like(matrix), []
            for rows in row_blocks(len(matrix), 1, _BLOCK):
                done, rest = slice(rows.start), slice(rows.start, None)
                panel = matrix[rows, rest] - upper[done, rows].T @ upper[done, rest]
                inverse = np.linalg.inv(np.linalg.cholesky(panel[:, : len(panel)] + np.diag(diagonal[rows])).T)
                np.matmul(inverse.T, panel, out=upper[rows, rest])
                inverses.append((rows, inverse))
            return partial(_substitute, upper.T, inverses)
    return solver(cholesky(matrix.copy(), diagonal))


def _substitute(factor: Array, inverses: list[tuple[slice, Array]], rhs: Array) -> Array:
    """Forward and back substitution in blocks, which numpy lacks. It reads `factor` below its diagonal blocks only."""
    x = rhs.copy()
    for rows, inverse in inverses:
        x[rows] = inverse.T @ (x[rows] - factor[rows, : rows.start] @ x[: rows.start])
    for rows, inverse in reversed(inverses):
        x[rows] = inverse @ x[rows]
        x[: rows.start] -= factor[rows, : rows.start].T @ x[rows]
    return x
