"""Class weights: each class carries half of the total penalty, however few rows it has.

python -m svmopt.run primal data/size100-seed66407.dat --model models/class_weights.py
"""

import pyomo.environ as pyo

from svmopt import Array, dot


def build(A: Array, y: Array, nu: float) -> pyo.ConcreteModel:
    rows, features = range(A.shape[0]), range(A.shape[1])
    model = pyo.ConcreteModel()
    w = model.w = pyo.Var(features)
    gamma = model.gamma = pyo.Var()
    s = model.s = pyo.Var(rows, bounds=(0, None))

    weight = {label: len(y) / (2 * (y == label).sum()) for label in (-1, 1)}
    errors = sum(s[i] * weight[y[i]] for i in rows)
    model.cost = pyo.Objective(expr=0.5 * sum(w[j] ** 2 for j in features) + nu * errors)

    @model.Constraint(rows)
    def margin(_: pyo.Model, i: int) -> pyo.Expression:
        return (dot(A[i], w) + gamma) * y[i] + s[i] >= 1

    return model
