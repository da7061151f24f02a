"""What every way of training returns."""

from dataclasses import dataclass, field
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np

from svmopt.arrays import Array
from svmopt.qp.problem import Status
from svmopt.svm.classifier import Classifier, Score
from svmopt.svm.dataset import Dataset
from svmopt.svm.tabular import Tabular


class Step(NamedTuple):
    """One line of SGD's history. The objective and the gap are those of the QPs."""

    epoch: float
    seconds: float
    objective: float
    gap: float
    step_size: float


class MarginCounts(NamedTuple):
    off: int
    on: int
    inside: int


@dataclass(frozen=True, eq=False)
class Fit(Tabular):
    """`classifier` is None when there is no answer. `gap` is the certified relative duality gap."""

    method: str
    solver: str
    status: Status
    data: Dataset = field(repr=False)
    classifier: Classifier | None = None
    objective: float = nan
    gap: float = nan
    iterations: int = 0
    seconds: float = 0.0
    lambdas: Array | None = field(default=None, repr=False)
    gamma_rule: str = ""
    message: str = ""
    history: tuple[Step, ...] = field(default=(), repr=False)
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    known_decision: Array | None = field(default=None, repr=False)

    @property
    def w(self) -> Array | None:
        return None if self.classifier is None else self.classifier.w

    @property
    def gamma(self) -> float | None:
        return None if self.classifier is None else self.classifier.gamma

    @cached_property
    def decision(self) -> Array:
        """The training rows' decision values."""
        if self.classifier is None:
            raise ValueError(f"there is no classifier, since the status is {self.status}")
        return self.classifier.decision(self.data.A) if self.known_decision is None else self.known_decision

    @property
    def slacks(self) -> Array:
        shortfall = 1 - self.data.y * self.decision
        return np.where(shortfall > 1e-9, shortfall, 0)

    @property
    def margin_counts(self) -> MarginCounts:
        margins = self.data.y * self.decision
        off, inside = int(np.sum(margins > 1 + 1e-6)), int(np.sum(margins < 1 - 1e-6))
        return MarginCounts(off, len(margins) - off - inside, inside)

    @cached_property
    def train(self) -> Score | None:
        return Score(self.data.y, self.classifier.labels_of(self.decision)) if self.classifier else None

    @cached_property
    def test(self) -> Score | None:
        if self.classifier is None or self.data.y_test is None:
            return None
        return Score(self.data.y_test, self.classifier.predict(self.data.A_test))

    def summary(self) -> dict[str, Any]:
        """The figures of one line of a table."""
        return {
            "method": self.method,
            "solver": self.solver,
            "status": str(self.status),
            "objective": self.objective,
            "gap": self.gap,
            "iterations": self.iterations,
            "seconds": self.seconds,
            "train accuracy": self.train.accuracy if self.train else nan,
            "test accuracy": self.test.accuracy if self.test else nan,
        }

    def records(self) -> list[dict[str, Any]]:
        return [self.summary()]
