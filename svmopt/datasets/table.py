"""A file's rows and columns, before any of them is chosen as a feature or a label."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.dat.values import format_number
from svmopt.errors import InputError, did_you_mean
from svmopt.svm.dataset import dense, is_sparse


@dataclass(frozen=True)
class Reading:
    """How to read a file, where the file alone doesn't say. The names are the command line's options."""

    label: str | None = None
    features: str | None = None
    categorical: str | None = None
    positive: str | None = None
    missing: str = "error"
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    names: dict[str, str] = field(default_factory=dict)
    precomputed: bool = False


@dataclass
class Table:
    """A column holds floats, with NaN where a value is missing; or text, with None.

    Formats that keep their features as one matrix put it in `matrix`, whose columns are the first of `names`.
    """

    source: str
    names: list[str]
    is_named: bool
    lines: Array
    columns: dict[str, Array]
    matrix: Any = None
    notes: list[str] = field(default_factory=list)
    omits_zeros: bool = False

    def find(self, name: str, by_number: bool = True) -> str:
        """A column by its name, in any case, or by its number from 1."""
        name = name.strip()
        alike = [name] if name in self.names else [known for known in self.names if known.casefold() == name.casefold()]
        if len(alike) == 1:
            return alike[0]
        if by_number and re.fullmatch(r"-?[1-9][0-9]{0,8}", name) and abs(int(name)) <= len(self.names):
            return self.names[int(name) - (name[0] != "-")]
        listed = ", ".join(self.names[:20]) + ", ..." * (len(self.names) > 20)
        raise InputError(
            f"{self.source} has no column {name!r}{did_you_mean(name, self.names[:1000])} (it has {listed})"
        )

    def find_all(self, text: str) -> list[str]:
        """Columns separated by commas, where 2-5 is a range."""
        found = []
        for part in [text] if text in self.names else text.split(","):
            if (ends := re.fullmatch(r"\s*([0-9]+)-([0-9]+)\s*", part)) and part not in self.names:
                first, last = (self.names.index(self.find(end)) for end in ends.groups())
                found += self.names[first : last + 1]
            else:
                found.append(self.find(part))
        return list(dict.fromkeys(found))

    def column(self, name: str) -> Array:
        return self.columns[name] if name in self.columns else dense(self.matrix[:, [self.names.index(name)]]).ravel()

    def texts(self, name: str) -> Array:
        """The column as text, so that 1 and 1.0 are the same label or category."""
        values = self.column(name)
        if values.dtype == object:
            return values
        distinct, inverse = np.unique(values, return_inverse=True)
        return np.array([None if x != x else format_number(x) for x in distinct.tolist()], object)[inverse]

    def is_missing(self, name: str) -> Array:
        values = self.column(name)
        return np.equal(values, np.array(None)) if values.dtype == object else np.isnan(values)

    def error(self, row: int, name: str, cause: str) -> InputError:
        return InputError(f"{self.source}, row {self.lines[row]}, column {name}: {cause}")

    def rows(self, kept: Array) -> "Table":
        columns = {name: values[kept] for name, values in self.columns.items()}
        matrix = None if self.matrix is None else self.matrix[kept]
        return replace(self, lines=self.lines[kept], columns=columns, matrix=matrix)

    def renamed(self, new_names: dict[str, str], keep_others: bool = True) -> "Table":
        names = [new_names.get(name, name) for name in self.names if keep_others or name in new_names]
        columns = {
            new_names.get(name, name): values
            for name, values in self.columns.items()
            if keep_others or name in new_names
        }
        return replace(self, names=names, columns=columns)

    def matrix_columns(self, names: list[str]) -> Any:
        """A format that omits zeros also omits any column that is all zeros."""
        own = self.names[: self.matrix.shape[1]]
        if own == names:
            return self.matrix
        position = {name: k for k, name in enumerate(own)}
        picked = np.array([position.get(name, -1) for name in names])
        chosen = self.matrix[:, picked]
        return chosen.multiply(picked >= 0).tocsr() if is_sparse(chosen) else chosen * (picked >= 0)


def matrix_table(source: str, matrix: Any, labels: Array | None, lines: Array | None = None) -> Table:
    columns = {} if labels is None else {"label": labels}
    names = [*map(str, range(1, matrix.shape[1] + 1)), *columns]
    return Table(source, names, False, np.arange(1, matrix.shape[0] + 1) if lines is None else lines, columns, matrix)
