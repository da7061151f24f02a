"""Expressions that aren't quadratic, built as ordinary Pyomo expressions one point at a time.

min, max and piecewise-linear terms are written with abs, which the QP route turns into linear rows.
"""

from collections.abc import Callable
from functools import reduce
from operator import mul
from typing import Any

import numpy as np
import pyomo.core as pyo

from svmopt.ampl import syntax as ast
from svmopt.ampl.evaluate import RELATIONS, divisor, number, plain, truth
from svmopt.ampl.scope import Scope
from svmopt.ampl.sets import extend
from svmopt.ampl.sums import pieces_of, piecewise_value
from svmopt.ampl.syntax import Node
from svmopt.ampl.terms import without_abs
from svmopt.arrays import multiple
from svmopt.modeling.forms import Maximum, larger, positive_part
from svmopt.modeling.polynomial import NotQuadratic, Reader
from svmopt.qp.sparse import sum_by

_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_SMOOTH = ("exp", "log", "log10", "sqrt", *_TRIGONOMETRIC, *(f"a{name}" for name in _TRIGONOMETRIC))


def _extreme(operator: str, items: list[Any], node: Node) -> Any:
    if not items:
        raise node.error(f"this {operator} runs over no members")
    items = items if operator == "max" else [-item for item in items]
    kinks = [part for part in node.walk() if isinstance(part, ast.Call | ast.Reduction) and part.has_variables]
    # A plain pair stays a hinge, in which a primal's margin constraints can be seen.
    largest = larger(*items) if len(items) == 2 and len(kinks) == 1 else Maximum(None, items)
    return largest if operator == "max" else -largest


def _ratio(first: Any, second: Any) -> float | None:
    """The c for which first = c second, if both are linear and there is one."""
    reader = Reader([])
    try:
        parts = [reader.read(first), reader.read(second)]
    except NotQuadratic:
        return None
    if reader.kinks or any(part.degree == 2 for part in parts):
        return None
    return multiple(*(np.append(sum_by(*part.linear_terms(), len(reader.variables)), part.constant) for part in parts))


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
                return positive_part(self.translate(node.left, scope) - self.translate(node.right, scope))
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
                    rise * positive_part(x - point) for point, rise in zip(breakpoints.tolist(), rises.tolist()) if rise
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
        relation, (left, right) = condition.operators[0], (self.translate(side, scope) for side in condition.operands)
        then, otherwise = self.translate(node.then, scope), self.translate(node.otherwise, scope)
        # Linear branches that meet where the condition turns, as a hinge's do, make a kink and not a jump.
        lead = right - left if "<" in relation else left - right
        if relation != "=" and (ratio := _ratio(then - otherwise, lead)) is not None:
            return otherwise + ratio * positive_part(lead)
        return pyo.Expr_if(RELATIONS[relation](left, right), then, otherwise)
