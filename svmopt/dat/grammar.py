"""The grammar of `set`, `param` and `var` statements in AMPL data (the AMPL book, section A.12)."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.dat.source import Place, Scanner, SourceError
from svmopt.dat.tokens import Delimiter, Run, read_tokens
from svmopt.dat.values import Scalar, packed

KEYWORD = re.compile(r"(?:param|set|var|defaultsym|nodefaultsym)\b")
_ROW, _COLUMN = object(), object()
# How many subscripts an entity takes (for a set, its members' length), or None if it was never declared.
Arity = Callable[[str, Place], int | None]


@dataclass(frozen=True)
class Block:
    """Values and their keys, one array a subscript, all of which broadcast together."""

    name: str
    keys: tuple[Array, ...]
    values: Array
    run: Run
    spots: Callable[[], Array]
    width: int

    def key(self, index: int) -> tuple[Scalar, ...]:
        return tuple(np.broadcast_to(part, self.values.shape).flat[index] for part in self.keys)

    def error(self, index: int, cause: str) -> SourceError:
        """An error at the index-th value, or at an earlier row whose length explains it."""
        place = self.run.place(int(self.spots().flat[index]))
        ragged = self.run.ragged_row(self.name, self.width) if self.run.usual_line_length() == self.width else None
        return ragged if ragged and ragged.place.offset <= place.offset else place.error(cause)


@dataclass
class Assignment:
    """What one statement gives to one entity. A set's blocks have keys alone that matter."""

    name: str
    place: Place
    is_set: bool = False
    subscript: tuple[Scalar, ...] = ()
    default: Scalar | None = None
    blocks: list[Block] = field(default_factory=list)


class DataParser:
    def __init__(self, arity: Arity) -> None:
        self._arity = arity
        self._default_symbols: list[str | None] = ["."]
        self._tokens: list[Delimiter | Run] = []

    def statement(self, scanner: Scanner) -> list[Assignment]:
        """Read the statement that starts at the scanner, with one of KEYWORD."""
        keyword = scanner.take(KEYWORD)
        place, symbol = scanner.place, None if "defaultsym" in keyword else self._default_symbols[-1]
        tokens = read_tokens(scanner, symbol)
        self._tokens = tokens[::-1]
        if "defaultsym" in keyword:
            self._change_default_symbol(keyword)
            return []
        _refuse_missing_semicolon(tokens)
        return [self._set(place)] if keyword == "set" else self._param(place)

    def _change_default_symbol(self, keyword: str) -> None:
        symbols = self._run().items
        if keyword == "nodefaultsym" or len(symbols):
            self._default_symbols.append(str(symbols[0]).removesuffix(".0") if len(symbols) else None)
        elif len(self._default_symbols) > 1:
            self._default_symbols.pop()

    def _set(self, place: Place) -> Assignment:
        name, place = self._name(place)
        subscript = tuple(self._template("]")) if self._accept("[") else ()
        target = Assignment(name, place, is_set=True, subscript=subscript)
        self._body([target], self._arity(name, place), "()")
        return target

    def _param(self, place: Place) -> list[Assignment]:
        default = self._default()
        if not self._accept(":"):
            name, place = self._name(place)
            target = Assignment(name, place, default=self._default() if default is None else default)
            self._body([target], self._arity(name, place), "[]")
            return [target]
        names, index_set = self._run(), []
        if self._accept(":"):
            if len(names.items) != 1:
                raise place.error("expected one set's name between the colons")
            index_set, names = [Assignment(str(names.items[0]), names.place(0), is_set=True)], self._run()
        targets = [Assignment(str(name), at, default=default) for name, at in zip(names.items, names.places())]
        if not targets:
            raise self._unexpected("the parameters' names")
        self._expect(":=")
        arities = {self._arity(target.name, target.place) for target in index_set + targets} - {None}
        if len(arities) > 1:
            raise targets[0].place.error("these parameters take different numbers of subscripts")
        self._body(index_set + targets, arities.pop() if arities else None, "[]")
        return index_set + targets

    def _body(self, targets: list[Assignment], arity: int | None, brackets: str) -> None:
        template, transposed = None if arity is None else [_ROW] * arity, False
        while not self._accept(";"):
            token = self._tokens[-1]
            if isinstance(token, Run):
                self._list(targets, template)
            elif self._accept_transpose():
                transposed = True
                self._accept(":")
                self._table(targets, template, transposed, token.place)
            elif self._accept(":"):
                self._table(targets, template, transposed, token.place)
            elif self._accept(brackets[0]):
                template, transposed = self._template(brackets[1]), False
                if arity is not None and len(template) != arity:
                    raise token.place.error(f"{targets[0].name} takes {arity} subscripts here, not {len(template)}")
                if brackets == "()" and _ROW not in template and _COLUMN not in template:
                    where = Run.at(token.place)
                    _record(targets[0], template, [], [], np.ones(1), where, lambda: np.zeros(1), 1)
                    template = [_ROW] * len(template)
            elif not self._accept(":="):
                raise self._unexpected("data or a semicolon")

    def _list(self, targets: list[Assignment], template: list[Any] | None) -> None:
        run = self._run()
        value_count = sum(not target.is_set for target in targets)
        if template is None:
            template = [_ROW] * _guess_arity(run, value_count)
        template = [_ROW if slot is _COLUMN else slot for slot in template]
        label_count = template.count(_ROW)
        width = label_count + value_count
        if not label_count and len(run.items) > width:
            raise run.place(width).error(f"{targets[0].name} takes one value here, and this is one too many")
        rows = _rows(run, targets[-1].name, width)
        labels = [_labels(rows[:, k], run) for k in range(label_count)]
        for column, target in enumerate(targets, width - len(targets)):
            values = np.ones(len(rows)) if target.is_set else rows[:, column]

            def spots(column: int = column) -> Array:
                return np.arange(len(rows)) * width + column

            _record(target, template, labels, [], values, run, spots, width)

    def _table(self, targets: list[Assignment], template: list[Any] | None, transposed: bool, place: Place) -> None:
        headers = [self._run()]
        while self._accept(":"):
            headers.append(self._run())
        self._expect(":=")
        target, count = targets[0], len(headers[0].items)
        slots = list(template) if template is not None else [_ROW] * (1 + len(headers))
        if _COLUMN not in slots:
            free = [k for k, slot in enumerate(slots) if slot is _ROW]
            for k in free[: len(headers)] if transposed else free[-len(headers) :]:
                slots[k] = _COLUMN
        if len(targets) > 1 or slots.count(_COLUMN) != len(headers) or _ROW not in slots:
            raise place.error(f"this table doesn't fit the subscripts of {target.name}")
        if not count or any(len(header.items) != count for header in headers):
            raise place.error("each header line of a table must name every column")
        run, label_count = self._run(), slots.count(_ROW)
        width = label_count + count
        rows = _rows(run, target.name, width)
        labels = [_labels(rows[:, k], run)[:, None] for k in range(label_count)]
        values = rows[:, label_count:]

        def spots() -> Array:
            return np.arange(rows.size).reshape(rows.shape)[:, label_count:]

        if target.is_set:
            values = values.astype(object)
            if len(odd := np.flatnonzero((values != "+") & (values != "-"))):
                raise run.place(spots().flat[odd[0]]).error("a set's table holds only + and -")
            values = np.where(values == "+", np.array(1.0, object), np.array(None))
        _record(target, slots, labels, [_labels(header.items, header) for header in headers], values, run, spots, width)

    def _template(self, closing: str) -> list[Any]:
        slots: list[Any] = []
        while not self._accept(closing):
            if self._accept("*"):
                slots.append(_ROW)
            elif self._accept(":"):
                slots.append(_COLUMN)
            elif len((run := self._run()).items):
                slots += _labels(run.items, run).tolist()
            else:
                raise self._unexpected(closing)
        return slots

    def _accept_transpose(self) -> bool:
        texts = [token.text if isinstance(token, Delimiter) else list(token.items[:2]) for token in self._tokens[-3:]]
        if found := texts == [")", ["tr"], "("]:
            del self._tokens[-3:]
        return found

    def _default(self) -> Scalar | None:
        run = self._tokens[-1]
        if not isinstance(run, Run) or run.items[0] != "default":
            return None
        _, place = self._item()
        if not isinstance(self._tokens[-1], Run):
            raise place.error("expected a value after default")
        return self._item()[0]

    def _name(self, place: Place) -> tuple[str, Place]:
        name, place = self._item() if isinstance(self._tokens[-1], Run) else (None, place)
        if not isinstance(name, str):
            raise place.error("expected a name")
        return name, place

    def _item(self) -> tuple[Any, Place]:
        run = self._run()
        if len(run.items) > 1:
            self._tokens.append(run.without_first())
        return run.items[:1].tolist()[0], run.place(0)

    def _run(self) -> Run:
        token = self._tokens[-1]
        if isinstance(token, Delimiter):
            return Run()
        self._tokens.pop()
        return token

    def _accept(self, text: str) -> bool:
        token = self._tokens[-1]
        found = isinstance(token, Delimiter) and token.text == text
        if found:
            self._tokens.pop()
        return found

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._unexpected(text)

    def _unexpected(self, wanted: str) -> SourceError:
        token = self._tokens[-1]
        return (token.place(0) if isinstance(token, Run) else token.place).error(f"expected {wanted}")


def _refuse_missing_semicolon(tokens: list[Delimiter | Run]) -> None:
    for token, following in pairwise(tokens[1:]):
        if isinstance(token, Run) and isinstance(following, Delimiter) and following.text in (":", ":="):
            for index in range(max(0, len(token.items) - 2), len(token.items)):
                if token.items[index] in ("param", "set"):
                    raise token.place(index).error("a semicolon is missing before this statement")


def _rows(run: Run, name: str, width: int) -> Array:
    if not width or len(run.items) % width:
        raise (width and run.ragged_row(name, width)) or run.place(0).error(f"these items don't fit {name}")
    return run.items.reshape(-1, width)


def _labels(items: Array, run: Run) -> Array:
    if items.dtype == object and None in items:
        raise run.place(0).error("the default symbol stands where a subscript should be, here or further on")
    return packed(items)


def _record(
    target: Assignment,
    slots: list[Any],
    row_labels: list[Array],
    column_labels: list[Array],
    values: Array,
    run: Run,
    spots: Callable[[], Array],
    width: int,
) -> None:
    rows, columns = iter(row_labels), iter(column_labels)
    keys = [next(rows) if slot is _ROW else next(columns) if slot is _COLUMN else packed([slot]) for slot in slots]
    if values.dtype == object and not (given := np.not_equal(values, np.array(None))).all():
        keys, values = [np.broadcast_to(part, given.shape)[given] for part in keys], values[given]
        spots = spots()[given].copy
    target.blocks.append(Block(target.name, tuple(keys), packed(values), run, spots, width))


def _guess_arity(run: Run, value_count: int) -> int:
    """With no model to say, a list's layout decides, and failing that the fewest subscripts that fit."""
    total = len(run.items)
    if not value_count or total == value_count:
        return int(not value_count)
    if (laid_out := run.usual_line_length() - value_count) in (1, 2):
        return laid_out
    for arity in (1, 2, 3):
        if total % (arity + value_count) == 0:
            keys = run.items.reshape(-1, arity + value_count)[:, :arity].tolist()
            if len(set(map(tuple, keys))) == len(keys):
                return arity
    return 1
