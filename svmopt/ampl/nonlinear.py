"""Expressions that aren't quadratic, built as ordinary Pyomo expressions one point at a time.

min, max and piecewise-linear terms are written with abs, which the QP route turns into linear rows.
"""

from collections.abc import Callable
from functools import reduce
from operator import mul
from typing import Any

import pyomo.core as pyo

from svmopt.ampl import syntax as ast
from svmopt.ampl.evaluate import RELATIONS, divisor, number, plain, truth
from svmopt.ampl.scope import Scope
from svmopt.ampl.sets import extend
from svmopt.ampl.sums import pieces_of, piecewise_value
from svmopt.ampl.syntax import Node
from svmopt.ampl.terms import without_abs
from svmopt.modeling.polynomial import NotQuadratic

_SMOOTH = (
    "exp",
    "log",
    "log10",
    "sqrt",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "asin",
    "acos",
    "atan",
    "asinh",
    "acosh",
    "atanh",
)


def _positive_part(z: Any) -> Any:
    return (z + abs(z)) * 0.5


def _larger(a: Any, b: Any) -> Any:
    if isinstance(a, float):
        return max(a, b) if isinstance(b, float) else a + _positive_part(b - a)
    return b + _positive_part(a - b)


def _extreme(operator: str, items: list[Any], node: Node) -> Any:
    if not items:
        raise node.error(f"this {operator} runs over no members")
    while len(items) > 1:
        # Pairing off keeps the expression shallow.
        pairs = [(items[k], items[k + 1]) for k in range(0, len(items) - 1, 2)]
        items = [_larger(a, b) if operator == "max" else -_larger(-a, -b) for a, b in pairs] + items[2 * len(pairs) :]
    return items[0]


class Translator:
    """`member(variable, position)` is the Pyomo variable, and `linear(node, scope)` a quick way for linear sums."""

    def __init__(self, member: Callable[[Any, int], Any], linear: Callable[[Node, Scope], Any]) -> None:
        self._member, self._linear = member, linear

    def translate(self, node: Node, scope: Scope) -> Any:
        if not node.has_variables:
            return number(node, scope)
        match node:
            case ast.Reference():
                if any(subscript.has_variables for subscript in node.subscripts):
                    raise node.error(
                        "svmopt does not support constraint programming, such as a variable in a subscript"
                    )
                entity = scope.model.entity(node)
                if formula := entity.formula():
                    return self.translate(formula, entity.scope_at(node, scope))
                return self._member(
                    entity, entity.positions(node, [plain(part, scope) for part in node.subscripts], scope)
                )
            case ast.Sum():
                return pyo.quicksum(self.translate(term, scope) * sign for sign, term in node.terms)
            case ast.Product():
                total: Any = 1.0
                for divides, factor in node.factors:
                    amount = (
                        divisor(factor, scope)
                        if divides and not factor.has_variables
                        else self.translate(factor, scope)
                    )
                    total = total / amount if divides else total * amount
                return total
            case ast.Binary(operator="^"):
                exponent = self.translate(node.right, scope)
                is_square = isinstance(exponent, float) and exponent == 2
                return self.translate(without_abs(node.left) if is_square else node.left, scope) ** exponent
            case ast.Binary(operator="less"):
                return _positive_part(self.translate(node.left, scope) - self.translate(node.right, scope))
            case ast.IteratedSum():
                try:
                    return self._linear(node, scope)
                except NotQuadratic:
                    return pyo.quicksum(self._each(node.indexing, node.body, scope))
            case ast.Reduction(operator="prod"):
                return reduce(mul, self._each(node.indexing, node.body, scope), 1.0)
            case ast.Reduction(operator="min" | "max"):
                return _extreme(node.operator, self._each(node.indexing, node.body, scope), node)
            case ast.Call(function="min" | "max"):
                return _extreme(node.function, [self.translate(argument, scope) for argument in node.arguments], node)
            case ast.Call(function="abs"):
                return abs(self.translate(node.arguments[0], scope))
            case ast.Call() if node.function in _SMOOTH:
                return getattr(pyo, node.function)(self.translate(node.arguments[0], scope))
            case ast.Conditional():
                return self._conditional(node, scope)
            case ast.Piecewise():
                slope, breakpoints, rises = pieces = pieces_of(node, scope)
                x, zero = self.translate(node.argument, scope), piecewise_value(pieces, number(node.zero, scope))
                kinks = [
                    rise * _positive_part(x - point)
                    for point, rise in zip(breakpoints.tolist(), rises.tolist())
                    if rise
                ]
                return pyo.quicksum([slope * x, *kinks, -zero])
        raise node.error(
            "no solver here can take this operation on a variable; svmopt does not support constraint programming"
        )

    def _each(self, indexing: ast.Indexing, body: Node, scope: Scope) -> list[Any]:
        return [self.translate(body, point) for point in extend(scope, indexing).points(indexing.key)]

    def _conditional(self, node: ast.Conditional, scope: Scope) -> Any:
        condition = node.condition
        if not condition.has_variables:
            return self.translate(node.then if truth(condition, scope) else node.otherwise, scope)
        if not isinstance(condition, ast.Comparison) or len(condition.operators) > 1 or condition.operators == ["<>"]:
            raise condition.error(
                "a condition on variables must be a single comparison; svmopt does not support constraint programming"
            )
        test = RELATIONS[condition.operators[0]](*(self.translate(side, scope) for side in condition.operands))
        return pyo.Expr_if(test, self.translate(node.then, scope), self.translate(node.otherwise, scope))
