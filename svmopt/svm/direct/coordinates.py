"""Sparse rows with many features: dual coordinate ascent, whose steps cost only a row's nonzeros.

The equality sum(lambda y) = 0 is kept by the method of multipliers, whose multiplier is gamma.
"""

import numpy as np

from svmopt.svm import compiled
from svmopt.svm.direct.task import Task, Trained

_PASSES_A_ROUND = 10


def train_sparse(task: Task, rounds: int) -> Trained:
    A, y, caps = task.A, task.y, task.caps
    rows, curvatures = (A.indptr, A.indices, A.data), np.asarray(A.multiply(A).sum(axis=1)).ravel()
    stiffness = 0.03 * float(curvatures.mean()) or 1.0
    lambdas = np.zeros(len(y)) if task.start is None else task.start.copy()
    v = np.append(A.T @ (lambdas * y), 0.0)
    random, in_play = np.random.default_rng(0), np.arange(len(y))
    for number in range(1, rounds + 1):
        for _ in range(_PASSES_A_ROUND):
            compiled.coordinate_pass(rows, random.permutation(in_play), y, caps, curvatures, lambdas, v, stiffness)
            v[-1] += stiffness * (lambdas @ y)
        trained = task.judge_linear(lambdas, None, number * _PASSES_A_ROUND)
        if trained.gap <= task.gap:
            break
        task.progress(f"gap {trained.gap:.1e}")
        slopes = y * (trained.scores + v[-1]) - 1
        is_held = np.where(slopes > 0, lambdas == 0, lambdas == caps)
        in_play = np.flatnonzero(~is_held | (np.abs(slopes) <= np.abs(slopes[~is_held]).max(initial=0)))
    return trained
