"""A trained SVM, and how well it does."""

from dataclasses import dataclass, field
from math import nan
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.svm.dataset import as_rows
from svmopt.svm.kernels import Kernel
from svmopt.svm.threads import all_cores


@dataclass(frozen=True)
class Classifier:
    """The decision value is w.a + gamma or, with a kernel, sum_j coefficients[j] K(support[j], a) + gamma.

    With a precomputed kernel, `support` holds the positions of training rows rather than the rows.
    """

    gamma: float
    w: Array | None = None
    kernel: Kernel = field(default_factory=Kernel)
    support: Any = field(default=None, repr=False)
    coefficients: Array | None = field(default=None, repr=False)
    zero_is_positive: bool = False

    def decision(self, rows: Any) -> Array:
        rows = as_rows(rows, "given")
        if self.kernel.name != "precomputed":
            expected = self.support.shape[1] if self.w is None else len(self.w)
            if rows.shape[1] != expected:
                raise InputError(f"the classifier takes {expected} features, but these rows have {rows.shape[1]}")
        if self.w is not None:
            return np.asarray(rows @ self.w + self.gamma)
        assert self.coefficients is not None
        return expansion(self.kernel, self.support, self.coefficients, rows) + self.gamma

    def predict(self, rows: Any) -> Array:
        return self.labels_of(self.decision(rows))

    def labels_of(self, decision: Array) -> Array:
        return np.where(decision >= 0 if self.zero_is_positive else decision > 0, 1.0, -1.0)


def support_of(kernel: Kernel, A: Any, rows: Array) -> Any:
    return rows if kernel.name == "precomputed" else A[rows]


def expansion(kernel: Kernel, support: Any, coefficients: Array, rows: Any) -> Array:
    """K(rows, support) @ coefficients."""
    if not len(coefficients):
        return np.zeros((rows.shape[0], *coefficients.shape[1:]))
    with all_cores(rows.shape[0] * len(coefficients) > 1e6 and kernel.function is None) as parallel_map:
        return kernel.between(rows, support).times(coefficients, parallel_map)


@dataclass(frozen=True)
class Score:
    """Predictions against the truth. +1 is the positive class."""

    truth: Array = field(repr=False)
    predictions: Array = field(repr=False)

    def count(self, truth: int, prediction: int) -> int:
        return int(np.sum((self.truth == truth) & (self.predictions == prediction)))

    @property
    def misclassifications(self) -> int:
        return int(np.sum(self.truth != self.predictions))

    @property
    def accuracy(self) -> float:
        return (len(self.truth) - self.misclassifications) / len(self.truth)

    @property
    def precision(self) -> float:
        return self.count(1, 1) / (int(np.sum(self.predictions > 0)) or nan)

    @property
    def recall(self) -> float:
        return self.count(1, 1) / (int(np.sum(self.truth > 0)) or nan)
