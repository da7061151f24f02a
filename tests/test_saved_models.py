import json
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, blobs, rbf, write
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import svmopt

SAVED = Path(__file__).with_name("saved")
TABLE = "age,pain,ill\n41,mild,no\n52,sharp,yes\n38,none,no\n67,sharp,yes\n45,mild,no\n60,mild,yes\n"


@pytest.mark.parametrize("command", ["primal", "dual", "sgd", "fit", "dual --kernel rbf", "fit --kernel poly --scale"])
def test_a_saved_model_predicts_as_the_fit_did(cli_json, command):
    name, *options = command.split()
    fit = cli_json(name, SMALL, *options, "--save", "model.json", "--show", "predictions")
    found = cli_json("predict", "model.json", SMALL)
    assert [float(label) for label in found["predictions"]] == fit["predictions"]
    assert found["score"] == fit["test"]


def test_columns_are_matched_by_name_and_labels_keep_theirs(cli, cli_json):
    cli("fit", write("train.csv", TABLE), "--scale", "--nu", 10, "--save", "model.json")
    cli("predict", "model.json", write("new.csv", "id,Pain,age\n7,sharp,70\n8,none,30\n"), "--output", "out.csv")
    assert [line.split(",")[:2] for line in Path("out.csv").read_text().split()] == [
        ["row", "prediction"],
        ["2", "yes"],
        ["3", "no"],
    ]
    assert cli_json("predict", "model.json", write("bare.csv", "70,sharp\n30,none\n"))["predictions"] == ["yes", "no"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("age,pain\n40,dull\n", "'dull' is none of the known"), ("years,pain\n40,mild\n", "no column 'age'")],
)
def test_rows_that_do_not_fit_the_model(cli, refusal, rows, cause):
    cli("fit", write("train.csv", TABLE), "--save", "model.json")
    assert cause in refusal("predict", "model.json", write("new.csv", rows))


def test_sparse_and_precomputed_models(cli_json):
    data = blobs()
    A = sparse.hstack([sparse.csr_matrix(data.A), sparse.random(80, 20_000, 0.001, random_state=0)])
    dump_svmlight_file(A, data.y, "wide.svm")
    np.savetxt("kernel.txt", np.column_stack([rbf(data.A, data.A, 1), data.y]))
    for path, kernel in (("wide.svm", "rbf"), ("kernel.txt", "precomputed")):
        fit = cli_json("fit", path, "--kernel", kernel, "--save", "model.json")
        assert cli_json("predict", "model.json", path)["score"] == fit["train"]


@pytest.mark.parametrize(
    ("name", "decisions"),
    [
        # w = (2, 0, 0, 1) on ((age - 50) / 10, mild, none, sharp), and gamma = -0.5.
        ("v1-linear.json", [4.5, -4.5]),
        # The same features, with support vectors (2, 0, 0, 1) and (-2, 0, 1, 0), 18 apart squared, and sigma = 3.
        ("v1-rbf.json", [0.75 - np.exp(-1), np.exp(-1) - 1.25]),
    ],
)
def test_every_released_format_opens(name, decisions):
    found = svmopt.load_model(SAVED / name).predict(write("new.csv", "age,pain\n70,sharp\n30,none\n"))
    assert (found.labels, found.decisions) == (["yes", "no"], pytest.approx(decisions))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "version 99"),
        ({"w": [1]}, "damaged"),
        ({"gamma": None}, "damaged"),
        ({"format": 1}, "not a model"),
    ],
)
def test_a_damaged_or_newer_file(refusal, change, cause):
    document = json.loads((SAVED / "v1-linear.json").read_text()) | change
    assert cause in refusal("predict", write("model.json", json.dumps(document)), SMALL)


def test_a_python_kernel_cannot_be_saved():
    with pytest.raises(svmopt.InputError, match="Python kernel"):
        svmopt.save_model(svmopt.train(blobs(), lambda A, B: A @ B.T), "model.json")
