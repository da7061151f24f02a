"""Running a `for` loop of assignments for all its members at once, where the order cannot matter."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from svmopt import limits
from svmopt.ampl import syntax as ast
from svmopt.ampl.assignment import target_positions
from svmopt.ampl.commands import For
from svmopt.ampl.evaluate import everywhere, number, truth
from svmopt.ampl.loop_plan import OrderMatters, Planner, Store, written_in
from svmopt.ampl.params import Param
from svmopt.ampl.scope import Scope
from svmopt.ampl.sets import extend
from svmopt.arrays import Array
from svmopt.errors import InputError

_WORTHWHILE = 20
_PLANS: WeakKeyDictionary[For, list[Store]] = WeakKeyDictionary()


class _Change(NamedTuple):
    target: ast.Reference
    spots: Array
    values: Array


def run_in_bulk(loop: For, inner: Scope) -> bool:
    """False, with nothing changed, if the loop must run one member at a time. Then any error comes from there."""
    if inner.size < _WORTHWHILE:
        return False
    if loop not in _PLANS:
        _PLANS[loop] = _plan(loop, inner)
    stores = _PLANS[loop]
    try:
        names = dict.fromkeys(store.target.name for store in stores)
        changes = [_combined([store for store in stores if store.target.name == name], inner) for name in names]
    except (InputError, OrderMatters):
        return False
    for change in changes:
        if len(change.spots):
            inner.model.entity(change.target).assign(*change)
    return bool(stores)


def _plan(loop: For, scope: Scope) -> list[Store]:
    model, written = scope.model, written_in(loop.body)
    entities = [model.entities.get(name) for name in written]
    if not all(isinstance(entity, Param) and entity.is_plain for entity in entities):
        return []
    try:
        return Planner(written | {entity.name for name in written for entity in model.dependents(name)}).plan(loop)
    except OrderMatters:
        return []


def _evaluated(store: Store, scope: Scope) -> tuple[Array, Array]:
    for step in store.path:
        if isinstance(step, ast.Indexing):
            scope = extend(scope, step)
        else:
            scope = scope.where(everywhere(step, scope, truth) != 0)
    if scope.is_dead:
        return np.zeros(0, int), np.zeros(0)
    if scope.count() > limits.TABLE_ENTRIES:
        raise OrderMatters
    return scope.flat(target_positions(store.target, scope)), scope.flat(everywhere(store.value, scope, number))


def _combined(stores: list[Store], scope: Scope) -> _Change:
    """One param's new values."""
    target, kinds = stores[0].target, {store.adds for store in stores}
    if len(kinds) > 1:
        raise OrderMatters
    spots, values = (np.concatenate(parts) for parts in zip(*(_evaluated(store, scope) for store in stores)))
    entity = scope.model.entity(target)
    if stores[0].adds:
        totals = entity.column(target).copy()
        np.add.at(totals, spots, values)
        values = totals[spots]
    elif len(stores) > 1:
        # Two statements may give one member a value only if it is the same value.
        last = np.empty(entity.domain.get().size)
        last[spots] = values
        values = np.where(last[spots] == values, values, np.nan)
    if np.isnan(values).any():
        raise OrderMatters
    return _Change(target, spots, values)
