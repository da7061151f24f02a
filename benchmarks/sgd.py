"""The gap against time beside scikit-learn's SGDClassifier, and the time of an epoch.

python benchmarks/sgd.py
"""

import warnings
from time import perf_counter

import numpy as np
from peers import objective
from problems import linear
from sklearn.linear_model import SGDClassifier
from timing import best_time, published, report

import svmopt

GOAL = 1e-3


def their_gaps(data, optimum, patience):
    """(seconds, gap) of ever longer fits of the same objective: the better of the last iterate and the average."""
    epochs, seconds = 1, 0
    while seconds < patience:
        gaps, times = [], []
        for average in (False, True):
            model = SGDClassifier(
                alpha=1 / (data.nu * data.m), max_iter=epochs, tol=None, average=average, random_state=0
            )
            started = perf_counter()
            model.fit(data.A, data.y)
            times.append(perf_counter() - started)
            gaps.append(1 - optimum / objective(data.A, data.y, data.nu, model.coef_[0], model.intercept_[0]))
        seconds, epochs = min(times), 2 * epochs
        yield seconds, min(gaps)
        if min(gaps) <= GOAL:
            return


def race(name, data):
    optimum = svmopt.train(data).objective
    history = min((svmopt.solve_sgd(data).history for _ in range(3)), key=lambda steps: steps[-1].seconds)
    ours = [(step.seconds, 1 - optimum / step.objective) for step in history]
    reached = next(seconds for seconds, gap in ours if gap <= GOAL)
    theirs = list(their_gaps(data, optimum, max(2, 15 * reached)))
    print(f"\n{name}, {data.m:,} x {data.n}")
    for who, curve in (("svmopt", ours), ("SGDClassifier", theirs)):
        shown = [curve[k] for k in sorted(set(np.linspace(0, len(curve) - 1, 5).astype(int)))]
        print(f"    {who:14}" + ", ".join(f"{gap:.0e} at {seconds:.3g} s" for seconds, gap in shown))
    report(f"    to {GOAL:g}", reached, theirs[-1][0], 10, "It has still not got there." * bool(theirs[-1][1] > GOAL))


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
