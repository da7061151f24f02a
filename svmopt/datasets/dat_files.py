"""A Dataset from a .dat file, under the course's parameter names or anyone else's; and back."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmopt.arrays import Array
from svmopt.dat.reader import NotPlainData, Param, read_dat
from svmopt.dat.source import Source
from svmopt.dat.values import format_item, subscripted
from svmopt.dat.writer import write_dat
from svmopt.errors import InputError, did_you_mean
from svmopt.files import PathLike
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.names import PENALTY_NAMES, is_test_name

ROLES = ("m", "n", "nu", "y_train", "A_train", "m_test", "y_test", "A_test")
_ARITIES = {"m": 0, "n": 0, "nu": 0, "m_test": 0, "y_train": 1, "y_test": 1, "A_train": 2, "A_test": 2}


@dataclass(frozen=True)
class Part:
    """One set of rows. Labels are as the file has them, or None where it has none."""

    A: Array
    labels: Array | None


@dataclass(frozen=True)
class DatContents:
    train: Part
    test: Part | None
    nu: float | None
    extras: dict[str, float | Array]
    notes: list[str]


def read_dat_file(
    path: Path, names: Mapping[str, str], label: str | None, kernel_matrix: bool, text: str
) -> DatContents:
    """`names` says which parameter plays a role of ROLES, where the file alone doesn't."""
    _check_roles(names)
    params = _params(Source(str(path), text), {names.get(role, role): arity for role, arity in _ARITIES.items()})
    for name in names.values():
        if name not in params:
            raise InputError(f"{path} has no param {name}{did_you_mean(name, list(params))}")
    reader = _Roles(path, params, dict(names), label, kernel_matrix)
    train, test = reader.part(is_test=False), reader.part(is_test=True)
    if train is None and test is None:
        raise InputError(f"{path} has no table of features, such as `param A_train : 1 2 :=`")
    nu = reader.penalty()
    extras = {
        name: float(param.values) if param.values.ndim == 0 else param.values
        for name, param in params.items()
        if name not in reader.names.values() and param.values.dtype != object
    }
    unusual = [f"{name} as {role}" for role, name in reader.names.items() if name != role]
    notes = [f"read {', '.join(unusual)}"] * bool(unusual) + reader.notes
    return DatContents(train or test, test if train else None, nu, extras, notes)  # type: ignore[arg-type]


def _params(source: Source, arities: dict[str, int]) -> dict[str, Param]:
    try:
        return read_dat(source, arities).params
    except NotPlainData:
        from svmopt.ampl.undeclared import run_data_file

        return run_data_file(Source(source.name, source.text))


class _Roles:
    def __init__(
        self, path: Path, params: dict[str, Param], names: dict[str, str], label: str | None, kernel_matrix: bool
    ) -> None:
        self._path, self._params, self._label, self._kernel_matrix = path, params, label, kernel_matrix
        self.names = names
        self.notes: list[str] = []

    def _choose(self, role: str, candidates: list[Param], usual: str) -> Param | None:
        if role in self.names or role in self._params:
            candidates = [self._params[self.names.get(role, role)]]
        if len(candidates) > 1:
            likely = [param for param in candidates if re.fullmatch(usual, param.name, re.IGNORECASE)]
            if len(likely) != 1:
                listed = " or ".join(param.name for param in candidates)
                raise InputError(f"{self._path}: {role} could be {listed}; say which with --names {role}=NAME")
            candidates = likely
        if candidates:
            self.names[role] = candidates[0].name
        return candidates[0] if candidates else None

    def _unclaimed(self, dimensions: int, is_test: bool) -> list[Param]:
        free = [param for param in self._params.values() if param.name not in self.names.values()]
        return [param for param in free if param.values.ndim == dimensions and is_test_name(param.name) == is_test]

    def part(self, is_test: bool) -> Part | None:
        suffix = "test" if is_test else "train"
        usual = "k.*" if self._kernel_matrix else "[ax](_?t.*)?"
        table = self._choose(f"A_{suffix}", self._unclaimed(2, is_test), usual)
        vectors = self._unclaimed(1, is_test)
        if table is None:
            if f"y_{suffix}" in self._params:
                raise self._params[f"y_{suffix}"].place.error(f"y_{suffix} is given, but A_{suffix} is not")
            return None
        if table.values.ndim != 2 or not table.values.size:
            raise table.place.error(f"{table.name} must be a table of values, with a row and a column subscript")
        # A vector over the columns, or of many different values, is something other than the labels.
        vectors = [
            v
            for v in vectors
            if v.name.lower().startswith("y") or (len(v.values) == len(table.values) and _is_binary(v.values))
        ]
        labels = self._choose(f"y_{suffix}", vectors, "y(_?t.*)?|labels?")
        A = _complete(table)
        if labels is not None and labels.values.shape == A.shape[1:] != A.shape[:1] and table.name not in ROLES:
            A, table = A.T, replace(table, labels=table.labels[::-1])
            self.notes.append(f"each column of {table.name} is a row of data, since that is what {labels.name} labels")
        if labels is not None:
            self._check_sizes(table, A.shape, is_test)
            return Part(A, _aligned(labels, table))
        column = self._label_column(table, A)
        return Part(A, None) if column is None else Part(np.delete(A, column, axis=1), A[:, column])

    def _label_column(self, table: Param, A: Array) -> int | None:
        if self._label is not None:
            names = [format_item(name) for name in table.labels[1]]
            if self._label not in names:
                raise table.place.error(f"{table.name} has no column {self._label}")
            return names.index(self._label)
        ends = [k for k in (A.shape[1] - 1, 0) if _is_binary(A[:, k]) and A.shape[1] > 1]
        return ends[0] if ends else None

    def _check_sizes(self, table: Param, shape: tuple[int, ...], is_test: bool) -> None:
        """A row lost from the end of both tables shows only here."""
        rows = "m_test" if is_test else "m_train" if "m_train" in self._params else "m"
        sizes = {name: self._params[name] for name in (rows, "n") if name in self._params}
        stated = {
            name: float(size.values)
            for name, size in sizes.items()
            if size.values.ndim == 0 and size.values.dtype != object
        }
        # Some files use n for the rows and m for the features, and some count a label column.
        allowed = {shape[0], shape[1], shape[1] - 1, shape[1] + 1} if table.name not in ROLES else None
        for name, count in stated.items():
            actual, what = (shape[1], "columns") if name == "n" else (shape[0], "rows")
            if count != actual and count not in (allowed or ()) and not self._kernel_matrix:
                raise sizes[name].place.error(f"{name} is {count:g}, but {table.name} has {actual} {what}")

    def penalty(self) -> float | None:
        name = self.names.get("nu") or next((name for name in PENALTY_NAMES if name in self._params), None)
        if name is None:
            return None
        self.names["nu"], param = name, self._params[name]
        if param.values.ndim or param.values.dtype == object or np.isnan(param.values):
            raise param.place.error(f"{name} must be one number")
        return float(param.values)


def _is_binary(values: Array) -> bool:
    return len(set(values.tolist())) == 2


def _complete(param: Param, symbols_allowed: bool = False) -> Array:
    values = param.values
    is_bad = (
        ~np.isfinite(values)
        if values.dtype != object
        else np.vectorize(
            lambda x: not symbols_allowed or x.lower() in ("nan", "na") if isinstance(x, str) else not np.isfinite(x)
        )(values)
    )
    if is_bad.any():
        position = tuple(np.argwhere(is_bad)[0])
        entry, found = (
            subscripted(param.name, [labels[k] for labels, k in zip(param.labels, position)]),
            values[position],
        )
        cause = "has no value" if found != found else f"is {format_item(found)}, which is not a finite number"
        raise param.error(position, f"{entry} {cause}")
    return values


def _aligned(labels: Param, table: Param) -> Array:
    """The labels in the order of the table's rows."""
    if labels.values.ndim != 1:
        raise labels.place.error(f"{labels.name} must have one value for each row")
    values, rows = _complete(labels, symbols_allowed=True), table.labels[0]
    if np.array_equal(labels.labels[0], rows):
        return values
    known, wanted = dict(zip(labels.labels[0].tolist(), values.tolist())), set(rows.tolist())
    for k, row in enumerate(rows.tolist()):
        if row not in known and labels.default is None:
            raise table.error((k, 0), f"row {format_item(row)} of {table.name} has no label in {labels.name}")
    for k, row in enumerate(known):
        if row not in wanted:
            raise labels.error((k,), f"{subscripted(labels.name, [row])} has no row in {table.name}")
    return np.array([known.get(row, labels.default) for row in rows.tolist()], values.dtype)


def _check_roles(names: Mapping[str, str]) -> None:
    for role in names:
        if role not in ROLES:
            raise InputError(f"--names takes the roles {', '.join(ROLES)}, not {role}")


def write_dat_file(
    path: PathLike, data: Dataset, names: Mapping[str, str] | None = None, comments: Iterable[str] = ()
) -> None:
    """`m_test` is written only where it differs from `m` or is asked for, as the course's models lack it."""
    names = names or {}
    _check_roles(names)
    params: dict[str, float | Array] = {
        "m": data.m,
        "n": data.n,
        "nu": data.nu,
        "y_train": data.y,
        "A_train": dense(data.A),
    }
    if data.y_test is not None:
        if len(data.y_test) != data.m or "m_test" in names:
            params["m_test"] = len(data.y_test)
        params |= {"y_test": data.y_test, "A_test": dense(data.A_test)}
    renamed = {names.get(role, role): params[role] for role in ROLES if role in params}
    if len(renamed) < len(params):
        raise InputError("--names gives two roles the same name")
    write_dat(path, renamed, comments)
