"""Sets as columns of values, with look-ups that take whole arrays of subscripts at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.dat.values import Scalar, packed

Key = tuple[Scalar, ...]


class Members:
    """A finite set: one array for each component of its members."""

    is_ordered = is_circular = False

    def __init__(self, columns: Sequence[Array], size: int | None = None) -> None:
        self.columns = tuple(columns)
        self.arity, self.size = len(columns), len(columns[0]) if size is None else size

    @staticmethod
    def of(keys: Iterable[Key], arity: int) -> "Members":
        """With repeats dropped."""
        distinct = list(dict.fromkeys(keys))
        return Members(
            [packed(column) for column in zip(*distinct)] if distinct else [np.zeros(0)] * arity, len(distinct)
        )

    def ordered(self, is_ordered: bool = True, is_circular: bool = False) -> "Members":
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, is_ordered=is_ordered, is_circular=is_circular)
        return twin

    def keys(self) -> list[Key]:
        return list(zip(*(column.tolist() for column in self.columns))) if self.arity else [()] * self.size

    def key(self, position: int) -> Key:
        return tuple(column[position : position + 1].tolist()[0] for column in self.columns)

    def taken(self, chosen: Array) -> "Members":
        return Members([column[chosen] for column in self.columns])

    @cached_property
    def _index(self) -> dict[Key, int]:
        return {key: position for position, key in enumerate(self.keys())}

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        order = np.argsort(self.columns[0])
        return self.columns[0][order], order

    def position(self, key: Sequence[Scalar]) -> int:
        """-1 for a key that isn't a member."""
        return self._index.get(tuple(key), -1)

    def positions(self, parts: Sequence[Any]) -> Any:
        """`position` for arrays of components, which broadcast together."""
        if not any(isinstance(part, np.ndarray) for part in parts):
            return self.position(parts)
        if self.arity == 1 and self.size and self.columns[0].dtype != object and parts[0].dtype != object:
            values, order = self._sorted
            spots = np.searchsorted(values, parts[0]).clip(max=self.size - 1)
            return np.where(values[spots] == parts[0], order[spots], -1)
        index = self._index
        return np.frompyfunc(lambda *key: index.get(key, -1), len(parts), 1)(*parts).astype(np.int64)

    def contains(self, parts: Sequence[Any]) -> Any:
        return self.positions(parts) >= 0

    def grouped(self, components: tuple[int, ...]) -> tuple["Members", Array, Array, Array]:
        """Those components' distinct values; the members' order by them; and each value's start and count in it."""
        known = self.__dict__.setdefault("_groupings", {})
        if components not in known:
            columns = [self.columns[k] for k in components]
            groups = Members.of(Members(columns).keys(), len(components))
            numbers = groups.positions(columns)
            sizes = np.bincount(numbers)
            known[components] = groups, np.argsort(numbers, kind="stable"), np.cumsum(sizes) - sizes, sizes
        return known[components]


class Progression(Members):
    """start..stop in whole steps, whose positions are arithmetic."""

    is_ordered = True

    def __init__(self, start: float, step: float, size: int) -> None:
        self.start, self.step, self.size, self.arity = start, step, size, 1

    @cached_property
    def columns(self) -> tuple[Array, ...]:  # type: ignore[override]
        return (self.start + self.step * np.arange(self.size),)

    def position(self, key: Sequence[Scalar]) -> int:
        spot = -1.0 if isinstance(key[0], str) else (key[0] - self.start) / self.step
        return int(spot) if 0 <= spot < self.size and spot == int(spot) else -1

    def positions(self, parts: Sequence[Any]) -> Any:
        if not isinstance(parts[0], np.ndarray) or parts[0].dtype == object:
            return super().positions(parts)
        spots = (parts[0] - self.start) / self.step
        whole = spots.astype(np.int64)
        return np.where((whole == spots) & (whole >= 0) & (whole < self.size), whole, -1)


class Cross(Members):
    """A product of sets, which is never written out unless its columns are asked for."""

    def __init__(self, factors: Sequence[Members]) -> None:
        self.factors: list[Members] = [
            part for factor in factors for part in (factor.factors if isinstance(factor, Cross) else [factor])
        ]
        self.shape = tuple(factor.size for factor in self.factors)
        self.arity, self.size = sum(factor.arity for factor in self.factors), prod(self.shape)

    @cached_property
    def columns(self) -> tuple[Array, ...]:  # type: ignore[override]
        spots = np.indices(self.shape).reshape(len(self.shape), self.size)
        return tuple(column[spot] for factor, spot in zip(self.factors, spots) for column in factor.columns)

    def key(self, position: int) -> Key:
        spots = np.unravel_index(position, self.shape)
        return tuple(part for factor, spot in zip(self.factors, spots) for part in factor.key(int(spot)))

    def factor_positions(self, parts: Sequence[Any]) -> list[Any]:
        found, start = [], 0
        for factor in self.factors:
            found.append(factor.positions(parts[start : start + factor.arity]))
            start += factor.arity
        return found

    def position(self, key: Sequence[Scalar]) -> int:
        total = start = 0
        for factor in self.factors:
            spot = factor.position(key[start : start + factor.arity])
            if spot < 0:
                return -1
            total, start = total * factor.size + spot, start + factor.arity
        return total

    def positions(self, parts: Sequence[Any]) -> Any:
        if not any(isinstance(part, np.ndarray) for part in parts):
            return self.position(parts)
        total: Any = 0
        spots = self.factor_positions(parts)
        for size, spot in zip(self.shape, spots):
            total = total * size + spot
        for spot in spots:
            if np.any(spot < 0):
                total = np.where(spot < 0, -1, total)
        return total


class Span:
    """An infinite set: an interval of reals or integers or, with brackets "any", every value."""

    arity = 1

    def __init__(self, low: float, high: float, brackets: str, is_integer: bool) -> None:
        self.low, self.high, self.brackets, self.is_integer = low, high, brackets, is_integer

    def contains(self, parts: Sequence[Any]) -> Any:
        if self.brackets == "any":
            return True
        x = parts[0]
        if isinstance(x, str) or (isinstance(x, np.ndarray) and x.dtype == object):
            x = np.vectorize(lambda item: np.nan if isinstance(item, str) else item, otypes=[float])(x)
        above = x >= self.low if self.brackets[0] == "[" else x > self.low
        below = x <= self.high if self.brackets[1] == "]" else x < self.high
        return above & below & (x == np.floor(x) if self.is_integer else True)


class Combined:
    """A union, product or the like with an infinite set in it. It can only be tested for members."""

    def __init__(self, operator: str, left: Any, right: Any) -> None:
        self.operator, self.left, self.right = operator, left, right
        self.arity = left.arity + right.arity if operator == "cross" else left.arity

    def contains(self, parts: Sequence[Any]) -> Any:
        split = self.left.arity if self.operator == "cross" else 0
        first, second = self.left.contains(parts[: split or None]), self.right.contains(parts[split:])
        tests = {"union": np.logical_or, "diff": np.greater, "symdiff": np.not_equal}
        return tests.get(self.operator, np.logical_and)(first, second)
