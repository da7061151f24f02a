"""A thousand awkward problems: the three routes agree, and nothing wrong is called optimal."""

import numpy as np
import pytest
from random_problems import exact_bounds, random_problem
from scipy.spatial.distance import cdist

import svmopt
from svmopt import Kernel

BATCH = 50


def batches(count):
    return pytest.mark.parametrize("seeds", [range(start, start + BATCH) for start in range(0, count, BATCH)], ids=str)


@batches(700)
def test_linear(seeds):
    unsolved = 0
    for seed in seeds:
        data = random_problem(seed, largest=80)
        fits = [svmopt.solve_primal(data), svmopt.solve_dual(data), svmopt.train(data)]
        solved = [fit for fit in fits if fit.status.solved]
        unsolved += len(fits) - len(solved)
        uppers, lowers = (
            np.array([exact_bounds(data, fit.w, fit.gamma, fit.lambdas) for fit in solved]).reshape(-1, 2).T
        )
        for fit, upper in zip(solved, uppers):
            assert [fit.objective, upper] == pytest.approx([uppers.min()] * 2, rel=1e-6), (seed, fit.method)
            assert fit.objective >= lowers.max() * (1 - 1e-6), (seed, fit.method)
    assert unsolved <= 3


def random_kernel(data, seed):
    """A kernel that suits the data's units, and its matrix worked out here."""
    A, random = data.A, np.random.default_rng(seed)
    if seed % 3 == 1:
        degree, scale = int(random.integers(2, 5)), 1 / (np.mean(A * A) * data.n or 1)
        return Kernel("poly", degree=degree, scale=scale), (scale * A @ A.T + 1) ** degree
    distances = cdist(A, A)
    sigma = (distances.mean() or 1) * 10 ** random.uniform(-1.5, 1.5)
    K = np.exp(-(distances**2) / (2 * sigma**2))
    return Kernel("rbf", sigma=sigma) if seed % 3 else Kernel("precomputed"), K


@batches(300)
def test_kernels(seeds):
    unsolved = 0
    for seed in seeds:
        data = random_problem(seed, largest=80)
        kernel, K = random_kernel(data, seed)
        data = svmopt.Dataset(K, data.y, data.nu) if kernel.name == "precomputed" else data
        fits = [svmopt.solve_dual(data, kernel=kernel), svmopt.train(data, kernel)]
        solved = [fit for fit in fits if fit.status.solved]
        unsolved += len(fits) - len(solved)
        for fit in solved:
            beta = fit.lambdas * data.y
            norm, margins = beta @ K @ beta, data.y * (K @ beta + fit.gamma)
            upper = min(k**2 * norm / 2 + data.nu * np.maximum(1 - k * margins, 0).sum() for k in (1, 1 + 2e-7))
            bounds = [upper, fit.lambdas.sum() - norm / 2, solved[0].objective]
            assert bounds == pytest.approx([fit.objective] * 3, rel=1e-6), (seed, fit.method)
    assert unsolved <= 2
