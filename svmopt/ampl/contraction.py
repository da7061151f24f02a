"""Sums of products of arrays, as matrix products wherever they are."""

from collections.abc import Collection
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from svmopt.ampl.scope import CHUNK_ENTRIES, TooLarge, Value
from svmopt.arrays import Array, row_blocks


def padded(factor: Value, depth: int) -> Array:
    array = np.asarray(factor)
    return array.reshape((1,) * (depth - array.ndim) + array.shape)


def axes_of(factor: Array) -> set[int]:
    return {axis for axis, length in enumerate(factor.shape) if length != 1}


def contract(factors: list[Value], shape: tuple[int, ...], kept: Collection[int], limit: int = CHUNK_ENTRIES) -> Array:
    """The factors' product, summed over every axis of `shape` but the `kept` ones. Summed axes stay, with length 1."""
    arrays = [padded(factor, len(shape)) for factor in factors]
    summed = {axis for axis, length in enumerate(shape) if axis not in kept and length != 1}
    while summed:
        # Take first the axis that leaves the smallest array behind.
        axis = min(summed, key=lambda axis: _joint_size([a for a in arrays if axis in axes_of(a)]) / shape[axis])
        summed.remove(axis)
        involved = _merged([a for a in arrays if axis in axes_of(a)], limit)
        arrays = [a for a in arrays if axis not in axes_of(a)]
        if len(involved) == 2:
            arrays.append(_matrix_product(involved[0], involved[1], axis, limit))
        else:
            arrays.append(
                involved[0].sum(axis, float, keepdims=True) if involved else padded(float(shape[axis]), len(shape))
            )
    return _multiplied([padded(1.0, len(shape)), *arrays], limit)


def _joint_size(arrays: list[Array]) -> int:
    return prod(np.broadcast_shapes(*(array.shape for array in arrays)))


def _multiplied(arrays: list[Array], limit: int) -> Array:
    if (size := _joint_size(arrays)) > limit and len(arrays) > 1:
        raise TooLarge(size)
    return reduce(np.multiply, sorted(arrays, key=np.size))


def _merged(arrays: list[Array], limit: int) -> list[Array]:
    """At most two arrays with the same product, made by the smallest multiplications."""
    while len(arrays) > 2:
        pairs = [(i, j) for i in range(len(arrays)) for j in range(i)]
        i, j = min(pairs, key=lambda pair: _joint_size([arrays[k] for k in pair]))
        arrays = [a for k, a in enumerate(arrays) if k not in (i, j)] + [_multiplied([arrays[i], arrays[j]], limit)]
    return arrays


def arranged(array: Array, *groups: list[int]) -> Array:
    """With one axis for each group of its axes. Any that no group names must have length 1."""
    named = [axis for group in groups for axis in group]
    moved = array.transpose(named + [axis for axis in range(array.ndim) if axis not in named])
    return moved.reshape([prod(array.shape[axis] for axis in group) for group in groups])


def _matrix_product(left: Array, right: Array, axis: int, limit: int) -> Array:
    shape = [1 if k == axis else max(lengths) for k, lengths in enumerate(zip(left.shape, right.shape))]
    if prod(shape) > limit:
        raise TooLarge(prod(shape))
    batch = sorted((axes_of(left) & axes_of(right)) - {axis})
    rows, columns = sorted(axes_of(left) - axes_of(right)), sorted(axes_of(right) - axes_of(left))
    product = np.matmul(arranged(left, batch, rows, [axis]), arranged(right, batch, [axis], columns), dtype=float)
    order = batch + rows + columns
    return product.reshape([shape[k] for k in order]).transpose(np.argsort(order)).reshape(shape)


def squared_distance(a: Array, b: Array) -> Array:
    """The sum of (a - b)^2 over the first axis, as |a|^2 + |b|^2 - 2 a.b. The two vary along different other axes."""
    centre = b.reshape(len(b), -1).mean(axis=1).reshape(-1, *[1] * (b.ndim - 1))
    a, b = a - np.nan_to_num(centre), b - np.nan_to_num(centre)
    distance = _matrix_product(a, b, 0, CHUNK_ENTRIES)[0]
    norms = np.sum(a * a, axis=0) + np.sum(b * b, axis=0)
    distance = norms - 2 * distance
    # Near points lose their digits to that subtraction, and equal ones must give exactly zero.
    near = np.nonzero(distance < 1e-4 * norms)
    full_a, full_b = np.broadcast_arrays(a, b)
    for block in row_blocks(len(near[0]), len(a)):
        spots: Any = tuple(part[block] for part in near)
        distance[spots] = np.sum((full_a[(slice(None), *spots)] - full_b[(slice(None), *spots)]) ** 2, axis=0)
    return np.asarray(distance)
