"""A Pyomo model's matrices, and the one record of which variable and constraint sits where."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pyomo.core import Constraint, Objective, SOSConstraint, Var, value

from svmopt.arrays import Array, difference
from svmopt.errors import InputError
from svmopt.modeling.curvature import hessian_of
from svmopt.modeling.kinks import LooseMaximum, tighten
from svmopt.modeling.polynomial import NotQuadratic, Polynomial, Reader
from svmopt.qp.problem import QP
from svmopt.qp.sparse import Sparse, sum_by


@dataclass(frozen=True)
class Extraction:
    """The QP minimises `sign` times the objective. Its first columns and rows are the model's own."""

    qp: QP
    variables: list[Any]
    constraints: list[Any]
    sign: float


def active_objective(model: Any) -> Any | None:
    objectives = list(model.component_data_objects(Objective, active=True))
    if len(objectives) > 1:
        raise InputError(f"the model has several active objectives: {', '.join(o.name for o in objectives)}")
    return objectives[0] if objectives else None


def active_constraints(model: Any) -> list[Any]:
    return list(model.component_data_objects(Constraint, active=True))


def extract(model: Any) -> Extraction:
    """Raises NotQuadratic unless the constraints are linear and the objective is at most quadratic."""
    if any(
        kind is SOSConstraint or kind.__name__ in ("Disjunct", "LogicalConstraint")
        for kind in model.collect_ctypes(active=True)
    ):
        raise InputError("svmopt solves algebraic models; transform SOS, disjunctive and logical parts first")
    variables = list(model.component_data_objects(Var, active=True))
    try:
        return _extract(model, Reader(variables, epigraphs=True))
    except LooseMaximum:
        return _extract(model, Reader(variables))
    except RecursionError:
        raise InputError("an expression is nested too deeply; build long ones with sum or quicksum") from None


def _extract(model: Any, reader: Reader) -> Extraction:
    goal, constraints = active_objective(model), active_constraints(model)
    sign = 1.0 if goal is None else float(goal.sense)
    objective = reader.read(0 if goal is None else goal.expr)

    bodies, bounds = [], []
    for constraint in constraints:
        lower, body, upper = constraint.to_bounded_expression()
        bodies.append(reader.read(body))
        bounds.append((-np.inf if lower is None else value(lower), np.inf if upper is None else value(upper)))
    for column, inside in reader.kinks:
        columns, coefficients = inside.linear_terms()
        bodies.append(Polynomial(-inside.constant, [column], [1.0], [(columns, -coefficients)]))
        bounds.append((0, np.inf))
    if any(body.degree == 2 for body in bodies):
        raise NotQuadratic

    size = len(reader.variables)
    row_bounds = difference(
        np.array(bounds, float).reshape(-1, 2), np.array([body.constant for body in bodies])[:, None]
    )
    ranges = np.array([range_of(variable) for variable in reader.variables], float).reshape(-1, 3)
    ranges[reader.maxima, 0] = -np.inf
    columns, coefficients = objective.linear_terms()
    qp = QP(
        hessian=hessian_of(objective, sign, size),
        cost=sign * sum_by(columns, coefficients, size),
        constant=sign * objective.constant,
        matrix=_matrix(bodies, size),
        row_lower=row_bounds[:, 0],
        row_upper=row_bounds[:, 1],
        lower=ranges[:, 0],
        upper=ranges[:, 1],
        integer=ranges[:, 2] > 0,
    )
    _check_numbers(qp, constraints)
    qp = _hold_unused(qp, reader.variables)
    if reader.kinks:
        qp = tighten(qp, np.array([column for column, _ in reader.kinks]))
    return Extraction(qp, reader.variables, constraints, sign)


def range_of(variable: Any) -> tuple[float, float, bool]:
    if variable is None:
        return 0.0, np.inf, False
    if variable.fixed:
        return value(variable), value(variable), False
    lower, upper = variable.bounds
    is_integer = not variable.is_continuous()
    if is_integer and not variable.is_integer():
        raise InputError(f"the domain of {variable.name} is neither an interval nor a run of whole numbers")
    return -np.inf if lower is None else lower, np.inf if upper is None else upper, is_integer


def _matrix(bodies: list[Polynomial], size: int) -> Sparse:
    """All the rows' terms in two concatenations, since numpy calls row by row would cost more than reading."""
    numbers = np.arange(len(bodies))
    loose = (
        np.repeat(numbers, [len(body.columns) for body in bodies]),
        np.array([column for body in bodies for column in body.columns], int),
        np.array([coefficient for body in bodies for coefficient in body.coefficients], float),
    )
    pieces: list[tuple[Array, Array, Array]] = [loose]
    if vectors := [vector for body in bodies for vector in body.vectors]:
        columns, coefficients = zip(*vectors)
        owners = np.repeat(numbers, [len(body.vectors) for body in bodies])
        rows = np.repeat(owners, [len(entries) for entries in columns])
        pieces.append((rows, np.concatenate(columns), np.concatenate(coefficients)))
    return Sparse.summed(pieces, (len(bodies), size))


def _check_numbers(qp: QP, constraints: list[Any]) -> None:
    broken = np.isnan(qp.row_lower) | np.isnan(qp.row_upper)
    broken[qp.matrix.rows[~np.isfinite(qp.matrix.values)]] = True
    if broken[: len(constraints)].any():
        raise InputError(
            f"the constraint {constraints[int(np.argmax(broken))].name} holds an infinite or undefined number"
        )
    hessian = qp.hessian
    parts = (
        qp.constant,
        qp.cost,
        hessian.sparse.values,
        hessian.factor.values,
        0 if hessian.dense is None else hessian.dense,
    )
    if broken.any() or not all(np.isfinite(part).all() for part in parts):
        raise InputError("the objective holds an infinite or undefined number")


def _hold_unused(qp: QP, variables: list[Any]) -> QP:
    """A variable that appears nowhere keeps its value, as near as its bounds allow."""
    used = (qp.cost != 0) | (qp.lower >= qp.upper)
    for matrix in (qp.matrix, qp.hessian.sparse, qp.hessian.factor):
        used[matrix.columns] = True
    if qp.hessian.dense is not None and not used.all():
        used |= qp.hessian.dense.any(axis=0)
    lower, upper = qp.lower.copy(), qp.upper.copy()
    for k in np.flatnonzero(~used):
        kept = np.clip(variables[k].value or 0.0, lower[k], upper[k])
        if not qp.integer[k] or kept % 1 == 0:
            lower[k] = upper[k] = kept
    return replace(qp, lower=lower, upper=upper)
