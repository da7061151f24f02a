"""Mehrotra's predictor-corrector method on a BoxQP, after Ferris and Munson (2002)."""

from collections.abc import Iterator

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.native.box import BoxPoint, BoxQP
from svmopt.qp.native.newton import NewtonSystem


def interior_points(box: BoxQP) -> Iterator[tuple[BoxPoint, float]]:
    """Ever better points inside the box, each with an estimate of its relative gap.

    Each entry of `a` has a `distance` from its lower and its upper wall, and a `force` from each. A missing
    wall has the sign 0, which leaves it at a distance of 1 and cuts it off from the problem.
    """
    a, v, reach = _start(box)
    walls = np.array([box.lower, box.upper])
    signs = np.isfinite(walls) * np.array([[1.0], [-1.0]])
    distance, has_floor = np.abs(np.where(signs, a - walls, 1)), signs[0] > 0
    slopes, gains = box.slopes(a, v), np.abs(box.gain)
    typical_force = 3 * (np.abs(slopes).mean() or 1.0)
    force = typical_force * np.where(signs, distance.min(axis=0, where=signs != 0, initial=np.inf) / distance, reach)
    # Variables with neither wall nor curvature, and repeated equalities, would make the system singular.
    stiffness = typical_force / reach
    damping = 1e-12 * np.einsum("km,km->k", box.G[box.rank :], box.G[box.rank :]) / stiffness + 1e-300
    unwalled = 1e-9 * stiffness * ~signs.any(axis=0)
    infeasibility, products = 1.0, distance * force
    gap = float(products.sum())

    def lengths(growth: Array, force_growth: Array, share: float) -> tuple[float, float]:
        """How far the distances and the forces can each go. Curvature in `a` itself ties the two together."""
        move, press = share / max(share, -_least(growth)), share / max(share, -_least(force_growth))
        return (move, press) if box.dense is None and box.ridge is None else (min(move, press),) * 2

    while True:
        slant = signs / distance
        pressure = force * slant
        system = NewtonSystem(box, pressure[0] - pressure[1] + unwalled, damping * infeasibility)
        imbalance = box.imbalance(a, v)

        # Predictor: the step that would reach the optimum if the problem were linear.
        growth = slant * system.solve(slopes, imbalance)[0]
        force_growth = -1 - growth
        move, press = lengths(growth, force_growth, 1.0)
        shrinkage = np.vdot(products * (1 + move * growth), 1 + press * force_growth) / gap

        # Corrector: aim at the central path, nearer its end the better the predictor did.
        aim = shrinkage**3 * gap / products.size - products * growth * force_growth
        push = aim * slant
        da, dv = system.solve(slopes - push[0] - push[1], imbalance)
        growth = slant * da
        force_growth = aim / products - growth - 1
        move, press = lengths(growth, force_growth, 0.995)

        distance *= 1 + move * growth
        force *= 1 + press * force_growth
        # Distances keep their digits as `a` shrinks by many orders of magnitude.
        a, v = np.add(box.lower, distance[0], out=a + move * da, where=has_floor), v + press * dv
        slopes, products = box.slopes(a, v), distance * force
        gap, infeasibility = float(np.vdot(distance, force)), max(infeasibility * (1 - min(move, press)), 1e-20)
        size = gains.dot(np.abs(a)) + v[: box.rank].dot(v[: box.rank]) + 1e-300
        yield BoxPoint(a, v), max(gap / size, infeasibility)


def _least(values: Array) -> float:
    """On a short array, twice as quick as `min`."""
    return float(values.item(values.argmin()))


def _start(box: BoxQP) -> tuple[Array, Array, float]:
    """Just below the middle of the box, or a natural distance from its only wall; and that typical distance."""
    width = box.upper - box.lower
    closed = np.isfinite(width)
    if closed.all():
        return box.lower + 0.4 * width, np.zeros(len(box.G)), float(0.4 * width.mean())
    curvature = box.curvatures().mean()
    pull = (np.abs(box.gain).mean() or 1.0) / curvature if curvature else 0.0
    reach = max(pull, np.abs(box.shift).max(initial=0), width[closed].max(initial=0) / 2) or 1.0
    inset = np.where(closed, 0.4 * width, reach)
    a = np.where(np.isfinite(box.lower), box.lower + inset, np.where(np.isfinite(box.upper), box.upper - inset, 0))
    return a, np.zeros(len(box.G)), float(reach)
