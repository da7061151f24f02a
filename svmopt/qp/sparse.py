"""A small sparse matrix. Importing scipy's beside Pyomo would triple the time of a whole lab."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmopt.arrays import Array


@dataclass(frozen=True)
class Sparse:
    """Triplets. `Sparse.summed` builds them sorted by row, with no zeros or repeats."""

    rows: Array
    columns: Array
    values: Array
    shape: tuple[int, int]

    @staticmethod
    def summed(pieces: Sequence[tuple[Any, Any, Any]], shape: tuple[int, int]) -> "Sparse":
        """The sum of (rows, columns, values) pieces; the three broadcast against each other."""
        width = max(shape[1], 1)
        keys, values = [np.zeros(0, np.int64)], [np.zeros(0)]
        for rows, columns, entries in pieces:
            key = np.asarray(rows, np.int64) * width + np.asarray(columns, np.int64)
            key, entries = np.broadcast_arrays(key, entries)
            keys.append(key.ravel())
            values.append(entries.ravel())
        key, value = np.concatenate(keys), np.concatenate(values)
        if np.any(key[1:] <= key[:-1]):
            order = np.argsort(key, kind="stable")
            key = key[order]
            starts = np.flatnonzero(np.concatenate([[True], key[1:] != key[:-1]]))
            key, value = key[starts], np.add.reduceat(value[order], starts)
        kept = value != 0
        rows, columns = np.divmod(key[kept], width)
        return Sparse(rows, columns, value[kept], shape)

    @staticmethod
    def of(dense: Array) -> "Sparse":
        rows, columns = np.nonzero(dense)
        return Sparse(rows, columns, dense[rows, columns], dense.shape)

    @staticmethod
    def of_scipy(matrix: Any) -> "Sparse":
        entries = matrix.tocoo()
        return Sparse.summed([(entries.row, entries.col, entries.data)], entries.shape)

    @property
    def triplets(self) -> tuple[Array, Array, Array]:
        return self.rows, self.columns, self.values

    @property
    def T(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.values, (self.shape[1], self.shape[0]))

    def __matmul__(self, vector: Array) -> Array:
        return sum_by(self.rows, self.values * vector[self.columns], self.shape[0])

    def __abs__(self) -> "Sparse":
        return Sparse(self.rows, self.columns, np.abs(self.values), self.shape)

    def row_counts(self) -> Array:
        return np.bincount(self.rows, minlength=self.shape[0])

    def row_starts(self) -> Array:
        return np.concatenate([[0], np.cumsum(self.row_counts())])

    def diagonal(self) -> Array:
        on = self.rows == self.columns
        return sum_by(self.rows[on], self.values[on], self.shape[0])

    def select(self, rows: Array | None = None, columns: Array | None = None) -> "Sparse":
        """The submatrix on two boolean masks; None keeps everything."""
        rows = np.ones(self.shape[0], bool) if rows is None else rows
        columns = np.ones(self.shape[1], bool) if columns is None else columns
        if rows.all() and columns.all():
            return self
        kept = rows[self.rows] & columns[self.columns]
        new_row, new_column = np.cumsum(rows) - 1, np.cumsum(columns) - 1
        shape = (int(rows.sum()), int(columns.sum()))
        return Sparse(new_row[self.rows[kept]], new_column[self.columns[kept]], self.values[kept], shape)

    def dense(self) -> Array:
        matrix = np.zeros(self.shape)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def to_scipy(self) -> Any:
        from scipy.sparse import csc_matrix

        return csc_matrix((self.values, (self.rows, self.columns)), shape=self.shape)


def sum_by(groups: Array, values: Array, count: int) -> Array:
    """The total of `values` in each of `count` groups."""
    return np.bincount(groups, values, minlength=count).astype(float, copy=False)
