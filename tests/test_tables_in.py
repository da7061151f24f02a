"""CSV and its kin, as people really save them."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, write
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import svmopt
from svmopt import InputError

CLEAN = "age,dose,ill\n41,1.5,no\n52,2.25,yes\n38,0.5,no\n67,1200.5,yes\n"
ROWS, LABELS = [[41, 1.5], [52, 2.25], [38, 0.5], [67, 1200.5]], [-1, 1, -1, 1]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "|"),
        CLEAN.split("\n", 1)[1],
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("age", "\u00e2ge \u20ac").encode("cp1252"),
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        "sep=;\n" + EUROPEAN,
        CLEAN.replace("1200.5", '"1,200.5"'),
        "Trial results,,\n,,\n" + CLEAN + ",,\n\n",
        CLEAN.replace("\n52", "\n\n52"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("2.25,yes", "2.25,Yes "),
        ",age,dose,ill\n0,41,1.5,no\n1,52,2.25,yes\n2,38,0.5,no\n3,67,1200.5,yes\n",
        "-1 1:41 2:1.5\n+1 1:52 2:2.25\n-1 1:38 2:0.5\n+1 1:67 2:1200.5\n",
        "41 1.5   -1.0\n52 2.25   1.0*\n38 0.5   -1.0\n67 1200.5   1.0\n",
    ],
)
def test_the_same_table_however_it_is_saved(content):
    data = svmopt.load(write("table.txt", content))
    assert (data.A.tolist(), data.y.tolist()) == (ROWS, LABELS)


def test_workbooks(refusal):
    frame = pd.read_csv(write("table.csv", CLEAN))
    with pd.ExcelWriter("book.xlsx") as book:
        frame.to_excel(book, sheet_name="trial", index=False, startrow=2, startcol=1)
        frame.head(2).to_excel(book, sheet_name="pilot", index=False)
    assert "trial, pilot; choose one with --sheet" in refusal("fit", "book.xlsx")
    data = svmopt.load("book.xlsx", sheet="trial")
    assert (data.A.tolist(), data.y.tolist()) == (ROWS, LABELS)
    assert "not an xlsx workbook" in refusal("fit", write("fake.xlsx", CLEAN))


def test_every_digit_of_a_csv_is_read():
    data = blobs()
    pd.DataFrame(data.A * 1e-9).assign(y=data.y).to_csv("table.csv", index=False)
    assert np.array_equal(svmopt.load("table.csv").A, data.A * 1e-9)


def test_a_large_libsvm_file_stays_sparse():
    A = sparse.random(300, 9000, 0.002, "csr", random_state=0)
    dump_svmlight_file(A, np.arange(300) % 2, "text.svm", zero_based=False)
    found = svmopt.load("text.svm").A
    assert sparse.issparse(found) and abs(found - A[:, : found.shape[1]]).max() < 1e-15


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("2.25", ""), ["row 3, column dose", "missing", "--missing"]),
        (CLEAN.replace("2.25", "NA"), ["row 3, column dose", "missing"]),
        (CLEAN.replace("2.25,yes", "2.25"), ["row 3, column ill", "missing"]),
        (CLEAN.replace("2.25", "2.2S"), ["row 3, column dose", "'2.2S' is not a number", "--categorical"]),
        (CLEAN.replace("2.25", "inf"), ["row 3, column dose"]),
        (CLEAN.replace("2.25,yes", "2.25,yes,7"), ["row 3", "cells"]),
        (CLEAN + "40,1,maybe\n", ["row 6, column ill", "third label", "--label"]),
        (CLEAN.replace("no", "yes"), ["only one class", "'yes'", "--label"]),
        (CLEAN.replace("dose", "age"), ["two columns named 'age'"]),
        ("a;b;c\n1,200;3;no\n2,500;4;yes\n", ["row 2, column a", "--decimal"]),
        ("age,dose,ill\n", ["no rows"]),
        ("", ["empty"]),
        ("1 1:2\n-1 1:x\n", ["row 2", "index:number"]),
    ],
)
def test_what_is_unclear_is_an_error_that_says_where(refusal, content, words):
    message = refusal("fit", write("table.csv", content))
    assert all(word in message for word in words), message


@pytest.mark.parametrize(("low", "high"), [("0", "1"), ("1", "2"), ("no", "yes"), ("B", "M"), ("False", "True")])
def test_any_two_labels_will_do(cli, low, high):
    path = write("table.csv", CLEAN.replace("no", low).replace("yes", high))
    assert f"{high} became +1" in cli("fit", path).stdout
    assert svmopt.load(path).y.tolist() == LABELS
    assert svmopt.load(path, positive=low).y.tolist() == [1, -1, 1, -1]


def test_choosing_columns():
    path = write("table.csv", "ill,a,b,c,d\n0,1,2,3,4\n1,5,6,7,8\n")
    assert svmopt.load(path, label="ill", features="d,2-3").A.tolist() == [[4, 1, 2], [8, 5, 6]]
    assert svmopt.load(path, label="1").A.shape == (2, 4)
    with pytest.raises(InputError, match="did you mean ill"):
        svmopt.load(path, label="il")


def test_categories_are_encoded():
    data = svmopt.load(write("table.csv", "sex,pain,code,ill\nF,a,7,0\nM,b,8,1\nF,c,7,1\n"), categorical="code")
    assert data.encoding.feature_names == ["sex=M", "pain=a", "pain=b", "pain=c", "code=8"]
    assert data.A.tolist() == [[0, 1, 0, 0, 0], [1, 0, 1, 0, 1], [0, 0, 0, 1, 0]]


def test_missing_values_can_be_dropped_or_filled():
    path = write("table.csv", CLEAN.replace("52", ""))
    dropped = svmopt.load(path, missing="drop")
    assert dropped.m == 3 and any("missing values: 1, from row 3" in note for note in dropped.notes)
    assert svmopt.load(path, missing="fill").A[1, 0] == pytest.approx((41 + 38 + 67) / 3)


@pytest.fixture
def lopsided():
    rows = "".join(f"{k},{k % 7},{int(k % 5 == 0)}\n" for k in range(200))
    return write("table.csv", "a,b,y\n" + rows)


def test_a_split_is_stratified_and_seeded(lopsided):
    first, again, other = (svmopt.load(lopsided, split=0.25, seed=seed) for seed in (1, 1, 2))
    assert (len(first.y_test), np.sum(first.y_test > 0)) == (50, 10)
    assert sorted([*first.A[:, 0], *first.A_test[:, 0]]) == list(range(200))
    assert np.array_equal(first.A, again.A) and not np.array_equal(first.A, other.A)


def test_scaling_is_fitted_on_the_training_rows_alone(lopsided):
    raw, scaled = (svmopt.load(lopsided, split=0.25, scale=scale) for scale in (False, True))
    assert scaled.A_test == pytest.approx((raw.A_test - raw.A.mean(axis=0)) / raw.A.std(axis=0))


def test_a_test_file_is_matched_by_column_name_and_repeats_draw_a_warning(cli):
    train, test = write("train.csv", CLEAN), write("test.csv", "ill,dose,age\nyes,2.25,52\nno,1,30\n")
    data = svmopt.load(train, test=test)
    assert (data.A_test.tolist(), data.y_test.tolist()) == ([[52, 2.25], [30, 1]], [1, -1])
    assert "1 of the 2 test rows repeat training rows" in cli("fit", train, "--test", test).stderr


def test_libsvm_files_that_count_from_different_starts(refusal):
    train = write("train.svm", "1 1:2 2:0.1\n-1 2:2\n")
    assert "same first index" in refusal("fit", train, "--test", write("zero.svm", "1 0:2.5 1:0.2\n"))
    data = svmopt.load(train, test=write("more.svm", "1 1:3 5:1\n"))
    assert data.A_test.tolist() == [[3, 0]] and any("training data lacks" in note for note in data.notes)


@pytest.mark.parametrize("mark", ".,")
def test_semicolon_files_keep_every_digit(tmp_path, mark):
    A = np.random.default_rng(0).standard_normal((300, 2)) * [1, 1e-9]
    text = "".join(f"{a!r};{b!r};{k % 2}\n" for k, (a, b) in enumerate(A.tolist()))
    (tmp_path / "rows.csv").write_text(text.replace(".", mark))
    assert np.array_equal(svmopt.load(tmp_path / "rows.csv").A, A)


def test_a_thousands_dot_far_down_a_decimal_comma_file(tmp_path):
    (tmp_path / "rows.csv").write_text("0,5;7;1\n0,25;8;0\n" * 200 + "1,5;1.234;1\n")
    assert svmopt.load(tmp_path / "rows.csv").A[-1].tolist() == [1.5, 1234]
