"""RBF fits, predictions and ten-class digits through the estimator, beside LIBSVM and intelex at equal tolerance.

python benchmarks/kernel_fits.py
"""

import numpy as np
import peers
from problems import curved
from sklearn.datasets import load_digits
from timing import best_time, report

NAMES = {"svmopt": "svmopt", "sklearn": "LIBSVM", "intelex": "intelex"}


def fitted(name, parameters, X, y):
    return peers.svc_class(name)(**parameters).fit(X, y)


def race(title, X, y, parameters, target, their_tol=1e-3):
    """The error is the worst decision value's distance from that of a far tighter fit."""
    print(f"\n{title}, {X.shape[0]:,} x {X.shape[1]}, {parameters}")
    parameters = parameters | {"decision_function_shape": "ovo"}
    truth, seconds, models = fitted("svmopt", parameters | {"tol": 1e-8}, X, y).decision_function(X[:500]), {}, {}
    for name, shown in NAMES.items():
        own = parameters | {"tol": their_tol}
        warm_up = (name, own, X, y) if name == "svmopt" else (name, own, X[:200], y[:200])
        seconds[name], models[name] = peers.timed(fitted, (name, own, X, y), warm_up, 120)
        error = np.abs(models[name].decision_function(X[:500]) - truth).max() if models[name] else np.nan
        print(f"    {shown:8}{seconds[name]:9.4f} s, error {error:.0e}")
    report("    fit, against the faster peer", seconds.pop("svmopt"), min(seconds.values()), target)
    return models


def main():
    for kind, m, n, C in (
        ("smooth", 8000, 10, 1),
        ("imbalanced", 10_000, 15, 10),
        ("clusters", 12_000, 60, 1),
        ("noisy", 14_000, 40, 0.1),
        ("noisy", 20_000, 30, 1),
        ("smooth", 20_000, 20, 100),
    ):
        X, y = curved(kind, m + 5000, n, seed=21)
        models = race(kind, X[:m], y[:m], {"C": C}, 2)
        times = [best_time(lambda one=models[name], rows=X[m:]: one.predict(rows))[0] for name in ("svmopt", "sklearn")]
        report("    predicting 5,000 rows, against LIBSVM", *times, 10)
    X, y = load_digits(return_X_y=True)
    race("digits", X, y, {"kernel": "rbf"}, 1)
    race("digits, against peers as exact as we are", X, y, {"kernel": "linear"}, 1, their_tol=1e-7)


if __name__ == "__main__":
    main()
