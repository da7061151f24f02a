"""`check` names each known mistake, and passes what is right."""

import re
from pathlib import Path

import pytest
from helpers import MODELS, SMALL, edited, write

from svmopt import bundled

INSIDE = "sum {j in 1..n} (A_train[i,j] * w[j] + gamma))"
KERNEL = "default sum {k in 1..n} A_train[i,k] * A_train[j,k]"
DISTANCE = "sum {k in 1..n} (A_train[i,k] - A_train[j,k])^2"
MODEL_CASES = [
    ("primal.mod", "0.5 * sum", "sum", "wrong", "1/2 is missing"),
    ("primal.py", "0.5 * sum", "sum", "wrong", "1/2 is missing"),
    ("primal.mod", "+ nu * sum", "- nu * sum", "wrong", "slack term has the wrong sign"),
    ("primal.mod", "+ s[i] >= 1", "- s[i] >= 1", "wrong", "wrong sign in the margin constraint"),
    ("primal.mod", "s {1..m} >= 0", "s {1..m}", "wrong", "s >= 0 is missing"),
    ("primal.mod", "cost: ", "cost: 0.5 * gamma^2 + ", "wrong", "intercept is penalised"),
    ("primal.mod", "sum {j in 1..n} A_train[i,j] * w[j] + gamma)", INSIDE, "wrong", "inside the sum over features"),
    ("primal.mod", " + gamma)", ") + gamma", "wrong", "not multiplied by y"),
    ("primal.mod", "(sum {j in 1..n}", "(sum {j in 2..n}", "wrong", "leaves out feature 1"),
    ("primal.mod", "margin {i in 1..m}", "margin {i in 1..n}", "wrong", "index range"),
    ("primal.mod", "w {1..n};", "w {1..n} >= 0;", "wrong", "w has a bound of 0"),
    ("primal.mod", "gamma) + s[i]", "gamma + s[i])", "wrong", "slack is multiplied by y"),
    ("primal.mod", "minimize", "maximize", "wrong", "maximised"),
    ("primal.mod", "s[i];", "s[i]^2;", "different", "squared-hinge"),
    ("primal.mod", " + gamma)", ")", "different", "no intercept"),
    ("primal.mod", "var gamma;", "var gamma", "broken", "syntax error"),
    ("dual.mod", "0.5 * sum", "sum", "wrong", "1/2 is missing"),
    ("dual.mod", "subject to balance", "# ", "wrong", "equality sum(lambda y) = 0 is missing"),
    ("dual.py", "    model.balance", "    # ", "wrong", "equality sum(lambda y) = 0 is missing"),
    ("dual.mod", ">= 0, <= nu", "<= nu", "wrong", "lambda >= 0 is missing"),
    ("dual.mod", ">= 0, <= nu", ">= 0", "wrong", "lambda <= nu is missing"),
    ("dual.mod", "maximize", "minimize", "wrong", "direction or sign"),
    ("dual.mod", "y_train[i] * lambda[j] * y_train[j]", "lambda[j]", "wrong", "labels y[i] y[j] are missing"),
    ("dual.mod", KERNEL, f"= exp({DISTANCE})", "wrong", "exp(+d^2)"),
    ("dual.mod", KERNEL, KERNEL.replace("1..n", "1..n-1"), "wrong", "only features 1 to 3 of 4"),
    ("dual.mod", KERNEL, f"= exp(-{DISTANCE} / 2)", "correct", "rbf"),
]
GAMMA = re.search(r"param gamma = .*?;", (bundled.LAB / "runs" / "svm.run").read_text(), re.DOTALL)[0]


def checked(cli_json, path, verdict, *options):
    (result,) = cli_json("check", path, *options, status=int(verdict in ("wrong", "broken")))["files"]
    text = " ".join(finding["text"] for finding in result["findings"])
    assert result["verdict"] == verdict, text
    return text


@pytest.mark.parametrize(("model", "old", "new", "verdict", "cause"), MODEL_CASES)
def test_models(cli_json, model, old, new, verdict, cause):
    assert cause in checked(cli_json, edited(model, (old, new)), verdict, "--data", SMALL)


def test_the_bundled_models_and_variations(cli_json):
    files = [*sorted(MODELS.glob("*.*")), bundled.LAB / "runs" / "svm.run"]
    verdicts = {Path(result["file"]).name: result["verdict"] for result in cli_json("check", *files)["files"]}
    assert verdicts == {
        file.name: "correct" if file.stem in ("primal", "dual", "svm") else "different" for file in files
    }


def test_labels_of_zero_and_one(cli_json):
    data = write("binary.dat", re.sub(r"(?m)^(\d+) -1$", r"\1 0", SMALL.read_text()))
    model = edited("primal.mod", (" in {-1, 1}", ""))
    assert "labels are 0 and 1" in checked(cli_json, model, "wrong", "--data", data)
    assert "labels are 0 and 1" in checked(cli_json, write("lab.run", f"model {model}; data {data}; solve;"), "wrong")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (GAMMA, "param gamma = b[1];", "not a free support vector"),
        (GAMMA, "param gamma = sum {i in FREE} b[i] / card(FREE) / n;", "divided by n"),
        ("lambda[i].val * y_train[i] * A", "lambda[i].val * A", "not the certified w"),
        ("A_test[i,j] + gamma", "A_test[i,j] - gamma", "Check the sign of gamma"),
        ("1 - misclassifications / m_test", "card {i in 1..m: lambda[i] < nu} / m", "counted from s > 0"),
        (
            "solve;\n\nparam w",
            "solve; let {i in 1..m, j in 1..n} A_test[i,j] := A_train[i,j];\nparam w",
            "also training",
        ),
    ],
)
def test_mistakes_after_a_linear_solve(cli_json, old, new, cause):
    script = (bundled.LAB / "runs" / "svm.run").read_text()
    assert old in script
    assert cause in checked(cli_json, write("lab.run", script.replace(old, new)), "wrong")


@pytest.mark.parametrize(
    ("afterwards", "verdict", "cause"),
    [
        ("param b = y_train[k] - sum {j in 1..m} lambda[j] * y_train[j] * K[j,k];", "correct", "certified intercept"),
        ("param b = y_train[k] - sum {j in 1..n} lambda[j] * y_train[j] * K[j,k];", "wrong", "runs over the features"),
        ("param b = y_train[k] - sum {j in 1..m} lambda[j] * K[j,k];", "wrong", "omits y"),
        ("param w {j in 1..n} = sum {i in 1..m} lambda[i] * y_train[i] * A_train[i,j];", "wrong", "linear w"),
    ],
)
def test_mistakes_after_a_kernel_solve(cli_json, afterwards, verdict, cause):
    model = edited("dual.mod", (KERNEL, f"= exp(-{DISTANCE})"))
    script = f"model {model}; data '{SMALL.as_posix()}'; solve;"
    script += "param k = min {i in 1..m: lambda[i] > 1e-4 and lambda[i] < nu - 1e-4} i;"
    assert cause in checked(cli_json, write("lab.run", script + afterwards), verdict)


def test_a_broken_or_endless_submission_does_not_stop_the_rest(cli):
    files = (
        write("endless.run", "repeat { };"),
        write("exits.py", "import os; os._exit(3)"),
        "absent.mod",
        MODELS / "dual.py",
    )
    table = cli("check", *files, "--time-limit", 15, "--format", "csv", status=1).stdout.splitlines()
    assert [line.split(",")[1] for line in table] == ["verdict", "broken", "broken", "broken", "correct"]
    assert "endless loop" in table[1]


def test_a_script_under_check_changes_no_file(cli_json, tmp_path):
    write("results.txt", "mine")
    script = f"print 1 > results.txt; print 2 > '{tmp_path.as_posix()}/new.txt'; remove results.txt;"
    write(
        "lab.run",
        script + f"option log_file log.txt; model models/dual.mod; data '{SMALL.as_posix()}'; solve; write gq;",
    )
    checked(cli_json, "lab.run", "correct")
    assert sorted(path.name for path in Path().iterdir()) == ["lab.run", "results.txt"]
    assert Path("results.txt").read_text() == "mine"
