"""Membership, and the functions of sets (the AMPL book, table A-5)."""

from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.evaluate import number, plain, value
from svmopt.ampl.members import Members
from svmopt.ampl.scope import Scope, Value, as_array, as_value
from svmopt.ampl.sets import components, finite, sets_at
from svmopt.dat.values import format_item, packed


@value.register(ast.SetCall)
def _set_call(node: ast.SetCall, scope: Scope) -> Value:
    set_node, others = _operands(node, scope)
    members = sets_at(set_node, scope)
    if not any(isinstance(part, np.ndarray) for part in [members, *(others if node.function == "within" else [])]):
        return as_value(_apply(node, members, others, scope))
    point = scope.at_one_point({})

    def one(is_live: bool, members: Any, *scalars: Any) -> Any:
        return as_value(_apply(node, members, list(scalars), point)) if is_live else 0.0

    grids = [as_array(part) for part in (True if scope.live is None else scope.live, members, *others)]
    scope.check_size(*grids)
    return packed(np.frompyfunc(one, len(grids), 1)(*grids))


def _operands(node: ast.SetCall, scope: Scope) -> tuple[ast.Node, list[Value]]:
    """The set's node, and the other arguments' values."""
    function, (first, *rest) = node.function, node.arguments
    if function in ("card", "arity", "first", "last"):
        return first, []
    if function == "within":
        return rest[0], [sets_at(first, scope)]
    if function == "in":
        if getattr(rest[0], "arity", 0) not in (0, len(components(first))):
            raise node.error(f"this set's members don't have {len(components(first))} components")
        return rest[0], [plain(part, scope) for part in components(first)]
    if function == "member":
        return rest[0], [number(first, scope)]
    if not rest and not (isinstance(first, ast.Dummy) and first.name in scope.homes):
        raise node.error(f"{function} needs a set as well, unless its argument is a dummy that runs over one")
    home = rest[0] if rest else scope.homes[first.name]  # type: ignore[attr-defined]
    return home, [plain(first, scope), number(rest[1], scope) if len(rest) > 1 else 1.0]


def _apply(node: ast.SetCall, members: Any, others: list[Value], scope: Scope) -> Value:
    function = node.function
    if function == "in":
        scope.check_size(*others)
        return getattr(members, "size", 1) > 0 and members.contains(others)
    if function == "within":
        subset = finite(others[0], node)
        return not subset.size or (getattr(members, "size", 1) > 0 and bool(np.all(members.contains(subset.columns))))
    if function == "arity":
        return float(members.arity)
    if not isinstance(members, Members):
        raise node.error(f"{function} needs a finite set")
    if function == "card":
        return float(members.size)
    if members.arity != 1 or not (members.size or function == "ord0"):
        raise node.error(f"{function} needs a set of single values that isn't empty")
    if function in ("first", "last"):
        return members.key(0 if function == "first" else members.size - 1)[0]
    if function == "member":
        return _member(node, members, others[0] - 1, scope)
    position = members.positions(others[:1])
    if function != "ord0":
        scope.refuse(position < 0, node, lambda item: f"{format_item(item)} is not a member of this set", others[0])
    if function.startswith("ord"):
        return position + 1.0
    position = position + others[1] * (1 if function.startswith("next") else -1)
    return _member(
        node, members, position % members.size if function.endswith("w") or members.is_circular else position, scope
    )


def _member(node: ast.SetCall, members: Members, position: Value, scope: Scope) -> Value:
    is_outside = np.logical_not((position >= 0) & (position < members.size) & (position % 1 == 0))
    scope.refuse(
        is_outside, node, lambda k: f"{node.function} asks for member {k + 1:g} of a set of {members.size}", position
    )
    return members.columns[0][np.where(is_outside, 0, position).astype(int)]
