"""AMPL's data syntax, by itself and as a Dataset."""

from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, write

import svmopt
from svmopt import InputError
from svmopt.dat.reader import read_dat
from svmopt.dat.source import Source
from svmopt.dat.writer import write_dat

TABLE = "param A_train : 1 2 :=\n1 0 1\n2 2 3\n3 4 6;\n"
LABELS = "param y_train := 1 -1 2 1 3 1;\n"
ROWS = [[0, 1], [2, 3], [4, 6]]


def params(text, **arities):
    return {name: param.values.tolist() for name, param in read_dat(Source("test.dat", text), arities).params.items()}


@pytest.mark.parametrize(
    "text",
    [
        "param a : 1 2 := 1 11 12  2 21 22;",
        "param a (tr) : 1 2 := 1 11 21  2 12 22;",
        "param a := 1 1 11  1 2 12  2 1 21  2 2 22;",
        "param a := [1,*] 1 11 2 12  [2,*] 1 21 2 22;",
        "param a := [*,1] 1 11 2 21  [*,2] 1 12 2 22;",
        "param a := [1,1] 11 [1,2] 12 [2,1] 21 [2,2] 22;",
        "param a : 1 := 1 11 2 21 : 2 := 1 12 2 22;",
        "param a default 21 : 1 2 := 1 11 12  2 . 22;",
        "param : a := 1 1 11, 1 2 12, 2 1 21, 2 2 22;",
        "defaultsym ?; param a default 21 : 1 2 := 1 11 12  2 ? 22;",
        "data; /* a\ncomment */ param a: 1 2 := # another\n 1 1.1e1 +12. 2 2.1D1 22",
        "param a : 1 2 := 1 11 12  2 21 22; end; anything",
    ],
)
def test_every_way_to_write_a_table(text):
    assert params(text, a=2) == {"a": [[11, 12], [21, 22]]}


def test_commas_are_optional():
    assert params("param v := 1,5, 2,6;") == {"v": [5, 6]}


def test_several_params_with_their_set():
    found = read_dat(Source("", "param : FOOD : cost size := beef 3 1 'ice cream' 2 5;"))
    assert found.sets == {"FOOD": [("beef",), ("ice cream",)]}
    assert [found.params[name].values.tolist() for name in ("cost", "size")] == [[3, 2], [1, 5]]


def test_three_subscripts():
    text = "param c := [*,*,1] : 1 2 := 1 1 2  [*,*,2] : 1 2 := 1 3 4;"
    assert params(text) == {"c": [[[1, 3], [2, 4]]]}


def test_an_include_in_the_middle_of_a_table():
    write("rows.txt", "1 0 1\n2 2 3\n")
    text = LABELS + "param A_train : 1 2 :=\ninclude rows.txt\n3 4 6;"
    assert svmopt.load(write("test.dat", text)).A.tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (LABELS + TABLE.replace("4 6", "4"), 5, "short"),
        (LABELS + TABLE.replace("2 2 3", "2 2"), 4, "short"),
        (LABELS + TABLE.replace("2 2 3", "2 2 3 9"), 4, "too long"),
        (LABELS + TABLE.replace("2 2 3", "1 2 3"), 4, "given twice"),
        (LABELS + TABLE.replace("2 2 3", "2 NaN 3"), 4, "NaN"),
        (LABELS + TABLE.replace("2 2 3", "2 . 3"), 4, "no value"),
        (LABELS + TABLE.replace("2 2 3", "2 1e999 3"), 4, "not a finite number"),
        (LABELS.replace(";", "") + TABLE, 2, "semicolon is missing"),
        (LABELS.replace(" 3 1", "") + TABLE, 5, "no label"),
        ("param m := 4;\n" + LABELS + TABLE, 1, "m is 4, but A_train has 3 rows"),
        (LABELS + TABLE + "param x := 'open;", 6, "never closed"),
    ],
)
def test_errors_give_the_file_line_and_cause(refusal, text, line, cause):
    message = refusal("primal", write("bad.dat", text))
    assert f"bad.dat, line {line}:" in message and cause in message


@pytest.mark.parametrize(
    "text",
    [
        "param C := 3; param X : 1 2 := 1 0 1 2 2 3 3 4 6; param d := 1 -1.0 2 1.0 3 1.0;",
        "param v := 3; param n := 3; param m := 2; param x : 0 1 := 0 0 1 5 2 3 9 4 6; param y := 9 1 0 -1 5 1;",
        "param nu := 3; param X : 1 2 3 := 1 0 2 4  2 1 3 6; param y := 1 -1 2 1 3 1;",
        "param nu := 3; param data : 1 2 3 := 1 0 1 -1  2 2 3 1  3 4 6 1;",
        "param nu := 3; param data : 1 2 3 := 1 0 0 1  2 1 2 3  3 1 4 6;",
        "param nu := 3; param x : age size := ann 0 1 bo 2 3 cy 4 6; param y := ann no bo yes cy yes;",
        "param m := 3; param n := 2; let nu := 3;\nread {i in 1..m} ({j in 1..n} A[i,j], y[i]) < rows.txt;",
        "param nu := 3; param D : 1 2 := 1 0 1 2 2 3 3 4 6;"
        "for {i in 1..3} { let y[i] := if D[i,1] > 1 then 1 else -1; }",
    ],
)
def test_other_peoples_files(text):
    write("rows.txt", "0 1 -1\n2 3 1\n4 6 1\n")
    data = svmopt.load(write("theirs.dat", text))
    assert (data.A.tolist(), data.y.tolist(), data.nu, data.A_test) == (ROWS, [-1, 1, 1], 3, None)


def test_two_tables_need_a_name():
    path = write("two.dat", LABELS + TABLE.replace("A_train", "P") + TABLE.replace("A_train", "Q").replace("6", "7"))
    with pytest.raises(InputError, match="could be P or Q; say which with --names A_train=NAME"):
        svmopt.load(path)
    assert svmopt.load(path, names={"A_train": "Q"}).A[2, 1] == 7


def test_the_test_set_may_have_another_size(cli_json):
    path = write("sizes.dat", LABELS + TABLE + "param y_test := 1 -1; param A_test : 1 2 := 1 9 9;")
    assert cli_json("primal", path)["test"]["misclassifications"] == 1
    assert cli_json("primal", write("none.dat", LABELS + TABLE))["test"] is None


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("# M\u00e0quina\n" + text).encode("latin-1"),
        lambda text: text.replace(" ", "\t").rstrip(";\n").encode(),
    ],
)
def test_files_as_people_save_them(saved):
    clean, found = svmopt.load(SMALL), svmopt.load(write("saved.dat", saved(SMALL.read_text())))
    assert np.array_equal(found.A, clean.A) and np.array_equal(found.A_test, clean.A_test)


def test_the_writer_loses_no_digit():
    random = np.random.default_rng(0)
    A = random.standard_normal((30, 7)) * 10.0 ** random.integers(-200, 200, (30, 7))
    write_dat("out.dat", {"A": A, "nu": 0.1 + 0.2}, ["a comment\nparam nu := 5;"])
    assert params(Path("out.dat").read_text()) == {"A": A.tolist(), "nu": 0.1 + 0.2}
