"""Declared sets, single or indexed. Each is worked out, and checked, when it is first used."""

from functools import partial
from typing import Any

import numpy as np

from svmopt.ampl.entity import Entity
from svmopt.ampl.layout import natural_order
from svmopt.ampl.members import Key, Members
from svmopt.ampl.scope import Scope, Value
from svmopt.ampl.sets import finite, one_set
from svmopt.ampl.staleness import Cached
from svmopt.ampl.syntax import Declaration, Node, Reference
from svmopt.dat.grammar import Assignment
from svmopt.dat.values import format_item, subscripted


class DeclaredSet(Entity):
    def __init__(self, declaration: Declaration, model: Any) -> None:
        super().__init__(declaration, model)
        self.dimension = declaration.dimension or 1
        self.may_update = False
        self._given: dict[Key, Members] = {}
        self._computed: dict[Key, Cached[Any]] = {}

    def clear(self) -> None:
        self._given.clear()
        for computed in self._computed.values():
            computed.forget()

    def add(self, assignment: Assignment) -> None:
        key, name = assignment.subscript, subscripted(self.name, assignment.subscript)
        if len(key) != self.declaration.arity:
            raise assignment.place.error(f"{self.name} takes {self.declaration.arity} subscripts, not {len(key)}")
        if key in self._given and not self.may_update:
            raise assignment.place.error(
                f"{name} already has data; `reset data {self.name};` or `update data {self.name};` allows more"
            )
        seen: dict[Key, None] = {}
        for block in assignment.blocks:
            members = Members([np.broadcast_to(part, block.values.shape).ravel() for part in block.keys])
            for index, member in enumerate(members.keys()):
                if member in seen:
                    raise block.error(index, f"{name} is given the member {_shown(member)} twice")
                seen[member] = None
        self.assign(key, Members.of(seen, self.dimension))

    def assign(self, key: Key, members: Members) -> None:
        self._given[key] = members
        if key in self._computed:
            self._computed[key].forget()

    def look_up(self, node: Reference, key: list[Value], scope: Scope) -> Any:
        self.positions(node, key, scope)
        return self.members(tuple(key), node)

    def members(self, key: Key, node: Node) -> Any:
        if key not in self._computed:
            self._computed[key] = Cached(self.model.computing, partial(self._compute, key))
        computed = self._computed[key]
        if computed.result is None:
            if computed.is_computing:
                raise node.error(f"{subscripted(self.name, key)} is defined in terms of itself")
            if key not in self._given and not (self.declaration.definition or self.declaration.default):
                raise node.error(f"there is no data for the set {subscripted(self.name, key)}")
        return computed.get()

    def _compute(self, key: Key) -> Any:
        declaration, scope = self.declaration, self.scope_of(key)
        rule: Any = declaration.definition or declaration.default
        members = self._given[key] if key in self._given else one_set(rule, scope)
        if not isinstance(members, Members):
            return members
        if not members.size:
            members = Members.of([], self.dimension)
        for _, superset in declaration.restrictions:
            self._check_within(key, members, one_set(superset, scope), superset)
        if declaration.ordering:
            order = one_set(declaration.ordering, scope)
            self._check_within(key, members, order, declaration.ordering)
            rank = order.position if isinstance(order, Members) else lambda member: natural_order(member[0])
            members = Members.of(sorted(members.keys(), key=rank, reverse="reversed" in declaration.flags), 1)
        return members.ordered(True, "circular" in declaration.flags) if "ordered" in declaration.flags else members

    def _check_within(self, key: Key, members: Members, superset: Any, node: Node) -> None:
        if members.size:
            is_inside = np.broadcast_to(
                getattr(superset, "size", 1) > 0 and superset.contains(finite(members, node).columns), members.size
            )
            if not is_inside.all():
                stranger = _shown(members.key(int(np.argmin(is_inside))))
                raise node.error(
                    f"failed check: {subscripted(self.name, key)} has the member {stranger}, which is not in this set"
                )


def _shown(member: Key) -> str:
    return format_item(member[0]) if len(member) == 1 else f"({','.join(map(format_item, member))})"
