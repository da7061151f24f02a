"""The built-in functions (the AMPL book, tables A-2 to A-5). Each takes scalars or arrays."""

import re
import time
from collections.abc import Callable
from decimal import ROUND_DOWN, Context, Decimal
from functools import partial, reduce
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from svmopt.ampl.formatting import as_text, sprintf
from svmopt.dat.values import NUMBER, Scalar, parse_item

_MANY = 10**6


class Function(NamedTuple):
    """`kind` is "array" for numpy's, "scalar" for one called a point at a time, or "random"."""

    call: Callable[..., Any]
    counts: tuple[int, int] = (1, 1)
    kind: str = "array"


def _round(x: Any, places: Any = None) -> Any:
    if places is None:
        whole = np.trunc(x)
        return whole + np.sign(x) * (np.abs(x - whole) >= 0.5) + 0.0
    return np.vectorize(
        lambda x, n: round(float(x), int(n)) + 0.0 if isfinite(x + n) and n else _round(x), otypes=[float]
    )(x, places)


def _truncate(x: Any, places: Any = None) -> Any:
    def one(x: float, places: float) -> float:
        if not isfinite(x + places) or abs(places) > 300:
            return x
        return (
            float(Decimal(repr(float(x))).quantize(Decimal(1).scaleb(-int(places)), ROUND_DOWN, Context(prec=700)))
            + 0.0
        )

    return np.trunc(x) + 0.0 if places is None else np.vectorize(one, otypes=[float])(x, places)


def _number(text: Scalar) -> float:
    if isinstance(number := parse_item(as_text(text).strip()), str):
        raise ValueError("it is not a number")
    return number


def _leading_number(text: Scalar) -> float:
    return _number(found[0]) if (found := NUMBER.match(as_text(text).strip())) else 0.0


def _substring(text: Scalar, start: float, length: float | None = None) -> str:
    return as_text(text)[max(int(start) - 1, 0) : None if length is None else max(int(start + length) - 1, 0)]


def _match(text: Scalar, pattern: Scalar) -> float:
    return found.start() + 1.0 if (found := re.search(as_text(pattern), as_text(text))) else 0.0


def _substitute(text: Scalar, pattern: Scalar, replacement: Scalar, count: int) -> str:
    def replace(found: re.Match[str]) -> str:
        def part(mark: re.Match[str]) -> str:
            return found[0] if mark[1] is None else (found[int(mark[1])] or "") if mark[1].isdecimal() else mark[1]

        return re.sub(r"&|\\(.)", part, as_text(replacement))

    return re.sub(as_text(pattern), replace, as_text(text), count=count)


def _random(method: str, count: int = 0) -> Function:
    return Function(
        lambda generator, shape, *arguments: getattr(generator, method)(*arguments, size=shape),
        (count, count),
        "random",
    )


FUNCTIONS = {
    **{name: Function(getattr(np, name)) for name in ("abs", "ceil", "floor", "exp", "log", "log10", "sqrt")},
    **{name: Function(getattr(np, name)) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": Function(getattr(np, f"arc{name}")) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "atan2": Function(np.arctan2, (2, 2)),
    "min": Function(lambda *values: reduce(np.minimum, values), (1, _MANY)),
    "max": Function(lambda *values: reduce(np.maximum, values), (1, _MANY)),
    "round": Function(_round, (1, 2)),
    "trunc": Function(_truncate, (1, 2)),
    "precision": Function(lambda x, digits: float(f"{x:.{int(np.clip(digits, 1, 17))}g}"), (2, 2), "scalar"),
    "time": Function(lambda: float(int(time.time())), (0, 0), "scalar"),
    "ctime": Function(time.ctime, (0, 1), "scalar"),
    "num": Function(_number, kind="scalar"),
    "num0": Function(_leading_number, kind="scalar"),
    "ichar": Function(lambda text: float(ord(as_text(text)[0])), kind="scalar"),
    "char": Function(lambda code: chr(int(code)), kind="scalar"),
    "length": Function(lambda text: float(len(as_text(text))), kind="scalar"),
    "substr": Function(_substring, (2, 3), "scalar"),
    "sprintf": Function(lambda form, *values: sprintf(form, values), (1, _MANY), "scalar"),
    "match": Function(_match, (2, 2), "scalar"),
    "sub": Function(partial(_substitute, count=1), (3, 3), "scalar"),
    "gsub": Function(partial(_substitute, count=0), (3, 3), "scalar"),
    "Beta": _random("beta", 2),
    "Cauchy": _random("standard_cauchy"),
    "Exponential": _random("standard_exponential"),
    "Gamma": _random("standard_gamma", 1),
    "Irand224": Function(lambda generator, shape: generator.integers(2**24, size=shape), (0, 0), "random"),
    # AMPL's second argument is the variance.
    "Normal": Function(
        lambda generator, shape, mean, variance: generator.normal(mean, np.sqrt(variance), shape), (2, 2), "random"
    ),
    "Normal01": _random("standard_normal"),
    "Poisson": _random("poisson", 1),
    "Uniform": Function(
        lambda generator, shape, low, high: low + (high - low) * generator.random(shape), (2, 2), "random"
    ),
    "Uniform01": _random("random"),
}

# The least and the most arguments of the functions that take a set.
SET_FUNCTIONS = {
    **dict.fromkeys(["card", "arity", "first", "last"], (1, 1)),
    **dict.fromkeys(["ord", "ord0"], (1, 2)),
    **dict.fromkeys(["next", "nextw", "prev", "prevw"], (1, 3)),
    "member": (2, 2),
}
