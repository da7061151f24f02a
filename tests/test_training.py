"""Kernels, and the array route on each shape of data."""

import numpy as np
import pytest
from helpers import MODELS, SMALL, blobs, libsvm, rbf
from random_problems import exact_bounds
from scipy import sparse

import svmopt
from svmopt import Dataset, InputError, Kernel


def laplacian(A, B):
    return np.exp(-np.abs(A[:, None] - B).sum(axis=2))


KERNELS = {
    "rbf": (Kernel("rbf", sigma=1.5), lambda A, B: rbf(A, B, 1.5)),
    "poly": (Kernel("poly", degree=3, coef0=0.5), lambda A, B: (A @ B.T + 0.5) ** 3),
    "callable": (laplacian, laplacian),
}
ROUTES = {
    "dual.py": lambda data, kernel: svmopt.solve_dual(data, kernel=kernel),
    "dual.mod": lambda data, kernel: svmopt.solve_dual(data, MODELS / "dual.mod", kernel=kernel),
    "arrays": svmopt.train,
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("precomputed", [False, True])
def test_kernels_agree_with_libsvm(route, name, precomputed):
    data, (kernel, matrix) = blobs(120), KERNELS[name]
    K = matrix(data.A, data.A)
    objective, decision = libsvm(K, data.y, data.nu)
    data, kernel = (Dataset(K, data.y), "precomputed") if precomputed else (data, kernel)
    fit = ROUTES[route](data, kernel)
    assert (fit.status, fit.w, fit.objective) == ("optimal", None, pytest.approx(objective, rel=1e-6))
    assert fit.classifier.decision(data.A[:30]) == pytest.approx(decision[:30], abs=1e-3)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("decimals", [4, 8])
def test_a_rounded_kernel_is_solved_but_not_called_optimal(route, decimals):
    data = blobs(120)
    K = rbf(data.A, data.A, 4).round(decimals)
    fit = ROUTES[route](Dataset(K, data.y), "precomputed")
    objective, decision = libsvm(K, data.y, 1)
    assert (fit.status, fit.objective) == ("locally-optimal", pytest.approx(objective, rel=1e-6))
    assert fit.decision == pytest.approx(decision, abs=1e-2)


def test_a_matrix_that_is_no_kernel_is_refused():
    data = blobs()
    assert svmopt.solve_dual(data, kernel=lambda A, B: np.tanh(A @ B.T)).status == "non-convex"


def test_no_w_is_shown_with_a_kernel(cli):
    text = cli("dual", SMALL, "--kernel", "rbf", "--sigma", 2).stdout
    assert "w [*]" not in text and "kernel = rbf (sigma = 2)" in text


def test_rbf_keeps_its_digits_far_from_the_origin():
    data = blobs()
    A = np.vstack([data.A, data.A + 1e7])
    assert Kernel("rbf").among(A).computed() == pytest.approx(rbf(A, A, 1), abs=1e-8)


@pytest.mark.parametrize("cache_size", [0.01, 500])
def test_decomposition_past_one_working_set(cache_size):
    data = blobs(2500, 5, nu=3)
    fit = svmopt.train(data, "rbf", cache_size=cache_size)
    assert (fit.solver, fit.status) == ("decomposition", "optimal")
    assert fit.objective == pytest.approx(libsvm(rbf(data.A, data.A, 1), data.y, 3)[0], rel=1e-7)


def assert_certified(fit):
    """By weak duality, worked out here from the fit's own w, gamma and lambda."""
    data, lambdas = fit.data, fit.lambdas
    assert fit.status == "optimal" and lambdas.min() >= 0 and lambdas.max() <= data.nu
    assert abs(lambdas @ data.y) <= 1e-6 * lambdas.sum()
    upper = fit.w @ fit.w / 2 + data.nu * np.maximum(1 - data.y * (data.A @ fit.w + fit.gamma), 0).sum()
    lower = lambdas.sum() - np.sum((data.A.T @ (lambdas * data.y)) ** 2) / 2
    assert [upper, lower] == pytest.approx([fit.objective] * 2, rel=1e-7)


@pytest.mark.parametrize(("m", "n"), [(30_000, 10), (300, 3000), (600, 200)], ids=["tall", "wide", "square"])
@pytest.mark.parametrize(("nu", "noise"), [(1e-3, 0.5), (1, 0.5), (1, 3), (1e3, 0)])
def test_linear_fits_of_every_shape(m, n, nu, noise):
    assert_certified(svmopt.train(blobs(m, n, nu, noise=noise)))


def test_sparse_rows():
    A = sparse.random(1500, 8000, 0.004, "csr", random_state=1)
    fit = svmopt.train(Dataset(A, np.where(A @ np.cos(np.arange(8000)) > 0, 1, -1)))
    assert fit.solver == "coordinates"
    assert_certified(fit)


def test_the_reported_gap_is_true():
    fit = svmopt.train(blobs(150, 200, nu=0.01), tol=1e-2)
    upper, lower = exact_bounds(fit.data, fit.w, fit.gamma, fit.lambdas)
    assert 1e-7 < fit.gap <= 1e-2 and 1 - lower / upper == pytest.approx(fit.gap, rel=1e-4)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_weight_of_two_is_a_repeated_row(kernel):
    data, weights = blobs(), 1 + np.arange(80) % 2
    repeated = Dataset(data.A.repeat(weights, axis=0), data.y.repeat(weights))
    expected = svmopt.train(repeated, kernel).objective
    assert svmopt.train(data, kernel, weights=weights).objective == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(("kernel", "m"), [("linear", 20_000), ("rbf", 1200)])
def test_a_warm_start_gives_the_same_answer(kernel, m):
    data = blobs(m)
    warm = svmopt.train(data, kernel, start=svmopt.train(data.with_nu(0.3), kernel))
    assert warm.objective == pytest.approx(svmopt.train(data, kernel).objective, rel=1e-7)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[1], [2]], [1, 1]), "only one class"),
        (([[1], [2]], [0, 1]), "row 1 has 0"),
        (([[1], [np.nan]], [-1, 1]), "row 2, feature 1 is NaN"),
        (([[1], [2]], [-1, 1, 1]), "2 training rows"),
        (([[1], [2]], [-1, 1], 0), "nu must be a positive"),
        (([[1], [2]], [-1, 1], 1, [[1, 2]], [1]), "test rows have 2 features"),
    ],
)
def test_bad_arrays(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Dataset(*arguments)


@pytest.mark.parametrize(("sigma", "nu"), [(0.5, 1), (3, 100)])
def test_a_large_dense_dual(sigma, nu):
    data = blobs(700, 4, nu)
    fit = svmopt.solve_dual(data, solver="native", kernel=Kernel("rbf", sigma))
    assert fit.objective == pytest.approx(libsvm(rbf(data.A, data.A, sigma), data.y, nu)[0], rel=1e-6)


def test_the_compiled_exponential_is_numpys():
    from svmopt.svm.compiled import exponentiate

    exponents = np.append(-np.geomspace(1e-12, 1e3, 5000), [0, 1e-13])
    exponentiate(found := exponents.copy(), -300.0)
    assert found == pytest.approx(np.exp(exponents.clip(min=-300)), rel=1e-15, abs=0)
