"""A square matrix that remembers its factor, so that a low-rank one is never multiplied out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmopt.arrays import Array


@dataclass(frozen=True)
class Gram:
    """factor factor', with one row of `factor` for each row of the matrix; or else `matrix` itself."""

    factor: Array | None = None
    matrix: Array | None = None

    @property
    def _stored(self) -> Array:
        return np.asarray(self.matrix if self.factor is None else self.factor)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._stored.shape if self.factor is None else (len(self.factor), len(self.factor))

    def __len__(self) -> int:
        return len(self._stored)

    def __getitem__(self, index: Any) -> Any:
        """K[i, j], or the row K[i]."""
        if self.factor is None:
            return self._stored[index]
        i, j = index if isinstance(index, tuple) else (index, slice(None))
        return self.factor[i] @ self.factor[j].T

    def __matmul__(self, vector: Array) -> Array:
        return self._stored @ (vector if self.factor is None else vector @ self.factor)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.dense(), dtype, copy=copy)

    def dense(self) -> Array:
        return self._stored if self.factor is None else self.factor @ self.factor.T

    def scaled(self, weights: Array) -> "Gram":
        """diag(weights) K diag(weights)."""
        scaled = self._stored * weights[:, None]
        if self.factor is not None:
            return Gram(factor=scaled)
        scaled *= weights
        return Gram(matrix=scaled)
