"""Drawing a classifier: the training rows, the boundary, its margins and the support vectors."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svmopt.arrays import Array
from svmopt.svm.dataset import Dataset, dense
from svmopt.svm.fit import Fit

_COLOURS = ("#d95f02", "#1f78b4")
_MOST_POINTS = 3000


def boundary_figure(fit: Fit) -> Figure:
    assert fit.classifier is not None
    # A kernel's decision values hide the data's shape, so a second panel shows that.
    shows_shape = fit.w is None and fit.data.n > 2
    figure = Figure((11, 5) if shows_shape else (7.5, 5.5), layout="constrained")
    panels = figure.subplots(1, 1 + shows_shape, squeeze=False)[0]
    draw_boundary(panels[0], fit)
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    if shows_shape:
        shown, A = _sample(fit.data)
        first = _widest(centred := A - A.mean(axis=0))
        _scatter(panels[1], centred @ np.column_stack([first, _widest(_without(centred, first))]), fit, shown, True)
        panels[1].set(xlabel="first principal component", ylabel="second principal component")
    figure.suptitle(f"{fit.method}, nu = {fit.data.nu:g}" + f", {fit.classifier.kernel} kernel" * (fit.w is None))
    return figure


def draw_boundary(axes: Any, fit: Fit, *others: Fit) -> None:
    """The training rows, boundary, margins and support vectors. With two features, `others` add their lines."""
    assert fit.classifier is not None
    shown, A = _sample(fit.data)
    if fit.data.n == 2 and fit.classifier.kernel.name != "precomputed":
        _scatter(axes, A, fit, shown, not others)
        _draw_in_the_plane(axes, A, [fit, *others])
    else:
        _draw_projected(axes, A, fit, shown)


def _sample(data: Dataset) -> tuple[Array, Array]:
    shown = np.sort(np.random.default_rng(0).permutation(data.m)[: min(_MOST_POINTS, 1 + 20_000_000 // data.n)])
    return shown, dense(data.A[shown])


def _literal(text: str) -> str:
    """Matplotlib would typeset what stands between dollar signs."""
    return text.replace("$", r"\$")


def _scatter(axes: Any, points: Array, fit: Fit, shown: Array, marks_support: bool) -> None:
    classes = fit.data.encoding.classes if fit.data.encoding else ["-1", "+1"]
    size = 22 if len(points) < 300 else 9
    for sign, name, colour, marker in zip((-1, 1), classes, _COLOURS, "os"):
        style = {"s": size, "c": colour, "marker": marker, "alpha": 0.75, "linewidths": 0}
        axes.scatter(*points[fit.data.y[shown] == sign].T, label=_literal(f"class {name}"), **style)
    if marks_support and fit.lambdas is not None and fit.method != "sgd":
        style = {"s": 4 * size, "facecolors": "none", "edgecolors": "0.4", "linewidths": 0.4, "zorder": 0}
        axes.scatter(*points[fit.lambdas[shown] > 0].T, label="support vectors", **style)


def _draw_in_the_plane(axes: Any, A: Array, fits: list[Fit]) -> None:
    encoding, spans, is_alone = fits[0].data.encoding, np.ptp(A, axis=0), len(fits) == 1
    names = encoding.feature_names if encoding else ["feature 1", "feature 2"]
    across, up = (_literal(name) + " (scaled)" * bool(encoding and encoding.scales) for name in names)
    axes.set(xlabel=across, ylabel=up, aspect="equal" if 0.2 * spans[1] < spans[0] < 5 * spans[1] else "auto")
    grid = np.meshgrid(*(np.linspace(low, high, 150) for low, high in (axes.get_xlim(), axes.get_ylim())))
    for fit, colour, width in zip(fits, ("black", "#1b9e77", "#e7298a"), (1.5 if is_alone else 3, 1.3, 1.3)):
        assert fit.classifier is not None
        values = fit.classifier.decision(np.column_stack([part.ravel() for part in grid])).reshape(grid[0].shape)
        style = {"colors": colour, "linestyles": ["--", "-", "--"], "linewidths": [width / 1.5, width, width / 1.5]}
        axes.contour(*grid, values, [-1, 0, 1], **style)
        axes.plot([], [], color=colour, label="boundary" if is_alone else {"fit": "exact"}.get(fit.method, fit.method))
    axes.plot([], [], "k--", linewidth=1, label="margins")


def _draw_projected(axes: Any, A: Array, fit: Fit, shown: Array) -> None:
    """Across: each row's true place relative to the boundary. Up: the widest spread that this leaves."""
    centred, reach = A - A.mean(axis=0), 1.0
    axes.set(xlabel="decision value", ylabel="first principal component")
    if fit.w is not None and fit.w.any():
        reach = 1 / float(np.linalg.norm(fit.w))
        centred = _without(centred, reach * fit.w)
        axes.set(xlabel="signed distance from the hyperplane", ylabel="principal component within the hyperplane")
    if A.shape[1] == 1:
        axes.set(ylabel="row")
    points = np.column_stack([reach * fit.decision[shown], centred @ _widest(centred) if A.shape[1] > 1 else shown + 1])
    _scatter(axes, points, fit, shown, True)
    axes.axvline(0, color="black", label="boundary")
    axes.axvline(-reach, color="black", linestyle="--", linewidth=1, label="margins")
    axes.axvline(reach, color="black", linestyle="--", linewidth=1)
    _zoom_past_outliers(axes, points, reach)


def _widest(centred: Array) -> Array:
    """The first principal direction, by power iteration."""
    direction = np.cos(np.arange(centred.shape[1]))
    for _ in range(50):
        direction = centred @ direction @ centred
        direction /= np.linalg.norm(direction) or 1
    return direction


def _without(rows: Array, direction: Array) -> Array:
    return rows - np.outer(rows @ direction, direction)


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
            0.99,
            0.99,
            f"far rows not shown: {hidden}",
            transform=axes.transAxes,
            ha="right",
            va="top",
            fontsize="small",
        )
