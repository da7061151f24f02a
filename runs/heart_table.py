"""Training and test error of classic SGD, convergent SGD and the exact SVM: python runs/heart_table.py heart.csv

heart.csv is fedesoriano's Heart Failure Prediction data (ODbL 1.0). Get it from
https://www.kaggle.com/datasets/fedesoriano/heart-failure-prediction
"""

import sys

from tabulate import tabulate

import svmopt

FEATURES = ["Age", "RestingBP", "Cholesterol", "MaxHR", "Oldpeak"]
ITERATIONS, BATCH_SIZE = 3000, 100

if len(sys.argv) != 2:
    sys.exit(__doc__)
try:
    heart = svmopt.load(sys.argv[1], label="HeartDisease", features=FEATURES, split=0.25, seed=0)
except svmopt.InputError as error:
    sys.exit(f"{error}\n\n{__doc__}")

rows = []
for C in (0.1, 1, 10, 100):
    # The classic method averages the hinge, so its C is nu times the number of rows.
    data = heart.with_nu(C / heart.m)
    fits = {
        "classic": svmopt.solve_sgd_classic(data, C, BATCH_SIZE, ITERATIONS),
        "convergent": svmopt.solve_sgd(data),
        "exact": svmopt.train(data),
    }
    rows += [(C, name, fit.objective, 1 - fit.train.accuracy, 1 - fit.test.accuracy) for name, fit in fits.items()]

print(
    tabulate(rows, ["C", "method", "objective", "train error", "test error"], floatfmt=("g", "", ".6g", ".3f", ".3f"))
)
