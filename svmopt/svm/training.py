"""Training on arrays, with no model file: for the `fit` command, sweeps and the estimator alike."""

from math import inf
from time import perf_counter

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.qp.problem import Status
from svmopt.svm.classifier import Classifier, support_of
from svmopt.svm.dataset import Dataset
from svmopt.svm.direct.choice import train_task
from svmopt.svm.direct.task import Progress, Task
from svmopt.svm.fit import Fit
from svmopt.svm.kernels import KernelLike, as_kernel


def train(
    data: Dataset,
    kernel: KernelLike = "linear",
    tol: float = 1e-8,
    weights: Array | None = None,
    start: Fit | None = None,
    cache_size: float = 500,
    progress: Progress = lambda _: None,
    violation: float | None = None,
    max_steps: float = inf,
) -> Fit:
    """Reach a certified relative duality gap of `tol`.

    Row i's penalty is nu times weights[i]. `start` is a fit of the same rows at another nu, to begin from.
    `cache_size` is the megabytes of kernel rows to keep. With a kernel, `violation` and `max_steps` stop the
    fit as LIBSVM's tolerance and iteration limit would.
    """
    started, chosen = perf_counter(), as_kernel(kernel)
    caps = np.full(data.m, data.nu) if weights is None else data.nu * np.asarray(weights, float)
    if caps.shape != data.y.shape or not 0 < caps.min() <= caps.max() < inf or not tol > 0:
        raise InputError("the tolerance must be positive, and so must the weights, of which each row needs one")
    warm = None
    if start is not None and start.lambdas is not None:
        # Lambdas at their cap follow it. With none there, the answer is the same for any larger nu.
        ratio = data.nu / start.data.nu
        is_capped = np.any(start.lambdas * ratio >= (1 - 1e-12) * caps)
        warm = np.minimum(start.lambdas * (ratio if is_capped or ratio < 1 else 1), caps)
    task = Task(data.A, data.y, caps, tol, progress, cache_size * 2**20, warm, start.w if start else None)
    method, trained = train_task(task, chosen, violation, max_steps)

    classifier = Classifier(trained.intercept.gamma + 0.0, trained.w)
    if trained.w is None:
        support = np.flatnonzero(trained.lambdas)
        coefficients = (trained.lambdas * data.y)[support]
        classifier = Classifier(classifier.gamma, None, chosen, support_of(chosen, data.A, support), coefficients)
    status, message = Status.OPTIMAL, ""
    if not (trained.gap <= tol or trained.meets_tolerance):
        status, message = Status.NOT_CONVERGED, f"it didn't converge to a gap of {tol:g}; this is its best point"
    elif violation is None and (start.status is Status.LOCAL if start else not chosen.is_definite_on(data.A)):
        status, message = Status.LOCAL, "the kernel matrix is not positive semidefinite, so the gap proves no more"
    return Fit(
        "fit",
        method,
        status,
        data,
        classifier,
        trained.objective,
        trained.gap,
        trained.iterations,
        perf_counter() - started,
        trained.lambdas,
        trained.intercept.rule,
        message,
        known_decision=trained.scores + classifier.gamma,
    )
