"""Rewriting a loop of assignments so that no statement reads what another has written.

    for {i in I} { let s := 0; for {j in J} let s := s + a[i,j]; let b[i] := s^2; }

becomes two stores for all i at once: s = 0 + sum {j in J} a[i,j], and b[i] = (0 + sum {j in J} a[i,j])^2.
"""

from collections.abc import Hashable
from itertools import islice
from typing import Any, NamedTuple

from svmopt.ampl import syntax as ast
from svmopt.ampl.commands import Command, For, If, Let
from svmopt.ampl.syntax import Node

_MOST_NODES = 2000


class OrderMatters(Exception):
    """The loop must run one member at a time."""


class Store(NamedTuple):
    """`target` gets `value`, or gains it, inside the indexings and conditions of `path`."""

    target: ast.Reference
    value: Node
    adds: bool = False
    path: tuple[Node, ...] = ()


# What the current pass has assigned so far, by the target's spelling.
Pending = dict[Hashable, Store]


def written_in(commands: list[Command]) -> set[str]:
    return {node.target.name for command in commands for node in command.walk() if isinstance(node, Let)}


class Planner:
    """`affected` names what the loop writes, and all that depends on that."""

    def __init__(self, affected: set[str]) -> None:
        self._affected = affected

    def plan(self, loop: For) -> list[Store]:
        nodes = list(loop.walk())
        # Writing an expression out again would draw its random numbers again.
        if any(isinstance(node, ast.Call) and node.is_random for node in nodes) and not (
            len(loop.body) == 1 and isinstance(loop.body[0], Let)
        ):
            raise OrderMatters
        self._refuse_shadows(loop.body, set(loop.indexing.key))
        return self._one_pass(loop.body, {})

    def _refuse_shadows(self, commands: list[Command], outer: set[str]) -> None:
        """An expression means something else once it is moved inside an indexing that reuses its dummy's name."""
        nodes = [node for command in commands for node in command.walk()]
        if any(isinstance(node, ast.Indexing) and outer & set(node.key) for node in nodes):
            raise OrderMatters

    def _one_pass(self, commands: list[Command], inherited: Pending) -> list[Store]:
        pending = dict(inherited)
        return self._block(commands, pending) + [store for key, store in pending.items() if key not in inherited]

    def _block(self, commands: list[Command], pending: Pending) -> list[Store]:
        stores = []
        for command in commands:
            match command:
                case Let(verb="let", indexing=None):
                    stores += self._let(command, pending)
                case Let(verb="let", indexing=ast.Indexing() as indexing):
                    # All its right-hand sides come first, so it cannot add up as a loop would.
                    if command.value is None or command.target.name in command.value.names:
                        raise OrderMatters
                    single = Let(command.place, "let", None, command.target, command.value)
                    stores += self._loop(indexing, [single], pending)
                case For():
                    stores += self._loop(command.indexing, command.body, pending)
                case If():
                    stores += self._branches(command.branches, pending)
                case _:
                    raise OrderMatters
        return stores

    def _let(self, command: Let, pending: Pending) -> list[Store]:
        old = command.target
        target = ast.Reference(old.place, old.name, old.kind, self._resolved(old.subscripts, pending), old.suffix)
        amount = None if target.spelling in pending else _increment(command)
        store = Store(target, self._resolved(amount or command.value, pending), adds=amount is not None)
        if len(list(islice(store.value.walk(), _MOST_NODES))) == _MOST_NODES:
            raise OrderMatters
        pending.pop(target.spelling, None)
        # Other spellings of its subscripts may mean the same member.
        settled = _taken(pending, {target.name})
        if store.adds:
            return [*settled, store]
        pending[target.spelling] = store
        return settled

    def _loop(self, indexing: ast.Indexing, body: list[Command], pending: Pending) -> list[Store]:
        self._refuse_shadows(body, set(indexing.key))
        indexing, before = self._resolved(indexing, pending), _taken(pending, written_in(body))
        stores, settled = _inside(indexing, self._one_pass(body, pending)), []
        for start in before:
            own = [store for store in stores if store.target.name == start.target.name]
            if all(store.adds and store.target.spelling == start.target.spelling for store in own):
                total = ast.Sum(start.value.place, [(1.0, start.value), *((1.0, _total(store)) for store in own)])
                pending[start.target.spelling] = start._replace(value=total)
                stores = [store for store in stores if store.target.name != start.target.name]
            else:
                settled.append(start)
        return settled + stores

    def _branches(self, branches: list[tuple[Node | None, list[Command]]], pending: Pending) -> list[Store]:
        condition, body = branches[0] if branches else (None, [])
        if condition is None:
            return self._block(body, pending)
        condition, then, otherwise = self._resolved(condition, pending), dict(pending), dict(pending)
        first, second = self._block(body, then), self._branches(branches[1:], otherwise)
        pending.clear()
        for key in [key for key in then if key in otherwise]:
            one, other = then.pop(key), otherwise.pop(key)
            either = ast.Conditional(condition.place, condition, one.value, other.value)
            pending[key] = one if one is other else one._replace(value=either)
        contrary = ast.Logic(condition.place, "not", [condition])
        return _inside(condition, [*first, *then.values()]) + _inside(contrary, [*second, *otherwise.values()])

    def _resolved(self, part: Any, pending: Pending) -> Any:
        """With each mention of an assigned param replaced by what this pass has given it."""
        if isinstance(part, list | tuple):
            return type(part)(self._resolved(entry, pending) for entry in part)
        if not isinstance(part, Node) or not part.names & self._affected:
            return part
        node = type(part)(part.place, *self._resolved(part.fields, pending))
        if not isinstance(node, ast.Reference) or node.name not in self._affected:
            return node
        if node.spelling not in pending:
            raise OrderMatters
        return pending[node.spelling].value


def _increment(command: Let) -> Node | None:
    """e, for `let x := x + e` or `let x := e + x`."""
    terms = command.value.terms if isinstance(command.value, ast.Sum) else []
    rest = [(sign, term) for sign, term in terms if sign < 0 or term.spelling != command.target.spelling]
    return ast.Sum(command.place, rest) if rest and len(rest) == len(terms) - 1 else None


def _taken(pending: Pending, names: set[str]) -> list[Store]:
    return [pending.pop(key) for key, store in list(pending.items()) if store.target.name in names]


def _inside(step: Node, stores: list[Store]) -> list[Store]:
    return [store._replace(path=(step, *store.path)) for store in stores]


def _total(store: Store) -> Node:
    """All that a store adds, as one expression."""
    total = store.value
    for step in reversed(store.path):
        if isinstance(step, ast.Indexing):
            total = ast.IteratedSum(step.place, step, total)
        else:
            total = ast.Conditional(step.place, step, total, ast.Constant(step.place, 0.0))
    return total
