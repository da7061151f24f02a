"""The SVM's optimality conditions, as a course states them, measured on a fit."""

import numpy as np

from svmopt.svm.fit import Fit


def kkt_violations(fit: Fit) -> dict[str, float]:
    """Each condition's worst violation, relative to the size of its terms."""
    assert fit.lambdas is not None
    data, lambdas = fit.data, fit.lambdas
    size, excess = lambdas.max() or 1.0, data.y * fit.decision - 1
    found = {
        "0 <= lambda <= nu": np.maximum(-lambdas, lambdas - data.nu).max(initial=0) / data.nu,
        "sum of lambda y = 0": abs(lambdas @ data.y) / (lambdas.sum() or 1.0),
        "lambda = 0 off the margin": np.max(lambdas / size * excess.clip(min=0)),
        "lambda = nu inside the margin": np.max((1 - lambdas / data.nu) * (-excess).clip(min=0)),
    }
    if fit.w is not None:
        # In large units the sum cancels, and its own rounding error is no violation.
        scale = max(np.abs(fit.w).max(), 1e-7 * abs(data.A).max() * lambdas.sum()) or 1.0
        found["w = sum of lambda y A"] = np.abs(data.A.T @ (lambdas * data.y) - fit.w).max() / scale
    return {name: abs(float(value)) for name, value in found.items()}
