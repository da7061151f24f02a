"""Minibatch SGD with Barzilai-Borwein steps that reaches the QPs' own optimum. docs/sgd.md has the method.

With z[i] = y[i] (A[i], 1) and v = (w, gamma), the hinge is smoothed around multipliers that are updated as
the method goes. Variance reduction and one BB step an epoch follow Tan, Ma, Dai and Qian (2016).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmopt.arrays import Array, row_blocks


class Smoothed(NamedTuple):
    """The smoothed objective at v. `pull` is lambda before it is clipped to [0, nu]."""

    v: Array
    margins: Array
    pull: Array
    lambdas: Array
    value: float
    gradient: Array


class Epoch(NamedTuple):
    at: Smoothed
    sigma: float
    step_size: float


def regularized(v: Array) -> Array:
    """R v: the gradient of |w|^2/2, which leaves gamma alone."""
    w_only = v.copy()
    w_only[-1] = 0
    return w_only


def smooth(Z: Array, nu: float, v: Array, margins: Array, multipliers: Array, sigma: float) -> Smoothed:
    pull = multipliers + sigma * (1 - margins)
    lambdas = pull.clip(0, nu)
    value = v[:-1] @ v[:-1] / 2 + lambdas @ (pull - lambdas / 2) / sigma
    return Smoothed(v, margins, pull, lambdas, value, regularized(v) - lambdas @ Z)


def inverse_root(Z: Array, weights: Array) -> Array:
    """T with T T' the inverse of R + Z' diag(weights) Z."""
    matrix = np.diag(regularized(np.ones(Z.shape[1])))
    for block in row_blocks(len(Z), Z.shape[1], 1 << 16):
        scaled = Z[block] * np.sqrt(weights[block])[:, None]
        matrix += scaled.T @ scaled
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + 1e-13))
    return np.linalg.inv(np.linalg.cholesky(matrix).T)


class Preconditioner:
    """Curvature from the rows near the margin, and how often each row is drawn."""

    def __init__(self, Z: Array, nu: float, at: Smoothed, sigma: float) -> None:
        nearness = (1 + 4 * np.abs(at.pull - at.lambdas) / sigma) ** -2.0
        nearness /= nearness.max()
        nearness += 0.01 * nearness.mean()
        root = inverse_root(Z, sigma * nearness)
        leverage = np.concatenate(
            [np.square(Z[block] @ root) @ np.ones(len(root)) for block in row_blocks(len(Z), Z.shape[1], 1 << 16)]
        )
        self.inverse, self.sigma, self.age = root @ root.T, sigma, 0
        self.chances = nearness * leverage / (nearness @ leverage)

    def norm(self, gradient: Array) -> float:
        return float(gradient @ self.inverse @ gradient)

    def draw(self, batches: int, size: int, random: np.random.Generator) -> Array:
        rows = np.repeat(np.arange(len(self.chances)), random.multinomial(batches * size, self.chances))
        return random.permutation(rows).reshape(batches, size)


def epochs(Z: Array, nu: float, sigma: float, random: np.random.Generator) -> Iterator[Epoch]:
    m, size = Z.shape
    batch_size = int(min(2.5 * np.sqrt(m), m / 20 + 1))
    batches = max(20, m // batch_size)
    multipliers, eta = np.zeros(m), 1 / batches
    at = smooth(Z, nu, np.zeros(size), np.zeros(m), multipliers, sigma)
    metric = Preconditioner(Z, nu, at, sigma)
    while True:
        step = _epoch_step(Z, nu, at, sigma, eta, metric, metric.draw(batches, batch_size, random))
        new = smooth(Z, nu, at.v + step, Z @ (at.v + step), multipliers, sigma)
        metric.age += 1
        if new.value <= at.value + 1e-15 * abs(at.value):
            change = new.gradient - at.gradient
            curved = step @ change > 0 and metric.norm(change) > 0
            eta = 2 / batches * (step @ change) / metric.norm(change) if curved else 2 * eta
            at = new
        else:
            eta /= 4
            metric.age += 2
        yield Epoch(at, sigma, eta)

        moved = at.lambdas - multipliers
        if metric.norm(at.gradient) <= 0.1 * (moved @ moved) / sigma:
            multipliers = at.lambdas
            sigma = min(2 * sigma, multipliers.max() / 0.3) or sigma
            at = smooth(Z, nu, at.v, at.margins, multipliers, sigma)
        if metric.age >= 5 or not 0.5 < sigma / metric.sigma < 2:
            metric = Preconditioner(Z, nu, at, sigma)


def _epoch_step(
    Z: Array, nu: float, at: Smoothed, sigma: float, eta: float, metric: Preconditioner, draws: Array
) -> Array:
    """One pass of variance-reduced steps from `at`. Averaging its second half damps what noise is left."""
    d, total, scaled = np.zeros(len(at.v)), np.zeros(len(at.v)), eta * metric.inverse
    weights = 1 / (metric.chances[draws] * draws.shape[1])
    for number, (rows, pull, lambdas, weight) in enumerate(zip(draws, at.pull[draws], at.lambdas[draws], weights)):
        batch = Z.take(rows, axis=0)
        change = np.minimum(np.maximum(pull - batch @ (sigma * d), 0), nu) - lambdas
        d -= scaled @ (at.gradient + regularized(d) - (change * weight) @ batch)
        if 2 * number >= len(draws):
            total += d
    return total / (len(draws) // 2)
