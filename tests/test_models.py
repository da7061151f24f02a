"""Model files are what gets solved: the variations, edits, other spellings, and mistakes."""

import numpy as np
import pytest
from helpers import MODELS, SMALL, blobs, edited, libsvm, rbf, write
from scipy.optimize import linprog, minimize

import svmopt
from svmopt import Dataset

OPTIMUM = 41.8496615


@pytest.fixture
def data():
    return svmopt.load(SMALL)


def test_squared_hinge(cli_json, data):
    def loss(v):
        slack = np.maximum(1 - data.y * (data.A @ v[:-1] + v[-1]), 0)
        return v[:-1] @ v[:-1] / 2 + data.nu * slack @ slack

    expected, found = (
        minimize(loss, np.zeros(5), tol=1e-9),
        cli_json("primal", SMALL, "--model", "models/squared_hinge.py"),
    )
    assert found["objective"] == pytest.approx(expected.fun, rel=1e-8)
    assert [*found["w"], found["gamma"]] == pytest.approx(expected.x, abs=1e-4)


def test_one_norm(cli_json, data):
    Z, m = data.A * data.y[:, None], data.m
    rows = -np.column_stack([Z, -Z, data.y, -data.y, np.eye(m)])
    expected = linprog(np.r_[np.ones(8), 0, 0, np.full(m, data.nu)], rows, -np.ones(m), method="highs-ipm")
    found = cli_json("primal", SMALL, "--model", "models/one_norm.py")
    assert found["objective"] == pytest.approx(expected.fun, rel=1e-8)
    assert found["w"] == pytest.approx(expected.x[:4] - expected.x[4:8], abs=1e-6)


def test_class_weights(data):
    weights = np.where(data.y > 0, 50 / np.sum(data.y > 0), 50 / np.sum(data.y < 0))
    objective, decision = libsvm(data.A @ data.A.T, data.y, data.nu, weights)
    fit = svmopt.solve_primal(data, MODELS / "class_weights.py")
    assert fit.objective == pytest.approx(objective, rel=1e-7)
    assert fit.decision == pytest.approx(decision, abs=1e-4)


def test_hard_margin(cli_json):
    square = Dataset([[0, 0], [-1, -3], [2, 2], [5, 1]], [-1, -1, 1, 1])
    fit = svmopt.solve_primal(square, MODELS / "hard_margin.py")
    assert [*fit.w, fit.gamma] == pytest.approx([0.5, 0.5, -1])
    assert cli_json("primal", SMALL, "--model", "models/hard_margin.py", status=1)["status"] == "infeasible"


def test_editing_a_labs_own_model_changes_the_answer(cli_json, lab, data):
    path = lab / "models" / "primal.py"
    path.write_text(path.read_text().replace("0.5 * sum", "sum"))
    halved = libsvm(data.A @ data.A.T, data.y, data.nu / 2)[0]
    assert cli_json("primal", SMALL)["objective"] == pytest.approx(2 * halved, rel=1e-7)


def test_data_reaches_the_model_uncentred():
    model = edited("primal.py", ("gamma = model.gamma = pyo.Var()", "gamma = 0"))
    fit = svmopt.solve_primal(Dataset([[11], [9]], [1, -1]), model)
    # With no intercept, w = 1/11 puts the first row on its margin, and the second pays 1 + 9/11.
    assert (fit.w[0], fit.gamma, fit.objective) == pytest.approx((1 / 11, 0, 1 / 242 + 20 / 11))


TEXTBOOK_DUAL = """
import pyomo.environ as pyo
def build(A, y, nu, m, n):
    model = pyo.ConcreteModel()
    a = model.alpha = pyo.Var(range(m))
    square = sum(a[i] * y[i] * a[j] * y[j] * float(A[i] @ A[j]) for i in range(m) for j in range(m))
    model.f = pyo.Objective(expr=square / 2 - sum(a.values()))
    model.box = pyo.Constraint(range(m), rule=lambda _, i: (0, a[i], nu))
    model.e = pyo.Constraint(expr=0 == sum(-y[i] * a[i] for i in range(m)))
    return model
"""
HEAD = "param P; param D; param C; param X {1..P, 1..D}; param d {1..P};"
PRIMAL = "var u {1..D}; var b; var e {1..P} >= 0; minimize f: sum {k in 1..D} u[k]^2 / 2 + C * sum {i in 1..P} e[i];"
SCORE = "sum {k in 1..D} u[k] * X[i,k]"
DUAL = "var a {1..P} >= 0; var w {1..D}; maximize f: sum {i in 1..P} a[i] - sum {k in 1..D} w[k]^2 / 2;"
DUAL += "tie {k in 1..D}: w[k] = sum {i in 1..P} a[i] * d[i] * X[i,k];"
BALANCE = "sum {i in 1..P} d[i] * a[i]"
SPELLINGS = {
    "score.mod": (
        "primal",
        HEAD
        + PRIMAL
        + f"var z {{1..P}}; name {{i in 1..P}}: z[i] = {SCORE}; c {{i in 1..P}}: d[i] * (z[i] + b) >= 1 - e[i];",
    ),
    "margin.mod": (
        "primal",
        HEAD + PRIMAL + "var z {1..P} >= -99; var t {1..P}; c {i in 1..P}: t[i] + e[i] >= 0;"
        f"one {{i in 1..P}}: {SCORE} + b = 2 * z[i]; two {{i in 1..P}}: t[i] = 2 * d[i] * z[i] - 1;",
    ),
    "surplus.mod": (
        "primal",
        HEAD + PRIMAL + f"var t {{1..P}} >= 0; c {{i in 1..P}}: d[i] * ({SCORE} + b) = 1 - e[i] + t[i];",
    ),
    "w0.mod": (
        "primal",
        HEAD + PRIMAL.replace("u {1..D}; var b", "u {0..D}") + f"c {{i in 1..P}}: d[i] * ({SCORE} + u[0]) >= 1 - e[i];",
    ),
    "transposed.mod": (
        "primal",
        HEAD.replace("1..P, 1..D", "1..D, 1..P")
        + PRIMAL
        + "c {i in 1..P}: d[i] * (sum {k in 1..D} u[k] * X[k,i] + b) >= 1 - e[i];",
    ),
    "wolfe.mod": (
        "dual",
        HEAD + DUAL + f"var mu {{1..P}} >= 0; c {{i in 1..P}}: C - a[i] - mu[i] = 0; e: {BALANCE} = 0;",
    ),
    "two_sides.mod": ("dual", HEAD + DUAL + f"c {{i in 1..P}}: a[i] <= C; up: {BALANCE} <= 0; down: {BALANCE} >= 0;"),
    "repeated.mod": ("dual", HEAD + DUAL + f"c {{i in 1..P}}: a[i] <= C; e {{1..P}}: {BALANCE} = 0;"),
    "textbook.py": ("dual", TEXTBOOK_DUAL),
    "triple.mod": (
        "dual",
        HEAD + "var a {1..P} >= 0 <= C; s.t. e: sum {i in 1..P} d[i] * a[i] = 0; minimize f:"
        "1/2 * sum {i in 1..P, j in 1..P, k in 1..D} X[i,k] * a[i] * d[i] * X[j,k] * a[j] * d[j]"
        "- sum {i in 1..P} a[i];",
    ),
    "squares.mod": (
        "dual",
        HEAD + "var a {1..P} >= 0 <= C; var w {k in 1..D} = sum {i in 1..P} a[i] * d[i] * X[i,k];"
        "maximize f: sum {i in 1..P} a[i] - sum {k in 1..D} w[k]^2 / 2; e: sum {i in 1..P} d[i] * a[i] = 0;",
    ),
    "minus_b.mod": (
        "primal",
        HEAD
        + "var b; var e {1..P}; var u {1..D}; minimize f: C * sum {i in 1..P} e[i] + .5 * sum {k in 1..D} u[k] * u[k];"
        "c1 {i in 1..P}: -d[i] * (sum {k in 1..D} u[k] * X[i,k] - b) - e[i] + 1 <= 0; c2 {i in 1..P}: -e[i] <= 0;",
    ),
    "hinge.mod": (
        "primal",
        HEAD + "var u {1..D}; var b; minimize f: sum {k in 1..D} u[k]^2 / 2"
        "+ C * sum {i in 1..P} max(0, 1 - d[i] * (sum {k in 1..D} u[k] * X[i,k] + b));",
    ),
    "label_column.mod": (
        "primal",
        "param m; param n; param nu; param T {1..m, 1..n+1}; var w {1..n}; var g; var s {1..m} >= 0;"
        "minimize f: sum {j in 1..n} w[j]^2 / 2 + nu * sum {i in 1..m} s[i];"
        "c {i in 1..m}: T[i,n+1] * (sum {j in 1..n} T[i,j] * w[j] + g) >= 1 - s[i];",
    ),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_any_spelling_gives_the_same_classifier(cli_json, name):
    form, text = SPELLINGS[name]
    found = cli_json(form, SMALL, "--model", write(name, text))
    assert abs(found["objective"]) == pytest.approx(OPTIMUM)
    assert [*found["w"], found["gamma"]] == pytest.approx([1.54423, 2.35792, 2.43953, 2.11019, -4.15454], abs=1e-5)


@pytest.mark.parametrize("name", SPELLINGS)
def test_any_spelling_passes_the_check(cli_json, name):
    assert cli_json("check", write(name, SPELLINGS[name][1]), "--data", SMALL)["files"][0]["verdict"] == "correct"


def test_a_model_with_its_own_rbf_kernel_predicts_with_it(data):
    own = "exp(-sum {k in 1..n} (A_train[i,k] - A_train[j,k])^2 / (2 * 0.7^2))"
    fit = svmopt.solve_dual(
        data, edited("dual.mod", ("default sum {k in 1..n} A_train[i,k] * A_train[j,k]", f"= {own}"))
    )
    assert fit.w is None
    assert fit.classifier.decision(data.A) == pytest.approx(
        libsvm(rbf(data.A, data.A, 0.7), data.y, data.nu)[1], abs=1e-5
    )


LOGISTIC = """
import pyomo.environ as pyo
def build(A, y):
    model = pyo.ConcreteModel()
    w, b = model.w, model.b = pyo.Var(range(3)), pyo.Var()
    margins = [y[i] * (sum(A[i, j] * w[j] for j in w) + b) for i in range(len(y))]
    model.f = pyo.Objective(expr=sum(w[j] ** 2 for j in w) / 2 + sum(pyo.log(1 + pyo.exp(-z)) for z in margins))
    return model
"""


def test_a_nonlinear_loss_goes_to_ipopt():
    data = blobs(40)
    expected = minimize(
        lambda v: v[:3] @ v[:3] / 2 + np.logaddexp(0, -data.y * (data.A @ v[:3] + v[3])).sum(), np.zeros(4), tol=1e-9
    )
    fit = svmopt.solve_primal(data, write("logistic.py", LOGISTIC))
    assert (fit.status, [*fit.w, fit.gamma]) == ("locally-optimal", pytest.approx(expected.x, abs=1e-5))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("w[j] ** 2", "v[j] ** 2", "name 'v' is not defined"),
        ("+ s[i] >= 1", "+ s[i + 1] >= 1", "KeyError"),
        ("model.gamma = pyo.Var()", "model.gamma = pyo.Var(", "never closed"),
    ],
)
def test_a_mistake_is_reported_at_its_line(refusal, old, new, cause):
    path = edited("primal.py", (old, new))
    line = next(k for k, text in enumerate(path.read_text().splitlines(), 1) if new in text)
    message = refusal("primal", SMALL, "--model", path)
    assert f"{path}, line {line}:" in message and cause in message and "Traceback" not in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [("x = 1", "function `build`"), ("def build(A): pass", "ConcreteModel"), ("def build(B): pass", "asks for B")],
)
def test_a_file_that_builds_no_model(refusal, text, cause):
    assert cause in refusal("primal", SMALL, "--model", write("mine.py", text))


@pytest.mark.parametrize(("command", "other"), [("primal", "dual"), ("dual", "primal")])
def test_the_other_form_is_pointed_to_its_command(refusal, command, other):
    assert f"`{other}` command" in refusal(command, SMALL, "--model", MODELS / f"{other}.py")


def test_what_a_model_prints_does_not_spoil_json(cli_json):
    path = edited("primal.py", ("    return model", "    print('built')\n    return model"))
    assert cli_json("primal", SMALL, "--model", path)["objective"] == pytest.approx(OPTIMUM)


def test_the_ampl_duals_kernel_is_never_stored():
    data = blobs(13_000)
    assert svmopt.solve_dual(data, MODELS / "dual.mod").objective == pytest.approx(svmopt.train(data).objective)
