"""Ipopt: the executable where there is one, else the copy inside casadi."""

import contextlib
import io
import math
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from svmopt.errors import InputError, missing_extra
from svmopt.qp.backends import external
from svmopt.qp.backends.options import typed
from svmopt.qp.presolve import Lifted
from svmopt.qp.problem import QP, Answer, Point, Settings, Status

# "Minimise 0 over one free variable", in AMPL's .nl format.
_EMPTY_PROBLEM = "g3 1 1 0\n1 0 1 0 0\n0 0\n0 0\n0 0 0\n0 0 0 1\n0 0 0 0 0\n0 0\n0 0\n0 0 0 0 0\nO0 0\nn0\nb\n3\n"

_STATUSES = {
    "Solve_Succeeded": Status.OPTIMAL,
    "Solved_To_Acceptable_Level": Status.OPTIMAL,
    "Search_Direction_Becomes_Too_Small": Status.UNCERTIFIED,
    "Infeasible_Problem_Detected": Status.INFEASIBLE,
    "Diverging_Iterates": Status.UNBOUNDED,
    "Maximum_Iterations_Exceeded": Status.LIMIT,
    "Maximum_CpuTime_Exceeded": Status.LIMIT,
    "Maximum_WallTime_Exceeded": Status.LIMIT,
    # Bonmin, casadi's branch and bound over Ipopt, has words of its own.
    "SUCCESS": Status.OPTIMAL,
    "INFEASIBLE": Status.INFEASIBLE,
    "CONTINUOUS_UNBOUNDED": Status.UNBOUNDED,
    "LIMIT_EXCEEDED": Status.LIMIT,
}


def executable() -> str | None:
    """On PATH, or where `idaes get-extensions` puts it, which Pyomo doesn't search."""
    homes = [os.environ.get("IDAES_DATA"), Path("~/.idaes").expanduser()]
    if local := os.environ.get("LOCALAPPDATA"):
        homes.append(Path(local, "idaes"))
    folders = os.pathsep.join(str(Path(home, "bin")) for home in homes if home)
    return shutil.which("ipopt") or shutil.which("ipopt", path=folders)


def load_casadi() -> Any:
    try:
        import casadi
    except ModuleNotFoundError:
        raise missing_extra("a nonlinear or integer quadratic model", "ipopt") from None
    return casadi


def version() -> str:
    if path := executable():
        banner = subprocess.run([path, "--version"], capture_output=True, text=True, check=True, timeout=20)
        return f"{banner.stdout.split('(')[0].strip()} at {path}"
    casadi = load_casadi()
    casadi.load_nlpsol("ipopt")
    return f"Ipopt inside casadi {casadi.__version__}"


def with_defaults(settings: Settings) -> Settings:
    # By default Ipopt widens every bound, and its objectives come out below the optimum.
    defaults = {"bound_relax_factor": "0.0", "tol": "1e-10"}
    if math.isfinite(settings.time_limit):
        defaults["max_cpu_time"] = f"{max(settings.seconds_left, 1e-9):e}"
    return replace(settings, options=defaults | settings.options, time_limit=math.inf)


def through_pyomo(settings: Settings, has_integers: bool) -> Any | None:
    """Pyomo's interface to the executable, if there is one. It would ignore integrality, which Bonmin keeps."""
    if has_integers or not (path := executable()):
        return None
    if settings.options:
        # Through Pyomo a bad option shows only as an abnormal exit, so ask the program itself first.
        words = [f"{name}={text}" for name, text in settings.options.items()]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "empty.nl").write_text(_EMPTY_PROBLEM)
            trial = subprocess.run([path, "empty.nl", "-AMPL", *words], cwd=folder, capture_output=True, text=True)
        if trial.returncode:
            raise InputError(f"Ipopt rejects an option: {' '.join((trial.stdout + trial.stderr).split())[:200]}")
    return external.reach(path)


def solve(qp: QP, settings: Settings) -> Answer:
    if solver := through_pyomo(settings, bool(qp.integer.any())):
        return external.solve(solver, qp, with_defaults(settings))
    casadi = load_casadi()
    lifted = Lifted(qp)
    qp = lifted.qp
    x = casadi.MX.sym("x", len(qp.cost))
    hessian, matrix = casadi.DM(qp.hessian.sparse.to_scipy()), casadi.DM(qp.matrix.to_scipy())
    objective = casadi.dot(x, casadi.mtimes(hessian, x)) / 2 + casadi.dot(casadi.DM(qp.cost), x)
    functions = {"x": x, "f": objective, "g": casadi.densify(casadi.mtimes(matrix, x))}
    ranges = {"lbx": qp.lower, "ubx": qp.upper, "lbg": qp.row_lower, "ubg": qp.row_upper}
    answer = run_in_process(functions, ranges, qp.integer.tolist(), settings)
    return replace(answer, point=answer.point and lifted.restore(answer.point.x, answer.point.duals))


def run_in_process(functions: dict[str, Any], start: dict[str, Any], integer: list[bool], settings: Settings) -> Answer:
    """Minimise casadi's `functions` within the bounds, and from the point, that `start` gives."""
    casadi = load_casadi()
    options: dict[str, Any] = {name: typed(text) for name, text in with_defaults(settings).options.items()}
    options = {"print_level": 0, "sb": "yes"} | options
    plugin, extras = "ipopt", {}
    if any(integer):
        plugin, extras = "bonmin", {"discrete": integer}
        # That heuristic never looks at the clock.
        options |= {"time_limit": min(settings.seconds_left, 1e9), "heuristic_dive_MIP_fractional": "no"}
    # casadi prints through Python's streams, where it would spoil --json.
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            solver = casadi.nlpsol("solver", plugin, functions, {plugin: options, "print_time": False, **extras})
        except RuntimeError as error:
            raise InputError(f"Ipopt rejects an option: {str(error).splitlines()[-1].split(': ', 1)[-1]}") from None
        result = solver(**start)
    stats = solver.stats()
    duals = -np.nan_to_num(np.array(result["lam_g"]).ravel())
    point = Point(np.array(result["x"]).ravel(), duals, np.zeros(0))
    status = _STATUSES.get(stats["return_status"], Status.FAILED)
    return Answer(status, point, stats.get("iter_count", 0), stats["return_status"])
