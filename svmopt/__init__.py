"""Support vector machines as optimization models. docs/python.md describes this API.

Each name is imported on first use, so that `svmopt --help` loads neither numpy nor Pyomo.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from svmopt.after_import import after_import

if TYPE_CHECKING:
    from svmopt.arrays import Array as Array
    from svmopt.qp.gram import Gram as Gram

_HOMES = {
    "arrays": ["Array"],
    "datasets.generators": ["generate"],
    "datasets.load": ["load"],
    "datasets.saved": ["load_model", "save_model"],
    "errors": ["InputError"],
    "modeling.forms": ["dot", "quad_form"],
    "qp.gram": ["Gram"],
    "qp.problem": ["Status"],
    "report.boundary": ["draw_boundary"],
    "report.text": ["describe"],
    "svm.comparison": ["Comparison", "compare"],
    "svm.dataset": ["Dataset"],
    "svm.fit": ["Fit"],
    "svm.formulations": ["solve_dual", "solve_primal"],
    "svm.kernels": ["Kernel"],
    "svm.selection": ["sweep"],
    "svm.sgd": ["solve_sgd", "solve_sgd_classic"],
    "svm.training": ["train"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"svmopt.{module}"), name)
    raise AttributeError(f"svmopt has no attribute {name}")


after_import("pyomo.environ", lambda: import_module("svmopt.modeling.plugin"))
