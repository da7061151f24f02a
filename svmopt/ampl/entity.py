"""What every declared entity has: an index set, values kept against it, and look-ups by subscript."""

from typing import Any

import numpy as np

from svmopt import limits
from svmopt.ampl import set_functions, sums  # noqa: F401  (they add their nodes to the evaluator)
from svmopt.ampl.contraction import axes_of, padded
from svmopt.ampl.evaluate import everywhere, plain
from svmopt.ampl.members import Cross, Members
from svmopt.ampl.scope import Scope, Value, as_value
from svmopt.ampl.sets import extend, index_set
from svmopt.ampl.staleness import Cached
from svmopt.ampl.syntax import Declaration, Kind, Node, Reference
from svmopt.arrays import Array
from svmopt.dat.values import subscripted

SCALAR = Cross([])


class Store:
    """A value for each member of an index set. When that set changes, the members that remain keep theirs."""

    def __init__(self, fill: Any = np.nan, kind: type = float) -> None:
        self._fill, self._kind = fill, kind
        self._domain: Members | None = None
        self._values: Array = np.zeros(0, kind)

    def on(self, domain: Members) -> Array:
        if domain is not self._domain:
            values: Array = np.full(domain.size, self._fill, self._kind)
            if self._domain is not None and self._domain.size and domain.size and self._domain.arity == domain.arity:
                spots = np.atleast_1d(domain.positions(self._domain.columns))
                values[spots[spots >= 0]] = self._values[spots >= 0]
            self._domain, self._values = domain, values
        return self._values


class Entity:
    def __init__(self, declaration: Declaration, model: Any) -> None:
        self.declaration, self.name, self.model = declaration, declaration.name, model
        self.domain: Cached[Members] = Cached(model.computing, self._index_set)

    def _index_set(self) -> Members:
        indexing = self.declaration.indexing
        members = SCALAR if indexing is None else index_set(indexing, Scope(self.model))
        if not isinstance(members, Members):
            raise self.declaration.place.error(f"{self.name} is indexed over an infinite set")
        # A param that is only ever replaced by its formula, as a linear kernel is, takes no room.
        return members if self.declaration.kind is Kind.PARAM else self.storable(members)

    def storable(self, members: Members) -> Members:
        if members.size > limits.TABLE_ENTRIES:
            raise self.declaration.place.error(
                f"{self.name} has {members.size:,} members, past the limit of {limits.TABLE_ENTRIES:,}"
            )
        return members

    def grid(self) -> Scope:
        """A scope whose live points are its members, in order."""
        self.storable(self.domain.get())
        return extend(Scope(self.model), self.declaration.indexing)

    def for_members(self, node: Node, how: Any = plain) -> Array:
        grid = self.grid()
        return grid.flat(everywhere(node, grid, how))

    def scope_of(self, key: Any, like: Scope | None = None) -> Scope:
        """The scope of its declaration, with the dummies bound to `key`, at the points of `like`."""
        indexing, like = self.declaration.indexing, like or Scope(self.model)
        if indexing is None:
            return Scope(self.model, {}, like.shape, like.live)
        homes = {entry.pattern[0]: entry.members for entry in indexing.entries if len(entry.pattern) == 1}
        return Scope(self.model, dict(zip(indexing.key, key)), like.shape, like.live, homes)  # type: ignore[arg-type]

    def scope_at(self, node: Reference, scope: Scope) -> Scope:
        """The scope in which its formula stands for `node`."""
        key = [everywhere(subscript, scope, plain) for subscript in node.subscripts]
        self._factor_positions(node, key, scope)
        return self.scope_of(key, scope)

    def formula(self) -> Node | None:
        """An expression that can stand in for it."""
        return None

    def label(self, position: int) -> str:
        return subscripted(self.name, self.domain.get().key(position))

    def labels(self) -> list[str]:
        return [subscripted(self.name, key) for key in self.domain.get().keys()]  # noqa: SIM118

    def _refuse_strangers(self, spots: Value, node: Reference, key: list[Value], scope: Scope) -> None:
        def cause(*parts: Any) -> str:
            return (
                f"{subscripted(self.name, parts)} is out of range"
                if parts
                else f"{self.name} is excluded by its condition"
            )

        scope.refuse(spots < 0, node, cause, *key)

    def positions(self, node: Reference, key: list[Value], scope: Scope) -> Value:
        spots = self.domain.get().positions(key)
        self._refuse_strangers(spots, node, key, scope)
        return spots

    def _factor_positions(self, node: Reference, key: list[Value], scope: Scope) -> list[Value]:
        """One position for each set of a product, which is far smaller than a position for each point."""
        domain = self.domain.get()
        found = domain.factor_positions(key) if isinstance(domain, Cross) else [domain.positions(key)]
        for spots in found:
            self._refuse_strangers(spots, node, key, scope)
        return found

    def gather(self, values: Array, node: Reference, key: list[Value], scope: Scope) -> Value:
        """`values`, which has an entry for each member, at the subscripts `key`."""
        domain = self.domain.get()
        if not scope.shape or not any(isinstance(part, np.ndarray) for part in key):
            spot = domain.position(key)
            if spot < 0:
                self._refuse_strangers(spot, node, key, scope)
                return 0.0
            return values.item(spot)
        spots = self._factor_positions(node, key, scope)
        if not domain.size:
            return 0.0
        grid = values.reshape(domain.shape if isinstance(domain, Cross) else -1)
        if len(spots) > 1 and (view := _as_view(grid, spots, len(scope.shape))) is not None:
            return view
        scope.check_size(*spots)
        return as_value(grid[tuple(spots)])

    def look_up(self, node: Reference, key: list[Value], scope: Scope) -> Value:
        return self.gather(self.column(node), node, key, scope)

    def column(self, node: Reference) -> Array:
        """The value, or that of the node's suffix, for each member."""
        raise node.error(f"{self.name} is a {self.declaration.kind}, and has no value")


def _as_view(grid: Array, spots: list[Value], depth: int) -> Array | None:
    """grid[spots] with nothing copied, where each subscript is one value or runs along its own axis in steps of one."""
    axes: list[int] = []
    index, shape = [], [1] * depth
    for spot in spots:
        varying = axes_of(padded(spot, depth))
        run = np.ravel(spot)
        if len(varying) > 1 or varying & set(axes) or not len(run) or run[0] < 0 or (run[1:] - run[:-1] != 1).any():
            return None
        index.append(slice(run[0], run[-1] + 1) if varying else run[0])
        for axis in varying:
            axes.append(axis)
            shape[axis] = len(run)
    return grid[tuple(index)].transpose(np.argsort(axes)).reshape(shape) if axes else None
