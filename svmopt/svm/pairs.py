"""Many classes, one against one: a two-class fit for each pair."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from svmopt.arrays import Array
from svmopt.svm.dataset import Dataset
from svmopt.svm.direct.choice import SMALL_ROWS
from svmopt.svm.kernels import Kernel
from svmopt.svm.threads import all_cores
from svmopt.svm.training import train

# A problem this small costs next to nothing to solve exactly, whatever tolerance is allowed.
_ALWAYS_EXACT = 100
_WHOLE_KERNEL_ROWS = 512


class PairFit(NamedTuple):
    """`coefficients` are lambda y on `rows`, with y = +1 for the `first` class."""

    first: int
    second: int
    rows: Array
    coefficients: Array
    w: Array | None
    gamma: float
    objective: float
    gap: float
    iterations: int
    solved: bool


def train_pairs(
    X: Any, codes: Array, weights: Array, nu: float, kernel: Kernel, violation: float, **options: Any
) -> list[PairFit]:
    """Classes are numbered from 0 in `codes`. Rows of weight 0 take no part."""
    members = [np.flatnonzero((codes == code) & (weights > 0)) for code in range(codes.max() + 1)]
    pairs, largest = list(combinations(range(len(members)), 2)), 2 * max(map(len, members))
    shared = None
    if len(pairs) > 1 and largest <= _WHOLE_KERNEL_ROWS and not kernel.is_linear:
        shared = _SharedKernel(X, kernel, members)

    def fit_pair(pair: tuple[int, int]) -> PairFit:
        rows = np.concatenate([members[code] for code in pair])
        if shared:
            A = shared.matrix(*pair)
        elif len(rows) == len(codes):
            A, rows = X, np.arange(len(codes))
        else:
            A = X[np.ix_(rows, rows)] if kernel.name == "precomputed" else X[rows]
        data = Dataset(A, np.where(codes[rows] == pair[0], 1.0, -1.0), nu)
        tolerance = min(violation, 1e-10) if len(rows) <= _ALWAYS_EXACT else violation
        fit = train(data, "precomputed" if shared else kernel, weights=weights[rows], violation=tolerance, **options)
        assert fit.lambdas is not None and fit.gamma is not None
        return PairFit(
            *pair,
            rows,
            fit.lambdas * data.y,
            fit.w,
            fit.gamma,
            fit.objective,
            fit.gap,
            fit.iterations,
            fit.status.solved,
        )

    # Larger pairs use every core by themselves.
    with all_cores(len(pairs) > 3 and not shared and 100 < largest <= SMALL_ROWS) as parallel_map:
        return list(parallel_map(fit_pair, pairs))


class _SharedKernel:
    """A class's kernel values among its own rows serve every pair that it is in."""

    def __init__(self, X: Any, kernel: Kernel, members: list[Array]) -> None:
        whole = kernel.among(X)
        self._classes = [whole.take(rows, rows) for rows in members]
        self._own = [matrix.computed() for matrix in self._classes]

    def matrix(self, first: int, second: int) -> Array:
        one, other = self._classes[first], self._classes[second]
        across = one.block(one.left, other.right)
        split = len(across)
        K = np.empty((sum(across.shape),) * 2)
        K[:split, :split], K[split:, split:] = self._own[first], self._own[second]
        K[:split, split:], K[split:, :split] = across, across.T
        return K
