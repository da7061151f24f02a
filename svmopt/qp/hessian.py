"""A QP's Hessian, kept in the form that it was written in."""

from dataclasses import dataclass, replace

import numpy as np

from svmopt.arrays import Array, row_blocks
from svmopt.qp.sparse import Sparse

_LARGEST_DENSE_TEST = 5000
# Relative to a unit diagonal: a Gram matrix's computed eigenvalues dip below zero by rounding alone.
_CURVATURE_NOISE = 1e-13


@dataclass(frozen=True)
class Hessian:
    """sparse + factor' factor + dense. The sparse and dense parts are symmetric and stored in full."""

    sparse: Sparse
    factor: Sparse
    dense: Array | None = None

    @staticmethod
    def zero(size: int) -> "Hessian":
        return Hessian(Sparse.summed([], (size, size)), Sparse.summed([], (0, size)))

    @property
    def size(self) -> int:
        return self.sparse.shape[0]

    @property
    def is_diagonal(self) -> bool:
        return self.is_diagonal_plus_factor and not self.factor.values.size

    @property
    def is_diagonal_plus_factor(self) -> bool:
        return self.dense is None and bool(np.all(self.sparse.rows == self.sparse.columns))

    @property
    def is_zero(self) -> bool:
        return self.is_diagonal and not self.sparse.values.size

    def unfactored_times(self, x: Array) -> Array:
        return self.sparse @ x if self.dense is None else self.sparse @ x + self.dense @ x

    def unfactored_magnitude(self, x: Array) -> Array:
        """A bound on the terms that `unfactored_times` adds up, which sets its rounding error."""
        magnitude = abs(self.sparse) @ np.abs(x)
        if self.dense is not None:
            for rows in row_blocks(self.size, self.size):
                magnitude[rows] += np.abs(self.dense[rows]) @ np.abs(x)
        return magnitude

    def unfactored_dense(self) -> Array:
        if self.dense is None:
            return self.sparse.dense()
        return self.dense + self.sparse.dense() if self.sparse.values.size else self.dense

    def unfactored_sparse(self) -> Sparse:
        return self.sparse if self.dense is None else Sparse.of(self.unfactored_dense())

    def __matmul__(self, x: Array) -> Array:
        return self.unfactored_times(x) + self.factor.T @ (self.factor @ x)

    def select(self, kept: Array) -> "Hessian":
        dense = None if self.dense is None else self.dense[np.ix_(kept, kept)]
        return Hessian(self.sparse.select(kept, kept), self.factor.select(None, kept), dense)

    def convex_form(self) -> "Hessian | None":
        """The same matrix with both of its parts positive semidefinite, or None if the whole is not."""
        if self._unfactored_is_convex():
            return self
        if not self.factor.values.size or self.size > _LARGEST_DENSE_TEST:
            return None
        factor = self.factor.dense()
        return replace(Hessian.zero(self.size), dense=self.unfactored_dense() + factor.T @ factor).convex_form()

    def _unfactored_is_convex(self) -> bool:
        if self.is_diagonal_plus_factor:
            return bool(np.all(self.sparse.values >= 0))
        if self.dense is not None:
            return is_semidefinite(self.unfactored_dense())
        used = self.sparse.row_counts() > 0
        core = self.sparse.select(used, used)
        return is_semidefinite(core.dense()) if used.sum() <= _LARGEST_DENSE_TEST else _has_positive_pivots(core)


def rounding_shift(matrix: Array) -> float | None:
    """What fraction of its diagonal a full matrix lacks to be convex, if rounding its entries could explain that.

    Entries that are off by e move the eigenvalues by about e sqrt(n), and a kernel saved as text has few digits.
    """
    if len(matrix) < 10 or np.count_nonzero(matrix) < matrix.size / 4:
        return None
    shifts = np.sqrt(len(matrix)) * np.array([1e-9, 1e-6, 1e-4, 1e-3])
    return next((float(shift) for shift in shifts if is_semidefinite(matrix, shift)), None)


def is_semidefinite(matrix: Array, shift: float = 0) -> bool:
    diagonal = matrix.diagonal()
    if np.any(diagonal < 0) or np.any(matrix[diagonal == 0]):
        return False
    shifted = matrix.copy()
    np.fill_diagonal(shifted, diagonal * (1 + shift + _CURVATURE_NOISE * len(matrix)) + (diagonal == 0))
    try:
        np.linalg.cholesky(shifted.T)
    except np.linalg.LinAlgError:
        return False
    return True


def _has_positive_pivots(matrix: Sparse) -> bool:
    """Symmetric elimination, whose pivots have the signs of the eigenvalues."""
    from scipy.sparse import diags
    from scipy.sparse.linalg import splu

    diagonal = matrix.diagonal()
    if np.any(diagonal <= 0):
        return False
    shifted = (matrix.to_scipy() + diags(diagonal * _CURVATURE_NOISE * len(diagonal))).tocsc()
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return bool(np.all(factors.U.diagonal() > 0))


def low_rank_factor(matrix: Array) -> Array | None:
    """F with few rows and F'F equal to `matrix` up to rounding, by pivoted Cholesky; else None."""
    diagonal = matrix.diagonal()
    if np.any(diagonal < 0):
        return None
    scale = np.where(diagonal > 0, diagonal, 1)
    factor = np.zeros((min(len(matrix) // 4, 200), len(matrix)))
    left = diagonal.copy()
    for rank in range(len(factor)):
        pivot = int(np.argmax(left / scale))
        if left[pivot] <= _CURVATURE_NOISE * scale[pivot]:
            return factor[:rank] if _reproduces(factor[:rank], matrix, np.sqrt(scale)) else None
        factor[rank] = (matrix[pivot] - factor[:rank, pivot] @ factor[:rank]) / np.sqrt(left[pivot])
        left -= factor[rank] ** 2
    return None


def _reproduces(factor: Array, matrix: Array, norms: Array) -> bool:
    # An indefinite matrix can run out of pivots too, and must not be cut down to its convex part.
    return all(
        np.all(np.abs(matrix[rows] - factor[:, rows].T @ factor) <= 1e-12 * norms[rows, None] * norms)
        for rows in row_blocks(len(matrix), len(matrix))
    )
