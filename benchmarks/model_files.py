"""Model files and AMPL scripts as whole processes, against the time that importing Pyomo takes.

    python benchmarks/model_files.py [LAB]

LAB is a checkout of github.com/marcelcases/svm-model, whose svm.run is then timed too.
"""

import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from problems import curved, linear
from timing import against_floor, best_time, command_time, peak_megabytes, published, report

import svmopt
from svmopt.datasets.dat_files import write_dat_file

HEAD = """param m; param n; param nu; param y_train {1..m}; param A_train {1..m, 1..n}; data lab.dat;
var a {1..m} >= 0, <= nu; s.t. balance: sum {i in 1..m} a[i] * y_train[i] = 0;
maximize q: sum {i in 1..m} a[i] - 0.5 * sum {i in 1..m, j in 1..m} a[i] * y_train[i] * a[j] * y_train[j] *
"""
LINEAR = HEAD + "(sum {k in 1..n} A_train[i,k] * A_train[j,k]); solve;"
RBF = HEAD + "exp(-sum {k in 1..n} (A_train[i,k] - A_train[j,k])^2 / n); solve;"


def write_data(folder, A, y):
    write_dat_file(folder / "lab.dat", svmopt.Dataset(A.round(4), y))
    return folder / "lab.dat"


def textbook_dual(data):
    """The double sum over a kernel matrix, through Pyomo's own HiGHS interface."""
    import pyomo.environ as pyo

    started, rows = perf_counter(), range(data.m)
    Q = (data.A @ data.A.T * np.outer(data.y, data.y)).tolist()
    model = pyo.ConcreteModel()
    a = model.a = pyo.Var(rows, bounds=(0, data.nu))
    model.q = pyo.Objective(expr=0.5 * sum(Q[i][j] * a[i] * a[j] for i in rows for j in rows) - sum(a.values()))
    model.balance = pyo.Constraint(expr=sum(a[i] * data.y[i] for i in rows) == 0)
    pyo.SolverFactory("highs").solve(model, timelimit=120)
    return perf_counter() - started, -pyo.value(model.q)


def main(folder):
    for name in ("size100-seed66407.dat", "size2000-seed75421.dat", "spambase.dat"):
        for form in ("primal", "dual"):
            against_floor(f"{form} {name}", 1.5, form, published(name))

    for lab in sys.argv[1:]:
        against_floor("the published lab's svm.run", 3, "script", "svm.run", cwd=lab)
    against_floor("runs/svm.run", 3, "script", "runs/svm.run")
    for name, text, (A, y) in (
        ("8000 x 4 linear dual", LINEAR, svmopt.generate("gensvmdat", 8000, 3)[:2]),
        ("8000 x 50 linear dual", LINEAR, linear("correlated", 8000, 50)),
        ("1000 x 784 RBF dual", RBF, curved("clusters", 1000, 784)),
    ):
        write_data(folder, A, y)
        (folder / "lab.run").write_text(text)
        against_floor(f"script, {name}", 20, "script", "lab.run", cwd=folder)
        print(f"    peak memory {peak_megabytes('script', 'lab.run', cwd=folder):.0f} MB")
    for name, (A, y), sigma in (
        ("swiss roll", svmopt.generate("swiss-roll", 2000)[:2], 3),
        ("gensvmdat", svmopt.generate("gensvmdat", 2000)[:2], 1),
        ("noisy", curved("noisy", 2000, 10), 2),
    ):
        path = write_data(folder, A, y)
        against_floor(f"dual --kernel rbf, 2000 rows, {name}", 6, "dual", path, "--kernel", "rbf", "--sigma", sigma)

    print("Growth from 2,000 x 20 to 20,000 x 20, beyond what 20 x 20 takes:")
    for form in ("primal", "dual"):
        costs = []
        for m in (20, 2000, 20_000):
            path = write_data(folder, *linear("noisy", m, 20))
            costs.append([command_time(form, path), peak_megabytes(form, path)])
        (seconds, megabytes), (more_seconds, more_megabytes) = np.array(costs[1:]) - costs[0]
        print(f"    {form}: {seconds:.3f} s to {more_seconds:.3f} s, {megabytes:.0f} MB to {more_megabytes:.0f} MB")

    path = published("size2000-seed75421.dat")
    ours, (theirs, objective) = command_time("dual", path), textbook_dual(svmopt.load(path))
    report(
        "size2000 dual, whole process, against the textbook's", ours, theirs, 15, f"its objective is {objective:.7g}"
    )
    print(f"    without start-up: {best_time(lambda: svmopt.solve_dual(svmopt.load(path)))[0]:.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
