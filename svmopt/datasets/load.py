"""A Dataset from a file of any of the formats that we read."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from svmopt import bundled
from svmopt.datasets.dat_files import Part, read_dat_file
from svmopt.datasets.encoding import Encoding, choose_classes, choose_columns, with_categories
from svmopt.datasets.libsvm import is_libsvm, read_libsvm
from svmopt.datasets.table import Reading, Table, matrix_table
from svmopt.errors import InputError
from svmopt.files import PathLike, read_text
from svmopt.svm.dataset import Dataset, is_sparse
from svmopt.svm.sampling import held_out

_AMPL_STATEMENT = re.compile(
    r"^[ \t]*(?:param(?:[ \t]+\w+)?\s*(?::|=|default\b|[-\d.]+\s*;|\(tr|\[)|set\s+\w+\s*:=|data\s*;|read\s*\{)",
    re.MULTILINE,
)


@dataclass
class Contents:
    """All that one file holds. Only a .dat file has more than its main table."""

    table: Table
    test: Table | None = None
    nu: float | None = None
    extras: dict[str, Any] = field(default_factory=dict)


def read_file(given: PathLike, reading: Reading) -> Contents:
    path = bundled.find(Path(given))
    contents = _read_any(path, reading)
    if path != Path(given):
        contents.table.notes.insert(0, f"there is no {given} here, so this is the bundled file, {path}")
    return contents


def _read_any(path: Path, reading: Reading) -> Contents:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        from svmopt.datasets.delimited import read_spreadsheet

        return Contents(read_spreadsheet(path, reading))
    text = read_text(path)
    if (path.suffix.lower() not in (".csv", ".tsv") and _AMPL_STATEMENT.search(text)) or (
        path.suffix.lower() == ".dat" and re.search(r"\bparam\b|^\s*include\b", text, re.MULTILINE)
    ):
        found = read_dat_file(path, reading.names, reading.label, reading.precomputed, text)
        table = _of_part(path, found.train)
        table.notes += found.notes
        return Contents(table, _of_part(path, found.test) if found.test else None, found.nu, found.extras)
    if is_libsvm(text):
        return Contents(read_libsvm(path, text))
    from svmopt.datasets.delimited import read_delimited

    return Contents(read_delimited(path, text, reading))


def _of_part(path: Path, part: Part) -> Table:
    labels = part.labels
    if labels is not None and labels.dtype == object:
        labels = np.array([label if isinstance(label, str) else f"{label:g}" for label in labels], object)
    return matrix_table(str(path), part.A, labels)


def load(
    path: PathLike,
    nu: float | None = None,
    test: PathLike | None = None,
    split: float | None = None,
    seed: int | None = 0,
    scale: bool = False,
    **how: Any,
) -> Dataset:
    """Read a data file. `how` takes the fields of Reading, such as label="outcome" or features="age,height"."""
    if test is not None and split is not None:
        raise InputError("give either --test or --split, not both")
    if isinstance(how.get("features"), list | tuple):
        how["features"] = ",".join(map(str, how["features"]))
    reading = Reading(**how)
    contents = read_file(path, reading)
    train, notes = contents.table, contents.table.notes
    features, label = choose_columns(train, reading)
    train = without_gaps(train, features, label, reading.missing, notes)
    encoding = Encoding(features, label, choose_classes(train, label, reading.positive), train.names, train.is_named)

    held = contents.test
    if test is not None:
        other = read_file(test, reading)
        held = replace(other.test or other.table, notes=other.table.notes)
    if split is not None:
        if reading.precomputed:
            raise InputError(
                "--split cannot divide a precomputed kernel; give the test rows' kernel values with --test"
            )
        is_test = held_out(encoding.labels(train), split, seed)
        notes += ["--split tests on part of the training rows, and not on the file's own test set"] * (held is not None)
        train, held = train.rows(~is_test), train.rows(is_test)
    elif held is not None:
        held = encoding.aligned(held)
        notes += held.notes
        if label not in held.names:
            raise InputError(f"{held.source}: the test rows have no labels; `svmopt predict` classifies such rows")
        held = without_gaps(held, features, label, reading.missing, notes)

    forced = train.find_all(reading.categorical) if reading.categorical else []
    encoding = with_categories(encoding, [train] if held is None else [train, held], forced)
    encoding = encoding.filling(train) if reading.missing == "fill" else encoding
    encoding = encoding.scaling(encoding.rows(train)) if scale else encoding
    A, y = encoding.rows(train), encoding.labels(train)
    A_test, y_test = (None, None) if held is None else (encoding.rows(held), encoding.labels(held))
    notes += _decisions(encoding)
    if nu is None and contents.nu is None:
        notes.append("the data gives no nu, so it is 1; --nu sets it")
    if A_test is not None and (repeats := _repeated_rows(A, A_test)):
        notes.append(
            f"warning: {repeats} of the {A_test.shape[0]} test rows repeat training rows, "
            "which flatters the test accuracy"
        )
    chosen_nu = next(value for value in (nu, contents.nu, 1.0) if value is not None)
    return Dataset(A, y, chosen_nu, A_test, y_test, contents.extras, encoding, tuple(notes))


def without_gaps(table: Table, features: list[str], label: str | None, policy: str, notes: list[str]) -> Table:
    """Drops rows with missing values, if that was asked for, and says so."""
    if policy not in ("error", "drop", "fill"):
        raise InputError(f"missing values can be an error, or you can drop or fill them, but not {policy!r}")
    if policy != "drop":
        return table
    has_gap = np.zeros(len(table.lines), bool)
    for name in {*features, label} & set(table.columns):
        has_gap |= table.is_missing(str(name))
    if has_gap.all():
        raise InputError(f"{table.source}: every row has a missing value; leave the empty columns out with --features")
    if has_gap.any():
        notes.append(
            f"dropped the rows of {table.source} with missing values: {has_gap.sum()}, "
            f"from row {table.lines[has_gap][0]}"
        )
    return table.rows(~has_gap)


def _decisions(encoding: Encoding) -> list[str]:
    notes = []
    if encoding.classes != ["-1", "1"]:
        notes.append(f"in column {encoding.label}, {encoding.classes[1]} became +1 and {encoding.classes[0]} became -1")
    for name, known in encoding.categories.items():
        notes.append(f"column {name} is categorical: {', '.join(known[:10])}{', ...' * (len(known) > 10)}")
    return notes + ["the features are scaled to the training rows' mean and deviation"] * (encoding.scales is not None)


def _repeated_rows(A: Any, A_test: Any) -> int:
    """Rows are compared by one fixed random combination of their features."""
    weights = np.cos(np.arange(1, A.shape[1] + 1) ** 1.5)
    known, tested = (rows @ weights if is_sparse(rows) else (rows * weights).sum(axis=1) for rows in (A, A_test))
    return sum(map(set(known.tolist()).__contains__, tested.tolist()))
