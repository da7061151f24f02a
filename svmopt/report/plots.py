"""Saving figures, and drawing SGD's convergence and a sweep's curve or heat map."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from svmopt.errors import InputError
from svmopt.files import PathLike, replacing
from svmopt.svm.comparison import Comparison
from svmopt.svm.selection import Sweep


def check_format(path: PathLike) -> None:
    known = FigureCanvasBase.get_supported_filetypes()
    if Path(path).suffix[1:].lower() not in known.keys() - {"pgf"}:
        raise InputError(f"cannot tell a picture format from the name {path}; end it in .png, .svg or .pdf")


def save_figure(figure: Figure, path: PathLike) -> None:
    check_format(path)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix[1:].lower(), dpi=130)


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
