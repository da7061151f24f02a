import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, blobs, hinge_objective
from sklearn.datasets import load_breast_cancer

import svmopt
from svmopt import Dataset, bundled


def assert_converges(data):
    optimum = svmopt.train(data).objective
    for seed in range(10):
        fit = svmopt.solve_sgd(data, seed=seed)
        attained = hinge_objective(data, fit.w, fit.gamma)
        assert fit.status == "optimal" and 1 - optimum / attained <= fit.gap + 1e-7 and fit.gap <= 1e-4


@pytest.mark.parametrize("name", ["size100-seed66407.dat", "size2000-seed75421.dat", "spambase.dat", "spambase.data"])
def test_it_converges_on_the_published_data(shared, name):
    assert_converges(svmopt.load(shared / name))


@pytest.mark.parametrize("number", range(12))
def test_it_converges_on_the_hard_problems(shared, number):
    assert_converges(svmopt.load(sorted(shared.glob("hard/*.dat"))[number]))


def test_it_converges_on_the_unscaled_heart_data(shared):
    assert_converges(svmopt.load(shared / "heart.csv", features="Age,RestingBP,Cholesterol,MaxHR,Oldpeak"))


def test_it_converges_on_the_unscaled_cancer_data():
    X, y = load_breast_cancer(return_X_y=True)
    assert_converges(Dataset(X, 2 * y - 1))


def test_it_calls_no_qp_solver(monkeypatch):
    monkeypatch.setattr("svmopt.qp.native.solve.interior_points", None)
    monkeypatch.setattr("svmopt.qp.solvers.backend", None)
    assert svmopt.solve_sgd(svmopt.load(SMALL)).objective == pytest.approx(41.8496615, rel=1e-4)


def test_a_seed_repeats_a_run(cli_json):
    first, again, other = (cli_json("sgd", SMALL, "--seed", seed)["w"] for seed in (3, 3, 4))
    assert first == again != other


def test_stopping_short_is_said_and_keeps_the_best_point(cli_json):
    found = cli_json("sgd", SMALL, "--max-epochs", 3, "--tol", 1e-9, status=1)
    assert (found["status"], len(found["history"])) == ("not-converged", 3)
    assert found["objective"] == min(step["objective"] for step in found["history"])
    assert hinge_objective(svmopt.load(SMALL), found["w"], found["gamma"]) == pytest.approx(found["objective"])


@pytest.mark.parametrize("bias", [True, False])
def test_the_classic_variant_follows_its_recipe(bias):
    data, C, size, random = blobs(), 7.0, 12, np.random.default_rng(5)
    A = np.column_stack([np.ones(80), data.A]) if bias else data.A
    points, gradients = [np.zeros(A.shape[1])], []
    for _ in range(15):
        B, rows = points[-1], random.choice(80, size, replace=False)
        gradients.append(B - C / size * sum(data.y[i] * A[i] for i in rows if data.y[i] * A[i] @ B < 1))
        eta = 0.001
        if len(points) > 1:
            dB, dG = points[-1] - points[-2], gradients[-1] - gradients[-2]
            eta = abs(dB @ dG) / (dG @ dG)
        points.append(B - eta * gradients[-1])
    fit = svmopt.solve_sgd_classic(data, C, size, 15, bias, seed=5)
    assert fit.details["coefficients"] == pytest.approx(points[-1], rel=1e-9)
    assert fit.details["gradient"] == pytest.approx(gradients[-1])
    assert fit.details["margin"] == pytest.approx(1 / np.linalg.norm(points[-1]))


def test_the_classic_variant_stops_when_its_step_is_undefined():
    fit = svmopt.solve_sgd_classic(Dataset([[1], [1]], [1, -1]))
    assert fit.iterations == 1 and "step is undefined" in fit.message
    assert fit.train.predictions.tolist() == [1, 1]


def test_the_classic_variant_shows_its_distance_from_the_optimum(cli_json):
    found = cli_json("sgd", SMALL, "--variant", "classic", status=1)
    assert (found["C"], found["optimum"]) == pytest.approx((90, 41.8496615))
    assert found["gap"] == pytest.approx(
        1 - 41.8496615 / hinge_objective(svmopt.load(SMALL), found["w"], found["gamma"])
    )


def run_script(name, *arguments):
    return subprocess.run([sys.executable, bundled.LAB / "runs" / name, *arguments], capture_output=True, text=True)


def test_the_heart_table(shared):
    rows = [line.split() for line in run_script("heart_table.py", shared / "heart.csv").stdout.splitlines()[2:]]
    assert [row[1] for row in rows] == ["classic", "convergent", "exact"] * 4
    for classic, convergent, exact in np.array([row[2] for row in rows], float).reshape(4, 3):
        assert classic > convergent == pytest.approx(exact, rel=1e-4)


def test_the_heart_table_says_where_to_get_its_data():
    assert "fedesoriano" in run_script("heart_table.py", "absent.csv").stderr


def test_the_figure():
    assert run_script("sgd_figure.py", "figure.png").stdout.count("exact") == 4
    assert Path("figure.png").read_bytes().startswith(b"\x89PNG")
