"""Many rows and few features: solve exactly on the rows near the margin, then verify on all of them."""

import numpy as np

from svmopt.arrays import Array, row_blocks
from svmopt.svm.direct.boxes import solve_rows
from svmopt.svm.direct.task import Task, Trained
from svmopt.svm.objective import weighted_sum
from svmopt.svm.recovery import optimal_intercepts


def near_count(task: Task) -> int:
    """How many rows the exact solver is first given."""
    m, n = task.A.shape
    return int(max(400, 8 * n, np.sqrt(m * n) / 2))


def train_tall(task: Task) -> Trained:
    A, y, caps = task.A, task.y, task.caps
    centre = A[:: len(A) // 1000 + 1].mean(axis=0)
    shortfall = _approach(task, centre)
    is_near = np.zeros(len(y), bool)
    is_near[_least(np.abs(shortfall), near_count(task))] = True
    is_near[[np.argmax(np.where(y == label, shortfall, -np.inf)) for label in (-1, 1)]] = True
    iterations = 0
    while True:
        near, is_inside = np.flatnonzero(is_near), ~is_near & (shortfall > 0)
        task.progress(f"solving exactly on {len(near):,} rows")
        # Each class's rows inside the margin stand in as one heavy row at their mean. That can only lower
        # the optimum, and leaves it unchanged if they all stay inside.
        classes = [(label, caps * (is_inside & (y == label))) for label in (-1.0, 1.0)]
        groups = [(label, weights, weights.sum()) for label, weights in classes if weights.any()]
        rows = np.vstack([A[near] - centre, *(weighted_sum(A, weights, centre) / mass for _, weights, mass in groups)])
        labels, masses = [group[0] for group in groups], [group[2] for group in groups]
        (a, v), spent = solve_rows(rows, np.append(y[near], labels), np.append(caps[near], masses))
        iterations += spent

        w, gamma = v[:-1], v[-1] - centre @ v[:-1]
        now = 1 - y * (A @ w + gamma)
        error = np.where(is_near, 0, np.where(is_inside, -now, now))
        wrong = np.flatnonzero(error > 1e-11 + 1e-15 * abs(gamma))
        if not len(wrong):
            break
        if len(wrong) > len(near) / 2:
            wrong = wrong[_least(-error[wrong], len(near) // 2)]
            is_near[_least(np.where(is_near, np.inf, np.abs(shortfall)), len(near))] = True
        is_near[wrong] = True

    lambdas = np.zeros(len(y))
    for share, (_, weights, mass) in zip(a[len(near) :], groups):
        lambdas += weights * (share / mass)
    lambdas[near] = a[: len(near)]
    return task.judge_linear(lambdas, w, iterations)


def _least(values: Array, count: int) -> Array:
    return np.argpartition(values, min(count, len(values) - 1))[:count]


def _first_guess(task: Task) -> Array:
    """The w of a sample that draws evenly on the two classes, weighted to stand for all the rows."""
    random, rows, caps = np.random.default_rng(0), [], []
    for label in (-1, 1):
        members = np.flatnonzero(task.y == label)
        drawn = random.choice(members, min(len(members), near_count(task) // 2), replace=False)
        rows.append(drawn)
        caps.append(task.caps[drawn] * (task.caps[members].sum() / task.caps[drawn].sum()))
    sample = np.concatenate(rows)
    return solve_rows(task.A[sample], task.y[sample], np.concatenate(caps), rough_gap=1e-2)[0].v[:-1]


def _approach(task: Task, centre: Array) -> Array:
    """Each row's 1 - margin, near the optimum: Newton steps on a hinge that is smoothed less and less."""
    A, y, caps = task.A, task.y, task.caps
    w = _first_guess(task) if task.start_w is None else task.start_w
    scores = A @ w
    shortfall = 1 - y * (scores + sum(optimal_intercepts(scores, y, caps)) / 2)
    goal = near_count(task)
    band = len(y) / (4 if task.start_w is None else 8)
    signed_caps, stride = caps * y, len(y) // 10_000 + 1
    for _ in range(40):
        task.progress("approaching the optimum")
        sample = np.abs(shortfall[::stride])
        rank = int(band / stride)
        width = float(np.clip(np.partition(sample, rank)[rank], 1e-9, 0.5))
        pull = signed_caps * (0.5 + shortfall / (2 * width)).clip(0, 1)
        gradient = np.append(w - (pull @ A - pull.sum() * centre), -pull.sum())
        hessian = _band_hessian(task, np.flatnonzero(np.abs(shortfall) <= width), centre, width)
        step = -np.linalg.solve(hessian, gradient)
        gain = y * (A @ step[:-1] + (step[-1] - centre @ step[:-1]))
        length = _line_search(w, step[:-1], shortfall, gain, caps, width)
        w = w + length * step[:-1]
        shortfall -= length * gain
        moved = np.abs(gain[::stride][sample <= width]).sum() / (np.sum(sample <= width) or 1)
        if moved < width and length > 0.3:
            if band <= goal / 2:
                break
            band = max(min(band, np.sum(sample <= width) * stride) / 3, goal / 2)
    return shortfall


def _band_hessian(task: Task, band: Array, centre: Array, width: float) -> Array:
    n = len(centre)
    stride = len(band) // (4 * near_count(task)) + 1
    band, hessian = band[::stride], np.zeros((n + 1, n + 1))
    for block in row_blocks(len(band), n):
        rows = np.ones((len(band[block]), n + 1))
        rows[:, :n] = task.A[band[block]] - centre
        rows *= np.sqrt(task.caps[band[block]] * stride / (2 * width))[:, None]
        hessian += rows.T @ rows
    np.fill_diagonal(hessian, hessian.diagonal() * (1 + 1e-10) + np.append(np.ones(n), task.caps.min()))
    return hessian


def _line_search(w: Array, step: Array, shortfall: Array, gain: Array, caps: Array, width: float) -> float:
    """Where the smoothed objective stops falling, up to the full step, roughly."""
    weighted, start, rate = caps * gain, 0.5 + shortfall / (2 * width), gain / (2 * width)

    def slope(length: float) -> float:
        return float((w + length * step) @ step - weighted @ (start - length * rate).clip(0, 1))

    falling, length = -slope(0), 1.0
    for _ in range(30):
        rising = slope(length)
        if rising <= 0.2 * falling or falling <= 0:
            break
        length *= min(0.8, max(0.1, falling / (falling + rising)))
    return length
