"""printf's formats (the AMPL book, table A-10)."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import isfinite

from svmopt.dat.values import Scalar, format_item, format_number, quote

_PIECE = re.compile(
    r"%([-+ 0#]*)(\*|\d{0,4})(?:\.(\*|\d{0,3}))?[lLh]*(.?)|\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.?)|[^%\\]+", re.DOTALL
)
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v"))


def as_text(value: Scalar) -> str:
    return value if isinstance(value, str) else format_number(value)


def sprintf(form: Scalar, values: Sequence[Scalar]) -> str:
    """The format is used again while values remain, as in AMPL. Raises ValueError with the cause."""
    waiting, pieces, parts = list(reversed(values)), _pieces(as_text(form)), []

    def take() -> Scalar:
        if not waiting:
            raise ValueError("the format asks for more values than are given")
        return waiting.pop()

    def size(given: str) -> str:
        return str(max(-9999, min(int(float(take())), 9999))) if given == "*" else given

    while True:
        before = len(waiting)
        for piece in pieces:
            if not isinstance(piece, str):
                flags, width, precision, letter = piece
                width = flags + size(width)
                piece = _converted(
                    width, None if precision is None else max(0, int(size(precision) or 0)), letter, take()
                )
            parts.append(piece)
        if len(waiting) in (0, before):
            return "".join(parts)


@lru_cache
def _pieces(form: str) -> list[str | tuple[str, str, str | None, str]]:
    """Plain text, and each conversion's flags, width, precision and letter."""
    pieces: list[str | tuple[str, str, str | None, str]] = []
    for found in _PIECE.finditer(form):
        flags, width, precision, letter, escape = found.groups()
        if escape and (escape[0] in "01234567" or (escape[0] == "x" and len(escape) > 1)):
            pieces.append(chr(int(escape.lstrip("x"), 16 if escape[0] == "x" else 8)))
        elif escape:
            pieces.append(_ESCAPES.get(escape, escape))
        elif letter and letter in "diuoxXcsqQfeEgG":
            pieces.append((flags, width, precision, letter))
        else:
            pieces.append("%" if letter == "%" else found[0])
    return pieces


def _converted(width: str, precision: int | None, letter: str, value: Scalar) -> str:
    digits = "" if precision is None else f".{precision}"
    if letter in "sqQc" or isinstance(value, str) or not isfinite(value):
        texts = {"q": format_item(value), "Q": quote(value) if isinstance(value, str) else as_text(value)}
        text = chr(int(value)) if letter == "c" and not isinstance(value, str) else texts.get(letter, as_text(value))
        return f"%{width}{digits if letter == 's' else ''}s" % text
    if letter in "gG" and precision == 0:
        return f"%{width}s" % format_number(value)
    return f"%{width}{digits}{letter}" % (
        int(value + (0.5 if value > 0 else -0.5)) if letter in "diuoxX" else value + 0.0
    )
