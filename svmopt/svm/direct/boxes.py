"""The SVM's dual as a BoxQP, for the same solver that model files reach."""

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.native.box import BoxPoint, BoxQP
from svmopt.qp.native.solve import solve_box
from svmopt.qp.problem import Settings
from svmopt.svm.threads import one_core


def solve_rows(A: Array, y: Array, caps: Array, rough_gap: float = 0) -> tuple[BoxPoint, int]:
    """The linear SVM on these rows: lambda, (w, gamma), and the iterations that it took."""
    m, n = A.shape
    G = np.empty((n + 1, m))
    np.multiply(A.T, y, out=G[:n])
    G[n] = y
    with one_core(2e5 < m * n * n < 2e7):
        return _solved(BoxQP(G, n, np.zeros(n + 1), np.ones(m), np.zeros(m), caps), rough_gap)


def solve_matrix(K: Array, y: Array, caps: Array) -> tuple[BoxPoint, int]:
    m = len(y)
    return _solved(BoxQP(y[None], 0, np.zeros(1), np.ones(m), np.zeros(m), caps, dense=K * y * y[:, None]), 0)


def _solved(box: BoxQP, rough_gap: float) -> tuple[BoxPoint, int]:
    _, point, iterations = solve_box(box, Settings(), rough_gap=rough_gap)
    a, v = point or (box.lower, np.zeros(len(box.G)))
    return BoxPoint(a.clip(box.lower, box.upper), v), iterations
