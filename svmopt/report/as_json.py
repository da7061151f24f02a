"""Results as JSON."""

import json
from collections.abc import Collection
from math import isfinite
from typing import Any

from svmopt.svm.classifier import Score
from svmopt.svm.fit import Fit


def fit_object(fit: Fit, show: Collection[str] = ()) -> dict[str, Any]:
    found = {
        "method": fit.method,
        "solver": fit.solver,
        "status": fit.status,
        "message": fit.message,
        "objective": fit.objective,
        "gap": fit.gap,
        "nu": fit.data.nu,
        "w": fit.w,
        "gamma": fit.gamma,
        "gamma_rule": fit.gamma_rule or None,
        "iterations": fit.iterations,
        "seconds": fit.seconds,
        "train": score_object(fit.train),
        "test": score_object(fit.test),
    }
    if fit.train:
        found["rows"] = fit.margin_counts._asdict()
        extras = {"s": fit.slacks, "lambda": fit.lambdas, "predictions": (fit.test or fit.train).predictions}
        found |= {name: values for name, values in extras.items() if name in show}
    if fit.history:
        found["history"] = [step._asdict() for step in fit.history]
    return found | (fit.details if fit.method == "sgd-classic" else {})


def score_object(score: Score | None) -> dict[str, Any] | None:
    if score is None:
        return None
    return {
        "misclassifications": score.misclassifications,
        "accuracy": score.accuracy,
        "precision": score.precision,
        "recall": score.recall,
        "confusion": [[score.count(truth, prediction) for prediction in (-1, 1)] for truth in (-1, 1)],
    }


def dumps(document: Any) -> str:
    return json.dumps(_plain(document))


def _plain(value: Any) -> Any:
    """Lists for arrays, and null for NaN and infinity, which JSON lacks."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not isfinite(value) else value
