"""The data of one problem, checked once so that nothing downstream has to."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import InputError

# Squares of larger numbers, summed over many rows, come too near overflow.
LARGEST_VALUE = 1e100


@dataclass(frozen=True)
class Dataset:
    """Rows `A` with labels `y` in {-1, +1}, the penalty `nu`, and perhaps a test set.

    `extras` holds a data file's other parameters, for model files that ask for them. `notes` says what
    reading the file decided, and `encoding` how its columns became `A`.
    """

    A: Any
    y: Array
    nu: float = 1.0
    A_test: Any = None
    y_test: Array | None = None
    extras: dict[str, Any] = field(default_factory=dict, repr=False)
    encoding: Any = field(default=None, repr=False)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < self.nu < LARGEST_VALUE:
            raise InputError(f"nu must be a positive, finite number, not {self.nu:g}")
        if (self.A_test is None) != (self.y_test is None):
            raise InputError("a test set needs both its rows and its labels")
        self._check("A", "y", "training")
        if self.A_test is not None:
            self._check("A_test", "y_test", "test")
        if np.all(self.y == self.y[0]):
            raise InputError(f"the training data has only one class: every label is {self.y[0]:+g}")

    def _check(self, rows_name: str, labels_name: str, role: str) -> None:
        rows, labels = as_rows(getattr(self, rows_name), role), np.asarray(getattr(self, labels_name), float)
        if labels.shape != rows.shape[:1]:
            raise InputError(f"there are {rows.shape[0]} {role} rows, but the labels have shape {labels.shape}")
        if len(odd := np.flatnonzero(np.abs(labels) != 1)):
            raise InputError(f"labels must be -1 or +1, but {role} row {odd[0] + 1} has {labels[odd[0]]:g}")
        object.__setattr__(self, rows_name, rows)
        object.__setattr__(self, labels_name, labels)
        if rows.shape[1] != self.A.shape[1]:
            raise InputError(f"the test rows have {rows.shape[1]} features, and the training rows {self.A.shape[1]}")

    @property
    def m(self) -> int:
        return int(self.A.shape[0])

    @property
    def n(self) -> int:
        return int(self.A.shape[1])

    def with_nu(self, nu: float | None) -> "Dataset":
        return self if nu is None else replace(self, nu=nu)


def is_sparse(rows: Any) -> bool:
    return hasattr(rows, "tocsr")


def dense(rows: Any) -> Array:
    return np.asarray(rows.toarray() if is_sparse(rows) else rows)


def as_rows(rows: Any, role: str) -> Any:
    """A two-dimensional array of finite floats, or a CSR matrix of them."""
    rows = rows.tocsr().astype(float, copy=False) if is_sparse(rows) else np.asarray(rows, float)
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"the {role} data must have rows and columns, but its shape is {rows.shape}")
    values = rows.data if is_sparse(rows) else rows
    if not -LARGEST_VALUE < values.min(initial=0) <= values.max(initial=0) < LARGEST_VALUE:
        first = int(np.argmin(np.abs(values) < LARGEST_VALUE))
        i, j = (part[first] for part in rows.tocoo().coords) if is_sparse(rows) else divmod(first, rows.shape[1])
        found = f"{values.flat[first]:g}".replace("nan", "NaN")
        raise InputError(f"{role} row {i + 1}, feature {j + 1} is {found}, not a finite number below {LARGEST_VALUE:g}")
    return rows
