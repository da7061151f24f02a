"""Which of an AMPL model's params hold the features, the labels, the kernel and the penalty, told by their shapes."""

from dataclasses import dataclass
from typing import Any

from svmopt.ampl import syntax as ast
from svmopt.ampl.model import Model
from svmopt.ampl.params import Param
from svmopt.ampl.syntax import Kind
from svmopt.ampl.unknowns import Constraint, Objective, Variable
from svmopt.svm.names import PENALTY_NAMES, is_test_name


@dataclass(frozen=True)
class Roles:
    """Any may be None. With no `labels`, they are a column of `features`. `inputs` are all that the problem needs."""

    features: Any
    labels: Any
    kernel: Any
    penalty: Any
    inputs: list[Any]

    @property
    def is_transposed(self) -> bool:
        """Whether each training row is a column of `features`."""
        both = self.features is not None and self.labels is not None
        return both and sets_of(self.features)[1].spelling == sets_of(self.labels)[0].spelling


def sets_of(entity: Any) -> list[ast.Node]:
    """The sets that index it, without any spare braces around them."""
    found = []
    for entry in entity.declaration.indexing.entries if entity.declaration.indexing else []:
        node = entry.members
        while isinstance(node, ast.SetReduction) and node.body is None and len(node.indexing.entries) == 1:
            node = node.indexing.entries[0].members
        found.append(node)
    return found


def _reached(model: Model, roots: list[Any]) -> list[Any]:
    names = {entity.name for entity in roots}
    for entity in reversed(model.entities.values()):
        names |= entity.declaration.names if entity.name in names else set()
    return [entity for entity in model.entities.values() if entity.name in names]


def _is_square(entity: Any) -> bool:
    return sets_of(entity)[0].spelling == sets_of(entity)[-1].spelling


def find_roles(model: Model) -> Roles:
    rows = [row for kind in (Objective, Constraint) for row in model.of_type(kind) if model.problem.may_hold(row)]
    used = [entity for entity in _reached(model, rows) if entity.declaration.kind in (Kind.PARAM, Kind.SET)]
    params = [entity for entity in used if isinstance(entity, Param)]
    tables = [param for param in params if len(sets_of(param)) == 2 and not is_test_name(param.name)]
    features = min(
        (table for table in tables if not _is_square(table)),
        key=lambda table: bool(table.declaration.definition),
        default=None,
    )
    kernel = next((table for table in tables if _is_square(table) and not table.declaration.definition), None)

    row_set = sets_of(features or kernel)[0].spelling if features or kernel else None
    vectors = [param for param in params if param.declaration.arity == 1 and not is_test_name(param.name)]
    # Labels computed from a column of the features are in that table. Those recoded from other labels are final.
    vectors = [param for param in vectors if not (features and features.name in param.declaration.names)]
    vectors = [param for param in vectors if param.name[0] in "yY" or not param.declaration.definition]
    vectors.sort(
        key=lambda param: (
            param.name[0] not in "yY",
            sets_of(param)[0].spelling != row_set,
            not param.declaration.definition,
        )
    )

    # The penalty multiplies the objective or bounds a variable, and is no size.
    sizes = {name for entity in model.entities.values() for node in sets_of(entity) for name in node.names}
    sizes |= {name for entity in used if entity.declaration.kind is Kind.SET for name in entity.declaration.names}
    bounded = [entity for entity in _reached(model, rows) if isinstance(entity, Variable)]
    direct = {name for entity in [*bounded, *rows] for name in entity.declaration.names}
    scalars = [param for param in params if not param.declaration.arity and param.name not in sizes]
    named = [param for name in PENALTY_NAMES for param in scalars if param.name == name]
    others = [
        param for param in scalars if param.name in direct and param.name.lower() not in ("sigma", "gamma", "degree")
    ]
    penalty = named[0] if named else others[0] if len(others) == 1 else None
    return Roles(
        features,
        vectors[0] if vectors else None,
        kernel,
        penalty,
        [entity for entity in used if not entity.declaration.definition],
    )
