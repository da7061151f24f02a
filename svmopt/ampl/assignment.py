"""`let`, `fix`, `unfix` and `read`."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.commands import Let
from svmopt.ampl.evaluate import everywhere, is_text, plain
from svmopt.ampl.functions import FUNCTIONS
from svmopt.ampl.scope import Scope, Value, as_value
from svmopt.ampl.sets import extend, finite, one_set
from svmopt.ampl.syntax import Kind, Node, Reference
from svmopt.arrays import Array
from svmopt.dat.source import SourceError
from svmopt.dat.values import Scalar, format_item, packed


def assignable(target: Reference, scope: Scope) -> Any:
    entity = scope.model.entity(target)
    if not hasattr(entity, "assign"):
        raise target.error(f"{target.name} cannot be assigned")
    return entity


def target_positions(target: Reference, scope: Scope) -> Value:
    return scope.model.entity(target).positions(
        target, [everywhere(part, scope, plain) for part in target.subscripts], scope
    )


def let(command: Let, scope: Scope) -> None:
    """An iterated `let` computes all its right-hand sides before it assigns any."""
    target, value = command.target, command.value
    if command.indexing is None and command.verb == "let" and target.kind is not Kind.SET:
        assert value is not None
        entity = assignable(target, scope)
        entity.assign(
            target,
            entity.positions(target, [plain(part, scope) for part in target.subscripts], scope),
            _fitted(entity, plain(value, scope)),
        )
        return None
    inner, entity = extend(scope, command.indexing), assignable(target, scope)
    key = command.indexing.key if command.indexing else []
    if command.verb != "let" and target.kind is not Kind.VAR:
        raise target.error(f"{command.verb} takes a variable, and {target.name} is a {target.kind}")
    if inner.is_dead:
        return None
    if target.kind is Kind.SET:
        return _let_sets(command, entity, list(inner.points(key)))
    is_whole = len(target.subscripts) < entity.declaration.arity
    spots = slice(None) if is_whole else inner.flat(target_positions(target, inner))
    if value is not None:
        try:
            found = _fitted(entity, everywhere(value, inner, plain))
        except SourceError as error:
            if not error.cause.startswith(f"there is no value for {target.name}[") or command.indexing is None:
                raise
            # Each value is built from the ones before it, which only a loop can do.
            for point in inner.points(key):
                let(Let(command.place, command.verb, None, target, value), point)
        else:
            entity.assign(target, spots, inner.flat(found)[-1] if is_whole else inner.flat(found))
    if command.verb != "let":
        scope.model.problem.include(entity, spots, command.verb == "unfix")
    return None


def _fitted(entity: Any, value: Value) -> Value:
    """`let` rounds what it gives to an integer param."""
    is_whole = entity.declaration.kind is Kind.PARAM and "integer" in entity.declaration.flags
    return as_value(FUNCTIONS["round"].call(value)) if is_whole and not is_text(value) else value


def _let_sets(command: Let, entity: Any, points: list[Scope]) -> None:
    target = command.target
    assert command.value is not None
    if entity.declaration.definition:
        raise target.error(
            f"{target.name} was defined with = in its declaration, so it cannot be changed; use default there"
        )
    found = []
    for point in points:
        key, members = [plain(part, point) for part in target.subscripts], finite(one_set(command.value, point), target)
        entity.positions(target, key, point)
        if members.size and members.arity != entity.dimension:
            raise target.error(f"{target.name} has dimension {entity.dimension}, but this set has {members.arity}")
        found.append((tuple(key), members.ordered(False)))
    for subscript, members in found:
        entity.assign(subscript, members)


def read(items: list[Node], scope: Scope, take: Callable[[int], list[Scalar]]) -> None:
    """An item's subscripts can use what earlier items have read."""
    for item in items:
        targets = {leaf.name for leaf, _, _ in _leaves(item, None, [])}
        if isinstance(item, ast.Iterated) and targets & _controlling(item):
            for point in extend(scope, item.indexing).points(item.indexing.key):
                read(item.items, point, take)
            continue
        leaves = [(leaf, inner, ranks) for leaf, inner, ranks in _leaves(item, scope, []) if not inner.is_dead]
        if not leaves:
            continue
        # Sorting by each enclosing loop's turn gives the order in which the file has the values.
        depth = max(len(ranks) for _, _, ranks in leaves)
        keys = [
            np.concatenate([inner.flat(ranks[k] if k < len(ranks) else 0) for _, inner, ranks in leaves])
            for k in range(depth)
        ]
        order = np.lexsort(keys[::-1]) if keys else np.zeros(1, int)
        values = np.empty(len(order), object)
        values[order] = take(len(order))
        for (leaf, inner, _), own in zip(
            leaves, np.split(values, np.cumsum([inner.count() for _, inner, _ in leaves]))
        ):
            _store(leaf, inner, own)


def _store(target: Reference, scope: Scope, values: Array) -> None:
    entity, spots, found = assignable(target, scope), scope.flat(target_positions(target, scope)), packed(values)
    if target.kind is Kind.SET:
        raise target.error(f"{target.name} is a set, and read gives values only to params and variables")
    if found.dtype == object and not getattr(entity, "is_symbolic", False):
        k = next(k for k, item in enumerate(found) if isinstance(item, str))
        raise target.error(f"{entity.label(spots[k])} must be a number, but the value read is {format_item(found[k])}")
    entity.assign(target, spots, found)


def _leaves(item: Node, scope: Any, ranks: list[Value]) -> Iterator[tuple[Any, Any, list[Value]]]:
    """Each target, its scope, and its rank in each list and loop around it. With no scope, just the targets."""
    if not isinstance(item, ast.Iterated):
        yield item, scope, ranks
        return
    inner = scope and extend(scope, item.indexing)
    for number, part in enumerate(item.items):
        yield from _leaves(part, inner, [*ranks, inner.numbers(), number] if inner else [])


def _controlling(item: Node) -> frozenset[str]:
    """The entities that decide where the values go."""
    parts = [item.indexing] if isinstance(item, ast.Iterated) else getattr(item, "subscripts", [])
    return frozenset().union(*(part.names for part in parts), *map(_controlling, getattr(item, "items", [])))
