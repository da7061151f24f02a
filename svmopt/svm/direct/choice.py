"""Which method suits the data's shape, and what takes over when it stalls."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

import numpy as np

from svmopt import limits
from svmopt.qp.hessian import low_rank_factor
from svmopt.svm.dataset import dense, is_sparse
from svmopt.svm.direct.boxes import solve_matrix, solve_rows
from svmopt.svm.direct.tall import near_count, train_tall
from svmopt.svm.direct.task import Task, Trained
from svmopt.svm.kernel_matrix import KernelMatrix
from svmopt.svm.kernels import Kernel
from svmopt.svm.threads import all_cores

_LARGEST_FACTORIZATION = 5000
# A kernel fit of fewer rows is over before a second thread could help it.
SMALL_ROWS = 1500


def train_task(
    task: Task, kernel: Kernel, violation: float | None = None, max_steps: float = inf
) -> tuple[str, Trained]:
    """The first answer within `task.gap`, or else the best, and the name of its method.

    With a kernel, a `violation` stops the fit as LIBSVM's tolerance would, whatever the gap is by then.
    """
    attempts = []
    methods = _linear(task) if kernel.is_linear else _with_kernel(task, kernel, violation, max_steps)
    for method, trained in methods:
        attempts.append((method, trained))
        if trained.gap <= task.gap or trained.meets_tolerance:
            break
    return min(attempts, key=lambda attempt: attempt[1].gap)


def _linear(task: Task) -> Iterator[tuple[str, Trained]]:
    m, n = task.A.shape
    can_factorize = min(m, n) <= _LARGEST_FACTORIZATION and m * n <= limits.TABLE_ENTRIES
    if is_sparse(task.A) and not (can_factorize and (n <= 200 or task.A.nnz > m * n / 5)):
        from svmopt.svm.direct.coordinates import train_sparse

        yield "coordinates", train_sparse(task, rounds=100 if can_factorize else 5000)
        if not can_factorize:
            return
    task = replace(task, A=dense(task.A))
    if min(m, n) > _LARGEST_FACTORIZATION:
        yield "decomposition", _decompose(task, Kernel().among(task.A - task.A.mean(axis=0)), None, 2000 * m, True)
        return
    if 100 <= m <= min(8 * n, _LARGEST_FACTORIZATION):
        yield "decomposition", _decompose(task, Kernel("precomputed").among(task.A @ task.A.T), None, 20 * m, True)
    if m > 4 * near_count(task):
        yield "native", train_tall(task)
    (lambdas, v), iterations = solve_rows(task.A, task.y, task.caps)
    yield "native", task.judge_linear(lambdas, v[:-1], iterations)


def _with_kernel(
    task: Task, kernel: Kernel, violation: float | None, max_steps: float
) -> Iterator[tuple[str, Trained]]:
    m = len(task.y)
    # On a badly conditioned kernel SMO crawls. It gets about the time that factorizations would take.
    budget = 100 * m + m**3 / 2000 if m <= _LARGEST_FACTORIZATION else 10_000 * m
    yield "decomposition", _decompose(task, kernel.among(task.A), violation, min(budget, max_steps), False)
    if m > _LARGEST_FACTORIZATION or max_steps <= budget:
        return
    task.progress("changing to the interior-point method")
    K = kernel.among(task.A).computed()
    if (factor := low_rank_factor(K)) is not None:
        (lambdas, _), iterations = solve_rows(factor.T, task.y, task.caps)
    else:
        (lambdas, _), iterations = solve_matrix(K, task.y, task.caps)
    yield "native", task.judge_kernel(lambdas, K @ (lambdas * task.y), iterations)


def _decompose(task: Task, matrix: KernelMatrix, violation: float | None, budget: float, is_linear: bool) -> Trained:
    from svmopt.svm.direct.decomposition import Decomposition

    with all_cores(len(task.y) > SMALL_ROWS) as parallel_map:
        state = Decomposition(task, matrix, parallel_map)
        tolerance = violation or min(1e-3, task.gap / 3)
        while True:
            converged = state.run(tolerance, budget)
            if is_linear:
                trained = task.judge_linear(state.lambdas, None, state.steps)
            else:
                trained = task.judge_kernel(state.lambdas, state.scores, state.steps)
            if violation or not converged or trained.gap <= task.gap or tolerance < 1e-13:
                return trained._replace(meets_tolerance=bool(converged and violation))
            tolerance *= float(np.clip(task.gap / trained.gap / 2, 1e-3, 0.5))
