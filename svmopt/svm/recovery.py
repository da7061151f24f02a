"""The hyperplane from the dual's lambdas."""

from typing import NamedTuple

import numpy as np

from svmopt.arrays import Array

SUPPORT_TOLERANCE = 1e-6


class Intercept(NamedTuple):
    gamma: float
    rule: str


def optimal_intercepts(scores: Array, y: Array, caps: Array | float) -> tuple[float, float]:
    """The interval of gamma that minimises the hinge sum, where scores[i] is w.A[i] and `caps` the penalties.

    The sum's slope starts at minus the +1 rows' total penalty, and rises by one row's at each y - score.
    """
    kinks = y - scores
    if not isinstance(caps, np.ndarray) or not np.count_nonzero(caps != caps[0]):
        positives = int(np.count_nonzero(y > 0))
        kinks.partition(positives)
        return float(kinks[:positives].max()), float(kinks[positives])
    order = np.argsort(kinks)
    weights = np.minimum(caps, 1e6 * np.max(caps, where=np.isfinite(caps), initial=0))
    slopes = np.cumsum(weights[order]) - weights[y > 0].sum()
    flat = 1e-13 * weights.sum()
    low, high = np.searchsorted(slopes, [-flat, flat]).clip(max=len(y) - 1)
    return float(kinks[order[low]]), float(kinks[order[high]])


def free_rows(lambdas: Array, caps: Array | float, tolerance: float) -> Array:
    """Strictly between the bounds, with "strictly" relative to the largest lambda and to the cap."""
    return np.flatnonzero((lambdas > tolerance * lambdas.max()) & (lambdas < (1 - tolerance) * caps))


def recover_intercept(
    scores: Array, y: Array, lambdas: Array, caps: Array | float, tolerance: float = SUPPORT_TOLERANCE
) -> Intercept:
    low, high = optimal_intercepts(scores, y, caps)
    free = free_rows(lambdas, caps, tolerance)
    if not len(free):
        return Intercept((low + high) / 2, "the midpoint of the optimal interval, since no support vector is free")
    gamma = float((y[free] - scores[free]).sum()) / len(free)
    slack = 1e-9 + 1e-14 * abs(gamma)
    if low - slack <= gamma <= high + slack:
        return Intercept(gamma, f"the mean over {len(free)} free support vector{'s' * (len(free) > 1)}")
    return Intercept((low + high) / 2, "the midpoint of the optimal interval, since the free support vectors miss it")
