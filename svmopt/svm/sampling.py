"""Stratified splits, and scaling that is fitted on training rows alone."""

from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.svm.dataset import dense, is_sparse


def _shuffled_classes(y: Array, seed: int | None) -> list[Array]:
    random = np.random.default_rng(seed)
    return [random.permutation(np.flatnonzero(y == label)) for label in (-1, 1)]


def held_out(y: Array, fraction: float, seed: int | None) -> Array:
    """A mask of about that fraction of each class. Each class keeps at least one row for training."""
    if not 0 < fraction < 1:
        raise InputError(f"--split is the fraction of rows to test on, between 0 and 1, not {fraction:g}")
    is_test, wanted = np.zeros(len(y), bool), round(fraction * len(y))
    smaller, larger = sorted(_shuffled_classes(y, seed), key=len)
    from_smaller = min(round(fraction * len(smaller)), len(smaller) - 1)
    is_test[smaller[:from_smaller]] = is_test[larger[: min(wanted - from_smaller, len(larger) - 1)]] = True
    if not is_test.any():
        raise InputError(f"--split {fraction:g} of {len(y)} rows leaves nothing to test on")
    return is_test


def fold_numbers(y: Array, folds: int, seed: int | None) -> Array:
    classes = _shuffled_classes(y, seed)
    if not 2 <= folds <= min(map(len, classes)):
        raise InputError(
            f"the folds must be from 2 to the size of the smaller class, {min(map(len, classes))}, not {folds}"
        )
    numbers = np.empty(len(y), int)
    numbers[np.concatenate(classes)] = np.arange(len(y)) % folds
    return numbers


def standardization(A: Any) -> tuple[Array, Array]:
    """Each column's mean and standard deviation. Sparse columns aren't moved, so that they stay sparse."""
    mean = np.asarray(A.mean(axis=0)).ravel()
    variance = np.asarray(A.multiply(A).mean(axis=0)).ravel() - mean**2 if is_sparse(A) else A.var(axis=0)
    deviation = np.sqrt(variance.clip(min=0))
    return mean * (not is_sparse(A)), np.where(deviation > 1e-12 * np.abs(mean), deviation, 1.0)


def standardized(A: Any, offsets: Array, scales: Array) -> Any:
    return A.multiply(1 / scales).tocsr() if is_sparse(A) and not offsets.any() else (dense(A) - offsets) / scales
