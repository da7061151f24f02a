"""The soft-margin SVM, dual form. Edit it and run `python -m svmopt.run dual DATA`.

K[i, j] is the kernel of rows i and j, y[i] row i's label (-1 or +1), and nu the penalty. `quad_form(K, x)`
is the same as `sum(K[i, j] * x[i] * x[j] for i in rows for j in rows)`, without writing those terms out.
"""

import pyomo.environ as pyo

from svmopt import Array, Gram, quad_form


def build(K: Gram, y: Array, nu: float) -> pyo.ConcreteModel:
    rows = range(len(y))
    model = pyo.ConcreteModel()
    lam = model.lam = pyo.Var(rows, bounds=(0, nu))
    signed = [lam[i] * y[i] for i in rows]

    model.value = pyo.Objective(expr=sum(lam[i] for i in rows) - 0.5 * quad_form(K, signed), sense=pyo.maximize)
    model.balance = pyo.Constraint(expr=sum(signed) == 0)
    return model
