"""The 1-norm SVM, a linear program. With a small nu it sets whole features' weights to zero.

python -m svmopt.run primal data/size100-seed66407.dat --model models/one_norm.py
"""

import pyomo.environ as pyo

from svmopt import Array, dot


def build(A: Array, y: Array, nu: float) -> pyo.ConcreteModel:
    rows, features = range(A.shape[0]), range(A.shape[1])
    model = pyo.ConcreteModel()
    gamma = model.gamma = pyo.Var()
    s = model.s = pyo.Var(rows, bounds=(0, None))
    plus = model.plus = pyo.Var(features, bounds=(0, None))
    minus = model.minus = pyo.Var(features, bounds=(0, None))

    # With w = plus - minus, one of each pair is zero at the optimum, so plus + minus is |w|.
    model.cost = pyo.Objective(expr=sum(plus[j] + minus[j] for j in features) + nu * sum(s[i] for i in rows))

    @model.Constraint(rows)
    def margin(_: pyo.Model, i: int) -> pyo.Expression:
        return (dot(A[i], plus) - dot(A[i], minus) + gamma) * y[i] + s[i] >= 1

    return model
