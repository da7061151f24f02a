"""The values of expressions, with variables at their current values.

This is the one evaluator, for declarations, `let`, `if` and `display` alike. sets.py and sums.py add the
kinds of node that iterate.
"""

import operator
import re
from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.formatting import as_text
from svmopt.ampl.functions import FUNCTIONS
from svmopt.ampl.layout import natural_order
from svmopt.ampl.scope import Scope, Value, as_array, as_value, in_chunks
from svmopt.ampl.syntax import Node
from svmopt.dat.source import SourceError
from svmopt.dat.values import format_item, packed, quote

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


@singledispatch
def value(node: Node, scope: Scope) -> Value:
    """A number or symbol at each point of the scope. Raises TooLarge unless a caller cuts the scope up."""
    raise node.error(
        "expected one number or symbol here, not a " + ("set" if isinstance(node, ast.SetNode) else "list")
    )


def everywhere(node: Node, scope: Scope, how: Callable[[Node, Scope], Value] = value) -> Value:
    """`value`, or `number` or `truth`, on a scope of any size."""
    return 0.0 if scope.is_dead else in_chunks(lambda piece: how(node, piece), scope, node)


def is_text(found: Value) -> bool:
    return isinstance(found, str) or (isinstance(found, np.ndarray) and found.dtype == object)


def number(node: Node, scope: Scope) -> Value:
    found = value(node, scope)
    if type(found) is float:
        return found
    if is_text(found):
        is_symbol = np.vectorize(lambda item: isinstance(item, str), otypes=[bool])(as_array(found))
        scope.refuse(is_symbol, node, lambda symbol: f"expected a number here, but this is {quote(symbol)}", found)
        found = np.where(is_symbol, 0.0, as_array(found))
    return found.astype(float, copy=False) if isinstance(found, np.ndarray) else float(found)


def truth(node: Node, scope: Scope) -> Value:
    return value(node, scope) if isinstance(node, ast.Comparison | ast.Logic) else number(node, scope) != 0


def plain(node: Node, scope: Scope) -> Value:
    """`value`, with true and false as 1 and 0."""
    found = value(node, scope)
    return found if type(found) is float or is_text(found) else found * 1.0


def pointwise(call: Callable[..., Any], arguments: list[Value], scope: Scope, node: Node, name: str) -> Value:
    """A Python function of scalars, at each live point."""

    def one(is_live: bool, *scalars: Any) -> Any:
        try:
            return call(*scalars) if is_live else 0.0
        except SourceError:
            raise
        except (ValueError, TypeError, IndexError, OverflowError, OSError, re.error) as error:
            raise node.error(f"cannot compute {name}({', '.join(map(format_item, scalars))}): {error}") from None

    if not any(isinstance(argument, np.ndarray) for argument in arguments):
        return one(True, *arguments)
    live = True if scope.live is None else scope.live
    scope.check_size(live, *arguments)
    return packed(np.frompyfunc(one, 1 + len(arguments), 1)(live, *map(as_array, arguments)))


@value.register(ast.Constant)
def _constant(node: ast.Constant, scope: Scope) -> Value:
    return node.value


@value.register(ast.ToCome)
def _to_come(node: ast.ToCome, scope: Scope) -> Value:
    return 0.0


@value.register(ast.Dummy)
def _dummy(node: ast.Dummy, scope: Scope) -> Value:
    if node.name not in scope.bindings:
        raise node.error(f"a declaration cannot depend on {node.name}, the dummy of a loop around it")
    return scope.bindings[node.name]


@value.register(ast.OptionValue)
def _option(node: ast.OptionValue, scope: Scope) -> Value:
    return scope.model.option(node.name)


@value.register(ast.Reference)
def _reference(node: ast.Reference, scope: Scope) -> Value:
    return scope.model.entity(node).look_up(node, [plain(subscript, scope) for subscript in node.subscripts], scope)


@value.register(ast.Sum)
def _sum(node: ast.Sum, scope: Scope) -> Value:
    (sign, first), *rest = node.terms
    total = number(first, scope) if sign > 0 else -number(first, scope)
    for sign, term in rest:
        amount = number(term, scope)
        scope.check_size(total, amount)
        total = total + amount if sign > 0 else total - amount
    return total


def divisor(node: Node, scope: Scope) -> Value:
    found = number(node, scope)
    scope.refuse(found == 0, node, lambda: "division by zero")
    return found


@value.register(ast.Product)
def _product(node: ast.Product, scope: Scope) -> Value:
    total = number(node.factors[0][1], scope)
    for divides, factor in node.factors[1:]:
        amount = divisor(factor, scope) if divides else number(factor, scope)
        scope.check_size(total, amount)
        total = total / amount if divides else total * amount
    return total


@value.register(ast.Binary)
def _binary(node: ast.Binary, scope: Scope) -> Value:
    if node.operator == "&":
        return pointwise(
            lambda a, b: as_text(a) + as_text(b), [plain(node.left, scope), plain(node.right, scope)], scope, node, "&"
        )
    left = number(node.left, scope)
    right = divisor(node.right, scope) if node.operator in ("div", "mod") else number(node.right, scope)
    scope.check_size(left, right)
    if node.operator == "^":
        return _checked(
            _power(left, right), [left, right], scope, node, lambda a, b: f"({format_item(a)})^{format_item(b)}"
        )
    if node.operator == "less":
        return as_value(np.maximum(left - right, 0.0))
    return as_value(np.trunc(np.divide(left, right)) if node.operator == "div" else np.fmod(left, right)) + 0.0


def _power(base: Value, exponent: Value) -> Value:
    """Small whole powers by multiplying, which is many times quicker than pow."""
    if type(exponent) is float and exponent in (2, 3):
        return base * base if exponent == 2 else base * base * base
    return as_value(np.power(base, exponent))


def _checked(result: Value, arguments: list[Value], scope: Scope, node: Node, text: Callable[..., str]) -> Value:
    """Finite arguments must give a finite result."""
    if not (result - result == 0 if type(result) is float else np.isfinite(result).all()):
        is_bad = ~np.isfinite(result)
        for argument in arguments:
            is_bad = is_bad & np.isfinite(argument)
        scope.refuse(is_bad, node, lambda *given: f"cannot compute {text(*given)}", *arguments)
    return result


def related(relation: str, left: Value, right: Value, scope: Scope, node: Node) -> Value:
    scope.check_size(left, right)
    if not (is_text(left) or is_text(right)):
        return RELATIONS[relation](left, right)
    if relation in ("=", "<>"):
        return as_value(RELATIONS[relation](as_array(left).astype(object), as_array(right).astype(object)))
    return (
        pointwise(
            lambda a, b: RELATIONS[relation](natural_order(a), natural_order(b)), [left, right], scope, node, relation
        )
        != 0
    )


@value.register(ast.Comparison)
def _comparison(node: ast.Comparison, scope: Scope) -> Value:
    left, holds = value(node.operands[0], scope), True
    for relation, operand in zip(node.operators, node.operands[1:]):
        right = value(operand, scope)
        holds, left = holds & related(relation, left, right, scope, node), right
    return holds


@value.register(ast.Logic)
def _logic(node: ast.Logic, scope: Scope) -> Value:
    """Later operands are evaluated only where the earlier ones leave the answer open."""
    if node.operator == "not":
        return truth(node.operands[0], scope) ^ True
    is_or, undecided = node.operator == "or", True
    for operand in node.operands:
        if isinstance(undecided, np.ndarray):
            scope = scope.where(undecided)
        if scope.is_dead or undecided is False:
            break
        found = truth(operand, scope)
        scope.check_size(undecided, found)
        undecided = as_value(undecided & (found ^ is_or))
    return undecided ^ is_or


@value.register(ast.Conditional)
def _conditional(node: ast.Conditional, scope: Scope) -> Value:
    holds = as_value(truth(node.condition, scope))
    if not isinstance(holds, np.ndarray):
        return value(node.then if holds else node.otherwise, scope)
    branches = ((node.then, scope.where(holds)), (node.otherwise, scope.where(~holds)))
    then, otherwise = (0.0 if where.is_dead else plain(branch, where) for branch, where in branches)
    scope.check_size(holds, then, otherwise)
    return np.where(holds, as_array(then), as_array(otherwise))


@value.register(ast.Call)
def _call(node: ast.Call, scope: Scope) -> Value:
    function = FUNCTIONS[node.function]
    if function.kind == "scalar":
        return pointwise(
            function.call, [plain(argument, scope) for argument in node.arguments], scope, node, node.function
        )
    arguments = [number(argument, scope) for argument in node.arguments]
    scope.check_size(*arguments)
    if function.kind == "array":
        result = as_value(function.call(*arguments))
    else:
        scope.check_size(np.broadcast_to(0, scope.shape))
        safe = [np.where(True if scope.live is None else scope.live, argument, 1) for argument in arguments]
        try:
            result = as_value(function.call(scope.model.random, scope.shape, *safe) * 1.0)
        except ValueError as error:
            raise node.error(f"cannot draw from {node.function}: {error}") from None
    return _checked(
        result, arguments, scope, node, lambda *given: f"{node.function}({', '.join(map(format_item, given))})"
    )
