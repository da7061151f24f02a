"""Named problems: which variables are free, which constraints and objectives count, and the options."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.entity import Entity, Store
from svmopt.ampl.evaluate import everywhere, plain
from svmopt.ampl.members import Key
from svmopt.ampl.scope import Scope, Value
from svmopt.ampl.sets import extend
from svmopt.ampl.staleness import Signal
from svmopt.ampl.syntax import Declaration, Node, Reference
from svmopt.arrays import Array
from svmopt.dat.values import Scalar, subscripted

UNSOLVED: dict[str, Scalar] = {
    "solve_result": "?",
    "solve_result_num": -1.0,
    "solve_message": "",
    "solve_exitcode": -1.0,
}


def selected(
    items: list[Node], scope: Scope, only: Entity | None = None
) -> Iterator[tuple[Reference, Any, Array | slice]]:
    """Each entity in a list such as `x, {i in S} c[i]`, with the positions of the members that it names."""
    for item in items:
        if only and only.name not in item.names:
            continue
        if isinstance(item, ast.Iterated):
            if not (inner := extend(scope, item.indexing)).is_dead:
                yield from selected(item.items, inner, only)
        elif isinstance(item, Reference) and (only is None or only.name == item.name):
            entity = scope.model.entity(item)
            key = [everywhere(subscript, scope, plain) for subscript in item.subscripts]
            yield item, entity, scope.flat(entity.positions(item, key, scope)) if key else slice(None)


class Problem:
    """With `items` None it holds everything, as the initial problem does."""

    def __init__(
        self,
        name: str,
        model: Any,
        options: dict[str, str],
        items: list[Node] | None = None,
        scope: Scope | None = None,
    ) -> None:
        self.name, self.options, self._items, self._scope = name, options, items, scope or Scope(model)
        self._signal = Signal(model.computing)
        self._overrides: dict[str, Store] = {}
        self.adopted: set[str] = set()
        self.outcome = dict(UNSOLVED)

    def may_hold(self, entity: Entity) -> bool:
        """Without evaluating anything, since an entity outside the problem may lack its data."""
        return (
            self._items is None
            or entity.name in self.adopted
            or entity.name in self._overrides
            or any(entity.name in item.names for item in self._items)
        )

    def members(self, entity: Entity) -> Array:
        """Which of a variable's members are free, or which of a constraint's or objective's aren't dropped."""
        self._signal.read()
        domain = entity.domain.get()
        is_in = np.full(domain.size, self._items is None or entity.name in self.adopted)
        for _, _, spots in selected(self._items or [], self._scope, entity):
            is_in[spots] = True
        if entity.name in self._overrides:
            chosen = self._overrides[entity.name].on(domain)
            is_in = np.where(np.isnan(chosen), is_in, chosen > 0)
        return is_in

    def include(self, entity: Entity, spots: Value, is_in: bool) -> None:
        if isinstance(spots, slice):
            # The whole entity, with any members that it gains later.
            self._overrides[entity.name] = Store(float(is_in))
        else:
            self._overrides.setdefault(entity.name, Store()).on(entity.domain.get())[spots] = is_in
        self._signal.changed()

    def forget(self, name: str | None = None) -> None:
        """Undo the fix and drop commands on one entity, or on all."""
        self._overrides = {other: store for other, store in self._overrides.items() if name not in (None, other)}
        self._signal.changed()


class DeclaredProblem(Entity):
    """A problem, or an indexed family of them. Each starts with a copy of the options at its declaration."""

    def __init__(self, declaration: Declaration, model: Any) -> None:
        super().__init__(declaration, model)
        self._options = dict(model.problem.options)
        self.instances: dict[Key, Problem] = {}

    def instance(self, key: Key) -> Problem:
        if key not in self.instances:
            declaration, options = self.declaration, dict(self._options)
            options = self.model.environments.setdefault(declaration.alias or subscripted(self.name, key), options)
            self.instances[key] = Problem(
                subscripted(self.name, key), self.model, options, declaration.items, self.scope_of(key)
            )
        return self.instances[key]

    def column(self, node: Reference) -> Array:
        if node.suffix not in ("result", "result_num", "message", "exitcode"):
            return super().column(node)
        keys = self.domain.get().keys()
        return np.array([self.instance(key).outcome[f"solve_{node.suffix}"] for key in keys], object)
