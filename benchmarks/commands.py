"""Every command as a whole process, on a small and a large input, and on a tenth of the large one.

    python benchmarks/commands.py [WORD]

WORD picks the lines whose names contain it.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from problems import curved
from sklearn.datasets import dump_svmlight_file
from timing import command_time, peak_megabytes, python

import svmopt
from svmopt.datasets.dat_files import write_dat_file

LOAD = "param m; param n; param nu; param y_train {1..m}; param A_train {1..m, 1..n}; data rows.dat;\n"
SCRIPTS = {
    "display.run": LOAD + "display y_train, A_train;",
    "printf.run": LOAD + 'printf {i in 1..m, j in 1..n} "%d %d %.3f\\n", i, j, A_train[i,j];',
    "loop.run": LOAD
    + """param f; param errors default 0; for {i in 1..m} { let f := 0;
        for {j in 1..n} let f := f + A_train[i,j] / j; if f * y_train[i] < 0 then let errors := errors + 1; }""",
    "steps.run": LOAD
    + """param i default 1; param top default 0;
        repeat while i <= m { if A_train[i,1] > top then let top := A_train[i,1]; let i := i + 1; };""",
}
# Each command, and the rows of its large input.
CASES = {
    "fit rows.dat": 200_000,
    "fit rows.csv": 200_000,
    "fit european.csv": 200_000,
    "fit rows.txt": 200_000,
    "fit rows.svm": 200_000,
    "fit rows.xlsx": 20_000,
    "fit rows.csv --kernel rbf --sigma 4": 20_000,
    "primal rows.dat": 200_000,
    "dual rows.dat": 200_000,
    "primal rows.dat --model models/primal.mod": 20_000,
    "primal rows.dat --model models/one_norm.py": 20_000,
    "dual rows.dat --kernel rbf --sigma 4": 2000,
    "sgd rows.dat": 200_000,
    "compare rows.dat --report report.html": 20_000,
    "sweep rows.csv": 200_000,
    "sweep rows.csv --kernel rbf": 2000,
    "check models/primal.py models/dual.mod --data rows.dat": 20_000,
    "predict model.json rows.csv --output out.csv": 200_000,
    "predict model.json rows.csv": 200_000,
    "convert rows.csv out.dat": 200_000,
    "generate gensvmdat out.dat --rows {rows}": 200_000,
    "script display.run": 20_000,
    "script printf.run": 20_000,
    "script loop.run": 200_000,
    "script steps.run": 200_000,
}


def prepared(folder, rows):
    """A folder with 20 features of that many rows in every format."""
    folder = folder / str(rows)
    if not folder.exists():
        folder.mkdir()
        A, y = curved("noisy", rows, 20, seed=41)
        frame = pd.DataFrame(A := A.round(4), columns=[f"x{j}" for j in range(20)]).assign(label=y.astype(int))
        write_dat_file(folder / "rows.dat", svmopt.Dataset(A, y))
        frame.to_csv(folder / "rows.csv", index=False)
        frame.to_csv(folder / "european.csv", index=False, sep=";", decimal=",")
        frame.to_csv(folder / "rows.txt", index=False, sep=" ", header=False)
        frame.head(20_000).to_excel(folder / "rows.xlsx", index=False)
        dump_svmlight_file(A, y, str(folder / "rows.svm"), zero_based=False)
        for name, text in SCRIPTS.items():
            (folder / name).write_text(text)
        python("-m", "svmopt.run", "fit", "rows.csv", "--save", "model.json", cwd=folder)
    return folder


def main(folder, word):
    print("| command | 200 rows | large | a tenth of it | all of it | peak memory |\n|---|---|---|---|---|---|")
    for command, large in CASES.items():
        if word in command:
            runs = [(command.format(rows=rows).split(), prepared(folder, rows)) for rows in (200, large // 10, large)]
            small, tenth, whole = (command_time(*arguments, cwd=cwd, budget=2) for arguments, cwd in runs)
            memory = peak_megabytes(*runs[-1][0], cwd=runs[-1][1])
            shown = command.removesuffix(" --rows {rows}")
            print(
                f"| `{shown}` | {small:.2f} s | {large:,} | {tenth:.2f} s | {whole:.2f} s | {memory:.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), "".join(sys.argv[1:]))
