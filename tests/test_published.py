"""The published lab's results, and the badly conditioned problems, through the commands."""

import csv

import numpy as np
import pytest
from helpers import MODELS, SOLVERS, hinge_objective

import svmopt

PUBLISHED = {
    "size100-seed66407.dat": (41.8496615, -4.15454, 15, 0.85),
    "size2000-seed75421.dat": (1731.804529, -9.71265, 74, 0.926),
    "spambase.dat": (270.1854037, -1.24035, 40, 0.930435),
}
both_forms = pytest.mark.parametrize("form", ["primal", "dual"])
every_hard_problem = pytest.mark.parametrize("number", range(12))


def assert_published(found, name):
    objective, gamma, errors, accuracy = PUBLISHED[name]
    assert found["status"] == "optimal" and found["gap"] <= 1e-7
    assert found["objective"] == pytest.approx(objective, rel=1e-8)
    assert found["gamma"] == pytest.approx(gamma, abs=1e-5)
    assert (found["test"]["misclassifications"], round(found["test"]["accuracy"], 6)) == (errors, accuracy)
    if name.startswith("size2000"):
        assert found["w"] == pytest.approx([4.54128, 4.73366, 5.33484, 4.95617], abs=1e-5)


@both_forms
@pytest.mark.parametrize("solver", [*SOLVERS, "auto"])
@pytest.mark.parametrize("name", PUBLISHED)
def test_published_results(cli_json, shared, form, solver, name):
    assert_published(cli_json(form, shared / name, "--solver", solver), name)


@both_forms
@pytest.mark.parametrize("model", ["py", "mod"])
@pytest.mark.parametrize("name", list(PUBLISHED)[:2])
def test_the_bundled_files_give_the_published_results(cli_json, form, model, name):
    assert_published(cli_json(form, f"data/{name}", "--model", MODELS / f"{form}.{model}"), name)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_array_route_gives_the_published_results(cli_json, shared, name):
    assert_published(cli_json("fit", shared / name), name)


@pytest.mark.parametrize("command", ["primal", "dual", "fit"])
@pytest.mark.parametrize(
    ("arguments", "objective"),
    [
        ("spambase.dat --nu 0.01", 2.2006263),
        ("spambase.data", 882.648345),
        ("heart.csv --features Age,RestingBP,Cholesterol,MaxHR,Oldpeak", 513.252151),
    ],
)
def test_other_known_optima(cli_json, shared, command, arguments, objective):
    name, *options = arguments.split()
    assert cli_json(command, shared / name, *options)["objective"] == pytest.approx(objective, rel=5e-8)


def hard_problem(shared, number):
    with (shared / "hard" / "expected.csv").open() as file:
        expected = list(csv.DictReader(file))[number]
    return svmopt.load(shared / "hard" / expected["file"]), expected


def assert_right(fit, expected):
    objective, low, high = (float(expected[name]) for name in ("objective", "gamma_low", "gamma_high"))
    assert fit.objective == pytest.approx(objective, rel=1e-6)
    # Stretched by a hair as well, or a huge nu would charge for the rounding of w itself.
    attained = min(hinge_objective(fit.data, k * fit.w, k * fit.gamma) for k in (1, 1 + 1e-9))
    assert attained == pytest.approx(objective, rel=1e-6)
    assert low - 1e-6 * (1 + abs(low)) <= fit.gamma <= high + 1e-6 * (1 + abs(high))


@both_forms
@every_hard_problem
@pytest.mark.parametrize("model", ["py", "mod"])
def test_hard_problems(shared, form, number, model):
    data, expected = hard_problem(shared, number)
    fit = getattr(svmopt, f"solve_{form}")(data, MODELS / f"{form}.{model}")
    assert fit.status == "optimal"
    assert_right(fit, expected)


@every_hard_problem
def test_hard_problems_by_the_array_route(shared, number):
    data, expected = hard_problem(shared, number)
    fit = svmopt.train(data)
    assert fit.status == "optimal"
    assert_right(fit, expected)


@both_forms
@pytest.mark.parametrize("solver", SOLVERS)
def test_a_named_solver_is_right_or_says_that_it_is_not(shared, form, solver):
    solved = 0
    for number in range(12):
        data, expected = hard_problem(shared, number)
        fit = getattr(svmopt, f"solve_{form}")(data, solver=solver, time_limit=20)
        if fit.status.solved:
            assert_right(fit, expected)
            solved += 1
        else:
            assert fit.w is None and fit.status in ("uncertified", "failed", "limit-reached")
    assert solved >= (12 if solver == "native" else 6)


@pytest.mark.parametrize("name", PUBLISHED)
def test_lambda_from_the_primal_gives_its_w(shared, name):
    data = svmopt.load(shared / name)
    fit = svmopt.solve_primal(data)
    assert (fit.lambdas * data.y) @ data.A == pytest.approx(fit.w, abs=1e-8)
    assert np.all((fit.lambdas >= 0) & (fit.lambdas <= data.nu))
