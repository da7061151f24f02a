"""Classic SGD, convergent SGD and the exact SVM on two sets in the plane: python runs/sgd_figure.py [PICTURE]

The dashed lines are the margins, at their true distance 1/|w| from each boundary.
"""

import sys

from matplotlib.figure import Figure

import svmopt

ROWS, ITERATIONS, BATCH_SIZE = 1000, 2000, 300

figure = Figure((10, 10), layout="constrained")
for row, kind in zip(figure.subplots(2, 2), ("wide-margin", "narrow-margin")):
    sample = svmopt.generate(kind, ROWS, seed=0)
    for axes, C in zip(row, (100, 0.1)):
        # The classic method averages the hinge, so its C is nu times the number of rows.
        data = svmopt.Dataset(sample.A, sample.y, nu=C / ROWS)
        exact, convergent = svmopt.train(data), svmopt.solve_sgd(data)
        classic = svmopt.solve_sgd_classic(data, C, BATCH_SIZE, ITERATIONS)
        svmopt.draw_boundary(axes, exact, convergent, classic)
        objectives = (
            f"exact {exact.objective:.4g}, convergent {convergent.objective:.4g}, classic {classic.objective:.4g}"
        )
        axes.set_title(f"{kind}, C = {C}\n{objectives}")
        print(f"{kind}, C = {C}: {objectives}")

figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False)
picture = sys.argv[1] if len(sys.argv) > 1 else "sgd_figure.png"
figure.savefig(picture, dpi=110)
print(f"wrote {picture}")
