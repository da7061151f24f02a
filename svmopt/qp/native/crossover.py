"""From a point near the optimum to the optimum itself, with every bounded entry exactly on its bound."""

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.certificate import ROUNDING
from svmopt.qp.native.box import BoxPoint, BoxQP
from svmopt.qp.native.newton import NewtonSystem

# Weak enough that a few steps converge, and strong enough to pin down what the free entries leave undecided.
_PROXIMAL = 1e-8


def cross_over(box: BoxQP, start: BoxPoint, rounds: int = 8) -> BoxPoint | None:
    """Guess which entries are at a bound, solve for the others, and mend the guess. None if that fails."""
    a, v = start
    slopes = box.slopes(a, v)
    slope_size = np.abs(box.gain).max(initial=0) or np.abs(slopes).max(initial=0) or 1.0
    stiffness = slope_size / (np.abs(a).max(initial=0) or 1.0)
    target = a - slopes / stiffness
    at_lower, at_upper = target <= box.lower, target >= box.upper
    wrong_before = len(a)
    for _ in range(rounds):
        a = np.where(at_lower, box.lower, np.where(at_upper, box.upper, a))
        free = np.flatnonzero(~(at_lower | at_upper))
        a[free], v, settled = _solve_face(box.restricted(free, a), a[free], v, stiffness, np.abs(a).sum())
        slopes = box.slopes(a, v)
        noise = ROUNDING * (slope_size + np.abs(slopes).max(initial=0))
        released = ((at_lower & (slopes < -noise)) | (at_upper & (slopes > noise))) & (box.lower < box.upper)
        edge = ROUNDING * np.abs(a).max(initial=0)
        below, above = (a < box.lower + edge) & (a != box.lower), (a > box.upper - edge) & (a != box.upper)
        wrong = int(np.count_nonzero(released | below | above))
        if not wrong:
            return BoxPoint(a, v) if settled else None
        if wrong > wrong_before + 2:
            break
        wrong_before = wrong
        at_lower, at_upper = (at_lower & ~released) | below, (at_upper & ~released) | above
    return None


def _solve_face(face: BoxQP, a: Array, v: Array, stiffness: float, mass: float) -> tuple[Array, Array, bool]:
    """Proximal Newton steps towards the face's optimum with its bounds ignored, and whether they got there."""
    magnitudes, rank = np.abs(face.G), face.rank
    curvature = face.curvatures().max(initial=0)
    proximal = _PROXIMAL * (min(stiffness, curvature) or stiffness)
    row_sizes = magnitudes.max(axis=1, initial=0)
    row_sizes[row_sizes == 0] = 1
    system = NewtonSystem(face, np.full(len(a), proximal), _PROXIMAL * row_sizes[rank:] ** 2 / stiffness)
    slope_terms = np.abs(face.gain) + np.abs(v) @ magnitudes
    if face.dense is not None:
        slope_terms += np.abs(face.dense) @ np.abs(a) + mass * curvature / 100
    slope_terms = np.maximum(slope_terms, stiffness * mass * 1e-9) + 1e-300
    balance_terms = row_sizes * mass + np.abs(face.shift) + np.abs(v) * (np.arange(len(v)) < rank) + 1e-300
    slopes, imbalance, error = face.slopes(a, v), face.imbalance(a, v), np.inf
    for _ in range(20):
        da, dv = system.solve(slopes, imbalance)
        a, v = a + da, v + dv
        slopes, imbalance, before = face.slopes(a, v), face.imbalance(a, v), error
        error = max(np.abs(slopes / slope_terms).max(initial=0), np.abs(imbalance / balance_terms).max(initial=0))
        if not 5e-16 < error < before / 2:
            break
    return a, v, bool(error <= ROUNDING)
