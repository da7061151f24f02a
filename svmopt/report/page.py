"""One self-contained HTML page about a comparison, to hand in."""

import base64
import io
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from svmopt.files import read_text
from svmopt.report.boundary import boundary_figure
from svmopt.report.plots import convergence_figure
from svmopt.report.tables import Records, cell_text, confusion_records
from svmopt.svm.comparison import Comparison
from svmopt.svm.fit import Fit
from svmopt.svm.kkt import kkt_violations

_MOST_WEIGHTS = 100
_PACKAGES = ("svmopt", "pyomo", "highspy", "clarabel", "numpy", "scipy")


def report_page(comparison: Comparison, source: str, command: str) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.globals["cell_text"] = cell_text
    solved = [fit for fit in comparison.fits if fit.classifier]
    exact = [fit for fit in solved if fit.status.solved and not fit.history]
    data, figures = comparison.fits[0].data, []
    if exact:
        figures.append(("The boundary, its margins and the support vectors", _embedded(boundary_figure(exact[0]))))
    if any(fit.history for fit in solved):
        figures.append(("How the two SGD variants converge", _embedded(convergence_figure(comparison))))
    classes = data.encoding.classes if data.encoding else ["-1", "1"]
    scores = [
        (role, score) for fit in exact[:1] for role, score in (("Training", fit.train), ("Test", fit.test)) if score
    ]
    return environment.from_string(read_text(Path(__file__).with_name("page.html"))).render(
        source=source,
        data=data,
        comparison=comparison,
        verdict=comparison.verdict(),
        kernel=exact[0].classifier.kernel if exact and exact[0].classifier else "",
        models=[(path.name, read_text(path)) for fit in comparison.fits if (path := fit.details.get("model"))],
        hyperplanes=_hyperplanes(solved),
        counts=exact[0].margin_counts if exact else None,
        kkt=_kkt(exact),
        scores=[(role, score, confusion_records(score, classes)) for role, score in scores],
        figures=figures,
        command=command,
        versions=[("Python", platform.python_version()), *((name, version(name)) for name in _PACKAGES)],
    )


def _hyperplanes(fits: list[Fit]) -> Records:
    if not fits:
        return []
    rows: Records = [{"": "gamma", **{fit.method: fit.gamma for fit in fits}}]
    data = fits[0].data
    if fits[0].w is not None:
        names = data.encoding.feature_names if data.encoding else range(1, data.n + 1)
        for j, name in zip(range(_MOST_WEIGHTS), names):
            rows.append({"": f"w: {name}", **{fit.method: float(np.asarray(fit.w)[j]) for fit in fits}})
    return rows


def _kkt(fits: list[Fit]) -> Records:
    found = {fit.method: kkt_violations(fit) for fit in fits if fit.lambdas is not None}
    conditions = next(iter(found.values()), {})
    return [
        {"condition": name, **{method: f"{values[name]:.1e}" for method, values in found.items()}}
        for name in conditions
    ]


def _embedded(figure: Any) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
