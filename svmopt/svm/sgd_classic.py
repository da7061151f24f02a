"""Minibatch SGD with Barzilai-Borwein steps, exactly as courses teach it. docs/sgd.md says why it stalls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.qp.problem import Status
from svmopt.svm.classifier import Classifier
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.fit import Fit, Step
from svmopt.svm.objective import primal_objective, relative_gap

FIRST_STEP = 0.001


@dataclass(frozen=True)
class Classic:
    """The method's parameters. It averages the hinge, so the C that matches the QPs, the default, is nu m."""

    C: float | None = None
    batch_size: int | None = None
    iterations: int = 1000
    bias: bool = True


class Iterate(NamedTuple):
    B: Array
    gradient: Array
    step_size: float


def iterates(Z: Array, C: float, batch_size: int, random: np.random.Generator) -> Iterator[Iterate]:
    """Z's rows are y[i] A[i]. Ends only if the step size becomes undefined."""
    B, before = np.zeros(Z.shape[1]), None
    while True:
        batch = Z[random.choice(len(Z), batch_size, replace=False)]
        G = B - C / batch_size * batch[batch @ B < 1].sum(axis=0)
        eta = FIRST_STEP
        if before is not None:
            dB, dG = B - before[0], G - before[1]
            if not dG @ dG > 0:
                return
            eta = abs(dB @ dG) / (dG @ dG)
        before, B = (B, G), B - eta * G
        yield Iterate(B, G, eta)


def fit_classic(data: Dataset, parameters: Classic, seed: int | None, optimum: float) -> Fit:
    """The fit's objective is the QPs' at `data.nu`, and its gap is the distance from their `optimum`."""
    C = data.nu * data.m if parameters.C is None else parameters.C
    batch_size = min(10, data.m) if parameters.batch_size is None else parameters.batch_size
    if not 1 <= batch_size <= data.m or parameters.iterations < 1:
        raise InputError(f"the batch size must be from 1 to the {data.m} training rows, and the iterations at least 1")
    started, A = perf_counter(), dense(data.A)
    Z = data.y[:, None] * (np.column_stack([np.ones(data.m), A]) if parameters.bias else A)

    kept: list[tuple[int, float, Iterate]] = []
    stride = -(-parameters.iterations // 200)
    steps = zip(range(1, parameters.iterations + 1), iterates(Z, C, batch_size, np.random.default_rng(seed)))
    for count, last in steps:
        if count <= 10 or count % stride == 0:
            kept.append((count, perf_counter() - started, last))
    seconds = perf_counter() - started
    if kept[-1][0] != count:
        kept.append((count, seconds, last))

    history = []
    for number, moment, (B, _, step_size) in kept:
        w = B[parameters.bias :]
        objective = primal_objective(float(w @ w), Z @ B, data.nu)
        history.append(
            Step(number * batch_size / data.m, moment, objective, relative_gap(objective, optimum), step_size)
        )
    classifier = Classifier(float(last.B[0]) if parameters.bias else 0.0, w, zero_is_positive=True)
    message = f"its objective is {history[-1].objective / optimum - 1:.1%} above the optimum, {optimum:.10g}"
    if count < parameters.iterations:
        message = f"it stopped early because the gradient stopped changing, so the step is undefined; {message}"
    margin = 1 / norm if (norm := float(np.linalg.norm(last.B))) else float("inf")
    details = {"C": C, "coefficients": last.B, "margin": margin, "gradient": last.gradient, "optimum": optimum}
    fit = Fit("sgd-classic", "sgd-bb", Status.NOT_CONVERGED, data, classifier, objective, history[-1].gap, count)
    return replace(fit, seconds=seconds, message=message, history=tuple(history), details=details)
