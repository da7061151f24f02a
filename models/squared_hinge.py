"""Squared hinge: a row pays for the square of its slack, so the worst rows weigh most.

python -m svmopt.run primal data/size100-seed66407.dat --model models/squared_hinge.py
"""

import pyomo.environ as pyo

from svmopt import Array, dot


def build(A: Array, y: Array, nu: float) -> pyo.ConcreteModel:
    rows, features = range(A.shape[0]), range(A.shape[1])
    model = pyo.ConcreteModel()
    w = model.w = pyo.Var(features)
    gamma = model.gamma = pyo.Var()
    s = model.s = pyo.Var(rows, bounds=(0, None))

    model.cost = pyo.Objective(expr=0.5 * sum(w[j] ** 2 for j in features) + nu * sum(s[i] ** 2 for i in rows))

    @model.Constraint(rows)
    def margin(_: pyo.Model, i: int) -> pyo.Expression:
        return (dot(A[i], w) + gamma) * y[i] + s[i] >= 1

    return model
