"""Linear fits through the estimator, beside each peer, with the error of each answer.

python benchmarks/linear_fits.py [small] [tall] [huge] [wide]
"""

import sys
import tracemalloc
from functools import partial

import numpy as np
import peers
from problems import linear, text_like
from timing import published, report, verdict

import svmopt

# An answer is exact when its objective is this near the optimum.
EXACT = 1e-6
PEERS = {
    "PIQP": peers.piqp,
    "Clarabel": peers.clarabel,
    "LIBSVM": partial(peers.linear_svc, "sklearn", 1e-3),
    "LIBSVM, tol 1e-6": partial(peers.linear_svc, "sklearn", 1e-6),
    "intelex": partial(peers.linear_svc, "intelex", 1e-3),
    "intelex, tol 1e-6": partial(peers.linear_svc, "intelex", 1e-6),
    "LIBLINEAR": peers.liblinear,
    "ReHLine": peers.rehline,
}
OURS = partial(peers.linear_svc, "svmopt", 1e-3)


def race(name, A, y, nu, patience, exact_target, approximate_target=None):
    """A peer that runs out of `patience` counts as exact in that time, which can only flatter it."""
    optimum, results = svmopt.train(svmopt.Dataset(A, y, nu), tol=1e-10).objective, {}
    print(f"\n{name}, {A.shape[0]:,} x {A.shape[1]:,}, nu = {nu:g}")
    few = np.r_[np.flatnonzero(y > 0)[:10], np.flatnonzero(y < 0)[:10]]
    for who, train in {"svmopt": OURS, **PEERS}.items():
        warm_up = (A, y, nu) if who == "svmopt" else (A[few] / abs(A).max(), y[few], 1.0)
        seconds, plane = peers.timed(train, (A, y, nu), warm_up, patience)
        error = 0 if plane is None else abs(peers.objective(A, y, nu, *plane) / optimum - 1)
        results[who] = seconds, error
        print(f"    {who:18}" + (f"over {patience} s" if plane is None else f"{seconds:9.4f} s, error {error:.0e}"))
    ours, own_error = results.pop("svmopt")
    assert own_error <= EXACT
    for kind, target in (("exact", exact_target), ("approximate", approximate_target)):
        rivals = {who: seconds for who, (seconds, error) in results.items() if (error <= EXACT) == (kind == "exact")}
        if target and rivals:
            report(
                f"    against the fastest {kind} peer, {min(rivals, key=rivals.get)}",
                ours,
                min(rivals.values()),
                target,
            )


def small():
    for name in ("spambase.dat", "size2000-seed75421.dat"):
        data = svmopt.load(published(name))
        race(name, data.A, data.y, data.nu, 3, 2)


def tall():
    for kind, nu in (("correlated", 1), ("unscaled", 1), ("imbalanced", 100), ("separable", 1000), ("noisy", 0.01)):
        race(kind, *linear(kind, 20_000, 20, seed=11), nu, 3, 10)


def huge():
    for kind, nu in (("correlated", 1), ("unscaled", 10), ("noisy", 0.01)):
        A, y = linear(kind, 200_000, 50, seed=12)
        race(kind, A, y, nu, 20, 50, 4)
        tracemalloc.start()
        OURS(A, y, nu)
        ratio = 1 + tracemalloc.get_traced_memory()[1] / A.nbytes
        tracemalloc.stop()
        print(f"    peak memory, with the data: {ratio:.2f} x the data; {verdict(ratio <= 3, 3)}")


def wide():
    race("wide", *linear("noisy", 500, 20_000, seed=13), 1, 5, 1)
    race("text-like", *text_like(10_000, 50_000, seed=14), 1, 10, 1)


if __name__ == "__main__":
    for part in (small, tall, huge, wide):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
