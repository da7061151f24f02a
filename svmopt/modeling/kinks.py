"""Tying each column p that stands for max(z, 0) to its z, so that abs, max and hinges stay linear."""

from dataclasses import replace

import numpy as np

from svmopt.arrays import Array
from svmopt.modeling.polynomial import NotQuadratic
from svmopt.qp.hessian import Hessian
from svmopt.qp.problem import QP
from svmopt.qp.sparse import Sparse, sum_by


class LooseMaximum(Exception):
    """Something gains from overstating a maximum of several expressions, so it must be written out in pairs."""


def tighten(qp: QP, kinks: Array) -> QP:
    """The QP's last rows say p - z >= 0, one for each of `kinks`.

    That is enough wherever nothing gains from a larger p. Elsewhere a binary variable must say which side of
    the kink z is on, and that takes bounds on z.
    """
    (height, width), hessian = qp.matrix.shape, qp.hessian
    first_tie = height - len(kinks)
    rows, columns, values = qp.matrix.triplets
    is_own = (rows >= first_tie) & (columns == kinks[np.maximum(rows - first_tie, 0)])
    helps_row = np.where(values > 0, np.isfinite(qp.row_lower[rows]), np.isfinite(qp.row_upper[rows])) & ~is_own
    tempted = qp.cost < 0
    tempted[columns[helps_row]] = True
    tempted[hessian.sparse.rows[hessian.sparse.rows != hessian.sparse.columns]] = True
    tempted[hessian.factor.columns] = True
    tempted |= False if hessian.dense is None else hessian.dense.any(axis=0)
    # Capping a kink by its z makes a larger z worth having, and so any kink inside that z.
    is_tie = rows >= first_tie
    while not tempted[inside := columns[is_tie][tempted[kinks][rows[is_tie] - first_tie]]].all():
        tempted[inside] = True
    loose = np.flatnonzero(tempted[kinks])
    if not len(loose):
        return qp
    if np.isinf(qp.lower[kinks[loose]]).any():
        raise LooseMaximum
    if not hessian.is_zero:
        raise NotQuadratic

    z = Sparse(rows[~is_own], columns[~is_own], -values[~is_own], qp.matrix.shape)
    least, most = (bound[loose] for bound in _ranges(qp, z.select(np.arange(height) >= first_tie), kinks))
    z, offset = z.select(np.isin(np.arange(height), first_tie + loose)), qp.row_lower[first_tie + loose]
    if not np.all(np.isfinite(least) & np.isfinite(most)):
        raise NotQuadratic

    # With b binary: p <= most b, and p <= z - least (1 - b).
    count, p = len(loose), kinks[loose]
    b, capped, tracking = (start + np.arange(count) for start in (width, height, height + count))
    pieces = [qp.matrix.triplets, (capped, p, 1.0), (capped, b, -most.clip(min=0))]
    pieces += [(tracking, p, 1.0), (tracking[z.rows], z.columns, -z.values), (tracking, b, -least.clip(max=0))]
    size = width + count
    return replace(
        qp,
        hessian=Hessian.zero(size),
        cost=np.pad(qp.cost, (0, count)),
        matrix=Sparse.summed(pieces, (height + 2 * count, size)),
        row_lower=np.pad(qp.row_lower, (0, 2 * count), constant_values=-np.inf),
        row_upper=np.concatenate([qp.row_upper, np.zeros(count), offset - least.clip(max=0)]),
        lower=np.pad(qp.lower, (0, count)),
        upper=np.pad(qp.upper, (0, count), constant_values=1),
        integer=np.pad(qp.integer, (0, count), constant_values=True),
    )


def _ranges(qp: QP, z: Sparse, kinks: Array) -> tuple[Array, Array]:
    """The least and the most that each z can be. One kink inside another gets its range on an earlier pass."""
    offset, upper = qp.row_lower[-len(kinks) :], qp.upper.copy()
    while True:
        ends = z.values * qp.lower[z.columns], z.values * upper[z.columns]
        least, most = (offset + sum_by(z.rows, pick(*ends), len(kinks)) for pick in (np.minimum, np.maximum))
        is_new = np.isfinite(most) & np.isinf(upper[kinks]) & np.isfinite(qp.lower[kinks])
        if not is_new.any():
            return least, most
        upper[kinks[is_new]] = most[is_new].clip(min=0)
