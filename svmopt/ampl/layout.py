"""Laying values out as AMPL's `display` does (the AMPL book, chapter 12)."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

from svmopt.dat.values import Scalar, format_item

Key = tuple[Scalar, ...]
Values = dict[Key, Scalar]
_WHOLE_PART = re.compile(r"-?\d+(?=$|[.e])")


@dataclass(frozen=True)
class Style:
    """AMPL's display options, with their defaults."""

    precision: int = 6
    places: int | None = None
    eps: float = 0
    one_column: int = 20
    width: int = 79
    gutter: int = 3
    transpose: int = 0
    most_columns: int = 0
    omit_zero_rows: bool = False
    omit_zero_columns: bool = False

    def text(self, value: Scalar) -> str:
        if isinstance(value, str) or not isfinite(value):
            return format_item(value)
        value = 0.0 if abs(value) < self.eps else value
        if self.places is not None:
            return f"{round(value, self.places) + 0.0:.{max(self.places, 0)}f}"
        return format_item(value, self.precision)

    def is_zero(self, value: Scalar | None) -> bool:
        return value is None or (not isinstance(value, str) and float(self.text(value)) == 0)


def natural_order(label: Scalar) -> tuple[bool, Scalar]:
    return isinstance(label, str), label


def vector(name: str, values: Sequence[float], style: Style | None = None) -> str:
    """`display name` for values indexed from 1."""
    return table([name], [{(float(k),): value for k, value in enumerate(values, 1)}], style or Style())


def table(names: list[str], columns: list[Values], style: Style, orders: Sequence[Callable[[Any], Any]] = ()) -> str:
    """Items with the same number of subscripts. `orders` gives each subscript's sort key."""
    keys = list({key: None for column in columns for key in column})
    if style.omit_zero_rows:
        keys = [key for key in keys if not all(style.is_zero(column.get(key)) for column in columns)]
    if not keys:
        return f"{', '.join(names)}; #empty\n\n"
    orders = orders or [natural_order] * len(keys[0])
    keys.sort(key=lambda key: [order(label) for order, label in zip(orders, key)])
    if len(columns) > 1:
        lines = _side_by_side(names, columns, keys, style)
    elif len(keys[0]) == 1:
        lines = [f"{names[0]} [*] :=", *_wrapped(keys, columns[0], style)]
    elif len(keys) <= style.one_column:
        cells = _aligned([style.text(columns[0][key]) for key in keys])
        lines = [f"{names[0]} :=", *(f"{label}   {cell}" for label, cell in zip(_labels(keys), cells))]
    else:
        lines = list(_slices(names[0], columns[0], style, orders))
    return "".join(line.rstrip() + "\n" for line in lines) + ";\n\n"


def members(name: str, keys: list[Key], style: Style) -> str:
    """`display` of a set."""
    texts = [",".join(map(format_item, key)) for key in keys]
    texts = [f"({text})" for text in texts] if keys and len(keys[0]) > 1 else texts
    line = f"set {name} := {' '.join(texts)};"
    if len(line) <= style.width or not keys:
        return line + ("\n\n" if keys else " # empty\n\n")
    widest = max(map(len, texts))
    rows = _in_columns([text.ljust(widest) for text in texts], style)
    return f"set {name} :=\n" + "\n".join(row.rstrip() for row in rows) + ";\n\n"


def _aligned(texts: list[str]) -> list[str]:
    """Padded to one width, with the numbers lined up on their decimal points."""
    wholes = [found.end() if (found := _WHOLE_PART.match(text)) else 1 if text == "." else None for text in texts]
    left = max((whole for whole in wholes if whole is not None), default=0)
    shifted = [text if whole is None else " " * (left - whole) + text for text, whole in zip(texts, wholes)]
    width = max(map(len, shifted))
    return [text.ljust(width) for text in shifted]


def _labels(keys: Sequence[Key]) -> list[str]:
    parts = [[format_item(label) for label in part] for part in zip(*keys)]
    widths = [max(map(len, part)) for part in parts]
    return [" ".join(text.ljust(width) for text, width in zip(row, widths)) for row in zip(*parts)]


def _in_columns(cells: list[str], style: Style) -> list[str]:
    across = max(1, (style.width + style.gutter) // (len(cells[0]) + style.gutter))
    down = -(-len(cells) // across)
    return [(" " * style.gutter).join(cells[row::down]) for row in range(down)]


def _wrapped(keys: list[Key], values: Values, style: Style) -> list[str]:
    labels, cells = [format_item(key[0]) for key in keys], _aligned([style.text(values[key]) for key in keys])
    width = max(map(len, labels))
    if len(keys) <= style.one_column:
        return [f"{label:>{width}}  {cell}" for label, cell in zip(labels, cells)]
    return _in_columns([f"{label:>{width}} {cell}" for label, cell in zip(labels, cells)], style)


def _column(heading: str, values: list[Scalar | None], style: Style) -> list[str]:
    """The heading and the cells, each with its gutter in front."""
    cells = _aligned(["." if value is None else style.text(value) for value in values])
    width = max(len(cells[0]) + style.gutter, len(heading) + 1)
    inner = max(len(cells[0]), len(heading))
    return [text.center(inner).rjust(width) for text in (heading, *cells)]


def _grid(labels: list[str], columns: list[list[str]]) -> list[str]:
    lines = ["".join(row) for row in zip([":".ljust(len(labels[0])), *labels], *columns)]
    return [lines[0] + "   :=", *lines[1:]]


def _side_by_side(names: list[str], columns: list[Values], keys: list[Key], style: Style) -> list[str]:
    def grid(headings: list[str]) -> list[str]:
        return _grid(
            _labels(keys),
            [_column(name, [column.get(key) for key in keys], style) for name, column in zip(headings, columns)],
        )

    lines = grid(names)
    if len(lines[0]) <= style.width:
        return lines
    return [f"# ${k} = {name}" for k, name in enumerate(names, 1)] + grid([f"${k}" for k in range(1, len(names) + 1)])


def _slices(name: str, values: Values, style: Style, orders: Sequence[Callable[[Any], Any]]) -> Iterator[str]:
    """As few two-dimensional tables as there can be: their sides are the two longest subscripts."""
    sizes = [len(set(part)) for part in zip(*values)]
    down, across = sorted(sorted(range(len(sizes)), key=lambda k: -sizes[k])[:2])
    planes: dict[Key, dict[tuple[Scalar, Scalar], Scalar]] = {}
    for key, value in values.items():
        rest = tuple(key[k] for k in range(len(key)) if k not in (down, across))
        planes.setdefault(rest, {})[key[down], key[across]] = value
    others = [order for k, order in enumerate(orders) if k not in (down, across)]
    for number, rest in enumerate(sorted(planes, key=lambda rest: [order(x) for order, x in zip(others, rest)])):
        plane, fixed = planes[rest], iter(rest)
        rows, columns = (sorted({key[side] for key in plane}, key=orders[k]) for side, k in enumerate((down, across)))
        template = ",".join("*" if k in (down, across) else format_item(next(fixed)) for k in range(len(sizes)))
        is_transposed = len(rows) - len(columns) < style.transpose
        if is_transposed:
            rows, columns, plane = columns, rows, {(j, i): value for (i, j), value in plane.items()}
        yield ("\n" if number else name) + f" [{template}]" + " (tr)" * is_transposed
        yield from _plane(rows, columns, plane, style)


def _plane(
    rows: list[Scalar], columns: list[Scalar], plane: dict[tuple[Scalar, Scalar], Scalar], style: Style
) -> Iterator[str]:
    if style.omit_zero_rows:
        rows = [i for i in rows if not all(style.is_zero(plane.get((i, j))) for j in columns)]
    if style.omit_zero_columns:
        columns = [j for j in columns if not all(style.is_zero(plane.get((i, j))) for i in rows)]
    if not rows or not columns:
        return
    group: list[list[str]] = []
    labels, used = _labels([(i,) for i in rows]), 0
    for j in columns:
        column = _column(format_item(j), [plane.get((i, j)) for i in rows], style)
        if group and (len(labels[0]) + used + len(column[0]) + 5 > style.width or len(group) == style.most_columns):
            yield from [*_grid(labels, group), ""]
            group, used = [], 0
        group.append(column)
        used += len(column[0])
    yield from _grid(labels, group)
