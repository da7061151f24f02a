"""The state of an AMPL session: its entities, checks, problems and options."""

import os
import sys
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from svmopt.ampl.builtin_names import FACTS, built_ins
from svmopt.ampl.commands import Check
from svmopt.ampl.entity import Entity
from svmopt.ampl.evaluate import everywhere, truth
from svmopt.ampl.named_sets import DeclaredSet
from svmopt.ampl.params import Param
from svmopt.ampl.problems import DeclaredProblem, Problem
from svmopt.ampl.scope import Scope
from svmopt.ampl.sets import extend
from svmopt.ampl.staleness import Cached, Signal
from svmopt.ampl.syntax import Declaration, Kind, Reference
from svmopt.ampl.unknowns import Constraint, Objective, Variable
from svmopt.dat.grammar import Assignment
from svmopt.dat.source import Place
from svmopt.dat.values import Scalar, format_item, parse_item
from svmopt.errors import did_you_mean

Some = TypeVar("Some")
_CLASSES = {
    Kind.SET: DeclaredSet,
    Kind.PARAM: Param,
    Kind.VAR: Variable,
    Kind.CONSTRAINT: Constraint,
    Kind.OBJECTIVE: Objective,
    Kind.PROBLEM: DeclaredProblem,
}
DEFAULT_OPTIONS = {
    "solver": "auto",
    "solver_msg": "1",
    "ampl_include": ".",
    "relax_integrality": "0",
    "randseed": "1",
    "display_1col": "20",
    "display_eps": "0",
    "display_precision": "6",
    "display_transpose": "0",
    "display_width": "79",
    "gutter_width": "3",
    "omit_zero_cols": "0",
    "omit_zero_rows": "0",
    "print_precision": "0",
    "print_separator": " ",
    "expand_precision": "6",
    "csvdisplay_header": "1",
}


class Model:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.computing: list[Cached[Any]] = []
        self.declared, self._settings = Signal(self.computing), Signal(self.computing)
        self.random = np.random.default_rng(1)
        self.facts: dict[str, Scalar] = dict(FACTS)
        self.declarations: dict[str, Declaration] = {}
        self.reset(dict(DEFAULT_OPTIONS))

    def reset(self, options: dict[str, str]) -> None:
        self.entities: dict[str, Any] = {}
        self.checks: list[Check] = []
        self.suffixes = {"relax": "", "priority": ""}
        self.environments = {"Initial": options}
        self.initial = self.problem = Problem("Initial", self, options)
        self.last_sense = 1
        self._built_in = built_ins(self)
        # The parsers hold this dictionary, so it is refilled and never replaced.
        self.declarations.clear()
        self.declarations.update({name: entity.declaration for name, entity in self._built_in.items()})

    def declare(self, declaration: Declaration, replaces: bool = False) -> None:
        name, earlier = declaration.name, self.entities.get(declaration.name)
        if earlier and not replaces:
            line = earlier.declaration.place.line
            raise declaration.place.error(
                f"{name} is already declared, in {earlier.declaration.place.source.name} at line {line}"
            )
        if earlier:
            shapes = [(one.kind, one.arity, one.dimension or 1) for one in (earlier.declaration, declaration)]
            dependents = {entity.name for entity in self.dependents(name)}
            if dependents and (shapes[0] != shapes[1] or declaration.names & dependents):
                raise declaration.place.error(
                    f"{name} cannot be redeclared like this, because {min(dependents)} depends on it"
                )
            earlier.domain.forget()
        self.entities[name] = entity = _CLASSES[declaration.kind](declaration, self)
        self.declarations[name] = declaration
        self.problem.adopted.add(name)
        if isinstance(entity, DeclaredProblem) and not declaration.arity:
            self.choose(entity.instance(()))
        self.declared.changed()

    def remove(self, entity: Entity) -> None:
        del self.entities[entity.name], self.declarations[entity.name]
        self.problem.forget(entity.name)
        self.checks = [check for check in self.checks if entity.name not in check.names]
        if isinstance(entity, DeclaredProblem) and self.problem in entity.instances.values():
            self.choose(self.initial)
        self.declared.changed()

    def dependents(self, name: str) -> list[Any]:
        reached = {name}
        for entity in self.entities.values():
            reached |= {entity.name} if entity.declaration.names & reached else set()
        return [entity for entity in self.entities.values() if entity.name in reached - {name}]

    def choose(self, problem: Problem) -> None:
        self.problem = problem
        self.declared.changed()

    def entity(self, node: Reference) -> Any:
        entity = self.entities.get(node.name) or self._built_in.get(node.name)
        if entity is None or entity.declaration.kind is not node.kind:
            raise node.error(f"{node.name} is no longer defined")
        return entity

    def named(self, name: str, place: Place) -> Any:
        if name not in self.entities:
            raise place.error(f"{name} is not defined{did_you_mean(name, list(self.entities))}")
        return self.entities[name]

    def of_type(self, kind: type[Some]) -> list[Some]:
        return [entity for entity in self.entities.values() if isinstance(entity, kind)]

    def warn(self, text: str) -> None:
        print(f"warning: {text}", file=sys.stderr)

    def fact(self, name: str) -> Scalar:
        self._settings.read()
        return self.facts[name]

    def record(self, facts: dict[str, Scalar]) -> None:
        self.facts |= facts
        self._settings.changed()

    def option(self, name: str) -> str:
        """Options start from the environment's variables, as in AMPL. A leading $ asks for that starting value."""
        self._settings.read()
        if name.startswith("$"):
            return os.environ.get(name[1:], DEFAULT_OPTIONS.get(name[1:], ""))
        return self.problem.options.get(name, os.environ.get(name, ""))

    def number_option(self, name: str, default: float | None = 0) -> Any:
        found = parse_item(self.option(name).strip())
        return default if isinstance(found, str) or not abs(found) < 1e9 else found

    def set_option(self, name: str, text: str) -> None:
        environment, _, name = name.rpartition(".")
        (
            self.environments.setdefault(environment, dict(self.problem.options))
            if environment
            else self.problem.options
        )[name] = text
        if name == "randseed":
            self.random = np.random.default_rng(abs(int(self.number_option(name))) or None)
        self._settings.changed()

    def data_arity(self, name: str, place: Place) -> int:
        entity = self.named(name, place)
        return int(entity.dimension if isinstance(entity, DeclaredSet) else entity.declaration.arity)

    def add_data(self, assignment: Assignment) -> None:
        entity = self.named(assignment.name, assignment.place)
        kind = entity.declaration.kind
        if assignment.is_set != (kind is Kind.SET) or kind in (Kind.OBJECTIVE, Kind.PROBLEM):
            raise assignment.place.error(f"{entity.name} is a {kind}, so this statement cannot give it data")
        if entity.declaration.definition and kind is not Kind.CONSTRAINT:
            raise assignment.place.error(f"{entity.name} was defined in the model, so it cannot be given data")
        if kind in (Kind.VAR, Kind.CONSTRAINT):
            entity.given.may_update = True
        (entity if assignment.is_set else entity.given).add(assignment)

    def run_checks(self) -> None:
        for check in self.checks:
            scope = extend(Scope(self), check.indexing)
            key = [scope.bindings[name] for name in check.indexing.key] if check.indexing else []

            def cause(*parts: Scalar) -> str:
                return "failed check" + f" for {', '.join(map(format_item, parts))}" * bool(parts)

            scope.refuse(np.logical_not(everywhere(check.condition, scope, truth)), check, cause, *key)
