"""What every command promises: its output, its exit status, and its manners in odd surroundings."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, SMALL, process, write

import svmopt
from svmopt import bundled


@pytest.mark.parametrize("command", ["primal", "dual"])
def test_the_text_is_what_the_ampl_lab_prints(cli, command):
    text = cli(command, SMALL).stdout
    assert text.startswith("HiGHS: optimal solution; objective 41.84966154\n")
    assert "w [*] :=\n1  1.54423\n2  2.35792\n3  2.43953\n4  2.11019\n;\n\ngamma = -4.15454" in text
    assert "misclassifications = 15 of 100, accuracy = 0.85" in text
    assert "s [*]" not in text
    assert all(f"\n{name} [*] :=" in cli(command, SMALL, "--show", "all").stdout for name in ("s", "lambda", "y_pred"))


@pytest.mark.parametrize(
    ("arguments", "status"), [("primal", 0), ("dual", 0), ("sgd", 0), ("fit", 0), ("primal --time-limit 1e-9", 1)]
)
def test_json_has_the_same_keys_solved_or_not(cli_json, arguments, status):
    command, *options = arguments.split()
    found = cli_json(command, SMALL, *options, status=status)
    assert found.keys() >= {"method", "solver", "status", "objective", "gap", "w", "gamma", "seconds", "train", "test"}
    assert (found["method"], found["status"] == "optimal") == (command, status == 0)


def test_scores_are_scikit_learns(cli_json):
    from sklearn import metrics

    found, truth = cli_json("primal", SMALL, "--show", "predictions"), svmopt.load(SMALL).y_test
    pair = truth, found["predictions"]
    assert found["test"]["confusion"] == metrics.confusion_matrix(*pair).tolist()
    assert found["test"]["precision"] == pytest.approx(metrics.precision_score(*pair))
    assert found["test"]["recall"] == pytest.approx(metrics.recall_score(*pair))


def test_compare(cli_json):
    found = cli_json("compare", SMALL, "--nu", 3)
    assert found["agree"] is True
    assert [fit["method"] for fit in found["fits"]] == ["primal", "dual", "sgd", "sgd-classic"]
    assert found["fits"][1]["distance"] < 1e-9 < found["fits"][2]["distance"] < 0.05 < found["fits"][3]["distance"]
    assert cli_json("compare", SMALL, "--kernel", "rbf")["agree"] is True


def test_compare_notices_an_edited_model(cli, lab):
    path = lab / "models" / "dual.py"
    path.write_text(path.read_text().replace("(0, nu)", "(0, 2 * nu)"))
    assert "do not agree" in cli("compare", SMALL).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["primal", "absent.dat"], "cannot read absent.dat"),
        (["primal", "."], "cannot read"),
        (["dual", SMALL, "--nu", 0], "nu must be a positive"),
        (["sgd", SMALL, "--nu", "nan"], "nu must be a positive"),
        (["compare", "one.dat"], "only one class"),
        (["dual", SMALL, "--sigma", 2], "belongs to --kernel rbf"),
        (["dual", SMALL, "--kernel", "rbf", "--sigma", 0], "sigma must be positive"),
        (["fit", SMALL, "--kernel", "precomputed"], "a column for each training row"),
        (["sgd", SMALL, "--batch-size", 5], "belongs to --variant classic"),
        (["fit", SMALL, "--split", 1], "between 0 and 1"),
        (["fit", SMALL, "--plot", "plot.doc"], "picture format"),
        (["fit", SMALL, "--save", "absent/model.json"], "no such folder"),
    ],
)
def test_bad_input(refusal, arguments, cause):
    write("one.dat", "param y_train := 1 1 2 1; param A_train : 1 := 1 1 2 2;")
    assert cause in refusal(*arguments)


def test_a_bundled_file_is_found_and_that_is_said(cli):
    text = cli("primal", "data/spambase.dat").stdout
    assert "this is the bundled file" in text and "objective 229.9345617" in text


def test_init_keeps_what_is_there(cli):
    cli("init", "lab")
    write("lab/models/primal.py", "mine")
    Path("lab/models/dual.py").unlink()
    assert "copied 1 files" in cli("init", "lab").stdout
    assert Path("lab/models/primal.py").read_text() == "mine"


def test_the_labs_python_script():
    text = subprocess.check_output([sys.executable, bundled.LAB / "runs" / "svm.py"], text=True)
    assert text.count("objective 1731.804529") == 2 and "The fits agree" in text


def imported_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *map(str, arguments)], capture_output=True)
    assert done.returncode == 0
    return {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.decode().splitlines()}


@pytest.mark.parametrize(
    "arguments", ["primal data/spambase.dat", "dual data/size100-seed66407.dat", "script runs/svm.run"]
)
def test_the_course_path_loads_nothing_heavy(arguments):
    modules = imported_by(*arguments.split())
    assert "pyomo" in modules and not modules & {"scipy", "pandas", "matplotlib", "numba", "sklearn"}


def test_help_loads_neither_pyomo_nor_numpy():
    modules = imported_by("--help")
    assert "click" in modules and not modules & {"pyomo", "numpy"}


@pytest.mark.parametrize(
    ("module", "code", "extra"),
    [
        ("sklearn", "import svmopt.estimator", "sklearn"),
        ("distributed", "main(['sweep', 'data/spambase.dat', '--dask', 'tcp://127.0.0.1:1'])", "dask"),
        ("casadi", "main(['primal', 'data/spambase.dat', '--solver', 'ipopt'])", "ipopt"),
    ],
)
def test_a_missing_extra_names_its_install_command(module, code, extra, tmp_path):
    code = f"import sys; sys.modules[{module!r}] = None; from svmopt.cli.main import svmopt as main; {code}"
    nowhere = dict.fromkeys(["PATH", "HOME", "IDAES_DATA", "USERPROFILE", "LOCALAPPDATA"], str(tmp_path))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | nowhere)
    assert f'pip install ".[{extra}]"' in done.stderr


def test_accents_spaces_and_a_console_that_is_not_utf8():
    folder = Path("pr\u00e0ctica 2")
    folder.mkdir()
    data = write(folder / "d\u00e4ta set.csv", "x,y\n1,s\u00ed\n2,\u5426\n")
    done = process("primal", data, "--save", folder / "m \u00e9.json", env=os.environ | {"PYTHONIOENCODING": "cp850"})
    assert (done.returncode, done.stderr) == (0, b"") and rb"\u5426 became +1" in done.stdout
    assert json.loads(process("predict", folder / "m \u00e9.json", data, "--json").stdout)["predictions"] == [
        "s\u00ed",
        "\u5426",
    ]


def test_a_closed_pipe_ends_quietly():
    write("long.run", "print {i in 1..1000000}: i;")
    with subprocess.Popen([*COMMAND, "script", "long.run"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        assert running.stdout.readline().strip() == b"1"
        running.stdout.close()
        assert running.stderr.read() == b""
