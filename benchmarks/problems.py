"""Seeded data of several kinds, for timing."""

import numpy as np
from scipy import sparse


def linear(kind, m, n, seed=0):
    """Rows and labels around a random hyperplane."""
    random = np.random.default_rng(seed)
    A = random.standard_normal((m, n))
    if kind == "correlated":
        A = A @ np.linalg.cholesky(0.9 ** np.abs(np.subtract.outer(range(n), range(n)))).T
    score = A @ random.standard_normal(n)
    score /= score.std()
    noise = {"separable": 0.0, "noisy": 1.5}.get(kind, 0.4)
    y = np.where(score + noise * random.standard_normal(m) > (1.9 if kind == "imbalanced" else 0), 1.0, -1.0)
    if kind == "unscaled":
        A = (A + random.uniform(0, 5, n)) * 10 ** random.uniform(-2, 3, n)
    return A, y


def curved(kind, m, n, seed=0):
    """Rows and labels with a curved boundary, which a kernel needs."""
    random = np.random.default_rng(seed)
    if kind == "clusters":
        centres = 0.9 * random.standard_normal((16, n)) * np.sqrt(10 / n)
        member = random.integers(16, size=m)
        return centres[member] + random.standard_normal((m, n)), np.where(member % 2, 1.0, -1.0)
    A = random.standard_normal((m, n))
    score = np.sin(A[:, 0]) + A[:, 1] * A[:, 2] + 0.5 * (A[:, 3] ** 2 - 1)
    noise, cut = (1.0 if kind == "noisy" else 0.1), (2.0 if kind == "imbalanced" else 0.0)
    return A, np.where(score + noise * random.standard_normal(m) > cut, 1.0, -1.0)


def text_like(m, n, words=80, seed=0):
    """Unit-length sparse rows, whose columns are used with Zipf's frequencies."""
    random = np.random.default_rng(seed)
    chances = 1 / (np.arange(n) + 10)
    columns = random.choice(n, m * words, p=chances / chances.sum())
    A = sparse.csr_matrix(
        (np.log(n / (1 + n * chances[columns] / 20) + 1), (np.repeat(np.arange(m), words), columns)), (m, n)
    )
    A = sparse.csr_matrix(sparse.diags(1 / sparse.linalg.norm(A, axis=1)) @ A)
    A.sort_indices()
    score = A @ random.standard_normal(n)
    return A, np.where(score - np.median(score) + 0.2 * score.std() * random.standard_normal(m) > 0, 1.0, -1.0)
