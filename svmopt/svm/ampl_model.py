"""Building the Pyomo model of a student's AMPL file on a Dataset, whatever its params are called."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.build import Built
from svmopt.ampl.evaluate import number
from svmopt.ampl.members import Progression
from svmopt.ampl.model import Model
from svmopt.ampl.scope import Scope
from svmopt.ampl.session import Session
from svmopt.ampl.simple_commands import Quit
from svmopt.arrays import Array
from svmopt.dat.source import Source
from svmopt.errors import InputError
from svmopt.svm.ampl_roles import Roles, find_roles, sets_of
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.kernels import Kernel


def build_ampl_model(path: Path, data: Dataset, kernel: Kernel) -> Any:
    model = read_model(path)
    with np.errstate(all="ignore"):
        give_data(model, data, kernel, path)
        return Built(model).pyomo


def read_model(path: Path, scratch: Path | None = None) -> Model:
    session = Session(sys.stderr, scratch=scratch, solves=False)
    try:
        session.run(Source.of_file(path))
    except Quit:
        pass
    finally:
        session.close()
    return session.model


def give_data(model: Model, data: Dataset, kernel: Kernel, path: Path, labels: Array | None = None) -> None:
    """The Dataset replaces the file's own features, labels, sizes and penalty. `labels` stands in for its y."""
    roles = find_roles(model)
    if roles.features is None and roles.kernel is None:
        raise InputError(f"{path} has no objective or constraint that uses a table of features or a kernel matrix")
    given: set[str] = set()
    A = dense(data.A)
    if roles.features is not None and kernel.name != "precomputed":
        if roles.labels is None:
            A = np.column_stack([data.y, A] if has_label_first(model, roles) else [A, data.y])
        _fill(roles.features, A.T if roles.is_transposed else A, model, given)
    if roles.kernel is not None and not (kernel.is_linear and roles.kernel.declaration.default):
        _fill(roles.kernel, kernel.gram(data.A).dense(), model, given)
    elif not kernel.is_linear:
        _set_kernel_params(roles, kernel, model, given)
    if roles.labels is not None:
        _fill(roles.labels, data.y if labels is None or roles.labels.declaration.definition else labels, model, given)
    if roles.penalty is not None:
        _fill(roles.penalty, np.array(data.nu), model, given)
    for entity in roles.inputs:
        extra = data.extras.get(entity.name)
        if (
            entity.name not in given
            and extra is not None
            and np.ndim(extra) == entity.declaration.arity
            and hasattr(entity, "table")
        ):
            _fill(entity, np.asarray(extra), model, given)
    # Checks on a test set can't hold without one, and no part of the problem needs it.
    needed = {entity.name for entity in roles.inputs} | given
    model.checks = [
        check
        for check in model.checks
        if all(
            name in needed or model.entities[name].declaration.definition for name in check.names & set(model.entities)
        )
    ]


def _set_kernel_params(roles: Roles, kernel: Kernel, model: Model, given: set[str]) -> None:
    for entity in roles.inputs:
        if entity.name.lower() in {"rbf": ("sigma",), "poly": ("degree", "coef0")}.get(kernel.name, ()):
            _fill(entity, np.array(float(getattr(kernel, entity.name.lower()))), model, given)


def has_label_first(model: Model, roles: Roles) -> bool:
    """Whether the model picks out a column by a number, as A[i,1] does, and not by a size, as A[i,n+1] does."""
    parts = [entity.declaration.definition for entity in model.entities.values() if entity.declaration.definition]
    uses = [
        node
        for part in parts
        for node in part.walk()
        if isinstance(node, ast.Reference) and node.name == roles.features.name
    ]
    return any(isinstance(use.subscripts[-1], ast.Constant) and use.subscripts[-1].value in (0, 1) for use in uses)


def _fill(param: Any, values: Array, model: Model, given: set[str]) -> None:
    for node, length in zip(sets_of(param), values.shape):
        _resize(node, length, model, given)
    _undefine(param)
    if (domain := param.domain.get()).size != values.size:
        shape = " x ".join(map(str, values.shape))
        raise param.declaration.place.error(f"{param.name} has {domain.size} members, but the data for it is {shape}")
    param.assign(
        ast.Reference(param.declaration.place, param.name, param.declaration.kind, [], ""), slice(None), values.ravel()
    )
    given.add(param.name)


def _undefine(entity: Any) -> None:
    entity.declaration.definition = None
    (entity.given if hasattr(entity, "table") else entity).clear()
    entity.domain.forget()


def _resize(node: ast.Node, length: int, model: Model, given: set[str]) -> None:
    """Make the set this long, through the one size or set that it is made from."""
    while isinstance(node, ast.SetReduction) and node.body is None:
        node = node.indexing.entries[0].members
    unset = [model.entities[name] for name in sorted(node.names - given) if name in model.entities]
    if len(unset) != 1 or unset[0].declaration.arity:
        return
    entity = unset[0]
    if isinstance(node, ast.NamedSet) and entity.declaration.definition:
        _resize(entity.declaration.definition, length, model, given)
    elif isinstance(node, ast.NamedSet):
        entity.assign((), Progression(1.0, 1.0, length))
        given.add(entity.name)
    elif isinstance(node, ast.Range):
        _fill(entity, np.array(float(length)), model, given)
        found = number(node.stop, Scope(model)) - number(node.start, Scope(model)) + 1
        _fill(entity, np.array(2.0 * length - found), model, given)
