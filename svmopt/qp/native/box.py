"""The shape that both SVM forms reduce to: a box, a few equalities, and a low-rank or dense Hessian."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svmopt.arrays import Array


class BoxPoint(NamedTuple):
    """The boxed variables `a`, and v = (w, multipliers of the equalities)."""

    a: Array
    v: Array


@dataclass(frozen=True)
class BoxQP:
    """minimise |w|^2/2 + a.(dense + diag(ridge))a/2 - gain.a over lower <= a <= upper, where

        G a - shift = (w, 0)

    The first `rank` rows of G define w, and the others are equalities. In an SVM's dual, `a` is lambda, the
    columns of G are y[i] (A[i], 1), and v is (w, gamma). w is an unknown of its own, never computed from `a`,
    because in large units that sum cancels to noise.
    """

    G: Array
    rank: int
    shift: Array
    gain: Array
    lower: Array
    upper: Array
    ridge: Array | None = None
    dense: Array | None = None

    def slopes(self, a: Array, v: Array) -> Array:
        """The gradient in `a`; for an SVM, each row's margin less one."""
        slopes = v.dot(self.G) - self.gain
        if self.ridge is not None:
            slopes += self.ridge * a
        if self.dense is not None:
            slopes += self.dense @ a
        return slopes

    def imbalance(self, a: Array, v: Array) -> Array:
        residual = self.G.dot(a) - self.shift
        residual[: self.rank] -= v[: self.rank]
        return residual

    def curvatures(self) -> Array:
        """The Hessian's diagonal."""
        total = np.einsum("km,km->m", self.G[: self.rank], self.G[: self.rank])
        total += 0 if self.ridge is None else self.ridge
        return total if self.dense is None else total + self.dense.diagonal()

    def restricted(self, free: Array, a: Array) -> "BoxQP":
        """The problem in the `free` entries (given by position), with the others held at their values."""
        held = a.copy()
        held[free] = 0
        gain, dense = self.gain[free], None
        if self.dense is not None:
            rows = self.dense[free]
            gain, dense = gain - rows @ held, rows[:, free]
        ridge = None if self.ridge is None else self.ridge[free]
        shift = self.shift - self.G @ held
        return BoxQP(self.G[:, free], self.rank, shift, gain, self.lower[free], self.upper[free], ridge, dense)


class Conditioned:
    """The same problem with the features centred and, if they outnumber the rows, rotated into fewer."""

    def __init__(self, box: BoxQP) -> None:
        rank = box.rank
        features, equalities = box.G[:rank], box.G[rank:]
        G, self._centre = box.G, np.zeros((rank, len(equalities)))
        if len(equalities) == 1 and equalities.any():
            self._centre = features @ equalities.T / (equalities[0] @ equalities[0])
            G = np.concatenate([-self._centre, [[0]]]) * equalities
            G += box.G
        shift = np.concatenate([box.shift[:rank] - self._centre @ box.shift[rank:], box.shift[rank:]])
        self._basis, self._rest = None, np.zeros(rank)
        if rank > G.shape[1]:
            # With the largest features first, Householder's method keeps the digits of the small ones.
            order = np.argsort(-np.abs(G[:rank]).max(axis=1))
            basis, narrow = np.linalg.qr(G[order])
            self._basis = basis[np.argsort(order)]
            inside = shift[:rank] @ self._basis
            self._rest = self._basis @ inside - shift[:rank]
            G, shift, rank = np.vstack([narrow, equalities]), np.concatenate([inside, shift[rank:]]), len(narrow)
        self.box = replace(box, G=G, rank=rank, shift=shift)

    def convert(self, point: BoxPoint) -> BoxPoint:
        w, multipliers = point.v[: len(self._rest)], point.v[len(self._rest) :]
        rotated = w if self._basis is None else w @ self._basis
        return BoxPoint(point.a, np.concatenate([rotated, multipliers + w @ self._centre]))

    def restore(self, point: BoxPoint) -> BoxPoint:
        w, multipliers = point.v[: self.box.rank], point.v[self.box.rank :]
        w = w if self._basis is None else self._basis @ w + self._rest
        return BoxPoint(point.a, np.concatenate([w, multipliers - w @ self._centre]))
