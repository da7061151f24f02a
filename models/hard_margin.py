"""Hard margin: no slack at all, so the model is infeasible unless a hyperplane separates the classes.

python -m svmopt.run primal data/size100-seed66407.dat --model models/hard_margin.py
"""

import pyomo.environ as pyo

from svmopt import Array, dot


def build(A: Array, y: Array) -> pyo.ConcreteModel:
    rows, features = range(A.shape[0]), range(A.shape[1])
    model = pyo.ConcreteModel()
    w = model.w = pyo.Var(features)
    gamma = model.gamma = pyo.Var()

    model.cost = pyo.Objective(expr=0.5 * sum(w[j] ** 2 for j in features))

    @model.Constraint(rows)
    def margin(_: pyo.Model, i: int) -> pyo.Expression:
        return (dot(A[i], w) + gamma) * y[i] >= 1

    return model
