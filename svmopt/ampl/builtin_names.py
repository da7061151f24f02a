"""The names that AMPL predefines: solve results, timings, and generic synonyms such as _nvars and _var."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.entity import Entity
from svmopt.ampl.members import Members
from svmopt.ampl.problems import UNSOLVED
from svmopt.ampl.scope import Scope, Value
from svmopt.ampl.syntax import Declaration, Kind, Reference
from svmopt.ampl.unknowns import Constraint, Objective, Variable
from svmopt.arrays import Array
from svmopt.dat.source import Place, Source
from svmopt.dat.values import packed

_HERE = Place(Source("built in", ""), 0)
_CLOCKS = ("elapsed_time", "system_time", "user_time", "time")
FACTS = {
    **UNSOLVED,
    **{f"{what}_{clock}": 0.0 for what in ("_solve", "_total_solve", "_shell", "_total_shell") for clock in _CLOCKS},
}


class BuiltIn(Entity):
    def __init__(
        self, name: str, model: Any, values: Callable[[Reference], Any], count: str = "", kind: Kind = Kind.PARAM
    ) -> None:
        """It is indexed over 1..`count` if that is given."""
        one = ast.Constant(_HERE, 1.0)
        members = ast.Range(_HERE, 1, one, Reference(_HERE, count, Kind.PARAM, [], ""), one)
        indexing = ast.Indexing(_HERE, [ast.Entry(_HERE, ["#"], members)], None) if count else None
        super().__init__(Declaration(kind, name, _HERE, indexing, text=f"# {name} is built in"), model)
        self._values = values

    def column(self, node: Reference) -> Array:
        self.model.declared.read()
        found = self._values(node)
        return packed(found if isinstance(found, list) else [found])

    def look_up(self, node: Reference, key: list[Value], scope: Scope) -> Value:
        found = super().look_up(node, key, scope) if self.declaration.kind is Kind.PARAM else None
        return Members.of(((name,) for name in self.column(node)), 1).ordered() if found is None else found


def built_ins(model: Any) -> dict[str, Entity]:
    started = perf_counter()
    scalars: dict[str, Callable[[Reference], Any]] = {
        **dict.fromkeys(FACTS, lambda node: model.fact(node.name)),
        "_ampl_elapsed_time": lambda _: perf_counter() - started,
        **dict.fromkeys(["_ampl_time", "_ampl_user_time"], lambda _: process_time()),
        "_ampl_system_time": lambda _: 0.0,
        "_cd": lambda _: str(Path(model.folder).resolve()),
    }
    found = [BuiltIn(name, model, values) for name, values in scalars.items()]
    for word, kind in (("var", Variable), ("con", Constraint), ("obj", Objective)):
        for view in ("_", "_s"):
            found += _synonyms(model, view, word, kind)
    kinds = {
        "_PARS": Kind.PARAM,
        "_SETS": Kind.SET,
        "_VARS": Kind.VAR,
        "_CONS": Kind.CONSTRAINT,
        "_OBJS": Kind.OBJECTIVE,
        "_PROBS": Kind.PROBLEM,
    }

    def names(node: Reference) -> list[str]:
        return [name for name, entity in model.entities.items() if entity.declaration.kind is kinds[node.name]]

    found += [BuiltIn(name, model, names, kind=Kind.SET) for name in kinds]
    return {entity.name: entity for entity in found}


def _synonyms(model: Any, view: str, word: str, kind: type) -> list[BuiltIn]:
    """The modeller's view (_) has every member, and the solver's (_s) those of the current problem."""

    def gathered(values: Callable[[Any], Any]) -> list[Any]:
        entities = [entity for entity in model.of_type(kind) if view == "_" or model.problem.may_hold(entity)]
        parts = [
            np.array(values(entity), object)[slice(None) if view == "_" else model.problem.members(entity)]
            for entity in entities
        ]
        return [item for part in parts for item in part.tolist()]

    count = f"{view}n{word}s"
    return [
        BuiltIn(count, model, lambda _: float(len(gathered(lambda entity: np.zeros(entity.domain.get().size))))),
        BuiltIn(f"{view}{word}name", model, lambda _: gathered(lambda entity: entity.labels()), count),
        BuiltIn(f"{view}{word}", model, lambda node: gathered(lambda entity: entity.column(node)), count),
    ]
