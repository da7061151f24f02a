"""The whole lab as a script to edit: python runs/svm.py [DATA]"""

import sys

import numpy as np

import svmopt

data = svmopt.load(sys.argv[1] if len(sys.argv) > 1 else "data/size2000-seed75421.dat")

primal = svmopt.solve_primal(data, model="models/primal.py")
print("PRIMAL", svmopt.describe(primal), sep="\n")

dual = svmopt.solve_dual(data, model="models/dual.py")
print("DUAL", svmopt.describe(dual), sep="\n")

sgd = svmopt.solve_sgd(data, seed=0)
print("SGD", svmopt.describe(sgd), sep="\n")

if dual.status.solved:
    # The recovery by hand, as in the course notes.
    w = (dual.lambdas * data.y) @ data.A
    print(f"sum(lambda y A) is within {np.abs(w - primal.w).max():.1e} of the primal's w.")

print(svmopt.Comparison([primal, dual, sgd]).verdict())
