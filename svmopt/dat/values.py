"""Numbers and symbols, to text and back."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from svmopt.arrays import Array

Scalar = float | str
NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[dDeE][-+]?[0-9]+)?|Infinity)")
_PLAIN_SYMBOL = re.compile(r"[\w.+-]+")


def parse_item(word: str) -> Scalar:
    """An unquoted word is a number if it reads as one, and otherwise a symbol."""
    return float(word.replace("d", "e").replace("D", "e")) if NUMBER.fullmatch(word) else word


def packed(items: Sequence[Any] | Array) -> Array:
    """An array of floats if that is all there is, else of objects."""
    if isinstance(items, np.ndarray):
        return items.astype(float) if items.dtype == object and _all_numbers(items.flat) else items
    return np.array(items, float if _all_numbers(items) else object)


def _all_numbers(items: Any) -> bool:
    return all(issubclass(kind, float | int) for kind in set(map(type, items)))


def format_number(number: float, digits: int = 0) -> str:
    """With that many significant digits or, for 0, the fewest that read back as the same number."""
    text = f"{number + 0.0:.{digits}g}" if digits > 0 else repr(float(number) + 0.0).removesuffix(".0")
    return text.replace("inf", "Infinity").replace("nan", "NaN")


def quote(symbol: str) -> str:
    return "'" + symbol.replace("'", "''").replace("\n", "\\\n") + "'"


def format_item(item: Scalar, digits: int = 0) -> str:
    """As it would be written in a data file: a symbol is quoted only where it must be."""
    if not isinstance(item, str):
        return format_number(item, digits)
    return item if _PLAIN_SYMBOL.fullmatch(item) and not NUMBER.fullmatch(item) and item != "." else quote(item)


def subscripted(name: str, key: Sequence[Scalar]) -> str:
    """As it would be written in a model: x[1,'a']."""
    parts = [quote(part) if isinstance(part, str) else format_number(part) for part in key]
    return f"{name}[{','.join(parts)}]" if parts else name
