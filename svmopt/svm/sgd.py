"""Training by SGD with Barzilai-Borwein steps: the variant that converges, or the classic one."""

from dataclasses import replace
from math import inf
from time import perf_counter

import numpy as np

from svmopt import limits
from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.qp.problem import Status
from svmopt.svm.classifier import Classifier
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.fit import Fit, Step
from svmopt.svm.sgd_bounds import Bounds
from svmopt.svm.sgd_classic import Classic, fit_classic
from svmopt.svm.sgd_convergent import epochs


def solve_sgd(
    data: Dataset, tol: float = 1e-4, seed: int | None = 0, max_epochs: int = 2000, time_limit: float = inf
) -> Fit:
    """Minimise the QPs' objective until the duality gap is within `tol`, and return the best point seen."""
    _check_size(data)
    if not tol > 0 or max_epochs < 1:
        raise InputError("SGD needs a positive tolerance and at least one epoch")
    started = perf_counter()
    Z, centre, rotation = _rotated(dense(data.A), data.y)
    spreads = np.einsum("ij,ij->j", Z[:, :-1], Z[:, :-1])
    spreads = spreads[spreads > 1e-28 * spreads.max()]
    sigma = min(data.nu, data.m / np.median(spreads)) if len(spreads) else data.nu
    bounds, history = Bounds(Z, data.nu), []
    with np.errstate(all="ignore"):
        for number, epoch in zip(range(1, max_epochs + 1), epochs(Z, data.nu, sigma, np.random.default_rng(seed))):
            bounds.tighten(epoch)
            history.append(Step(number, perf_counter() - started, bounds.upper, bounds.gap, epoch.step_size))
            if bounds.gap <= tol or history[-1].seconds > time_limit:
                break
    w = rotation @ bounds.v[:-1]
    classifier = Classifier(float(bounds.v[-1] - centre @ w), w)
    fit = Fit("sgd", "sgd-bb", Status.OPTIMAL, data, classifier, bounds.upper, bounds.gap, len(history))
    fit = replace(fit, seconds=perf_counter() - started, lambdas=bounds.lambdas, history=tuple(history))
    if bounds.gap <= tol:
        return fit
    message = f"it didn't converge to a gap of {tol:g} in {len(history)} epochs; this is its best point"
    return replace(fit, status=Status.NOT_CONVERGED, message=message)


def solve_sgd_classic(
    data: Dataset,
    C: float | None = None,
    batch_size: int | None = None,
    iterations: int = 1000,
    bias: bool = True,
    seed: int | None = 0,
) -> Fit:
    """Run the classic method, then measure it against the exact optimum at nu = C / m."""
    from svmopt.svm.training import train

    _check_size(data)
    if C is not None and not 0 < C < inf:
        raise InputError(f"C must be a positive, finite number, not {C:g}")
    data = data.with_nu(None if C is None else C / data.m)
    return fit_classic(data, Classic(C, batch_size, iterations, bias), seed, train(data).objective)


def _check_size(data: Dataset) -> None:
    if data.m * data.n > limits.TABLE_ENTRIES or min(data.m, data.n) > limits.SGD_FEATURES:
        raise InputError(
            f"{data.m:,} rows of {data.n:,} features is past SGD's limit ({limits.TABLE_ENTRIES:,} entries, and "
            f"{limits.SGD_FEATURES:,} for the smaller side); `svmopt fit` can train on it"
        )


def _rotated(A: Array, y: Array) -> tuple[Array, Array, Array]:
    """The rows y (A, 1), with A centred and turned onto its principal axes. The objective is unchanged."""
    centre = A.mean(axis=0)
    centred = A - centre
    is_wide = A.shape[1] > A.shape[0]
    rotation = np.linalg.svd(centred, full_matrices=False)[2].T if is_wide else np.linalg.eigh(centred.T @ centred)[1]
    Z = np.ones((len(A), rotation.shape[1] + 1))
    Z[:, :-1] = centred @ rotation
    Z *= y[:, None]
    return Z, centre, rotation
