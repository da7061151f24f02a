"""Choosing nu and sigma by stratified cross-validation on the training rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.files import PathLike
from svmopt.svm.dataset import Dataset
from svmopt.svm.fit import Fit
from svmopt.svm.kernels import Kernel, KernelLike, as_kernel
from svmopt.svm.sampling import fold_numbers, standardization, standardized
from svmopt.svm.tabular import Tabular
from svmopt.svm.training import train

DEFAULT_NUS = tuple(10.0 ** (k / 2) for k in range(-6, 7))
_LARGEST_SHARED_KERNEL = 6000
# Predictions settle long before the last digits of the objective do.
_FOLD_TOLERANCES = {"tol": 1e-6, "violation": 1e-3}


class Trial(NamedTuple):
    nu: float
    kernel: Kernel
    fold_accuracies: Array
    support_vectors: float
    solved: bool

    @property
    def accuracy(self) -> float:
        return float(self.fold_accuracies.mean())


@dataclass(frozen=True)
class Sweep(Tabular):
    """`fit` is the best trial's setting, trained again on all the training rows."""

    trials: list[Trial]
    best: Trial
    fit: Fit

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "nu": trial.nu,
                **({"sigma": trial.kernel.sigma} if trial.kernel.name == "rbf" else {}),
                "validation accuracy": trial.accuracy,
                "deviation": float(trial.fold_accuracies.std()),
                "support vectors": trial.support_vectors,
                "note": "best" if trial is self.best else "" if trial.solved else "not solved",
            }
            for trial in self.trials
        ]


def sweep(
    data: Dataset,
    nus: Sequence[float] = DEFAULT_NUS,
    kernel: KernelLike = "linear",
    sigmas: Sequence[float] | None = None,
    folds: int = 5,
    seed: int | None = 0,
    model: PathLike | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Sweep:
    """Try each nu, and for the RBF kernel each sigma. The test set has no part in the choice.

    The work goes through joblib, so `joblib.parallel_config(backend="dask")` sends it to a cluster.
    """
    from joblib import Parallel, delayed

    base, nus = as_kernel(kernel), sorted({data.with_nu(nu).nu for nu in nus})
    if not nus or (sigmas is not None and base.name != "rbf"):
        raise InputError("sigma belongs to the rbf kernel" if nus else "the sweep needs at least one nu")
    kernels = (
        [base]
        if base.name != "rbf"
        else [replace(base, sigma=sigma) for sigma in sorted(set(sigmas or _default_sigmas(data)))]
    )
    numbers, training_only = fold_numbers(data.y, folds, seed), replace(data, A_test=None, y_test=None)
    settings = [(training_only, numbers == fold, one, nus, model) for one in kernels for fold in range(folds)]
    tasks = [delayed(_numbered_path)(number, *setting) for number, setting in enumerate(settings)]
    # Starting processes takes about a second, which a small sweep never earns back.
    work = len(tasks) * len(nus) * data.m * (50 * data.n if base.is_linear else 4 * data.m) * (10 if model else 1)
    paths = []
    progress(0, len(tasks) * len(nus))
    jobs = jobs or (-1 if work > 4e9 or _has_own_backend() else 1)
    for path in Parallel(jobs, return_as="generator_unordered")(tasks):
        paths.append(path)
        progress(len(paths) * len(nus), len(tasks) * len(nus))

    results = np.array([path for _, path in sorted(paths)]).reshape(len(kernels), folds, len(nus), 3)
    trials = [
        Trial(nu, one, results[k, :, j, 0], float(results[k, :, j, 1].mean()), bool(results[k, :, j, 2].all()))
        for k, one in enumerate(kernels)
        for j, nu in enumerate(nus)
    ]
    # Of equally accurate settings, the smoothest classifier is the safest.
    best = max(
        trials,
        key=lambda trial: (trial.solved, round(np.nan_to_num(trial.accuracy), 12), -trial.nu, trial.kernel.sigma),
    )
    return Sweep(trials, best, _fit(data.with_nu(best.nu), best.kernel, model))


def _has_own_backend() -> bool:
    from joblib.parallel import LokyBackend, get_active_backend

    return not isinstance(get_active_backend()[0], LokyBackend)


def _numbered_path(number: int, *setting: Any) -> tuple[int, list[tuple[float, float, bool]]]:
    return number, list(_path(*setting))


def _default_sigmas(data: Dataset) -> list[float]:
    """Around the typical distance between two rows."""
    sample = data.A[:: data.m // 200 + 1]
    products = Kernel().among(sample).computed()
    distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
    typical = float(np.sqrt(np.median(distances[distances > 0]))) if (distances > 0).any() else 1.0
    return [float(f"{typical * 2.0**k:.2g}") for k in range(-4, 2)]


def _fit(data: Dataset, kernel: Kernel, model: PathLike | None, **options: Any) -> Fit:
    if model is None:
        return train(data, kernel, **options)
    from svmopt.svm.formulations import solve_either

    return solve_either(data, model, kernel)


def _path(
    data: Dataset, is_held: Array, kernel: Kernel, nus: list[float], model: PathLike | None
) -> Iterator[tuple[float, float, bool]]:
    """One fold's accuracy and support vectors at each nu, each fit starting from the last."""
    A, A_held = data.A[~is_held], data.A[is_held]
    if kernel.name == "precomputed":
        A, A_held = A[:, ~is_held], A_held[:, ~is_held]
    elif data.encoding is not None and data.encoding.scales is not None:
        # Scaled again, so that the held-out rows have had no part in it.
        scaling = standardization(A)
        A, A_held = standardized(A, *scaling), standardized(A_held, *scaling)
    if model is None and not kernel.is_linear and kernel.name != "precomputed" and data.m <= _LARGEST_SHARED_KERNEL:
        A, A_held, kernel = kernel.among(A).computed(), kernel.between(A_held, A).computed(), Kernel("precomputed")
    extras = {
        name: value[~is_held] if np.shape(value)[:1] == (data.m,) else value for name, value in data.extras.items()
    }
    fold, fit = Dataset(A, data.y[~is_held], 1.0, A_held, data.y[is_held], extras), None
    for nu in nus:
        fit = _fit(fold.with_nu(nu), kernel, model, start=fit, **_FOLD_TOLERANCES)
        support = np.nan if fit.lambdas is None else float(np.count_nonzero(fit.lambdas))
        yield fit.test.accuracy if fit.test else np.nan, support, fit.status.solved
