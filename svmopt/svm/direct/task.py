"""What a direct method is asked, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from svmopt.arrays import Array
from svmopt.svm.objective import balanced, dual_objective, relative_gap, stretched_objective, weights_of
from svmopt.svm.recovery import SUPPORT_TOLERANCE, Intercept, recover_intercept

Progress = Callable[[str], object]


class Trained(NamedTuple):
    """`scores` are the training rows' decision values without gamma."""

    lambdas: Array
    w: Array | None
    scores: Array
    intercept: Intercept
    objective: float
    gap: float
    iterations: int
    meets_tolerance: bool = False


@dataclass(frozen=True)
class Task:
    """`caps` is each row's nu. `progress` is called often, so it is also where a long fit can be stopped."""

    A: Any
    y: Array
    caps: Array
    gap: float
    progress: Progress
    cache_bytes: float
    start: Array | None = None
    start_w: Array | None = None

    def judge_linear(self, lambdas: Array, w: Array | None, iterations: int) -> Trained:
        feasible = balanced(lambdas, self.y)
        own_w = weights_of(self.A, feasible * self.y)
        w, lower = own_w if w is None else w, dual_objective(feasible, float(own_w @ own_w))
        return self._judge(lambdas, w, np.asarray(self.A @ w), float(w @ w), lower, iterations)

    def judge_kernel(self, lambdas: Array, scores: Array, iterations: int) -> Trained:
        squared_norm = (lambdas * self.y) @ scores
        lower = dual_objective(balanced(lambdas, self.y), squared_norm)
        return self._judge(lambdas, None, scores, squared_norm, lower, iterations)

    def _judge(
        self, lambdas: Array, w: Array | None, scores: Array, squared_norm: float, lower: float, iterations: int
    ) -> Trained:
        intercept = recover_intercept(scores, self.y, lambdas, self.caps, SUPPORT_TOLERANCE)
        upper, stretch = stretched_objective(squared_norm, self.y * (scores + intercept.gamma), self.caps)
        if w is not None:
            w, scores, intercept = stretch * w, stretch * scores, intercept._replace(gamma=stretch * intercept.gamma)
        return Trained(lambdas, w, scores, intercept, upper, relative_gap(upper, lower), iterations)
