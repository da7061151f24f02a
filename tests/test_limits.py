"""Input past a stated limit is refused, under a cap on memory that the work itself would break."""

import os
import sys

import numpy as np
import pytest
from helpers import process, write

import svmopt
from svmopt import Dataset, InputError, limits


def capped(*arguments):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    done = process(*arguments, preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert done.returncode == 2, done.stderr
    return done.stderr.decode()


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


@linux_only
@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("print " + "(" * 5000 + "1" + ")" * 5000 + ";", limits.NESTING_DEPTH),
        ("{" * 5000, limits.NESTING_DEPTH),
        ("print " + "2^" * 5000 + "1;", limits.NESTING_DEPTH),
        ("include big.run;", limits.INCLUDE_DEPTH),
        ("commands big.run;", limits.INCLUDE_DEPTH),
        ("print card(1..1e12);", limits.SET_MEMBERS),
        ("set S = 1..1e5 cross 1..1e5; display S;", limits.SET_MEMBERS),
        ("for {i in 1..1e5, j in 1..1e5} print i;", limits.SET_MEMBERS),
        ("param p {1..1e5, 1..1e5} default 0; print p[1,1];", limits.TABLE_ENTRIES),
        ("print sum {i in 1..1e6, j in 1..1e6} sin(i * j);", limits.ITERATIONS),
        ("var x {1..1e7}; minimize f: x[1]^2; solve;", limits.PROBLEM_MEMBERS),
        ("var x; s.t. c {1..1e4, 1..1e4}: x >= 0; solve;", limits.PROBLEM_MEMBERS),
        (
            "var x {1..2e4}; minimize f: sum {i in 1..2e4, j in 1..2e4} exp(-(i - j)^2) * x[i] * x[j]; solve;",
            limits.TABLE_ENTRIES,
        ),
    ],
    ids=range(13),
)
def test_scripts(script, limit):
    assert f"{limit:,}" in capped("script", write("big.run", script))


@linux_only
def test_a_huge_file():
    with write("huge.csv", "").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert f"{limits.FILE_BYTES:,} bytes" in capped("fit", "huge.csv")


@linux_only
@pytest.mark.parametrize("model", ["models/dual.py", "models/dual.mod"])
def test_a_dense_kernel_points_to_fit(cli, model):
    cli("generate", "swiss-roll", "roll.dat", "--rows", limits.DENSE_KERNEL_ROWS + 1, "--split", 0)
    assert "`svmopt fit`" in capped("dual", "roll.dat", "--kernel", "rbf", "--model", model)


def test_too_many_rows_for_a_model_file_point_to_fit():
    rows = np.arange(limits.MODEL_ROWS + 1)
    with pytest.raises(InputError, match="`svmopt fit`"):
        svmopt.solve_primal(Dataset(rows[:, None], np.where(rows % 2, 1, -1)))


def test_nesting_just_below_the_limit_works(ampl):
    depth = limits.NESTING_DEPTH - 5
    assert ampl("print " + "(1 + " * (depth // 2) + "1" + ")" * (depth // 2) + ";") == f"{depth // 2 + 1}\n"
    assert ampl("print " + "abs(" * depth + "1" + ")" * depth + ";") == "1\n"


def test_a_long_flat_sum_is_no_nesting(ampl):
    assert ampl("print " + " + ".join(["1"] * 20_000) + ";") == "20000\n"
