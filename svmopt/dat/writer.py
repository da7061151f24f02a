"""Writing scalars, vectors and matrices as AMPL data, indexed from 1, with no digit lost."""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from svmopt.arrays import Array
from svmopt.dat.values import format_number
from svmopt.errors import InputError
from svmopt.files import PathLike, replacing


def write_dat(path: PathLike, params: Mapping[str, float | Array], comments: Iterable[str] = ()) -> None:
    for name in params:
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise InputError(f"{name!r} is not a name that AMPL accepts")
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"# {' '.join(comment.split())}\n" for comment in comments)
        for name, values in params.items():
            file.writelines(_statement(name, np.asarray(values, float)))


def _statement(name: str, values: Array) -> Iterator[str]:
    if values.ndim == 0:
        yield f"param {name} := {format_number(float(values))};\n"
        return
    header = "".join(f" {j}" for j in range(1, values.shape[1] + 1)) if values.ndim == 2 else ""
    yield f"\nparam {name}{' :' if header else ''}{header} :=\n"
    for i, row in enumerate(values.reshape(len(values), -1), 1):
        yield f"{i} {' '.join(map(format_number, row.tolist()))}\n"
    yield ";\n"
