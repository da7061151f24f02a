"""The conformance suite: every solver gives the same answers, statuses and signs."""

from dataclasses import replace

import numpy as np
import pyomo.environ as pyo
import pytest
from helpers import SMALL, SOLVERS, blobs, write
from scipy.optimize import minimize

import svmopt
from svmopt import Dataset, InputError, Status
from svmopt.modeling.solve import solve_model
from svmopt.qp import solvers
from svmopt.qp.problem import Answer, Settings

every_solver = pytest.mark.parametrize("solver", [*SOLVERS, "auto"])
both_forms = pytest.mark.parametrize("solve", [svmopt.solve_primal, svmopt.solve_dual], ids=["primal", "dual"])


def problem(objective, *constraints, bounds=(None, None), sense=pyo.minimize, domain=pyo.Reals):
    model = pyo.ConcreteModel()
    model.x, model.y = pyo.Var(bounds=bounds, domain=domain), pyo.Var(bounds=bounds, domain=domain)
    model.goal = pyo.Objective(expr=objective(model.x, model.y), sense=sense)
    model.rows = pyo.Constraint(range(len(constraints)), rule=lambda _, k: constraints[k](model.x, model.y))
    return model


def line(values, labels, nu):
    return Dataset(np.array(values, float)[:, None], labels, nu)


@every_solver
def test_off_diagonal_terms_count_once(solver):
    model = problem(lambda x, y: x**2 + 0.5 * x * y + 0.5 * y * x + y**2 - x - y)
    assert solve_model(model, solver).solution.status is Status.OPTIMAL
    assert (model.x.value, model.y.value) == pytest.approx((1 / 3, 1 / 3), rel=1e-9)


@every_solver
@pytest.mark.parametrize("sense", [pyo.minimize, pyo.maximize])
@pytest.mark.parametrize(
    ("row", "dual"),
    [
        (lambda x, y: x >= 1, 2),
        (lambda x, y: -x <= -1, -2),
        (lambda x, y: x + y >= 2, 2),
        (lambda x, y: -x - y <= -2, -2),
        (lambda x, y: x + y == 2, 2),
        (lambda x, y: (-5, x + y, -2), -2),
        (lambda x, y: x + y <= 2, 0),
    ],
)
def test_duals_are_slopes_in_the_right_hand_side(solver, sense, row, dual):
    solved = solve_model(problem(lambda x, y: int(sense) * (x**2 + y**2), row, sense=sense), solver)
    assert solved.solution.status is Status.OPTIMAL
    assert solved.duals == pytest.approx([int(sense) * dual], abs=1e-9)


@every_solver
@pytest.mark.parametrize(
    ("model", "status"),
    [
        (lambda: problem(lambda x, y: x**2 + 4 * x * y + y**2, bounds=(-1, 1)), Status.NONCONVEX),
        (lambda: problem(lambda x, y: x**2, bounds=(-1, 1), sense=pyo.maximize), Status.NONCONVEX),
        (lambda: problem(lambda x, y: x**2 + y**2, lambda x, y: x + y >= 3, bounds=(0, 1)), Status.INFEASIBLE),
        (lambda: problem(lambda x, y: x, lambda x, y: x + y >= 1, lambda x, y: x + y <= 0), Status.INFEASIBLE),
        (lambda: problem(lambda x, y: x**2 - y, lambda x, y: x + y >= 1), Status.UNBOUNDED),
        (lambda: problem(lambda x, y: (x - y) ** 2 - x), Status.UNBOUNDED),
        (lambda: problem(lambda x, y: -x - y, lambda x, y: x - y <= 1, bounds=(0, None)), Status.UNBOUNDED),
    ],
)
def test_failures_are_told_apart(solver, model, status):
    assert solve_model(model(), solver).solution.status is status


@every_solver
def test_a_linear_program(solver):
    rows = lambda x, y: x + 2 * y <= 14, lambda x, y: 3 * x - y >= 0, lambda x, y: x - y <= 2
    model = problem(lambda x, y: 3 * x + 4 * y + 1, *rows, sense=pyo.maximize)
    solved = solve_model(model, solver)
    assert (solved.solution.objective, model.x.value, model.y.value) == pytest.approx((35, 6, 4), rel=1e-10)
    assert solved.duals == pytest.approx([7 / 3, 0, 2 / 3], abs=1e-9)


@every_solver
@pytest.mark.parametrize("seed", range(6))
def test_general_qps_agree_with_slsqp(solver, seed):
    random = np.random.default_rng(seed)
    root, cost, rows = random.standard_normal((4, 6)), random.standard_normal(6), random.standard_normal((3, 6))
    H = root.T @ root
    model = pyo.ConcreteModel()
    x = model.x = pyo.Var(range(6), bounds=(-1, 2))
    model.goal = pyo.Objective(expr=sum(H[i, j] * x[i] * x[j] for i in x for j in x) / 2 + svmopt.dot(cost, x))
    model.equal = pyo.Constraint(expr=svmopt.dot(rows[0], x) == 0.1)
    model.less = pyo.Constraint([1, 2], rule=lambda _, k: svmopt.dot(rows[k], x) <= 0.2)
    constraints = [
        {"type": "eq", "fun": lambda v: rows[0] @ v - 0.1},
        {"type": "ineq", "fun": lambda v: 0.2 - rows[1:] @ v},
    ]
    expected = minimize(
        lambda v: v @ H @ v / 2 + cost @ v, np.zeros(6), bounds=[(-1, 2)] * 6, constraints=constraints, tol=1e-13
    )
    solution = solve_model(model, solver).solution
    assert (solution.status, solution.objective) == (Status.OPTIMAL, pytest.approx(expected.fun, rel=1e-7))


@every_solver
@both_forms
@pytest.mark.parametrize(
    ("data", "objective", "w", "gammas"),
    [
        (line([1000001, 999999], [1, -1], 10), 0.5, 1, (-1e6, -1e6)),
        (line([-1, 1, 0.5, -3], [-1, 1, -1, -1], 1), 1.875, 0.5, (-1.25, -0.5)),
        (line([200, 0], [1, -1], 1), 5e-5, 0.01, (-1, -1)),
        (line([11, 9], [1, -1], 1), 0.5, 1, (-10, -10)),
        (line([1, 2, -1, -2], [1, 1, -1, -1], 10), 0.5, 1, (0, 0)),
    ],
    ids=["far from the origin", "no free vector", "tiny lambdas", "large intercept", "rank-deficient"],
)
def test_small_inputs(solver, solve, data, objective, w, gammas):
    fit = solve(data, solver=solver)
    assert fit.status is Status.OPTIMAL
    assert (fit.objective, fit.w[0]) == pytest.approx((objective, w), rel=1e-7)
    slack = 1e-8 * (1 + abs(gammas[0]))
    assert gammas[0] - slack <= fit.gamma <= gammas[1] + slack


@every_solver
@both_forms
def test_tiny_lambdas_are_still_support_vectors(solver, solve):
    assert solve(line([200, 0], [1, -1], 1), solver=solver).lambdas == pytest.approx([5e-5, 5e-5], rel=1e-7)


@every_solver
def test_values_at_a_bound_are_exactly_on_it(solver):
    data = svmopt.load(SMALL)
    fit = svmopt.solve_dual(data, solver=solver)
    margins = data.y * (data.A @ fit.w + fit.gamma)
    assert set(fit.lambdas[margins > 1 + 1e-6]) == {0.0}
    assert set(fit.lambdas[margins < 1 - 1e-6]) == {data.nu}


@every_solver
def test_the_time_limit(solver):
    assert svmopt.solve_dual(blobs(1500, 30), solver=solver, time_limit=1e-6).status is Status.LIMIT


@pytest.mark.parametrize("solver", SOLVERS)
def test_options_are_passed_through(cli_json, solver):
    option = "qp_iteration_limit=1" if solver == "highs" else "max_iter=1"
    found = cli_json("dual", SMALL, "--solver", solver, "--option", option, status=1)
    assert (found["status"], found["solver"], found["w"]) == ("limit-reached", solver, None)


@pytest.mark.parametrize("solver", [*SOLVERS, "auto"])
def test_a_bad_option_is_an_error(refusal, solver):
    assert "option" in refusal("dual", SMALL, "--solver", solver, "--option", "no_such_thing=1")


def test_an_unknown_solver_gets_a_suggestion(refusal):
    assert "did you mean clarabel" in refusal("dual", SMALL, "--solver", "claribel")


def test_a_solver_that_only_pyomo_knows():
    model = problem(lambda x, y: x + 2 * y, lambda x, y: x + y >= 3, bounds=(0, 2))
    solved = solve_model(model, "appsi_highs")
    assert (solved.solution.status, solved.solution.objective, solved.duals[0]) == (Status.OPTIMAL, 4, 2)


@pytest.fixture
def lying_highs(monkeypatch):
    """HiGHS, made to claim what it is told to, at the middle of the box."""

    def install(claim):
        honest = solvers.BUILT_IN["highs"]

        def solve(qp, settings):
            point = honest.solve(qp, settings).point
            return Answer(claim, replace(point, x=(qp.lower + qp.upper) / 2, duals=point.duals + 50))

        monkeypatch.setitem(solvers.BUILT_IN, "highs", honest._replace(solve=solve))

    return install


@pytest.mark.parametrize(("claim", "verdict"), [(Status.OPTIMAL, "uncertified"), (Status.INFEASIBLE, "failed")])
def test_a_wrong_claim_is_not_believed(lying_highs, claim, verdict):
    lying_highs(claim)
    data = svmopt.load(SMALL)
    assert svmopt.solve_dual(data, solver="highs").status == verdict
    fit = svmopt.solve_dual(data)
    assert (fit.solver, fit.objective) == ("native", pytest.approx(41.8496615))


def test_auto_uses_highs_when_small_and_native_when_large():
    assert [svmopt.solve_dual(blobs(m)).solver for m in (100, 1000)] == ["highs", "native"]


def test_an_integer_program():
    rows = lambda x, y: 2 * x + 2 * y <= 7, lambda x, y: x - y <= 1.5
    model = problem(lambda x, y: 5 * x + 4 * y, *rows, bounds=(0, 9), sense=pyo.maximize, domain=pyo.Integers)
    solution = solve_model(model).solution
    assert (solution.status, solution.objective, model.x.value, model.y.value) == (Status.OPTIMAL, 14, 2, 1)
    with pytest.raises(InputError, match="integer"):
        solve_model(model, "native")


def test_an_integer_qp_goes_to_ipopts_branch_and_bound():
    model = problem(
        lambda x, y: (x - 1.4) ** 2 + (y - 2.8) ** 2, lambda x, y: x + y <= 3.5, bounds=(0, 9), domain=pyo.Integers
    )
    assert solve_model(model).solution.status.solved
    assert (model.x.value, model.y.value) == (1, 2)


@pytest.mark.parametrize("sense", [pyo.minimize, pyo.maximize])
def test_a_nonlinear_model_is_only_locally_optimal(sense):
    model = problem(lambda x, y: -int(sense) * (x + y), lambda x, y: x**2 + y**2 <= 2, sense=sense)
    solved = solve_model(model)
    assert (solved.solution.status, solved.solution.solver) == (Status.LOCAL, "ipopt")
    assert (model.x.value, solved.duals[0]) == pytest.approx((1, -0.5 * int(sense)), rel=1e-6)


def test_an_infeasible_nonlinear_model():
    model = problem(lambda x, y: x, lambda x, y: x**2 + y**2 <= 1, lambda x, y: x + y >= 3)
    assert solve_model(model, "auto", Settings(time_limit=60)).solution.status is Status.INFEASIBLE


def test_solvers_lists_the_installed(cli_json):
    states = {entry["solver"]: entry["state"] for entry in cli_json("solvers")["solvers"]}
    assert [states[name] for name in SOLVERS] == ["installed"] * 4


def test_solvers_says_how_to_mend_a_broken_executable(cli_json, monkeypatch, tmp_path):
    for name in ("ipopt", "ipopt.exe"):
        write(name, "not a program").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    entry = next(entry for entry in cli_json("solvers")["solvers"] if entry["solver"] == "ipopt")
    assert entry["state"] == "broken" and "idaes get-extensions" in entry["detail"]


def mixed(objective, *constraints, x=(0, None), y=(0, 1)):
    """x is continuous, and y whole."""
    model = problem(objective, *constraints)
    model.x.bounds, model.y.bounds, model.y.domain = x, y, pyo.Integers
    return model


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (lambda: mixed(lambda x, y: y - 1e-7 * x, lambda x, y: x <= 1e8 * y, x=(0, 1e8)), -9),
        (lambda: mixed(lambda x, y: y - 1e-8 * x), "unbounded"),
        (lambda: mixed(lambda x, y: -1e-9 * (x + 3 * y), lambda x, y: x + 2 * y <= 2.5), -3.5e-9),
        (lambda: mixed(lambda x, y: x + y, y=(0.5, 0.5)), "infeasible"),
        (lambda: mixed(lambda x, y: x + y, y=(1e-7, 5)), 1),
        (lambda: mixed(lambda x, y: x + y, lambda x, y: 2 * y >= 1), 1),
        (lambda: mixed(lambda x, y: (x - 1) ** 2 + 1), 1),
        (lambda: mixed(lambda x, y: -x, lambda x, y: x + 0.1 + 0.2 <= 0.3), 0),
        (lambda: mixed(lambda x, y: -x, x=(0, 1e30)), "unbounded"),
    ],
)
def test_small_costs_and_odd_bounds(model, expected):
    solution = solve_model(model()).solution
    found = solution.objective if solution.status is Status.OPTIMAL else solution.status
    assert found == (expected if isinstance(expected, str) else pytest.approx(expected, rel=1e-9, abs=0))


@every_solver
@pytest.mark.parametrize("huge", [1e12, 1e19, 1e30])
@pytest.mark.parametrize("bounds", [(0, 1), (0, None)])
def test_one_huge_value_excuses_no_other_row(solver, huge, bounds):
    model = problem(lambda x, y: x + y, lambda x, y: x + y >= 1.5, lambda x, y: x + y <= 1.499, bounds=bounds)
    model.z = pyo.Var(bounds=(0, huge))
    model.goal.expr -= model.z
    assert solve_model(model, solver).solution.status is Status.INFEASIBLE


def test_a_domain_with_gaps_is_refused():
    with pytest.raises(InputError, match="domain of x"):
        solve_model(problem(lambda x, y: x + y, domain=pyo.RangeSet(0, 10, 2)))


def test_ipopt_does_not_round_an_integer_qp():
    model = problem(lambda x, y: 100 * (x - 2 * y) ** 2 + (y - 0.4) ** 2, bounds=(-10, 10), domain=pyo.Integers)
    assert solve_model(model).solution.objective == pytest.approx(0.16)


def test_a_nonlinear_model_that_is_flat_at_zero():
    assert solve_model(problem(lambda x, y: x**2, lambda x, y: x**2 >= 1)).solution.objective == pytest.approx(1)


def test_a_nearly_convex_problem_does_not_stay_on_its_saddle():
    model = pyo.ConcreteModel()
    x = model.x = pyo.Var(range(12), bounds=(-1, 1))
    model.goal = pyo.Objective(expr=svmopt.quad_form(1 - 1e-3 * np.eye(12), x))
    solution = solve_model(model).solution
    assert (solution.status, solution.objective) == (Status.LOCAL, pytest.approx(-0.012))


def test_native_solves_arrays_so_long_that_numpy_reuses_temporaries():
    random = np.random.default_rng(0)
    A = random.standard_normal((40_000, 3))
    data = Dataset(A, np.sign(A[:, 0] + random.standard_normal(len(A))))
    fit = svmopt.solve_dual(data, solver="native")
    hinges = np.maximum(1 - data.y * (A @ fit.w + fit.gamma), 0)
    assert fit.status is Status.OPTIMAL
    assert fit.w @ fit.w / 2 + hinges.sum() == pytest.approx(fit.lambdas.sum() - fit.w @ fit.w / 2, rel=1e-9)
