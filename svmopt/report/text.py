"""A fit as the AMPL lab prints it."""

from collections.abc import Collection
from math import isfinite

from svmopt.ampl.layout import vector
from svmopt.dat.values import format_number
from svmopt.qp.problem import Status, solve_line
from svmopt.svm.classifier import Score
from svmopt.svm.fit import Fit

EXTRAS = ("s", "lambda", "predictions", "confusion")
_LONGEST_W = 1000


def describe(fit: Fit, show: Collection[str] = ()) -> str:
    """The solver's line, w, gamma and the accuracy; and any of EXTRAS that `show` names."""
    lines = [solve_line(fit.solver, fit.status, fit.objective, fit.message)]
    if fit.status in (Status.UNCERTIFIED, Status.NOT_CONVERGED) and not fit.history:
        lines.append("Features in large units and a large nu both cost digits: try --scale, or a smaller nu.")
    if fit.classifier is None or fit.train is None:
        return "\n".join(lines) + "\n"
    counted = "epochs" if fit.method == "sgd" else "iterations"
    gap = f"; duality gap {fit.gap:.1e}" if isfinite(fit.gap) else ""
    work = f"{fit.iterations} {counted} in " if fit.iterations else ""
    lines.append(f"{work}{fit.seconds:.3f} s{gap}; nu = {fit.data.nu:g}\n")
    if fit.w is None:
        lines.append(f"kernel = {fit.classifier.kernel}, with {fit.classifier.support.shape[0]} support vectors\n")
    elif len(fit.w) <= _LONGEST_W:
        lines.append(vector("w", fit.w.tolist())[:-1])
    else:
        lines.append(f"w has {len(fit.w):,} entries; --json or --save gives them all\n")
    lines.append(_scalar("gamma", fit.classifier.gamma) + (f"  ({fit.gamma_rule})" if fit.gamma_rule else "") + "\n")
    if fit.method == "sgd-classic":
        lines += [_scalar("C", fit.details["C"]), _scalar("margin", fit.details["margin"])]
        lines += [
            _scalar("training error rate", 1 - fit.train.accuracy) + "\n",
            vector("last gradient", fit.details["gradient"].tolist())[:-1],
        ]
    elif fit.method != "sgd":
        off, on, inside = fit.margin_counts
        lines.append(f"rows: {off} off the margin, {on} on it, {inside} inside it\n")

    if "s" in show:
        lines.append(vector("s", fit.slacks.tolist())[:-1])
    if "lambda" in show:
        lines.append(
            "this method gives no lambda\n" if fit.lambdas is None else vector("lambda", fit.lambdas.tolist())[:-1]
        )
    if "predictions" in show:
        lines.append(vector("y_pred", (fit.test or fit.train).predictions.tolist())[:-1])
    classes = fit.data.encoding.classes if fit.data.encoding else ["-1", "1"]
    for role, score in (("train", fit.train), ("test", fit.test)):
        if score:
            lines.append(describe_score(role, score, classes if "confusion" in show else None))
    return "\n".join(lines) + "\n"


def describe_score(role: str, score: Score, classes: list[str] | None = None) -> str:
    """With `classes`, the confusion matrix too."""
    figures = {"accuracy": score.accuracy, "precision": score.precision, "recall": score.recall}
    line = f"{role + ':':6} misclassifications = {score.misclassifications} of {len(score.truth)}, "
    line += ", ".join(_scalar(name, value) for name, value in figures.items() if isfinite(value))
    if classes is None:
        return line
    from svmopt.report.tables import confusion_records, render

    return f"{line}\n\n{render(confusion_records(score, classes), 'text')}"


def _scalar(name: str, value: float) -> str:
    return f"{name} = {format_number(value, 6)}"
