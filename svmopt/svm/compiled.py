"""The inner loops that numpy cannot do. Importing this module loads numba, so it is imported late."""

import numba
import numpy as np

from svmopt.arrays import Array

compiled = numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "arcp", "nsz"}, error_model="numpy")


@compiled
def pairwise_ascent(
    K: Array, beta: Array, residual: Array, lower: Array, upper: Array, tolerance: float, budget: int
) -> int:
    """SMO with second-order choice of the pair (Fan, Chen and Lin, 2005), on beta = lambda y.

    `residual` is y - K beta, and both are updated in place. Returns the number of steps.
    """
    size = len(beta)
    diagonal, merit, floor = np.empty(size), np.empty(size), 0.0
    for k in range(size):
        diagonal[k] = K[k, k]
        floor = min(floor, residual[k] - 2)
    for steps in range(budget):
        for k in range(size):
            merit[k] = max(residual[k] - floor, 0.0) if beta[k] < upper[k] else 0.0
        i = _largest(merit)
        top, row, own, violators = residual[i], K[i], diagonal[i], 0
        for k in range(size):
            lead = max(top - residual[k], 0.0) if beta[k] > lower[k] else 0.0
            merit[k] = lead * lead / max(own + diagonal[k] - 2 * row[k], 1e-300)
            violators += lead > tolerance
        if violators == 0 or beta[i] >= upper[i]:
            return steps
        j = _largest(merit)
        rise, fall, other = upper[i] - beta[i], beta[j] - lower[j], K[j]
        step = min((top - residual[j]) / max(own + diagonal[j] - 2 * row[j], 1e-300), rise, fall)
        beta[i] = upper[i] if step == rise else beta[i] + step
        beta[j] = lower[j] if step == fall else beta[j] - step
        for k in range(size):
            residual[k] -= step * (row[k] - other[k])
    return budget


@compiled
def _largest(values: Array) -> int:
    """argmax of values that aren't negative. They order as their bits do, and integer loops vectorise."""
    bits = values.view(np.int64)
    best, position = 0, 0
    for k in range(len(bits)):
        best = max(best, bits[k])
    for k in range(len(bits)):
        position = max(position, k if bits[k] == best else 0)
    return position


@numba.njit(cache=True, nogil=True, fastmath={"contract", "nsz", "nnan", "ninf"})
def exponentiate(values: Array, floor: float) -> None:
    """exp(max(values, floor)), in place. numpy's own is vectorised only on AVX-512, and elsewhere is four times slower.

    With x = k log(2) + r and k whole, exp(x) is 2^k times a short series in r.
    """
    rounder = 1.5 * 2.0**52  # Adding it rounds a number, and leaves the result in the low bits.
    for i in range(len(values)):
        x = max(values[i], floor)
        shifted = x * 1.4426950408889634 + rounder
        k = shifted - rounder
        r = x - k * 0.6931471803691238 - k * 1.9082149292705877e-10  # log(2), in two parts
        r2 = r * r
        low = 1 + r + r2 * (1 / 2 + r * (1 / 6))
        middle = 1 / 24 + r * (1 / 120) + r2 * (1 / 720 + r * (1 / 5040))
        high = 1 / 40320 + r * (1 / 362880) + r2 * (1 / 3628800 + r * (1 / 39916800) + r2 * (1 / 479001600))
        power = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
        values[i] = power * (low + r2 * r2 * (middle + r2 * r2 * high))


@compiled
def submatrix(K: Array, rows: Array, columns: Array) -> Array:
    block = np.empty((len(rows), len(columns)))
    for i in range(len(rows)):
        row = K[rows[i]]
        for j in range(len(columns)):
            block[i, j] = row[np.uint64(columns[j])]
    return block


@compiled
def add_rows(total: Array, rows: Array, chosen: Array, weights: Array, first: int) -> None:
    """total += weights @ rows[chosen, first : first + len(total)], without the copy."""
    for k in range(len(chosen)):
        row, weight = rows[chosen[k]][first:], weights[k]
        for j in range(len(total)):
            total[j] += weight * row[j]


@compiled
def coordinate_pass(
    rows: tuple[Array, Array, Array],
    order: Array,
    y: Array,
    caps: Array,
    curvatures: Array,
    lambdas: Array,
    v: Array,
    stiffness: float,
) -> None:
    """One exact step in each lambda of `order`, on CSR `rows`. v is (w, gamma), and follows along."""
    starts, columns, values = rows
    for i in order:
        score = v[-1]
        entries = range(np.uint64(starts[i]), np.uint64(starts[i + 1]))  # Unsigned, so never counted from the end.
        for k in entries:
            score += values[k] * v[np.uint64(columns[k])]
        moved = min(max(lambdas[i] + (1 - y[i] * score) / (curvatures[i] + stiffness), 0.0), caps[i])
        change, lambdas[i] = (moved - lambdas[i]) * y[i], moved
        if change != 0:
            v[-1] += stiffness * change
            for k in entries:
                v[np.uint64(columns[k])] += change * values[k]


@compiled
def sparse_product(left: tuple[Array, Array, Array], right: tuple[Array, Array, Array], product: Array) -> None:
    """product += left @ right, for CSR matrices whose product is too full to be worth storing sparsely."""
    (starts, columns, values), (right_starts, right_columns, right_values) = left, right
    for i in range(len(product)):
        row = product[i]
        for k in range(starts[i], starts[i + 1]):
            value, j = values[k], columns[k]
            for entry in range(np.uint64(right_starts[j]), np.uint64(right_starts[j + 1])):
                row[np.uint64(right_columns[entry])] += value * right_values[entry]
