"""Make spambase.dat from kernlab's copy of UCI Spambase: python data/make_spambase.py PATH/TO/spam.rda"""

import sys
from pathlib import Path

import numpy as np
import rdata

from svmopt import Dataset
from svmopt.datasets.dat_files import write_dat_file

ROWS = 575

table = rdata.read_rda(sys.argv[1])["spam"]
# Spambase repeats some messages, and none may be both a training and a test row.
table = table.drop_duplicates(list(table.columns[:-1]))
sample = table.iloc[np.random.default_rng(2027).permutation(len(table))[: 2 * ROWS]]
A, y = sample.iloc[:, :-1].to_numpy(float), np.where(sample["type"] == "spam", 1, -1)
credit = "A sample of UCI Spambase (Hopkins, Reeber, Forman and Suermondt, 1999; CC BY 4.0). +1 is spam."
write_dat_file(
    Path(__file__).with_name("spambase.dat"), Dataset(A[:ROWS], y[:ROWS], 2.7, A[ROWS:], y[ROWS:]), comments=[credit]
)
