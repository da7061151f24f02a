"""An expression as a sum of products whose summing is put off.

Kept apart like this, the factors of `sum {i, j} x[i] * x[j] * sum {k} A[i,k] * A[j,k]` are never larger than
A, in whatever order and nesting they were written.
"""

from typing import Any, NamedTuple

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.contraction import axes_of, padded, squared_distance
from svmopt.ampl.evaluate import divisor, everywhere, number, plain, truth
from svmopt.ampl.scope import Scope, TooLarge, Value, as_value
from svmopt.ampl.sets import extend, live_on
from svmopt.ampl.syntax import Node
from svmopt.modeling.polynomial import NotQuadratic

_MOST_TERMS = 64
# Below this many points, evaluating a sum as it is written takes less time than rearranging it.
WORTH_FACTORING = 30_000


class Term(NamedTuple):
    """The product of `factors` and of each (variable, positions), summed over the axes that its scope lacks."""

    factors: list[Value]
    variables: list[tuple[Any, Value]]
    shape: tuple[int, ...]

    def times(self, other: "Term") -> "Term":
        if len(self.variables) + len(other.variables) > 2:
            raise NotQuadratic
        shape = np.broadcast_shapes(self.shape, other.shape)
        return Term(self.factors + other.factors, self.variables + other.variables, shape)

    def scaled(self, factor: Value) -> "Term":
        return self._replace(factors=[*self.factors, factor])


class Expander:
    """With `symbolic`, variables stay unknown and the result is for a solver. Without, they are numbers."""

    def __init__(self, symbolic: bool) -> None:
        self._symbolic = symbolic

    def terms(self, node: Node, scope: Scope) -> list[Term]:
        if scope.is_dead:
            return []
        if self._symbolic and node.has_variables:
            return self._expanded(node, scope) if self._is_structural(node) else self._unknown(node, scope)
        if self._is_structural(node) and (not isinstance(node, ast.Sum) or self._may_distribute(node, scope)):
            try:
                # Inside a sum of numbers, a factor that is too large means that the sum is better done in chunks.
                return (Expander(False) if isinstance(node, ast.IteratedSum) else self)._expanded(node, scope)
            except TooLarge:
                if not self._symbolic:
                    raise
        elif self._symbolic and (inlined := self._inlined(node, scope)):
            return self.terms(*inlined)
        return [self._opaque(node, scope)]

    @staticmethod
    def _is_structural(node: Node) -> bool:
        return isinstance(node, ast.Sum | ast.Product | ast.IteratedSum)

    def _may_distribute(self, node: ast.Sum, scope: Scope) -> bool:
        """Multiplying a sum of numbers out can cancel digits, so it is done only to reach a matrix product inside."""
        if len(node.terms) == 1:
            return True
        hidden = any(
            isinstance(part, ast.IteratedSum) or self._inlined(part, scope)
            for _, term in node.terms
            for part in _factors(term)
        )
        return hidden and len(node.terms) <= 4 and len(scope.shape) > 1

    def _inlined(self, node: Node, scope: Scope) -> tuple[Node, Scope] | None:
        """A param that is defined as a sum of products, such as a kernel matrix, is better left uncomputed."""
        if not (self._symbolic and isinstance(node, ast.Reference) and len(node.subscripts) > 1 and not node.suffix):
            return None
        entity = scope.model.entity(node)
        formula = entity.formula()
        is_product_sum = formula and any(isinstance(part, ast.IteratedSum) for part in _factors(formula))
        return (formula, entity.scope_at(node, scope)) if is_product_sum else None

    def _opaque(self, node: Node, scope: Scope, how: Any = number) -> Term:
        found = everywhere(node, scope, how) if self._symbolic else how(node, scope)
        found = np.divide(1, found) if how is divisor else found
        if scope.live is not None and not np.isfinite(found).all():
            # What a dead point holds is multiplied by zero, which only works if it is finite.
            found = np.where(live_on(scope, np.shape(found)), found, 0)
        return Term([found], [], scope.shape)

    def _expanded(self, node: Node, scope: Scope) -> list[Term]:
        if isinstance(node, ast.Sum):
            return [
                term if sign > 0 else term.scaled(-1.0) for sign, part in node.terms for term in self.terms(part, scope)
            ]
        if isinstance(node, ast.Product):
            return self._product(node.factors, scope)
        assert isinstance(node, ast.IteratedSum)
        return self.summed(node, scope, extend(scope, node.indexing))

    def summed(self, node: ast.IteratedSum, scope: Scope, inner: Scope) -> list[Term]:
        body = node.body
        if not (self._symbolic and node.has_variables) and (distance := self._distance(node, scope, inner)):
            return distance
        terms = (
            self._expanded(body, inner) if isinstance(body, ast.Sum) and not inner.is_dead else self.terms(body, inner)
        )
        return terms if inner.live is scope.live or inner.live is None else [term.scaled(inner.live) for term in terms]

    def _product(self, factors: list[tuple[bool, Node]], scope: Scope) -> list[Term]:
        product = [Term([], [], scope.shape)]
        for divides, factor in factors:
            if divides and self._symbolic and factor.has_variables:
                raise NotQuadratic
            clear = scope.deepened(max((len(term.shape) for term in product), default=0))
            terms = [self._opaque(factor, scope, divisor)] if divides else self.terms(factor, clear)
            if len(terms) * len(product) > _MOST_TERMS and not (self._symbolic and factor.has_variables):
                terms = [self._opaque(factor, scope)]
            product = [left.times(right) for left in product for right in terms]
        return product

    def _unknown(self, node: Node, scope: Scope) -> list[Term]:
        if isinstance(node, ast.Reference) and not any(subscript.has_variables for subscript in node.subscripts):
            entity = scope.model.entity(node)
            if formula := entity.formula():
                return self.terms(formula, entity.scope_at(node, scope))
            positions = entity.positions(
                node, [everywhere(subscript, scope, plain) for subscript in node.subscripts], scope
            )
            return [Term([], [(entity, positions)], scope.shape)]
        if isinstance(node, ast.Conditional) and not node.condition.has_variables:
            holds = np.asarray(everywhere(node.condition, scope, truth), bool)
            branches = ((node.then, holds), (node.otherwise, ~holds))
            return [term.scaled(mask) for branch, mask in branches for term in self.terms(branch, scope.where(mask))]
        if isinstance(node, ast.Binary) and node.operator == "^" and not node.right.has_variables:
            exponent = as_value(everywhere(node.right, scope, number))
            if np.ndim(exponent) == 0 and exponent in (0, 1, 2):
                return self._product(
                    [(False, without_abs(node.left) if exponent == 2 else node.left)] * int(exponent), scope
                )
        raise NotQuadratic

    def _distance(self, node: ast.IteratedSum, scope: Scope, inner: Scope) -> list[Term] | None:
        """sum {k} (a[i,k] - b[j,k])^2, times anything that doesn't depend on k, by one matrix product."""
        if (
            inner.size < WORTH_FACTORING
            or len(inner.shape) != len(scope.shape) + 1
            or inner.live is not scope.live
            or inner.is_dead
        ):
            return None
        factors, own = _unsquared(node.body), set(node.indexing.key)
        differences: list[tuple[bool, Any]] = [(divides, part) for divides, part in factors if part.dummies & own]
        if len(differences) != 2 or any(divides or not _is_difference(part) for divides, part in differences):
            return None
        (a, b), (c, d) = (
            [padded(number(side, inner), len(inner.shape)) for _, side in part.terms] for _, part in differences
        )
        is_square = all(x.shape == y.shape and np.array_equal(x, y) for x, y in ((a, c), (b, d)))
        if not is_square or axes_of(a) & axes_of(b) != {0} or min(len(axes_of(a)), len(axes_of(b))) < 2:
            return None
        distance = squared_distance(a, b)
        rest = self._product([factor for factor in factors if not factor[1].dummies & own], scope)
        return [term.scaled(distance) for term in rest]


def without_abs(base: Node) -> Node:
    return base.arguments[0] if isinstance(base, ast.Call) and base.function == "abs" else base


def _factors(node: Node) -> list[Node]:
    """The leaves of its sums and products."""
    parts = node.terms if isinstance(node, ast.Sum) else node.factors if isinstance(node, ast.Product) else None
    return [node] if parts is None else [leaf for _, part in parts for leaf in _factors(part)]


def _unsquared(node: Node, divides: bool = False) -> list[tuple[bool, Node]]:
    """Its factors, with each square written as two."""
    if isinstance(node, ast.Product):
        return [factor for inverts, part in node.factors for factor in _unsquared(part, divides != inverts)]
    if isinstance(node, ast.Sum) and len(node.terms) == 1:
        return [(False, ast.Constant(node.place, node.terms[0][0])), *_unsquared(node.terms[0][1], divides)]
    if isinstance(node, ast.Binary) and node.operator == "^" and getattr(node.right, "value", None) == 2:
        return 2 * _unsquared(without_abs(node.left), divides)
    return [(divides, node)]


def _is_difference(node: Node) -> bool:
    return isinstance(node, ast.Sum) and [sign for sign, _ in node.terms] == [1, -1]
