"""Seeded awkward problems, and a judge of answers that shares no code with the solvers."""

from fractions import Fraction

import numpy as np

from svmopt import Dataset

SCALINGS = ("unit", "uniform", "mixed", "offset")
QUIRKS = ("plain", "separable", "duplicates", "imbalance", "collinear", "sparse", "noise", "wide")


def random_problem(seed, largest=150):
    """Scales from 1e-6 to 1e9, and nu from 1e-6 to 1e6."""
    random = np.random.default_rng(seed)
    quirk, scaling = QUIRKS[seed % 8], SCALINGS[seed // 8 % 4]
    m = int(random.integers(4, largest))
    n = int(random.integers(m, 2 * m + 1)) if quirk == "wide" and m < 200 else int(random.integers(1, 12))
    A = random.standard_normal((m, n))
    if quirk == "sparse":
        A *= random.random((m, n)) < random.uniform(0.02, 0.5, n)
    if quirk == "duplicates":
        A = A.round()[random.integers(max(2, m // 3), size=m)]
    score = A @ random.standard_normal(n)
    score += {"separable": 0, "noise": 30}.get(quirk, 0.5) * (score.std() or 1) * random.standard_normal(m)
    y = np.full(m, -1.0)
    y[np.argsort(score)[-max(1, int(m * (0.03 if quirk == "imbalance" else random.uniform(0.3, 0.7)))) :]] = 1
    if quirk == "collinear":
        A = np.column_stack([A, A[:, 0], A[:, 0] - 2 * A[:, -1], np.ones(m), np.zeros(m)])
    if scaling == "uniform":
        A *= 10 ** random.uniform(-6, 9)
    if scaling == "mixed":
        A *= 10 ** random.uniform(-6, 9, A.shape[1])
    if scaling == "offset":
        A = (A + 10 ** random.uniform(0, 5, A.shape[1])) * 10 ** random.uniform(-2, 4, A.shape[1])
    return Dataset(A, y, float(10 ** random.uniform(-6, 6)))


def exact_bounds(data, w, gamma, lambdas):
    """The primal objective of (w, gamma) and the dual objective of lambda, in rational arithmetic."""
    exact = np.vectorize(Fraction, otypes=[object])
    A, y, nu, w = exact(data.A), exact(data.y), Fraction(data.nu), exact(w)
    margins = y * (A @ w + Fraction(gamma))
    # Stretched by a hair as well, or a huge nu would charge for the rounding of w itself.
    upper = min(
        stretch**2 * (w @ w) / 2 + nu * sum(max(0, 1 - stretch * margin) for margin in margins)
        for stretch in (1, 1 + Fraction(1, 10**8))
    )
    lambdas = exact(np.clip(lambdas, 0, data.nu))
    sides = lambdas[data.y > 0].sum(), lambdas[data.y < 0].sum()
    if min(sides) == 0:
        return float(upper), 0.0
    lambdas = lambdas * np.where(data.y > 0, min(sides) / sides[0], min(sides) / sides[1])
    own_w = (lambdas * y) @ A
    return float(upper), float(lambdas.sum() - own_w @ own_w / 2)
