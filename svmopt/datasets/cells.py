"""What a cell of a table means: a number however it is written, a missing value, or text."""

import re
from collections.abc import Iterable

import numpy as np

from svmopt.arrays import Array

MISSING = frozenset({"", "NA", "N/A", "n/a", "na", "NaN", "nan", "NAN", "NULL", "null", "?", "#N/A", "<NA>"})
_TYPOGRAPHY = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'", "\u200b": None, "\ufeff": None}
)
_NUMBER = r"[-+]?(?:(?:[1-9][0-9]{0,2}(?:[%s '][0-9]{3})+|[0-9]+)(?:[%s][0-9]*)?|[%s][0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER_WITH = {".": re.compile(_NUMBER % (",", ".", ".")), ",": re.compile(_NUMBER % (".", ",", ","))}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def tidy(cell: object) -> str:
    text = str(cell)
    return (text if text.isascii() else text.translate(_TYPOGRAPHY)).strip()


def is_number(cell: str, marks: str = ".,") -> bool:
    return any(_NUMBER_WITH[mark].fullmatch(cell) for mark in marks)


def mark_evidence(cells: Iterable[str]) -> dict[str, str]:
    """For "." and ",", a cell that is a number with that decimal mark alone; for "?", one that reads both ways."""
    evidence: dict[str, str] = {}
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if _NUMBER_WITH[mark].fullmatch(cell)]
            if marks:
                evidence.setdefault(marks[0] if len(marks) == 1 else "?", cell)
    return evidence


def converted(cells: list[str | float], mark: str) -> Array:
    """Floats if each cell is a number or missing, else text and None."""
    if all(isinstance(cell, float) or cell in MISSING or is_number(cell, mark) for cell in cells):
        plain = _TO_PLAIN[mark]
        return np.array(
            [
                cell if isinstance(cell, float) else np.nan if cell in MISSING else float(cell.translate(plain))
                for cell in cells
            ]
        )
    return np.array([None if cell in MISSING else str(cell) for cell in cells], object)
