"""Upper and lower bounds on the optimum from an SGD epoch. Their difference is its certificate."""

import numpy as np

from svmopt.arrays import Array
from svmopt.svm.objective import balanced, dual_objective, relative_gap, stretched_objective
from svmopt.svm.recovery import optimal_intercepts
from svmopt.svm.sgd_convergent import Epoch, inverse_root, regularized


class Bounds:
    """The best primal point and the best dual point seen so far."""

    def __init__(self, Z: Array, nu: float) -> None:
        self._Z, self._y, self._nu = Z, Z[:, -1].copy(), nu
        self.upper, self.v = np.inf, np.zeros(Z.shape[1])
        self.lower, self.lambdas = 0.0, np.zeros(len(Z))

    @property
    def gap(self) -> float:
        return relative_gap(self.upper, self.lower)

    def tighten(self, epoch: Epoch) -> None:
        v, y = epoch.at.v, self._y
        self._try_primal(v[:-1], y * epoch.at.margins - v[-1])
        lambdas = balanced(self._corrected(epoch), y)
        w = (lambdas @ self._Z)[:-1]
        if (lower := dual_objective(lambdas, w @ w)) > self.lower:
            self.lower, self.lambdas = lower, lambdas

    def _try_primal(self, w: Array, scores: Array) -> None:
        y = self._y
        separation = scores[y > 0].min() - scores[y < 0].max()
        for stretch in (1.0, 2 * (1 + 1e-9) / separation) if separation > 1e-3 else (1.0,):
            gamma = sum(optimal_intercepts(stretch * scores, y, self._nu)) / 2
            upper, hair = stretched_objective(stretch**2 * (w @ w), y * (stretch * scores + gamma), self._nu)
            if upper < self.upper:
                self.upper, self.v = upper, hair * np.append(stretch * w, gamma)

    def _corrected(self, epoch: Epoch) -> Array:
        """Least squares on the free lambdas, so that they add up to nearly the current w.

        Without it, a small error in lambda times a large feature swamps the dual objective.
        """
        lambdas, residual = epoch.at.lambdas.copy(), epoch.at.gradient
        for _ in range(4):
            free = np.flatnonzero((lambdas > 0) & (lambdas < self._nu))
            if not len(free):
                break
            rows = self._Z[free]
            root = inverse_root(rows, np.full(len(free), epoch.sigma))
            shift = root @ (residual @ root)
            wanted = lambdas[free] + epoch.sigma * (rows @ shift)
            reached = wanted.clip(0, self._nu)
            residual = residual - regularized(shift) - (reached - lambdas[free]) @ rows
            lambdas[free] = reached
            if len(free) > 20 * len(shift) ** 2:
                break
        return lambdas
