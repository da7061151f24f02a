"""Building the Pyomo model of a student's Python file."""

import inspect
import runpy
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from svmopt.errors import InputError
from svmopt.files import read_bytes
from svmopt.qp.backends.external import quiet
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.kernels import Kernel


def build_python_model(path: Path, data: Dataset, kernel: Kernel) -> Any:
    """Call the file's `build`, with whichever of A, y, nu, K, m, n and the data's other params it names."""
    import pyomo.core as pyo

    read_bytes(path)
    offered: dict[str, Callable[[], Any]] = {
        **{name: (lambda value=value: value) for name, value in data.extras.items()},
        # Copies, so that a model which edits them doesn't change what its answer is scored on.
        "A": lambda: dense(data.A).copy(),
        "y": data.y.copy,
        "nu": lambda: data.nu,
        "K": lambda: kernel.gram(data.A.copy()),
        "m": lambda: data.m,
        "n": lambda: data.n,
    }
    build = _blaming(path, lambda: runpy.run_path(str(path))).get("build")
    if not callable(build):
        raise InputError(f"{path} must define a function `build` that returns a Pyomo model")
    arguments = {}
    for name, parameter in inspect.signature(build).parameters.items():
        if name in offered:
            arguments[name] = offered[name]()
        elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD:
            raise InputError(f"{path}: build asks for {name}, but what there is to give is {', '.join(offered)}")
    model = _blaming(path, lambda: build(**arguments))
    if not isinstance(model, pyo.ConcreteModel):
        raise InputError(f"{path}: build must return a ConcreteModel, but it returned {type(model).__name__}")
    if not list(model.component_data_objects(pyo.Objective, active=True)):
        raise InputError(f"{path}: the model has no objective")
    return model


def _blaming(path: Path, action: Callable[[], Any]) -> Any:
    """Run the student's code, and report any mistake at its line in that file."""
    try:
        with quiet():
            return action()
    except SyntaxError as error:
        raise InputError(
            f"{error.filename}, line {error.lineno}: {error.msg}\n    {(error.text or '').strip()}"
        ) from None
    except Exception as error:
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where, line = (f", line {own[-1].lineno}", f"\n    {own[-1].line}") if own else ("", "")
        raise InputError(f"{path}{where}: {type(error).__name__}: {error}{line}") from None
