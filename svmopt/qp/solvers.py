"""Which solvers there are, and whether they work on this machine."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from svmopt.errors import InputError, did_you_mean
from svmopt.qp.backends import clarabel, external, highs, ipopt, native
from svmopt.qp.problem import QP, Answer, Settings

Backend = Callable[[QP, Settings], Answer]


class BuiltIn(NamedTuple):
    solve: Backend
    version: Callable[[], str]
    is_installed: Callable[[], object]
    how_to_get: str


BUILT_IN = {
    "highs": BuiltIn(highs.solve, highs.version, partial(find_spec, "highspy"), "pip install highspy"),
    "native": BuiltIn(native.solve, native.version, lambda: True, ""),
    "clarabel": BuiltIn(clarabel.solve, clarabel.version, partial(find_spec, "clarabel"), "pip install clarabel"),
    "ipopt": BuiltIn(
        ipopt.solve,
        ipopt.version,
        lambda: ipopt.executable() or find_spec("casadi"),
        'pip install ".[ipopt]" in the svmopt folder, or pip install casadi; or ".[idaes]", then idaes get-extensions',
    ),
}


def is_reachable(name: str) -> bool:
    return bool(BUILT_IN[name].is_installed()) if name in BUILT_IN else external.reach(name) is not None


def backend(name: str) -> Backend:
    if name in BUILT_IN:
        if not is_reachable(name):
            raise InputError(f"the solver {name} is not installed: {BUILT_IN[name].how_to_get}")
        return BUILT_IN[name].solve
    if solver := external.reach(name):
        return partial(external.solve, solver)
    hint = did_you_mean(name, ["auto", *BUILT_IN]) or "; `svmopt solvers` lists those that are here"
    raise InputError(f"Pyomo cannot reach a solver named {name}{hint}")
