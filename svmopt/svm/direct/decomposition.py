"""Kernels and wide data: improve a few hundred lambdas at a time, with kernel tiles from BLAS."""

import os

import numpy as np

from svmopt.arrays import Array, row_blocks
from svmopt.svm import compiled
from svmopt.svm.direct.task import Task
from svmopt.svm.kernel_matrix import KernelMatrix
from svmopt.svm.threads import Map

WORKING_SET = 512
_PARTS = os.cpu_count() or 1


class RowCache:
    """The kernel matrix among the rows in play, of which it keeps what rows fit in `buffer`."""

    def __init__(self, matrix: KernelMatrix, buffer: Array, parallel_map: Map) -> None:
        self.matrix, self._map, size = matrix, parallel_map, matrix.left.shape[0]
        self._rows = buffer[: min(len(buffer) // size, size) * size].reshape(-1, size)
        self._slot, self._used = np.full(size, -1), 0

    def combination(self, rows: Array, weights: Array, will_recur: Array) -> Array:
        """weights @ K[rows]."""
        is_cached = self._slot[rows] >= 0
        slots, cached_weights = self._slot[rows[is_cached]], weights[is_cached]
        fresh = np.flatnonzero(~is_cached)
        fresh = fresh[np.argsort(~will_recur[fresh], kind="stable")]
        kept = min(int(will_recur[fresh].sum()), len(self._rows) - self._used)
        store = self._rows[self._used : self._used + kept]
        self._slot[rows[fresh[:kept]]] = self._used + np.arange(kept)
        self._used += kept
        left, fresh_weights, total = self.matrix.left[rows[fresh]], weights[fresh], np.zeros(len(self._slot))

        def fill(part: slice) -> None:
            for tile in row_blocks(part.stop - part.start, len(fresh), 1 << 16) if len(fresh) else ():
                columns = slice(part.start + tile.start, part.start + tile.stop)
                block = self.matrix.block(left, self.matrix.right[columns])
                total[columns], store[:, columns] = fresh_weights @ block, block[:kept]
            compiled.add_rows(total[part], self._rows, slots, cached_weights, part.start)

        parts = row_blocks(len(total), 1, max(1000, -(-len(total) // _PARTS)))
        list((self._map if len(total) * len(rows) > 2e5 else map)(fill, parts))
        return total


class Decomposition:
    """Maximises the dual in beta = lambda y. `residual` is its gradient, y - K beta."""

    def __init__(self, task: Task, matrix: KernelMatrix, parallel_map: Map) -> None:
        self._task, self._matrix, self._map = task, matrix, parallel_map
        self._lower, self._upper = np.minimum(task.y * task.caps, 0), np.maximum(task.y * task.caps, 0)
        self._buffer = np.empty(int(min(task.cache_bytes / 8, len(task.y) ** 2)) if len(task.y) > WORKING_SET else 0)
        self.beta, self.residual, self.steps = np.zeros(len(task.y)), task.y.copy(), 0
        self._whole = matrix.computed() if len(task.y) <= WORKING_SET else None
        if task.start is not None:
            self.beta = task.start * task.y
            self._catch_up(np.arange(len(task.y)), np.zeros(len(task.y)))

    @property
    def lambdas(self) -> Array:
        return np.abs(self.beta)

    @property
    def scores(self) -> Array:
        return self._task.y - self.residual

    def run(self, tolerance: float, budget: float) -> bool:
        """Until the KKT conditions hold to within `tolerance`. False if `budget` steps end first."""
        while self._violation() > tolerance:
            before = self.steps
            if self._whole is None:
                self._shrinking_pass(tolerance, budget)
            else:
                self._whole_pass(self._whole, tolerance, int(min(budget - self.steps, 200_000)))
            if self.steps == before or self.steps >= budget:
                return self._violation() <= tolerance
        return True

    def _extremes(self, rows: Array | slice) -> tuple[Array, Array]:
        """The residuals of the rows that can rise, and of those that can fall."""
        beta, residual = self.beta[rows], self.residual[rows]
        can_rise, can_fall = beta < self._upper[rows], beta > self._lower[rows]
        return np.where(can_rise, residual, -np.inf), np.where(can_fall, residual, np.inf)

    def _violation(self) -> float:
        rising, falling = self._extremes(slice(None))
        return float(rising.max() - falling.min())

    def _whole_pass(self, K: Array, tolerance: float, budget: int) -> None:
        """On a matrix held whole. Most steps go on the last digits, where only the rows near the margin matter."""
        self._task.progress(f"{self.steps:,} steps")
        if not self.steps:
            rough = tolerance if tolerance > 1e-4 else 0.1
            self.steps += compiled.pairwise_ascent(K, self.beta, self.residual, self._lower, self._upper, rough, budget)
            if self.steps:
                return
        rising, falling = self._extremes(slice(None))
        rows = np.flatnonzero((rising >= falling.min() - 0.1) | (falling <= rising.max() + 0.1))
        part, beta = K[rows], self.beta[rows]
        bounds = self._lower[rows], self._upper[rows]
        self.steps += compiled.pairwise_ascent(
            part.take(rows, 1), beta, self.residual[rows], *bounds, 0.9 * tolerance, budget
        )
        self.residual -= (beta - self.beta[rows]).dot(part)
        self.beta[rows] = beta

    def _shrinking_pass(self, tolerance: float, budget: float) -> None:
        """Rows that are firmly at a bound are set aside, and their residuals are brought up to date at the end."""
        active, parked = np.arange(len(self.beta)), []
        cache = RowCache(self._matrix, self._buffer, self._map)
        recent = np.zeros(0, int)
        while self.steps < budget:
            rising, falling = self._extremes(active)
            top, bottom = rising.max(), falling.min()
            if top - bottom <= tolerance:
                break
            self._task.progress(f"KKT violation {top - bottom:.1e}, {len(active):,} rows in play")
            in_play = (rising >= bottom) | (falling <= top)
            if in_play.mean() < 0.75 and len(active) > WORKING_SET:
                parked.append((active[~in_play], self.beta.copy()))
                active, recent = active[in_play], (np.cumsum(in_play) - 1)[recent[in_play[recent]]]
                cache = RowCache(self._matrix.take(active, active), self._buffer, self._map)
                continue
            chosen = _working_set(rising, falling, recent)
            rows = active[chosen]
            beta, lower, upper = self.beta[rows], self._lower[rows], self._upper[rows]
            local_tolerance = max(0.9 * tolerance, 0.1 * (top - bottom) * (len(chosen) < len(active)))
            K = cache.matrix.take(chosen, chosen).computed()
            steps = compiled.pairwise_ascent(
                K, beta, self.residual[rows], lower, upper, local_tolerance, 100 * len(rows)
            )
            self.steps += steps
            change, is_free = beta - self.beta[rows], (lower < beta) & (beta < upper)
            moved = np.flatnonzero(change)
            if not len(moved):
                break
            self.beta[rows] = beta
            self.residual[active] -= cache.combination(chosen[moved], change[moved], is_free[moved])
            recent = chosen[is_free & ~np.isin(chosen, recent, kind="table")][: WORKING_SET // 2]
        for rows, beta_then in parked:
            self._catch_up(rows, beta_then)

    def _catch_up(self, rows: Array, beta_then: Array) -> None:
        moved = np.flatnonzero(self.beta != beta_then)
        for block in row_blocks(len(rows), len(moved), 1 << 27) if len(moved) else ():
            self._task.progress("checking the rows that were set aside")
            self.residual[rows[block]] -= self._matrix.take(rows[block], moved).times(
                (self.beta - beta_then)[moved], self._map
            )


def _working_set(rising: Array, falling: Array, recent: Array) -> Array:
    """The worst violators on each side, and the last round's free rows, which stops them zigzagging."""
    if len(rising) <= WORKING_SET:
        return np.arange(len(rising))
    count = (WORKING_SET - len(recent)) // 2
    highest, lowest = np.argpartition(-rising, count)[:count], np.argpartition(falling, count)[:count]
    is_chosen = np.zeros(len(rising), bool)
    is_chosen[np.concatenate([recent, highest, lowest])] = True
    return np.flatnonzero(is_chosen)
