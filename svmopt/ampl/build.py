"""The current problem as an ordinary Pyomo model."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyomo.core as pyo

from svmopt import limits
from svmopt.ampl.coefficients import Coefficients, Linear, coefficients_of
from svmopt.ampl.model import Model
from svmopt.ampl.nonlinear import Translator
from svmopt.ampl.scope import Scope
from svmopt.ampl.syntax import Node
from svmopt.ampl.unknowns import Constraint, Objective, Row, Variable
from svmopt.arrays import Array
from svmopt.modeling.forms import BilinearSum, LinearForm, QuadraticForm
from svmopt.qp.sparse import Sparse


class Built:
    """`pyomo`, and where each entity's members lie in it."""

    def __init__(self, model: Model) -> None:
        model.run_checks()
        self._model, self.pyomo = model, pyo.ConcreteModel(model.problem.name)
        self.columns: list[Any] = []
        self.offsets: dict[Variable, int] = {}
        self.rows: list[tuple[Constraint, Array, list[Any]]] = []
        self.objective: tuple[Objective, int] | None = None
        self._translator = Translator(self._member, self._linear_sum)
        for entity in filter(model.problem.may_hold, [*model.of_type(Variable), *model.of_type(Constraint)]):
            if not entity.formula() and (size := entity.domain.get().size) > limits.PROBLEM_MEMBERS:
                raise entity.declaration.place.error(
                    f"{entity.name} has {size:,} members, past the limit of {limits.PROBLEM_MEMBERS:,} for solving"
                )
        for variable in model.of_type(Variable):
            if model.problem.may_hold(variable) and not variable.formula():
                self._offset(variable)
        for constraint in filter(model.problem.may_hold, model.of_type(Constraint)):
            self._add_constraint(constraint)
        # Of several objectives, solvers take the first.
        for objective in filter(model.problem.may_hold, model.of_type(Objective)):
            if len(active := np.flatnonzero(model.problem.members(objective))):
                self.objective = objective, int(active[0])
                self.pyomo.objective = pyo.Objective(expr=self.goal(*self.objective), sense=objective.sense)
                break

    def _offset(self, variable: Variable) -> int:
        """A variable outside the problem is added, fixed, when something in the problem mentions it."""
        if variable not in self.offsets:
            self.offsets[variable] = len(self.columns)
            (lower, upper), values = variable.bounds.get(), variable.current.get()
            is_integer = variable.is_integer() & (not self._model.number_option("relax_integrality"))
            component = pyo.Var(range(len(values)))
            self.pyomo.add_component(f"var_{variable.name}", component)
            is_free = self._model.problem.members(variable)
            for member, *facts in zip(
                component.values(), *(part.tolist() for part in (values, lower, upper, is_integer, is_free))
            ):
                _set_up(member, *facts)
            self.columns += component.values()
        return self.offsets[variable]

    def _member(self, variable: Variable, position: int) -> Any:
        return self.columns[self._offset(variable) + position]

    def matrix(self, pieces: list[Linear], height: int) -> Sparse:
        triplets = [(rows, self._offset(variable) + positions, values) for variable, rows, positions, values in pieces]
        return Sparse.summed(triplets, (height, len(self.columns)))

    def _forms(self, pieces: list[Linear], height: int) -> list[Any]:
        matrix = self.matrix(pieces, height)
        starts = matrix.row_starts().tolist()
        return [LinearForm(matrix.values[a:b], self.columns, matrix.columns[a:b]) for a, b in pairwise(starts)]

    def _linear_sum(self, node: Node, scope: Scope) -> Any:
        found = coefficients_of(node, scope, may_be_quadratic=False)
        return self._forms(found.linear, 1)[0] + float(found.constants[0])

    def _translated(self, row: Row, position: int) -> Any:
        assert row.declaration.definition is not None
        return self._translator.translate(row.declaration.definition, row.scope_of(row.domain.get().key(position)))

    def _add_constraint(self, constraint: Constraint) -> None:
        active = np.flatnonzero(self._model.problem.members(constraint))
        if not len(active):
            return
        linear, later = constraint.coefficients(), constraint.added_later()
        lower, upper = (bound.tolist() for bound in constraint.moved_bounds())
        forms = self._forms((linear.linear if linear else []) + later, len(lower))

        def row(k: int) -> Any:
            body = forms[k] if linear else forms[k] + self._translated(constraint, k)
            if not (lower[k] < np.inf and upper[k] > -np.inf):
                raise constraint.declaration.place.error(
                    f"{constraint.label(k)} has a bound that is infinite the wrong way, or undefined"
                )
            return (None if lower[k] == -np.inf else lower[k], body, None if upper[k] == np.inf else upper[k])

        rows = {k: row(k) for k in active.tolist()}
        component = pyo.Constraint(list(rows), rule=lambda _, k: rows[k])
        self.pyomo.add_component(f"con_{constraint.name}", component)
        self.rows.append((constraint, active, list(component.values())))

    def goal(self, objective: Objective, position: int) -> Any:
        later = [
            piece._replace(rows=0 * piece.rows, values=piece.values * (piece.rows == position))
            for piece in objective.added_later()
        ]
        found = objective.coefficients(position)
        if found is None:
            return self._forms(later, 1)[0] + self._translated(objective, position)
        return pyo.quicksum(
            [float(found.constants[0]), self._forms(found.linear + later, 1)[0], *self._quadratic(found)]
        )

    def _quadratic(self, found: Coefficients) -> list[Any]:
        forms = [
            scale * QuadraticForm(gram, self.columns, self._offset(x) + positions)
            for x, positions, gram, scale in found.squares
        ]
        for first, left, second, right, values in found.pairs:
            pairs = np.column_stack([self._offset(first) + left, self._offset(second) + right])
            forms.append(BilinearSum(values, self.columns, pairs.ravel()))
        return forms


def _set_up(member: Any, value: float, lower: float, upper: float, is_integer: bool, is_free: bool) -> None:
    member.set_value(value, skip_validation=True)
    if not is_free:
        member.fixed = True
        return
    if is_integer:
        member.domain = pyo.Integers
    if lower > -np.inf:
        member.setlb(lower)
    if upper < np.inf:
        member.setub(upper)
