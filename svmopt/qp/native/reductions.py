"""The two ways that a QP becomes a BoxQP, read from its matrices alone, each beside its inverse."""

from functools import cached_property

import numpy as np

from svmopt.qp.native.box import BoxPoint, BoxQP
from svmopt.qp.problem import QP, Point, reduced_costs
from svmopt.qp.sparse import sum_by

_LARGEST_G = 60_000_000
_LARGEST_SYSTEM = 3000


class Direct:
    """The QP is the box problem, as an SVM's dual is. An inequality gets a variable for its activity."""

    def __init__(self, qp: QP) -> None:
        self._qp = qp
        self._ranged = np.flatnonzero(qp.row_lower != qp.row_upper)
        self._rank, self._size = qp.hessian.factor.shape[0], len(qp.cost)
        self.shape = (self._rank, qp.matrix.shape[0], self._size + len(self._ranged))
        self.applies = qp.hessian.is_diagonal_plus_factor or qp.hessian.dense is not None
        self.applies |= self._size <= _LARGEST_SYSTEM

    @cached_property
    def box(self) -> BoxQP:
        qp, ranged, rank, size = self._qp, self._ranged, self._rank, self._size
        extra = (0, len(ranged))
        G = np.zeros((rank + self.shape[1], self.shape[2]))
        G[:rank, :size], G[rank:, :size] = qp.hessian.factor.dense(), qp.matrix.dense()
        G[rank + ranged, size + np.arange(len(ranged))] = -1
        ridge = dense = None
        if not qp.hessian.is_diagonal_plus_factor:
            dense = np.pad(qp.hessian.unfactored_dense(), extra) if len(ranged) else qp.hessian.unfactored_dense()
        elif qp.hessian.sparse.values.size:
            ridge = np.pad(qp.hessian.sparse.diagonal(), extra)
        shift = np.concatenate([np.zeros(rank), np.where(qp.row_lower == qp.row_upper, qp.row_lower, 0)])
        lower = np.concatenate([qp.lower, qp.row_lower[ranged]])
        upper = np.concatenate([qp.upper, qp.row_upper[ranged]])
        return BoxQP(G, rank, shift, np.pad(-qp.cost, extra), lower, upper, ridge, dense)

    def convert(self, point: Point) -> BoxPoint:
        a = np.concatenate([point.x, (self._qp.matrix @ point.x)[self._ranged]])
        return BoxPoint(a, np.concatenate([point.projected, -point.duals]))

    def restore(self, point: BoxPoint) -> Point:
        duals, activity = -point.v[self._rank :], point.a[self._size :]
        inactive = (self._qp.row_lower[self._ranged] < activity) & (activity < self._qp.row_upper[self._ranged])
        duals[self._ranged[inactive]] = 0
        return Point(point.a[: self._size], duals, point.v[: self._rank])


class ThroughDual:
    """The QP's dual is the box problem, as with an SVM's primal: the boxed variables are the rows' duals.

    A variable that appears in one row only is that row's slack. Its price caps the row's dual, or its
    curvature adds a ridge. The other variables are v, and their bounds count as further rows.
    """

    def __init__(self, qp: QP) -> None:
        self._qp = qp
        self._curvature = qp.hessian.sparse.diagonal()
        self._equality = qp.row_lower == qp.row_upper
        self._sign = np.where(np.isfinite(qp.row_lower), 1.0, -1.0)
        self._find_slacks()
        core = np.ones(len(qp.cost), bool)
        core[self._slacks] = False
        curved = self._curvature > 0
        self._core = np.concatenate([np.flatnonzero(core & curved), np.flatnonzero(core & ~curved)])
        self._scale = np.sqrt(np.where(curved, self._curvature, 1))[self._core]
        self._floors = np.flatnonzero(np.isfinite(qp.lower[self._core]))
        self._ceilings = np.flatnonzero(np.isfinite(qp.upper[self._core]))
        self._rank, self._rows = int(np.sum(core & curved)), qp.matrix.shape[0]
        entries = self._rows + len(self._floors) + len(self._ceilings)
        self.shape = (self._rank, len(self._core) - self._rank, entries)
        one_sided = self._equality | np.isinf(qp.row_lower) | np.isinf(qp.row_upper)
        self.applies = qp.hessian.is_diagonal and bool(one_sided.all()) and self._rows > 0

    def _find_slacks(self) -> None:
        qp = self._qp
        alone = (qp.matrix.T.row_counts() == 1)[qp.matrix.columns]
        rows, columns, values = (part[alone] for part in qp.matrix.triplets)
        # Turn each candidate so that raising it relaxes its row.
        values = values * self._sign[rows]
        turn = np.sign(values)
        floor = np.where(turn > 0, qp.lower[columns], -qp.upper[columns])
        ceiling = np.where(turn > 0, qp.upper[columns], -qp.lower[columns])
        price, curvature = turn * qp.cost[columns], self._curvature[columns]
        priced = (curvature == 0) & np.isfinite(floor) & (price > 0)
        rests_at = -price / np.where(curvature > 0, curvature, 1)
        floor_is_idle = np.isinf(floor) | ((floor <= rests_at) & ~self._equality[rows])
        usable = np.flatnonzero(np.isinf(ceiling) & (priced | ((curvature > 0) & floor_is_idle)))
        usable = usable[np.argsort(np.isinf(floor[usable]), kind="stable")]
        chosen = usable[np.unique(rows[usable], return_index=True)[1]]
        self._slack_rows, self._slacks, self._slack_values = rows[chosen], columns[chosen], values[chosen]
        self._slack_floors, self._priced = (turn * floor)[chosen], priced[chosen]

    @cached_property
    def box(self) -> BoxQP:
        qp, core, rows, entries = self._qp, self._core, self._rows, self.shape[2]
        position = np.full(len(qp.cost), len(core))
        position[core] = np.arange(len(core))
        G = np.zeros((len(core) + 1, entries))
        G[position[qp.matrix.columns], qp.matrix.rows] = qp.matrix.values * self._sign[qp.matrix.rows]
        sides = np.repeat([1, -1], [len(self._floors), len(self._ceilings)])
        G[np.concatenate([self._floors, self._ceilings]), np.arange(rows, entries)] = sides
        needed = np.where(self._sign > 0, qp.row_lower, -qp.row_upper)
        gain = np.concatenate([needed, qp.lower[core[self._floors]], -qp.upper[core[self._ceilings]]])
        lower, upper = np.zeros(entries), np.full(entries, np.inf)
        lower[:rows][self._equality] = -np.inf

        slacks, values, priced = self._slacks, self._slack_values, self._priced
        curvature = np.where(priced, np.inf, self._curvature[slacks])
        gain[self._slack_rows] -= values * np.where(priced, self._slack_floors, -qp.cost[slacks] / curvature)
        upper[self._slack_rows[priced]] = (qp.cost[slacks] / values)[priced]
        ridge = None if priced.all() else sum_by(self._slack_rows, values**2 / curvature, entries)
        G = G[:-1] / self._scale[:, None]
        return BoxQP(G, self._rank, qp.cost[core] / self._scale, gain, lower, upper, ridge)

    def convert(self, point: Point) -> BoxPoint:
        slopes = reduced_costs(self._qp, point)[self._core]
        a = [point.duals * self._sign, slopes[self._floors].clip(min=0), (-slopes[self._ceilings]).clip(min=0)]
        return BoxPoint(np.concatenate(a), point.x[self._core] * self._scale)

    def restore(self, point: BoxPoint) -> Point:
        qp, core, rows, (a, v) = self._qp, self._core, self._slack_rows, point
        x = np.zeros(len(qp.cost))
        x[core] = v / self._scale
        floors, ceilings = np.split(a[self._rows :], [len(self._floors)])
        for pressed, bound in ((self._floors[floors > 0], qp.lower), (self._ceilings[ceilings > 0], qp.upper)):
            x[core[pressed]] = bound[core[pressed]]

        # A row that misses its bound by rounding error alone leaves its priced slack exactly on the floor.
        values, slacks = self._slack_values, self._slacks
        shortfall, terms = -self.box.slopes(a, v)[rows], (np.abs(v) @ np.abs(self.box.G))[rows]
        shortfall[shortfall <= np.where(a[rows] < self.box.upper[rows], 5e-13, 1e-15) * terms] = 0
        curvature = np.where(self._priced, 1, self._curvature[slacks])
        balanced = (values * a[rows] - qp.cost[slacks]) / curvature
        x[slacks] = np.where(self._priced, self._slack_floors + shortfall / values, balanced)
        return Point(x, a[: self._rows] * self._sign, np.zeros(qp.hessian.factor.shape[0]))


Reduction = Direct | ThroughDual


def system_size(reduction: Reduction) -> int:
    rank, equalities, entries = reduction.shape
    return min(rank, entries) + equalities


def reduce(qp: QP) -> Reduction | None:
    """The reduction with the smaller Newton system, or None when neither is small enough to be dense."""
    forms: list[Reduction] = [Direct(qp), ThroughDual(qp)]
    suitable = [
        form
        for form in forms
        if form.applies and system_size(form) <= _LARGEST_SYSTEM and sum(form.shape[:2]) * form.shape[2] <= _LARGEST_G
    ]
    # Direct takes any QP, so where the two are near in size it is the one that ignores the structure.
    return min(suitable, key=lambda form: system_size(form) * (3 if form is forms[0] else 1), default=None)
