"""20 values of nu with 5 folds on the whole scaled Spambase, beside GridSearchCV on every core.

    python benchmarks/sweep.py spambase.data

The file is UCI's: 4601 rows, with the label last.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from timing import best_time, command_time, report

import svmopt
from svmopt.svm.sampling import fold_numbers


def main(path):
    data = svmopt.load(path, scale=True)
    folds = PredefinedSplit(fold_numbers(data.y, 5, 0))
    for low, high in ((0.001, 10), (0.001, 100)):
        nus = np.geomspace(low, high, 20)
        search = GridSearchCV(SVC(kernel="linear"), {"C": nus}, cv=folds, n_jobs=-1)
        ours, result = best_time(lambda nus=nus: svmopt.sweep(data, nus))
        theirs, _ = best_time(lambda search=search: search.fit(data.A, data.y))
        accuracies = f"Best accuracies {result.best.accuracy:.4f} and {search.best_score_:.4f}."
        report(f"nu from {low:g} to {high:g}", ours, theirs, 10, accuracies)
        print(f"    as a command: {command_time('sweep', path, '--scale', '--nu', f'{low}:{high}:20'):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
