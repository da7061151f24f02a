"""What several test files share: paths, small files, and answers that owe nothing to svmopt's solvers."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from svmopt import Dataset, bundled

SOLVERS = ["highs", "native", "clarabel", "ipopt"]
SMALL = bundled.LAB / "data" / "size100-seed66407.dat"
MODELS = bundled.LAB / "models"
COMMAND = [sys.executable, "-m", "svmopt.run"]


def write(name, text):
    path = Path(name)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def edited(model, *replacements):
    """A copy of a bundled model file, with each (old, new) replaced."""
    text = (MODELS / model).read_text()
    for old, new in replacements:
        assert old in text, old
        text = text.replace(old, new)
    return write(f"edited_{model}", text)


def process(*arguments, **how):
    """A command in a process of its own."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=200, **how)


def blobs(m=80, n=3, nu=1.0, seed=0, noise=0.6):
    random = np.random.default_rng(seed)
    A = random.standard_normal((m, n))
    score = A @ random.standard_normal(n)
    return Dataset(A, np.where(score / score.std() + 0.3 + noise * random.standard_normal(m) > 0, 1, -1), nu)


def rbf(A, B, sigma):
    return np.exp(-cdist(A, B, "sqeuclidean") / (2 * sigma**2))


def hinge_objective(data, w, gamma):
    w = np.asarray(w)
    return w @ w / 2 + data.nu * np.maximum(1 - data.y * (data.A @ w + gamma), 0).sum()


def libsvm(K, y, nu, weights=None):
    """LIBSVM's dual objective, and its decision values on the training rows."""
    model = SVC(kernel="precomputed", C=nu, tol=1e-9).fit(K, y, weights)
    beta, support = model.dual_coef_[0], model.support_
    return np.abs(beta).sum() - beta @ K[np.ix_(support, support)] @ beta / 2, model.decision_function(K)
