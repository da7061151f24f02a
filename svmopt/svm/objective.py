"""The SVM's primal and dual objectives, whose difference certifies a fit made without a model file."""

from typing import Any

import numpy as np

from svmopt.arrays import Array, row_blocks


def primal_objective(squared_norm: float, margins: Array, caps: Array | float, stretch: float = 1.0) -> float:
    """|w|^2/2 plus the penalised hinges, where margins[i] is y[i] times row i's decision value."""
    return float(stretch**2 * squared_norm / 2 + (caps * np.maximum(1 - stretch * margins, 0)).sum())


def stretched_objective(squared_norm: float, margins: Array, caps: Array | float) -> tuple[float, float]:
    """The objective once w and gamma are stretched by a hair, if that helps; and by what factor.

    Where nu is huge it can help a lot, since rows that miss the margin by a rounding error then cost nothing.
    """
    shortfall = 1 - margins
    nearly = float(shortfall[shortfall < 1e-6].max(initial=0))
    stretches = {1.0, 1 + 1.001 * nearly + 5e-16 * (nearly > 0)}
    return min((primal_objective(squared_norm, margins, caps, stretch), stretch) for stretch in stretches)


def balanced(lambdas: Array, y: Array) -> Array:
    """Dual feasible lambdas: the heavier class's are scaled down until sum(lambda y) is zero."""
    is_positive = y > 0
    positive, negative = lambdas.dot(is_positive), lambdas.dot(~is_positive)
    if not min(positive, negative) > 0:
        return np.zeros(len(y))
    return lambdas * np.where(is_positive, min(1, negative / positive), min(1, positive / negative))


def dual_objective(lambdas: Array, squared_norm: float) -> float:
    """For feasible lambdas, where `squared_norm` is that of their own w."""
    return float(lambdas.sum() - squared_norm / 2)


def relative_gap(upper: float, lower: float) -> float:
    return max(0.0, upper - lower) / upper if upper > 0 else float("inf")


def weights_of(A: Any, coefficients: Array) -> Array:
    """sum(coefficients[i] A[i]), for coefficients that sum to zero. Centring on a row spares it the cancellation."""
    if not isinstance(A, np.ndarray):
        return np.asarray(A.T @ coefficients)
    return weighted_sum(A, coefficients, A[np.argmax(np.abs(coefficients))])


def weighted_sum(A: Array, weights: Array, centre: Array) -> Array:
    """sum(weights[i] (A[i] - centre))."""
    used, total = np.flatnonzero(weights), np.zeros(A.shape[1])
    for block in row_blocks(len(used), A.shape[1], 1 << 15):
        total += weights[used[block]] @ (A.take(used[block], axis=0) - centre)
    return total
