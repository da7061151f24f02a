"""Running a data file that has commands in it, such as `read` or `let`, with no model to declare its params."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.members import Members
from svmopt.ampl.params import Param as DeclaredParam
from svmopt.ampl.scope import Scope, Value, as_array
from svmopt.ampl.session import Session, run_script
from svmopt.ampl.syntax import Declaration, Kind, Reference
from svmopt.dat.grammar import Assignment
from svmopt.dat.reader import Param, dense_param
from svmopt.dat.source import Place, Source, SourceError


class _Growing(DeclaredParam):
    """A param whose index set is whatever it has been given so far."""

    def __init__(self, name: str, arity: int, place: Place, model: Any) -> None:
        entries = [ast.Entry(place, [f"#{k}"], ast.SetLiteral(place, 1, [])) for k in range(arity)]
        self._members = Members.of([()] * (not arity), arity)
        super().__init__(
            Declaration(
                Kind.PARAM, name, place, ast.Indexing(place, entries, None) if arity else None, flags={"symbolic"}
            ),
            model,
        )

    def _index_set(self) -> Members:
        return self._members

    def grow(self, key: list[Value]) -> None:
        columns = [part.ravel() for part in np.broadcast_arrays(*map(as_array, key))]
        if columns and np.any(self._members.positions(columns) < 0):
            self._members = Members.of([*self._members.keys(), *Members(columns).keys()], len(key))
            self.domain.forget()

    def positions(self, node: Reference, key: list[Value], scope: Scope) -> Value:
        self.grow([scope.flat(part) for part in key])
        return super().positions(node, key, scope)


class _Undeclared(Session):
    def undeclared(self, name: str, arity: int, place: Place) -> Declaration:
        if name not in self.model.entities:
            entity = self.model.entities[name] = _Growing(name, arity, place, self.model)
            self.model.declarations[name] = entity.declaration
        return self.model.declarations[name]

    def data_arity(self, name: str, place: Place) -> int | None:
        return super().data_arity(name, place) if name in self.model.entities else None

    def add_data(self, assignment: Assignment) -> None:
        if assignment.is_set:
            dimension = len(assignment.blocks[0].keys) if assignment.blocks else 1
            self.model.declare(Declaration(Kind.SET, assignment.name, assignment.place, dimension=dimension))
        for block in [] if assignment.is_set else assignment.blocks:
            self.undeclared(assignment.name, len(block.keys), assignment.place)
            self.model.entities[assignment.name].grow(list(block.keys))
        super().add_data(assignment)

    def _is_data(self, scanner: Any) -> bool:
        return True


def run_data_file(source: Source) -> dict[str, Param]:
    session = _Undeclared(io.StringIO(), Path())
    session.model.set_option("ampl_include", str(Path(source.name).parent.parent))
    try:
        run_script([source], session, as_data=True)
    except SourceError as error:
        hint = ". If its model declares that, run the two together with `svmopt script`" * (
            "not defined" in error.cause
        )
        raise error.place.error(error.cause + hint) from None
    params = {}
    for entity in session.model.of_type(_Growing):
        if len(values := entity.table.get()):
            params[entity.name] = dense_param(
                entity.name, entity.domain.get().columns, values, entity.declaration.place
            )
    return params
