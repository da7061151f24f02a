"""Where an expression is evaluated: for one choice of its dummies, or for a whole grid of them at once.

Each indexing set adds an axis in front of the others, so numpy's broadcasting keeps outer values valid
inside. A value is a Python scalar or an array that broadcasts to the scope's shape. Conditions and ragged
sets don't remove points from the grid; they mark them dead, and nothing that happens there is an error.
"""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import numpy as np

from svmopt import limits
from svmopt.ampl.syntax import Node
from svmopt.arrays import Array

Value = Any
CHUNK_ENTRIES = 1 << 22


class TooLarge(Exception):
    """An intermediate array would pass CHUNK_ENTRIES. An enclosing loop catches this and works in pieces."""

    def __init__(self, entries: int) -> None:
        self.entries = entries


class Scope:
    __slots__ = ("bindings", "homes", "live", "model", "shape", "size")

    def __init__(
        self,
        model: Any,
        bindings: dict[str, Value] | None = None,
        shape: tuple[int, ...] = (),
        live: Array | None = None,
        homes: dict[str, Node] | None = None,
    ) -> None:
        """`homes` gives the set that each dummy runs over, for next, prev and ord."""
        self.model, self.bindings, self.shape, self.live, self.homes = model, bindings or {}, shape, live, homes or {}
        self.size = prod(shape)

    @property
    def is_dead(self) -> bool:
        return not self.size or (self.live is not None and not self.live.any())

    def where(self, condition: Value) -> "Scope":
        live = np.asarray(condition if self.live is None else self.live & condition)
        return Scope(self.model, self.bindings, self.shape, None if live.all() else live, self.homes)

    def binding(self, values: dict[str, Value]) -> "Scope":
        return Scope(self.model, self.bindings | values, self.shape, self.live, self.homes)

    def at_one_point(self, values: dict[str, Value]) -> "Scope":
        return Scope(self.model, self.bindings | values, (), None, self.homes)

    def deepened(self, depth: int) -> "Scope":
        """With idle axes in front, so that the next new axis is different from any used so far."""
        return Scope(self.model, self.bindings, (1,) * (depth - len(self.shape)) + self.shape, self.live, self.homes)

    def flat(self, value: Value) -> Array:
        """The value at each live point, in the order that nested loops would visit them."""
        grid = np.broadcast_to(as_array(value), self.shape).T
        return grid.reshape(-1) if self.live is None else grid[np.broadcast_to(self.live, self.shape).T]

    def numbers(self) -> Array:
        """Each live point's place in `flat`."""
        if self.live is None:
            return np.arange(self.size).reshape(self.shape[::-1]).T
        return (np.cumsum(np.broadcast_to(self.live, self.shape).T) - 1).reshape(self.shape[::-1]).T

    def count(self) -> int:
        return self.size if self.live is None else int(self.live.sum()) * (self.size // max(self.live.size, 1))

    def points(self, names: list[str]) -> Iterator["Scope"]:
        """A scope for each live point, with these dummies as scalars."""
        columns = [self.flat(self.bindings[name]).tolist() for name in names]
        for values in zip(*columns) if names else [()] * self.count():
            yield self.at_one_point(dict(zip(names, values)))

    def check_size(self, *values: Value) -> None:
        if self.size > CHUNK_ENTRIES and (entries := prod(np.broadcast_shapes(*map(np.shape, values)))) > CHUNK_ENTRIES:
            raise TooLarge(entries)

    def refuse(self, is_bad: Value, node: Node, cause: Callable[..., str], *values: Value) -> None:
        """Raise if `is_bad` holds at any live point. `cause` is given `values` at the first of those."""
        if not (is_bad.any() if isinstance(is_bad, np.ndarray) else is_bad) or self.is_dead:
            return
        bad, *grids = np.broadcast_arrays(is_bad if self.live is None else is_bad & self.live, *map(as_array, values))
        if bad.any():
            first = int(np.argmax(bad.T))
            raise node.error(cause(*(grid.T.flat[first : first + 1].tolist()[0] for grid in grids)))

    def pieces(self, axes: int, entries: int) -> Iterator[tuple[tuple[slice, ...], "Scope"]]:
        """Cut the longest of the first `axes` axes so that `entries` would fit; each piece with where it lies."""
        axis = int(np.argmax(self.shape[:axes]))
        length, from_end = self.shape[axis], len(self.shape) - axis
        step = max(1, min(length // 2, length * CHUNK_ENTRIES // entries))
        for start in range(0, length, step):
            where = (slice(start, start + step), *[slice(None)] * (from_end - 1))
            shape = (*self.shape[:axis], min(step, length - start), *self.shape[axis + 1 :])
            bindings = {name: _cut(value, where) for name, value in self.bindings.items()}
            yield where, Scope(self.model, bindings, shape, _cut(self.live, where), self.homes)


def _cut(value: Value, where: tuple[slice, ...]) -> Value:
    varies = isinstance(value, np.ndarray) and value.ndim >= len(where) and value.shape[-len(where)] > 1
    return value[(..., *where)] if varies else value


def as_array(value: Value) -> Array:
    return np.array(value, object) if isinstance(value, str) else np.asarray(value)


def as_value(array: Value) -> Value:
    """A Python scalar, for an array that holds just one value."""
    return array.item() if isinstance(array, np.ndarray | np.generic) and array.size == 1 else array


def in_chunks(compute: Callable[[Scope], Value], scope: Scope, node: Node) -> Value:
    """`compute` on the whole scope, in as many pieces as it needs."""
    try:
        return compute(scope)
    except TooLarge as large:
        entries = large.entries
    result: Any = None
    for where, piece in scope.pieces(len(scope.shape), entries):
        part = as_array(0.0 if piece.is_dead else in_chunks(compute, piece, node))
        shape = [1] * (len(scope.shape) - part.ndim) + list(part.shape)
        shape[-len(where)] = scope.shape[-len(where)]
        shape = shape if result is None else list(map(max, shape, result.shape))
        if prod(shape) > limits.TABLE_ENTRIES:
            raise node.error(f"this has {prod(shape):,} values, past the limit of {limits.TABLE_ENTRIES:,}")
        kind = part.dtype if result is None else np.result_type(part, result)
        if result is None:
            result = np.zeros(shape, kind)
        elif result.shape != tuple(shape) or result.dtype != kind:
            result = np.broadcast_to(result, shape).astype(kind)
        result[(..., *where)] = part
    return result
