"""LIBSVM's format: a label, then index:value for each feature that isn't zero."""

import re
from pathlib import Path

import numpy as np

from svmopt import limits
from svmopt.dat.values import packed, parse_item
from svmopt.datasets.table import Table, matrix_table
from svmopt.errors import InputError

_PAIR = r"[0-9]{1,9}:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_LINE = re.compile(rf"\s*([^\s:]+(?!\S))?((?:\s*{_PAIR}(?!\S))*+)\s*")
_STARTS_LIKE_ONE = re.compile(
    rf"^[ \t]*(?:[-+]?[0-9.]+[ \t]+|[^\s:,;]+[ \t]+(?={_PAIR}[ \t]+{_PAIR}))?{_PAIR}(?:[ \t]+{_PAIR}|[ \t]*$)",
    re.MULTILINE,
)


def is_libsvm(text: str) -> bool:
    return bool(_STARTS_LIKE_ONE.search(text, 0, 100_000))


def read_libsvm(path: Path, text: str) -> Table:
    lines, labels, bodies = [], [], []
    for number, line in enumerate(text.rstrip("\x1a").split("\n"), 1):
        if not (content := line.partition("#")[0]).strip():
            continue
        if not (found := _LINE.fullmatch(content)):
            odd = next(
                word for k, word in enumerate(content.split()) if (k or ":" in word) and not re.fullmatch(_PAIR, word)
            )
            raise InputError(f"{path}, row {number}: {odd!r} is not of the form index:number")
        lines.append(number)
        labels.append(found[1])
        bodies.append(found[2])
    if None in labels and any(labels):
        raise InputError(f"{path}, row {lines[labels.index(None)]}: the label is missing")
    pairs = np.concatenate([np.array(body.replace(":", " ").split(), float) for body in bodies]).reshape(-1, 2)
    rows, columns = np.repeat(np.arange(len(bodies)), [body.count(":") for body in bodies]), pairs[:, 0].astype(int)
    starts_at_zero = bool(columns.min() == 0)
    columns -= not starts_at_zero
    shape = len(bodies), int(columns.max()) + 1
    if shape[1] > limits.SET_MEMBERS:
        raise InputError(f"{path} has a feature index past the limit of {limits.SET_MEMBERS:,}")
    keys = np.sort(rows * shape[1] + columns)
    if len(twice := keys[1:][keys[1:] == keys[:-1]]):
        raise InputError(f"{path}, row {lines[twice[0] // shape[1]]}: a feature's index comes twice")
    if shape[0] * shape[1] <= max(1e6, 4 * len(rows)):
        matrix = np.zeros(shape)
        matrix[rows, columns] = pairs[:, 1]
    else:
        from scipy.sparse import csr_matrix

        matrix = csr_matrix((pairs[:, 1], (rows, columns)), shape)
    values = packed([parse_item(label) for label in labels]) if any(labels) else None
    table = matrix_table(
        str(path),
        matrix,
        np.array(labels, object) if values is not None and values.dtype == object else values,
        np.array(lines),
    )
    # Named by the file's own indices, so that another file which happens to lack index 0 still lines up.
    table.names[: shape[1]] = map(str, range(1 - starts_at_zero, shape[1] + 1 - starts_at_zero))
    table.omits_zeros = True
    return table
