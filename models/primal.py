"""The soft-margin SVM, primal form. Edit it and run `python -m svmopt.run primal DATA`.

A[i] is row i's features, y[i] its label (-1 or +1), and nu the penalty. `dot(A[i], w)` is the same as
`sum(A[i, j] * w[j] for j in features)`, only quicker to build.
"""

import pyomo.environ as pyo

from svmopt import Array, dot


def build(A: Array, y: Array, nu: float) -> pyo.ConcreteModel:
    rows, features = range(A.shape[0]), range(A.shape[1])
    model = pyo.ConcreteModel()
    w = model.w = pyo.Var(features)
    gamma = model.gamma = pyo.Var()
    s = model.s = pyo.Var(rows, bounds=(0, None))

    model.cost = pyo.Objective(expr=0.5 * sum(w[j] ** 2 for j in features) + nu * sum(s[i] for i in rows))

    @model.Constraint(rows)
    def margin(_: pyo.Model, i: int) -> pyo.Expression:
        return (dot(A[i], w) + gamma) * y[i] + s[i] >= 1

    return model
