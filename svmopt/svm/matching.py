"""Recognising the data inside a model's matrices, whatever the model calls things."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from svmopt.arrays import Array, multiple
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.kernels import Kernel


def families(members: list[Any]) -> list[Array]:
    """The positions of each indexed variable's, or each indexed constraint's, members."""
    owners = groupby(range(len(members)), lambda k: id(None if members[k] is None else members[k].parent_component()))
    return [np.array(list(positions)) for _, positions in owners]


def hyperplane_of(parts: Iterable[tuple[Array, Array]], A: Array) -> tuple[Array, float] | None:
    """The w and gamma for which A w + gamma is the sum of each part's coefficients times its values.

    Coefficients that are plainly the features, or a constant, give their values exactly. Anything else, such
    as features that the model has rescaled, is fitted. None means that the sum isn't linear in the features.
    """
    (m, n), ones = A.shape, np.ones((len(A), 1))
    w, gamma, rest = np.zeros(n), 0.0, np.zeros(m)
    for coefficients, values in parts:
        if (ratio := multiple(coefficients, ones)) is not None:
            gamma += ratio * values[0]
        elif (ratio := multiple(coefficients, A)) is not None:
            w += ratio * values
        else:
            rest += coefficients @ values
    if rest.any():
        centre = A.mean(axis=0)
        fitted = np.linalg.lstsq(A - centre, rest - rest.mean(), rcond=1e-14)[0]
        if np.abs((A - centre) @ fitted + rest.mean() - rest).max() > 1e-7 * np.abs(rest).max():
            return None
        w, gamma = w + fitted, gamma + rest.mean() - centre @ fitted
    # A feature that no support vector has is left with rounding error for its weight.
    is_noise = (np.abs(w) < 1e-15 * np.abs(w).max()) & (np.abs(w) * np.abs(A).max(axis=0) < 1e-14)
    return np.where(is_noise, 0.0, w) + 0.0, float(gamma)


class KernelMatch(NamedTuple):
    """The model's matrix is scale K + offset, plus `ridge` on the diagonal."""

    kernel: Kernel
    scale: float
    offset: float
    ridge: float


def probe_rows(m: int) -> Array:
    return np.linspace(0, m - 1, min(m, 6)).astype(int)


def match_kernel(columns: Array, data: Dataset, kernel: Kernel | None) -> KernelMatch | None:
    """Which kernel has these columns at `probe_rows`: the given one or, for None, any that we know."""
    probes = probe_rows(data.m)
    off_diagonal = np.arange(data.m)[:, None] != probes
    given = columns[off_diagonal]
    for candidate in [kernel] if kernel else _guesses(columns, data, off_diagonal):
        expected = candidate.among(data.A).take(slice(None), probes).computed()
        values = expected[off_diagonal]
        spread = values - values.mean()
        fitted = float(spread @ given / (spread @ spread)) if spread.any() else 1.0
        for scale, offset in ((1.0, 0.0), (fitted, float(given.mean() - fitted * values.mean()))):
            size = np.abs(given).max()
            if scale > 0 and np.abs(scale * values + offset - given).max() <= 1e-5 * np.ptp(given) + 1e-11 * size:
                ridge = float((columns - scale * expected - offset)[~off_diagonal].mean())
                return KernelMatch(candidate, scale, offset, ridge * bool(abs(ridge) > 1e-5 * np.abs(columns).max()))
    return None


def gaussian_rate(columns: Array, data: Dataset) -> float:
    """The r in exp(-r |a - b|^2) that best explains the columns."""
    A = dense(data.A)
    distances = np.stack([np.sum((A - A[k]) ** 2, axis=1) for k in probe_rows(data.m)], axis=1)
    peak = columns[probe_rows(data.m), np.arange(columns.shape[1])]
    usable = (distances > 0) & (columns > 1e-100) & (peak > 0)
    rates = np.log(np.broadcast_to(peak, usable.shape)[usable] / columns[usable]) / distances[usable]
    return float(np.median(rates)) if usable.any() else 0.0


def _guesses(columns: Array, data: Dataset, off_diagonal: Array) -> Iterator[Kernel]:
    yield Kernel()
    if (rate := gaussian_rate(columns, data)) > 0:
        yield Kernel("rbf", sigma=float(np.sqrt(0.5 / rate)))
    products = dense(data.A @ data.A[probe_rows(data.m)].T)[off_diagonal]
    for degree in range(2, 7):
        roots = np.sign(columns[off_diagonal]) * np.abs(columns[off_diagonal]) ** (1 / degree)
        upper = products >= np.median(products)
        line = np.column_stack([products[upper], np.ones(upper.sum())])
        scale, coef0 = np.linalg.lstsq(line, roots[upper])[0]
        yield Kernel("poly", degree=degree, coef0=round(float(coef0), 10), scale=float(f"{scale:.12g}"))
