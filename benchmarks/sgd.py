"""The gap against time beside scikit-learn's SGDClassifier, and the time of an epoch.

python benchmarks/sgd.py
"""

import warnings

import numpy as np
from peers import objective
from problems import linear
from sklearn.linear_model import SGDClassifier
from timing import best_time, published, report

import svmopt

GOAL = 1e-3


def their_gaps(data, optimum, patience, average):
    """(seconds, gap) of ever longer fits of the same objective, until one reaches the goal."""
    model = SGDClassifier(alpha=1 / (data.nu * data.m), max_iter=1, tol=None, average=average, random_state=0)
    seconds, gap = 0, 1
    while seconds < patience and gap > GOAL:
        seconds = best_time(lambda: model.fit(data.A, data.y), budget=0.1)[0]
        gap = 1 - optimum / objective(data.A, data.y, data.nu, model.coef_[0], model.intercept_[0])
        model.max_iter *= 2
        yield seconds, gap


def show(who, curve):
    shown = [curve[k] for k in sorted(set(np.linspace(0, len(curve) - 1, 5).astype(int)))]
    print(f"    {who:24}" + ", ".join(f"{gap:.0e} at {seconds:.3g} s" for seconds, gap in shown))


def race(name, data):
    optimum = svmopt.train(data).objective
    history = min((svmopt.solve_sgd(data).history for _ in range(3)), key=lambda steps: steps[-1].seconds)
    ours = [(step.seconds, 1 - optimum / step.objective) for step in history]
    reached = next(seconds for seconds, gap in ours if gap <= GOAL)
    print(f"\n{name}, {data.m:,} x {data.n}")
    show("svmopt", ours)
    for who, average in (("SGDClassifier", False), ("SGDClassifier, averaged", True)):
        show(who, theirs := list(their_gaps(data, optimum, max(2, 15 * reached), average)))
        report(
            f"        to {GOAL:g}", reached, theirs[-1][0], 10, "It is still not there." * bool(theirs[-1][1] > GOAL)
        )


def main():
    warnings.simplefilter("ignore")
    for name in ("size100-seed66407.dat", "size2000-seed75421.dat", "spambase.dat"):
        race(name, svmopt.load(published(name)))
    for kind, m, n in (("correlated", 20_000, 20), ("unscaled", 20_000, 20), ("noisy", 200_000, 50)):
        race(kind, svmopt.Dataset(*linear(kind, m, n, seed=31)))
    print()
    for m in (2000, 20_000, 200_000):
        data = svmopt.Dataset(*linear("noisy", m, 50))
        seconds, fit = best_time(lambda data=data: svmopt.solve_sgd(data))
        print(f"{m:,} x 50: {1000 * seconds / fit.iterations:.2f} ms an epoch, {fit.iterations} epochs")


if __name__ == "__main__":
    main()
