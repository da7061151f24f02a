"""Timing helpers that the benchmarks share."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).resolve().parent.parent
FLOOR = "import pyomo.environ, numpy, highspy"
SHARED = ROOT.parent / "shared"


def best_time(action, budget=2.0, most=30):
    """The least time of as many runs as fit in `budget` seconds, and the last run's result."""
    times = []
    while not times or (sum(times) < budget and len(times) < most):
        started = perf_counter()
        result = action()
        times.append(perf_counter() - started)
    return min(times), result


def python(*arguments, cwd=ROOT):
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, check=True, capture_output=True, text=True)


def command_time(*arguments, cwd=ROOT, budget=3.0):
    return best_time(lambda: python("-m", "svmopt.run", *arguments, cwd=cwd), budget)[0]


def peak_megabytes(*arguments, cwd=ROOT):
    """The peak resident memory of one svmopt command, as Linux reports it."""
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run([sys.executable, '-m', 'svmopt.run', *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(python("-c", probe, *arguments, cwd=cwd).stdout) / 1024


def against_floor(name, most, *arguments, cwd=ROOT):
    """Time a command in turns with the bare imports, so that both meet the same machine."""
    python("-m", "compileall", "-q", "svmopt")
    runs = (lambda: python("-m", "svmopt.run", *arguments, cwd=cwd), lambda: python("-c", FLOOR))
    rounds = [[best_time(run, most=1)[0] for run in runs] for _ in range(9)]
    ours, floor = map(min, zip(*rounds))
    print(
        f"{name}: {ours:.3f} s, {ours / floor:.2f} x the floor of {floor:.3f} s; {verdict(ours / floor <= most, most)}"
    )


def report(name, ours, theirs, least, remark=""):
    ratio = theirs / ours
    print(f"{name}: {ours:.4g} s against {theirs:.4g} s, {ratio:.3g} x; {verdict(ratio >= least, least)}. {remark}")


def published(name):
    """The published lab's file where it is at hand, and otherwise ours of the same name."""
    path = SHARED / "data" / name
    return path if path.exists() else ROOT / "data" / name


def verdict(is_met, target):
    return f"target {target:g} {'met' if is_met else 'NOT MET'}"
