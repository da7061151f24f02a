"""Figures: the boundary and its margins, SGD's convergence, and a sweep's curve or heat map."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from svmopt.arrays import Array
from svmopt.errors import InputError
from svmopt.files import PathLike, replacing
from svmopt.svm.comparison import Comparison
from svmopt.svm.dataset import dense
from svmopt.svm.fit import Fit
from svmopt.svm.selection import Sweep

_COLOURS = ("#d95f02", "#1f78b4")
_MOST_POINTS = 3000


def check_format(path: PathLike) -> None:
    known = FigureCanvasBase.get_supported_filetypes()
    if Path(path).suffix[1:].lower() not in known.keys() - {"pgf"}:
        raise InputError(f"cannot tell a picture format from the name {path}; end it in .png, .svg or .pdf")


def save_figure(figure: Figure, path: PathLike) -> None:
    check_format(path)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix[1:].lower(), dpi=130)


def _literal(text: str) -> str:
    """Matplotlib would typeset what stands between dollar signs."""
    return text.replace("$", r"\$")


def boundary_figure(fit: Fit) -> Figure:
    figure = Figure((7.5, 5.5), layout="constrained")
    axes = figure.subplots()
    draw_boundary(axes, fit)
    axes.set_title(
        f"{fit.method}, nu = {fit.data.nu:g}"
        + (f", {fit.classifier.kernel} kernel" if fit.classifier and fit.w is None else "")
    )
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return figure


def draw_boundary(axes: Any, fit: Fit, *others: Fit) -> None:
    """The training rows, boundary, margins and support vectors. With two features, `others` add their lines."""
    assert fit.classifier is not None
    data = fit.data
    shown = np.sort(np.random.default_rng(0).permutation(data.m)[: min(_MOST_POINTS, 1 + 20_000_000 // data.n)])
    A, y = dense(data.A[shown]), data.y[shown]
    names = data.encoding.feature_names if data.encoding else [f"feature {j + 1}" for j in range(data.n)]
    is_planar = data.n == 2 and fit.classifier.kernel.name != "precomputed"
    if is_planar:
        points, labels = (
            A,
            [_literal(name) + " (scaled)" * bool(data.encoding and data.encoding.scales) for name in names],
        )
    else:
        points, labels = _projected(A, fit, shown)
    classes = data.encoding.classes if data.encoding else ["-1", "+1"]
    size = 22 if len(A) < 300 else 7
    for sign, name, colour, marker in zip((-1, 1), classes, _COLOURS, "os"):
        axes.scatter(
            *points[y == sign].T,
            s=size,
            c=colour,
            marker=marker,
            alpha=0.65,
            linewidths=0,
            label=_literal(f"class {name}"),
        )
    if fit.lambdas is not None and fit.method != "sgd" and not others:
        style = {"s": 4 * size, "facecolors": "none", "edgecolors": "0.25", "linewidths": 0.4}
        axes.scatter(*points[fit.lambdas[shown] > 0].T, label="support vectors", **style)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    if not is_planar:
        reach = 1 / np.linalg.norm(fit.w) if fit.w is not None and fit.w.any() else 1.0
        axes.axvline(0, color="black", label="boundary")
        axes.axvline(-reach, color="black", linestyle="--", linewidth=1, label="margins")
        axes.axvline(reach, color="black", linestyle="--", linewidth=1)
        _zoom_past_outliers(axes, points, reach)
        return
    spans = np.ptp(A, axis=0)
    if 0.2 * spans[1] < spans[0] < 5 * spans[1]:
        axes.set_aspect("equal")
    grid = np.meshgrid(*(np.linspace(low, high, 150) for low, high in (axes.get_xlim(), axes.get_ylim())))
    for one, colour, width in zip((fit, *others), ("black", "#1b9e77", "#e7298a"), (3 if others else 1.5, 1.3, 1.3)):
        assert one.classifier is not None
        values = one.classifier.decision(np.column_stack([part.ravel() for part in grid])).reshape(grid[0].shape)
        axes.contour(
            *grid,
            values,
            [-1, 0, 1],
            colors=colour,
            linestyles=["--", "-", "--"],
            linewidths=[width / 1.5, width, width / 1.5],
        )
        axes.plot([], [], color=colour, label={"fit": "exact"}.get(one.method, one.method) if others else "boundary")
    axes.plot([], [], "k--", linewidth=1, label="margins")


def _projected(A: Array, fit: Fit, shown: Array) -> tuple[Array, list[str]]:
    """Across: each row's true place relative to the boundary. Up: the widest spread that this leaves."""
    across, centred, label = fit.decision[shown], A - A.mean(axis=0), "decision value"
    if fit.w is not None and fit.w.any():
        normal = fit.w / np.linalg.norm(fit.w)
        across, label = across / np.linalg.norm(fit.w), "signed distance from the hyperplane"
        centred = centred - np.outer(centred @ normal, normal)
    if A.shape[1] == 1:
        return np.column_stack([across, shown + 1]), [label, "row"]
    direction = np.cos(np.arange(A.shape[1]))
    for _ in range(30):
        direction = centred @ direction @ centred
        direction /= np.linalg.norm(direction) or 1
    return np.column_stack([across, centred @ direction]), [
        label,
        "principal component" + " within the hyperplane" * (fit.w is not None),
    ]


def _zoom_past_outliers(axes: Any, points: Array, reach: float) -> None:
    """A few far rows would otherwise squeeze all the rest, and the margins, into a corner."""
    low, high = np.quantile(points, [0.05, 0.95], axis=0)
    low, high = np.maximum(2 * low - high, points.min(axis=0)), np.minimum(2 * high - low, points.max(axis=0))
    hidden = int(np.sum(np.any((points < low) | (points > high), axis=1)))
    if hidden and np.all(high > low):
        low[0], high[0] = min(low[0], -reach), max(high[0], reach)
        pad = 0.04 * (high - low)
        axes.set(xlim=(low[0] - pad[0], high[0] + pad[0]), ylim=(low[1] - pad[1], high[1] + pad[1]))
        axes.text(
            0.99, 0.99, f"{hidden} far rows not shown", transform=axes.transAxes, ha="right", va="top", fontsize="small"
        )


def convergence_figure(comparison: Comparison) -> Figure:
    figure = Figure((11, 3.8), layout="constrained")
    objective, gap, step = figure.subplots(1, 3)
    for fit in comparison.fits:
        if fit.history:
            epochs, _, objectives, gaps, steps = np.array(fit.history).T
            for axes, values in ((objective, objectives), (gap, gaps), (step, steps)):
                axes.plot(
                    epochs, np.where(values > 0, values, np.nan).clip(min=1e-16), ".-", markersize=3, label=fit.method
                )
    if comparison.fits[0].status.solved:
        objective.axhline(
            comparison.fits[0].objective, color="black", linestyle="--", linewidth=1, label="exact optimum"
        )
    for axes, title in ((objective, "objective"), (gap, "relative gap"), (step, "Barzilai-Borwein step size")):
        axes.set(title=title, xlabel="epochs", yscale="log")
    objective.legend(frameon=False)
    return figure


def sweep_figure(sweep: Sweep) -> Figure:
    figure = Figure((7.5, 5), layout="constrained")
    axes, best = figure.subplots(), sweep.best
    nus, sigmas = sorted({trial.nu for trial in sweep.trials}), sorted({trial.kernel.sigma for trial in sweep.trials})
    accuracies = np.array([trial.accuracy for trial in sweep.trials]).reshape(len(sigmas), len(nus))
    star: dict[str, Any] = {
        "marker": "*",
        "markersize": 16,
        "color": "#d95f02",
        "markeredgecolor": "white",
        "linestyle": "none",
        "label": "best",
    }
    if len(sigmas) == 1:
        deviations = np.array([trial.fold_accuracies.std() for trial in sweep.trials])
        axes.fill_between(
            nus, accuracies[0] - deviations, accuracies[0] + deviations, alpha=0.2, label="deviation over the folds"
        )
        axes.plot(nus, accuracies[0], "o-", label="mean")
        axes.plot(best.nu, best.accuracy, **star)
        axes.set(xscale="log", xlabel="nu", ylabel="validation accuracy")
        axes.legend(frameon=False)
    else:
        figure.colorbar(axes.imshow(accuracies, origin="lower", aspect="auto"), label="validation accuracy")
        axes.plot(nus.index(best.nu), sigmas.index(best.kernel.sigma), **star)
        axes.set_xticks(range(len(nus)), [f"{nu:.3g}" for nu in nus], rotation=45)
        axes.set_yticks(range(len(sigmas)), [f"{sigma:.3g}" for sigma in sigmas])
        axes.set(xlabel="nu", ylabel="sigma")
    axes.set_title(f"{len(best.fold_accuracies)}-fold cross-validation: best accuracy {best.accuracy:.4f}")
    return figure
