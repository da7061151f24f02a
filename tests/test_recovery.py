import numpy as np
import pytest
from helpers import SMALL

import svmopt
from svmopt.svm.recovery import optimal_intercepts, recover_intercept


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("weighted", [False, True])
def test_the_interval_is_where_the_hinge_sum_is_least(seed, weighted):
    random = np.random.default_rng(seed)
    scores, y = random.standard_normal(12), np.r_[1, -1, random.choice([-1, 1], 10)]
    caps = random.integers(1, 4, 12).astype(float) if weighted else 1.0
    kinks = y - scores
    sums = np.array([np.sum(caps * np.maximum(1 - y * (scores + gamma), 0)) for gamma in kinks])
    best = kinks[sums <= sums.min() + 1e-12]
    assert optimal_intercepts(scores, y, caps) == (best.min(), best.max())


def test_with_no_free_vector_gamma_is_the_midpoint():
    fit = svmopt.solve_dual(svmopt.Dataset([[-1], [1], [0.5], [-3]], [-1, 1, -1, -1]))
    assert fit.gamma == pytest.approx(-0.875) and "no support vector is free" in fit.gamma_rule


def test_free_rows_that_miss_the_interval_are_overruled():
    scores, y = np.array([-0.5, 0.5, 0.25, -1.5]), np.array([-1.0, 1, -1, -1])
    gamma, rule = recover_intercept(scores, y, np.array([0, 0.9, 1, 0]), 1.0)
    assert gamma == -0.875 and "miss it" in rule


def test_the_tolerance_is_settable(cli_json):
    assert "mean over" in cli_json("dual", SMALL)["gamma_rule"]
    loose = cli_json("dual", SMALL, "--sv-tol", 0.5)
    assert "midpoint" in loose["gamma_rule"] and loose["gamma"] == pytest.approx(-4.15454, abs=1e-5)


def test_rows_are_counted_as_their_lambdas_say(cli_json):
    found = cli_json("dual", SMALL, "--show", "lambda")
    lambdas = np.array(found["lambda"])
    off, inside = np.sum(lambdas == 0), np.sum(lambdas == 0.9)
    assert found["rows"] == {"off": off, "on": 100 - off - inside, "inside": inside}


def test_a_decision_value_of_zero_predicts_minus_one():
    classifier = svmopt.solve_dual(svmopt.Dataset([[1], [-1]], [1, -1])).classifier
    assert classifier.labels_of(np.array([0.0, 1e-300])).tolist() == [-1, 1]
