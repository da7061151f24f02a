"""Set expressions, and the indexings that run over them."""

from functools import reduce, singledispatch
from math import prod
from typing import Any

import numpy as np

from svmopt import limits
from svmopt.ampl import syntax as ast
from svmopt.ampl.evaluate import everywhere, number, plain, truth
from svmopt.ampl.members import Combined, Cross, Members, Progression, Span
from svmopt.ampl.scope import Scope, Value, as_array, as_value
from svmopt.ampl.syntax import Node
from svmopt.arrays import Array
from svmopt.dat.values import packed

_MOST_AXES = 30


def _varying(node: Node, scope: Scope) -> list[str]:
    return [name for name in node.dummies if isinstance(scope.bindings.get(name), np.ndarray)] if scope.shape else []


def sets_at(node: Node, scope: Scope) -> Any:
    """The set or, if it depends on dummies that vary over the scope, an array with the set at each point."""
    if not (names := _varying(node, scope)):
        return one_set(node, scope.at_one_point({}) if scope.shape else scope)
    grids = np.broadcast_arrays(*(scope.bindings[name] for name in names))
    found = np.full(grids[0].shape, Members.of([], getattr(node, "arity", 1)), object)
    for spot in np.argwhere(live_on(scope, found.shape)).tolist():
        point = {name: grid[tuple(spot)] for name, grid in zip(names, grids)}
        found[tuple(spot)] = one_set(node, scope.at_one_point({name: as_value(x) for name, x in point.items()}))
    return found


def live_on(scope: Scope, shape: tuple[int, ...]) -> Array:
    """Which entries of an array of this shape are used by some live point."""
    if scope.live is None:
        return np.ones(shape, bool)
    depth = len(scope.shape)
    live, padded = (
        scope.live.reshape((1,) * (depth - scope.live.ndim) + scope.live.shape),
        (1,) * (depth - len(shape)) + shape,
    )
    return np.broadcast_to(live.any(tuple(k for k in range(depth) if padded[k] == 1), keepdims=True), padded).reshape(
        shape
    )


def finite(members: Any, node: Node) -> Members:
    if not isinstance(members, Members):
        raise node.error("this set is infinite, so its members cannot be listed")
    if members.size > limits.SET_MEMBERS:
        raise too_many(members.size, node)
    return members


def too_many(count: float, node: Node) -> Exception:
    return node.error(f"this set has {count:,.0f} members, past the limit of {limits.SET_MEMBERS:,}")


@singledispatch
def one_set(node: Node, scope: Scope) -> Any:
    """The set at a single point."""
    raise node.error("expected a set here")


@one_set.register(ast.NamedSet)
def _named(node: ast.NamedSet, scope: Scope) -> Any:
    reference = node.reference
    return scope.model.entity(reference).look_up(
        reference, [plain(subscript, scope) for subscript in reference.subscripts], scope
    )


def components(member: Node) -> list[Node]:
    return member.items if isinstance(member, ast.Tuple) else [member]


@one_set.register(ast.SetLiteral)
def _literal(node: ast.SetLiteral, scope: Scope) -> Any:
    return Members.of(
        (tuple(plain(part, scope) for part in components(member)) for member in node.members), node.arity or 1
    )


def _progression(node: ast.Range, scope: Scope) -> tuple[Value, Value, Value]:
    """The start, the step and the count."""
    start, stop, step = (everywhere(part, scope, number) for part in (node.start, node.stop, node.step))
    scope.refuse(step == 0, node.step, lambda: "a range cannot go by steps of 0")
    count = np.floor(np.divide(stop - start, step) * (1 + 1e-15)) + 1
    scope.refuse(
        ~(count <= limits.SET_MEMBERS),
        node,
        lambda size: f"this set has {size:,.0f} members, past the limit of {limits.SET_MEMBERS:,}",
        count,
    )
    return start, step, np.maximum(count, 0)


@one_set.register(ast.Range)
def _range(node: ast.Range, scope: Scope) -> Any:
    start, step, count = _progression(node, scope)
    members = Progression(start, step, int(count))
    return members if start % 1 == step % 1 == 0 else Members(members.columns).ordered()


@one_set.register(ast.Interval)
def _interval(node: ast.Interval, scope: Scope) -> Any:
    low, high = number(node.low, scope), number(node.high, scope)
    if node.is_integer and high - low < limits.SET_MEMBERS:
        first = np.ceil(low) if node.brackets[0] == "[" else np.floor(low) + 1
        last = np.floor(high) if node.brackets[1] == "]" else np.ceil(high) - 1
        return Progression(float(first), 1.0, int(max(last - first + 1, 0)))
    return Span(low, high, node.brackets, node.is_integer)


@one_set.register(ast.SetConditional)
def _conditional(node: ast.SetConditional, scope: Scope) -> Any:
    return one_set(node.then if truth(node.condition, scope) else node.otherwise, scope)


@one_set.register(ast.SetOperation)
def _operation(node: ast.SetOperation, scope: Scope) -> Any:
    return _combined(node.operator, one_set(node.left, scope), one_set(node.right, scope), node)


def _combined(operator: str, left: Any, right: Any, node: Node) -> Any:
    if operator == "inter" and not isinstance(left, Members):
        left, right = right, left
    if not isinstance(left, Members) or not (isinstance(right, Members) or operator in ("inter", "diff")):
        return Combined(operator, left, right)
    if operator == "cross":
        return Cross([left, right])
    if operator in ("inter", "diff"):
        is_shared = left.size and getattr(right, "size", 1) and right.contains(finite(left, node).columns)
        return left.taken(np.broadcast_to(is_shared, left.size) == (operator == "inter")).ordered(left.is_ordered)
    first, second = (
        _combined("diff", left, right, node) if operator == "symdiff" else left,
        _combined("diff", right, left, node),
    )
    if not (first.size and second.size):
        return (first if first.size else second).ordered(False)
    return finite(Members([np.concatenate(pair) for pair in zip(finite(first, node).columns, second.columns)]), node)


@one_set.register(ast.SetReduction)
def _reduction(node: ast.SetReduction, scope: Scope) -> Any:
    if node.body is None:
        return index_set(node.indexing, scope)
    inner = listable(extend(scope, node.indexing), node.indexing)
    if node.operator == "setof":
        columns = [inner.flat(everywhere(part, inner, plain)).tolist() for part in components(node.body)]
        return Members.of(zip(*columns), node.arity)
    parts = [one_set(node.body, point) for point in inner.points(node.indexing.key)]
    if node.operator == "union":
        return Members.of((key for part in parts for key in finite(part, node).keys()), node.arity or 1)  # noqa: SIM118
    if not parts:
        raise node.error("inter needs at least one set")
    return reduce(lambda left, right: _combined("inter", left, right, node), parts)


def index_set(indexing: ast.Indexing, scope: Scope) -> Members:
    """An indexing's members. A plain product stays one, and a subset of an ordered set stays ordered."""
    entries, own = indexing.entries, set(indexing.key)
    is_plain = all(isinstance(slot, str) for entry in entries for slot in entry.pattern)
    if (
        indexing.condition is None
        and is_plain
        and not any(own & entry.members.dummies - _inner_dummies(entry) for entry in entries)
    ):
        factors = [one_set(entry.members, scope) for entry in entries]
        if len(factors) == 1:
            return factors[0]
        if all(isinstance(factor, Members) for factor in factors):
            return Cross(factors)
        return reduce(lambda left, right: Combined("cross", left, right), factors)
    inner = listable(extend(scope, indexing), indexing)
    members = Members([packed(inner.flat(inner.bindings[name])) for name in indexing.key], inner.count())
    is_subset = len(entries) == members.arity == 1 and is_plain
    return members.ordered(one_set(entries[0].members, scope).is_ordered) if is_subset else members


def _inner_dummies(entry: ast.Entry) -> set[str]:
    return {name for node in entry.members.walk() if isinstance(node, ast.Indexing) for name in node.key}


def extend(scope: Scope, indexing: ast.Indexing | None) -> Scope:
    """The scope inside an indexing, with one more axis for each of its sets."""
    if indexing is None:
        return scope
    for entry in indexing.entries:
        if len(scope.shape) >= _MOST_AXES:
            raise entry.error(f"indexings are nested more than the limit of {_MOST_AXES} sets deep")
        names = [slot for slot in entry.pattern if isinstance(slot, str)]
        columns, present = ([np.zeros(0)] * len(names), None) if scope.is_dead else _axis(entry, scope)
        if present is None:
            length = len(columns[0]) if columns else 0
            columns = [column.reshape(length, *[1] * len(scope.shape)) for column in columns]
        else:
            length = len(present)
        homes = scope.homes | {names[0]: entry.members} if len(entry.pattern) == len(names) == 1 else scope.homes
        scope = Scope(
            scope.model, scope.bindings | dict(zip(names, columns)), (length, *scope.shape), scope.live, homes
        )
        scope = scope if present is None else scope.where(present)
    if scope.size > limits.ITERATIONS:
        raise indexing.error(f"this runs over {scope.size:,} combinations, past the limit of {limits.ITERATIONS:,}")
    return scope if indexing.condition is None else scope.where(everywhere(indexing.condition, scope, truth) != 0)


def listable(inner: Scope, indexing: ast.Indexing) -> Scope:
    """The scope inside an indexing, if its members are few enough to be written out."""
    if inner.count() > limits.SET_MEMBERS:
        raise too_many(inner.count(), indexing)
    return inner


def _axis(entry: ast.Entry, scope: Scope) -> tuple[list[Array], Array | None]:
    """The new dummies' values; and, where points have sets of different sizes, which of the values are real."""
    node, free = entry.members, [k for k, slot in enumerate(entry.pattern) if isinstance(slot, str)]
    fixed = {k: everywhere(slot, scope, plain) for k, slot in enumerate(entry.pattern) if not isinstance(slot, str)}
    if isinstance(node, ast.Range) and not fixed and _varying(node, scope):
        start, step, counts = _progression(node, scope)
        offsets, present = _ragged(np.where(live_on(scope, np.shape(counts)), counts, 0), scope, entry)
        return [start + step * offsets], present
    found = sets_at(node, scope)
    if isinstance(found, np.ndarray):
        parts = [finite(part, node) for part in found.flat]
        counts = np.array([part.size for part in parts]).reshape(found.shape)
        offsets, present = _ragged(counts, scope, entry)
        spots = np.where(present, np.cumsum(counts).reshape(found.shape) - counts + offsets, 0)
        columns = [
            np.concatenate([part.columns[k] for part in parts if part.size] or [np.zeros(1)])[spots]
            for k in range(len(entry.pattern))
        ]
        for k, wanted in fixed.items():
            present = present & (columns[k].astype(object) == as_array(wanted))
        return [columns[k] for k in free], present
    members = finite(found, node)
    if not members.size:
        return [np.zeros(0)] * len(free), None
    if not fixed:
        return list(members.columns), None
    # A slice: each point takes the run of members, sorted by their fixed components, that has its values.
    groups, order, starts, sizes = members.grouped(tuple(fixed))
    group = np.asarray(groups.positions(list(fixed.values())))
    offsets, present = _ragged(np.where(group >= 0, sizes[group], 0), scope, entry)
    spots = order[np.where(present, starts[group] + offsets, 0)]
    return [members.columns[k][spots] for k in free], present


def _ragged(counts: Array, scope: Scope, node: Node) -> tuple[Array, Array]:
    longest = int(counts.max(initial=0))
    if longest * prod(counts.shape) > limits.TABLE_ENTRIES:
        raise node.error(f"these sets span more than the limit of {limits.TABLE_ENTRIES:,} entries")
    offsets = np.arange(longest).reshape(longest, *[1] * len(scope.shape))
    return offsets, offsets < counts
