"""Timing helpers that the benchmarks share."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).resolve().parent.parent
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


def import_floor():
    python("-m", "compileall", "-q", "svmopt")
    return best_time(lambda: python("-c", "import pyomo.environ, numpy, highspy"), 4.0)[0]


def published(name):
    """The published lab's file where it is at hand, and otherwise ours of the same name."""
    path = SHARED / "data" / name
    return path if path.exists() else ROOT / "data" / name


def verdict(met):
    return "met" if met else "NOT MET"
