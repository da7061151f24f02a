"""Running a student's AMPL script, and judging each solve and what is computed after it."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from svmopt.ampl import commands as cmd
from svmopt.ampl import syntax as ast
from svmopt.ampl.build import Built
from svmopt.ampl.members import Cross
from svmopt.ampl.params import Param
from svmopt.ampl.scope import Scope
from svmopt.ampl.session import Session, run_script
from svmopt.arrays import Array
from svmopt.checking.aftermath import Aftermath
from svmopt.checking.findings import VERDICTS, Finding, broken, different, verdict_of, wrong
from svmopt.checking.judge import ZERO_ONE_LABELS, judge
from svmopt.dat.source import Source
from svmopt.errors import InputError
from svmopt.modeling.solve import SolvedModel
from svmopt.svm.ampl_model import has_label_first
from svmopt.svm.ampl_roles import find_roles
from svmopt.svm.dataset import Dataset
from svmopt.svm.kernels import Kernel
from svmopt.svm.names import is_test_name

_NUMBER = re.compile(r"\d+\.\d+|\d+(?= ?%)")
_MOST_NUMBERS = 100_000


class _Numbers(io.StringIO):
    """Keeps the numbers that are printed, and nothing else."""

    seen: set[float]

    def write(self, text: str) -> int:
        if len(self.seen) < _MOST_NUMBERS and len(text) < 2000:
            self.seen.update(map(float, _NUMBER.findall(text)))
        return len(text)


class WatchedSession(Session):
    def __init__(self, folder: Path, scratch: Path) -> None:
        self._numbers = _Numbers()
        self._numbers.seen = set()
        super().__init__(self._numbers, folder, scratch)
        self.findings: list[Finding] = []
        self.solver.on_solve = self._judge
        self._aftermath: Aftermath | None = None
        self._touched: set[str] = set()
        self._per_row: set[str] = set()
        self._features: Any = None

    def _execute(self, command: cmd.Command, scope: Scope) -> None:
        words = [getattr(item, "value", "") for item in getattr(command, "items", [])]
        if isinstance(command, cmd.Simple) and (command.verb == "solve" or (command.verb == "reset" and not words)):
            self.conclude()
        elif not scope.bindings or isinstance(command, cmd.Let):
            self._watch(command)
        super()._execute(command, scope)

    def _declare(self, command: cmd.Declare) -> None:
        super()._declare(command)
        if definition := command.declaration.definition:
            self._touched.add(command.declaration.name)
            self._watch(definition)

    def _watch(self, root: ast.Node) -> None:
        for node in root.walk():
            if isinstance(node, cmd.Let):
                self._touched.add(node.target.name)
            elif (
                isinstance(node, ast.Comparison)
                and self._aftermath
                and any(getattr(side, "name", "") in self._per_row for side in node.operands)
            ):
                self._aftermath.compares_rows = True

    def _judge(self, built: Built, solved: SolvedModel) -> None:
        roles = find_roles(self.model)
        self._features = table = roles.features or roles.kernel
        if table is None or (A := _values(table)) is None:
            self.findings.append(
                different("It solves a model in which no table of features or kernel values can be found.")
            )
            return
        if roles.labels is None:
            column = 0 if has_label_first(self.model, roles) else -1
            A, labels = np.delete(A, column, axis=1), A[:, column]
        else:
            A, labels = A.T if roles.is_transposed else A, roles.labels.table.get()
        classes = sorted(set(labels.tolist()))
        if classes != [-1, 1]:
            many = f"The labels take {len(classes)} values, and must be -1 and +1."
            self.findings.append(wrong(ZERO_ONE_LABELS.format(*classes) if len(classes) == 2 else many))
            return
        nu, kernel = (
            float(roles.penalty.table.get()[0]) if roles.penalty else 1.0,
            None if roles.features else Kernel("precomputed"),
        )
        judgements = [judge(built.pyomo, solved, Dataset(rows, labels, nu), kernel) for rows in _readings(A, labels)]
        judgement = min(judgements, key=lambda one: VERDICTS.index(verdict_of(one.findings)))
        self.findings += judgement.findings
        if judgement.reference:
            self._aftermath = Aftermath(judgement.reference, judgement.lambdas)
            self._per_row = {variable.name for variable in built.offsets if variable.domain.get().size == len(A)}
        self._touched, self._numbers.seen = set(), set()

    def conclude(self) -> None:
        """Judge what has been computed since the last solve."""
        aftermath, self._aftermath = self._aftermath, None
        if aftermath is None:
            return
        data, aftermath.printed = aftermath.reference.data, self._numbers.seen
        for name, entity in self.model.entities.items():
            arity = entity.declaration.arity
            if name in self._touched and arity < 2 and (values := _values(entity)) is not None:
                aftermath.computed[name] = values
            elif (
                arity == 2
                and (is_test_name(name) or entity is self._features)
                and (values := _values(entity)) is not None
            ):
                is_new = entity is not self._features or not np.array_equal(values[:, : data.n], data.A)
                aftermath.other_tables += [values] * (is_new and values.shape[1] == data.n)
        for table in aftermath.other_tables[:1]:
            labels = (
                _values(entity)
                for name, entity in self.model.entities.items()
                if name[0] in "yY" and is_test_name(name)
            )
            if (
                y := next(
                    (y for y in labels if y is not None and len(y) == len(table) and np.all(np.abs(y) == 1)), None
                )
            ) is not None:
                aftermath.reference = replace(aftermath.reference, data=replace(data, A_test=table, y_test=y))
        self.findings += aftermath.findings()


def _readings(A: Array, labels: Array) -> Iterator[Array]:
    """The features may be the whole table, or leave out a first or last column that is only the labels again."""
    for column in (0, -1):
        if A.shape[1] > 1 and len(set(A[:, column].tolist())) == 2 == len(
            set(zip(A[:, column].tolist(), labels.tolist()))
        ):
            yield np.delete(A, column, axis=1)
    yield A


def _values(entity: Any) -> Array | None:
    """Its values in the shape of its index sets, without any rows that were never given; None if it has none."""
    with suppress(InputError, AttributeError, ValueError):
        domain, values = entity.domain.get(), (entity.table if isinstance(entity, Param) else entity.current).get()
        values = np.array(values, float).reshape(domain.shape if isinstance(domain, Cross) and domain.arity else -1)
        values = values[~np.isnan(values.reshape(len(values), -1)).all(axis=1)]
        if values.size and np.isfinite(values).all():
            return values
    return None


def check_script(path: Path, scratch: Path) -> list[Finding]:
    session = WatchedSession(path.parent, scratch)
    failure = []
    with np.errstate(all="ignore"):
        try:
            run_script([Source.of_file(path)], session)
        except InputError as error:
            failure = [broken(str(error))]
        session.conclude()
    return session.findings + failure or [broken("The script never solves anything.")]
