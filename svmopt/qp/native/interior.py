"""Mehrotra's predictor-corrector method on a BoxQP, after Ferris and Munson (2002)."""

from collections.abc import Iterator

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.native.box import BoxPoint, BoxQP
from svmopt.qp.native.newton import NewtonSystem


class _Walls:
    """The box's finite bounds as one list: lower ones first, then upper ones."""

    def __init__(self, box: BoxQP) -> None:
        self.size = len(box.gain)
        has_lower, has_upper = np.isfinite(box.lower), np.isfinite(box.upper)
        self._below = slice(None) if has_lower.all() else np.flatnonzero(has_lower)
        self._above = slice(None) if has_upper.all() else np.flatnonzero(has_upper)
        self._split = int(has_lower.sum())
        self._closed = bool(has_lower.all() and has_upper.all())
        self._offsets = np.concatenate([box.lower[self._below], -box.upper[self._above]])

    def distances(self, a: Array) -> Array:
        return self.moves(a) - self._offsets

    def placed(self, a: Array, distances: Array) -> Array:
        """`a` set from its distances, which keep their digits as it shrinks by many orders of magnitude."""
        a[self._below] = distances[: self._split] + self._offsets[: self._split]
        return a

    def moves(self, step: Array) -> Array:
        return np.concatenate([step[self._below], -step[self._above]])

    def gather(self, values: Array, combine: np.ufunc) -> Array:
        """For each entry of `a`, its lower wall's value combined with its upper wall's."""
        if self._closed:
            return combine(values[: self._split], values[self._split :])
        total = np.zeros(self.size)
        total[self._below] = values[: self._split]
        total[self._above] = combine(total[self._above], values[self._split :])
        return total


def interior_points(box: BoxQP) -> Iterator[tuple[BoxPoint, float]]:
    """Ever better points inside the box, each with an estimate of its relative gap."""
    walls = _Walls(box)
    a, v, reach = _start(box)
    distance = walls.distances(a)
    slopes = box.slopes(a, v)
    force = np.full(len(distance), np.abs(slopes).mean() or 1.0)
    # Variables with neither wall nor curvature, and repeated equalities, would make the system singular.
    stiffness = force.mean() / reach if len(force) else 1 / reach
    damping = 1e-12 * np.einsum("km,km->k", box.G[box.rank :], box.G[box.rank :]) / stiffness + 1e-300
    unwalled = 1e-9 * stiffness * (np.isinf(box.lower) & np.isinf(box.upper))
    infeasibility = 1.0
    while True:
        ratio = force / distance
        system = NewtonSystem(box, walls.gather(ratio, np.add) + unwalled, damping * infeasibility)
        imbalance = box.imbalance(a, v)

        # Predictor: the step that would reach the optimum if the problem were linear.
        da, dv = system.solve(slopes, imbalance)
        growth = walls.moves(da) / distance
        length = 1 / max(1.0, -growth.min(initial=0), 1 + growth.max(initial=0))
        products = distance * force
        gap = products.sum()
        second_order = products * growth * (1 + growth)
        shrinkage = 1 - length - length**2 * second_order.sum() / gap if gap else 0

        # Corrector: aim at the central path, nearer its end the better the predictor did.
        push = (second_order + shrinkage**3 * gap / max(1, len(force))) / distance
        da, dv = system.solve(slopes - walls.gather(push, np.subtract), imbalance)
        growth = walls.moves(da) / distance
        force_growth = push / force - 1 - growth
        length = 0.995 / max(0.995, -growth.min(initial=0), -force_growth.min(initial=0))

        distance *= 1 + length * growth
        a, v = walls.placed(a + length * da, distance), v + length * dv
        force *= 1 + length * force_growth
        slopes = box.slopes(a, v)
        infeasibility = max(infeasibility * (1 - length), 1e-20)
        size = np.abs(box.gain) @ np.abs(a) + v[: box.rank] @ v[: box.rank] + 1e-300
        yield BoxPoint(a, v), max(float(distance @ force / size), infeasibility)


def _start(box: BoxQP) -> tuple[Array, Array, float]:
    """The middle of the box, or a natural distance from its only wall; and that typical distance."""
    width = box.upper - box.lower
    closed = np.isfinite(width)
    if closed.all():
        return box.lower + width / 2, np.zeros(len(box.G)), float(width.mean() / 2)
    curvature = box.curvatures().mean()
    pull = (np.abs(box.gain).mean() or 1.0) / curvature if curvature else 0.0
    reach = max(pull, np.abs(box.shift).max(initial=0), width[closed].max(initial=0) / 2) or 1.0
    inset = np.where(closed, width / 2, reach)
    a = np.where(np.isfinite(box.lower), box.lower + inset, np.where(np.isfinite(box.upper), box.upper - inset, 0))
    return a, np.zeros(len(box.G)), float(reach)
