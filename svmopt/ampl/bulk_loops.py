"""Running a `for` loop of assignments for all its members at once, where the order cannot matter."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from svmopt import limits
from svmopt.ampl import syntax as ast
from svmopt.ampl.assignment import target_positions
from svmopt.ampl.commands import Command, For, If, Let
from svmopt.ampl.evaluate import everywhere, number, truth
from svmopt.ampl.params import Param
from svmopt.ampl.scope import Scope
from svmopt.ampl.sets import extend
from svmopt.ampl.syntax import Node
from svmopt.arrays import Array
from svmopt.errors import InputError

_WORTHWHILE = 20


class _Write(NamedTuple):
    command: Let
    spots: Array
    values: Array
    adds: bool


def run_in_bulk(loop: For, inner: Scope) -> bool:
    """False, with nothing changed, if the loop must run one member at a time. Then any error comes from there."""
    lets, read = _survey(loop)
    model = inner.model
    if not lets or inner.size < _WORTHWHILE:
        return False
    written = {command.target.name for command in lets}
    affected = written | {entity.name for name in written for entity in model.dependents(name)}
    entities = {name: model.entities.get(name) for name in written}
    if read & affected or not all(isinstance(entity, Param) and entity.is_plain for entity in entities.values()):
        return False
    try:
        writes = list(_writes(loop.body, inner))
        changes = [
            _combined(entity, own)
            for name, entity in entities.items()
            if (own := [w for w in writes if w.command.target.name == name])
        ]
    except InputError:
        return False
    if not all(changes):
        return False
    for entity, target, spots, values in filter(None, changes):
        entity.assign(target, spots, values)
    return True


def _increment(command: Let) -> Node | None:
    """e, for `let x := x + e`."""
    total, target = command.value, command.target
    if command.indexing or not isinstance(total, ast.Sum) or len(total.terms) < 2:
        return None
    sign, first = total.terms[0]
    same = isinstance(first, ast.Reference) and (first.name, first.suffix) == (target.name, "") and sign > 0
    if same and all(map(_alike, first.subscripts, target.subscripts)):  # type: ignore[attr-defined]
        return ast.Sum(total.place, total.terms[1:])
    return None


def _alike(first: Node, second: Node) -> bool:
    simple = type(first) is type(second) and isinstance(first, ast.Dummy | ast.Constant)
    return simple and all(getattr(first, name, None) == getattr(second, name, None) for name in ("name", "value"))


def _survey(loop: For) -> tuple[list[Let], frozenset[str]]:
    """The loop's assignments and the names that it reads; no assignments if it has any other command."""
    if "survey" not in loop.__dict__:
        commands = [node for node in loop.walk() if isinstance(node, Command) and node is not loop]
        lets = [command for command in commands if isinstance(command, Let) and command.verb == "let"]
        parts: list[Any] = [
            part for let in lets for part in (let.indexing, _increment(let) or let.value, *let.target.subscripts)
        ]
        parts += [command.indexing for command in commands if isinstance(command, For)]
        parts += [condition for command in commands if isinstance(command, If) for condition, _ in command.branches]
        is_simple = all(isinstance(command, For | If) or command in lets for command in commands)
        loop.__dict__["survey"] = lets * is_simple, frozenset().union(*(part.names for part in parts if part))
    return loop.__dict__["survey"]


def _writes(commands: list[Command], scope: Scope) -> Iterator[_Write]:
    for command in commands if not scope.is_dead else ():
        if isinstance(command, For):
            yield from _writes(command.body, extend(scope, command.indexing))
        elif isinstance(command, If):
            rest = scope
            for condition, body in command.branches:
                holds = np.asarray(True if condition is None else everywhere(condition, rest, truth), bool)
                yield from _writes(body, rest.where(holds))
                rest = rest.where(~holds)
        elif isinstance(command, Let) and not (inner := extend(scope, command.indexing)).is_dead:
            if inner.count() > limits.TABLE_ENTRIES:
                raise command.error("too many to do at once")
            amount = _increment(command) or command.value
            assert amount is not None
            spots, values = target_positions(command.target, inner), everywhere(amount, inner, number)
            yield _Write(command, inner.flat(spots), inner.flat(values), amount is not command.value)


def _combined(entity: Param, writes: list[_Write]) -> tuple[Param, ast.Reference, Array, Array] | None:
    """One entity's new values; None if they would depend on the order of different statements."""
    spots, values = (np.concatenate(parts) for parts in zip(*((write.spots, write.values) for write in writes)))
    target = writes[0].command.target
    if all(write.adds for write in writes):
        totals = entity.column(target).copy()
        np.add.at(totals, spots, values)
        return None if np.isnan(totals[spots]).any() else (entity, target, spots, totals[spots])
    if any(write.adds for write in writes) or (len(writes) > 1 and np.bincount(spots).max() > 1):
        return None
    return entity, target, spots, values
