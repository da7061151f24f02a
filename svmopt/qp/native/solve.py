"""The native method: interior points until the crossover can take over."""

from itertools import islice
from math import isqrt
from typing import NamedTuple

import numpy as np

from svmopt.qp.native.box import BoxPoint, BoxQP, Conditioned
from svmopt.qp.native.crossover import cross_over
from svmopt.qp.native.interior import interior_points
from svmopt.qp.problem import Settings, Status

_CROSSOVER_GAP = 5e-5


class BoxResult(NamedTuple):
    status: Status
    point: BoxPoint | None
    iterations: int


def solve_box(box: BoxQP, settings: Settings, max_iterations: int | None = None, rough_gap: float = 0) -> BoxResult:
    """The exact optimum or, if `rough_gap` is given, the first interior point that is that near it."""
    if max_iterations is None:
        # On separable data at a large nu, the count grows nearly as the square root of the size.
        max_iterations = 200 + 2 * isqrt(len(box.gain))
    conditioned = Conditioned(box)
    best, least_gap, status, iterations, stalled = None, np.inf, Status.LIMIT, 0, 0
    # A few very wide entries swell the objective, and make the relative gap look better than the rest deserve.
    widths = box.upper - box.lower
    near = _CROSSOVER_GAP * (
        max(1e-4, widths.min() * len(widths) / total) if 0 < (total := widths.sum()) < np.inf else 1
    )
    with np.errstate(all="ignore"):
        try:
            for point, gap in islice(interior_points(conditioned.box), max_iterations):
                iterations += 1
                if not settings.seconds_left:
                    break
                exact = point if gap <= rough_gap else None
                if exact is None and gap <= near:
                    exact = cross_over(conditioned.box, point)
                if exact is not None:
                    return BoxResult(Status.OPTIMAL, conditioned.restore(exact), iterations)
                stalled = 0 if gap < 0.9 * least_gap or gap > near else stalled + 1
                if gap < least_gap and least_gap > 1e-13:
                    best = point
                least_gap = min(gap, least_gap)
                if stalled > 5 or not gap > 1e-19:
                    status = Status.UNCERTIFIED
                    break
        except np.linalg.LinAlgError:
            status = Status.UNCERTIFIED
    return BoxResult(status, None if best is None else conditioned.restore(best), iterations)


def polish_box(box: BoxQP, start: BoxPoint, rounds: int = 8) -> BoxPoint | None:
    conditioned = Conditioned(box)
    with np.errstate(all="ignore"):
        try:
            exact = cross_over(conditioned.box, conditioned.convert(start), rounds)
        except np.linalg.LinAlgError:
            return None
    return None if exact is None else conditioned.restore(exact)
