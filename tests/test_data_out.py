"""`generate` and `convert`."""

import ctypes
import platform
import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, write

import svmopt
from svmopt import bundled


def test_gensvmdat_writes_the_courses_own_file(cli, shared):
    cli("generate", "gensvmdat", "raw.txt", "--rows", 2000, "--seed", 75421, "--raw")
    assert Path("raw.txt").read_text() == (shared / "size2000-seed75421-raw.dat").read_text()


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="compares with glibc's own rand")
@pytest.mark.parametrize("seed", [0, 1, 66407, 2**31 + 5, 2**32 - 1])
def test_the_linux_stream_is_glibcs(seed):
    libc = ctypes.CDLL("libc.so.6")
    libc.srand(ctypes.c_uint(seed))
    draws = np.array([libc.rand() for _ in range(50)]).reshape(10, 5) / (2**31 - 1)
    assert np.array_equal(svmopt.generate("gensvmdat", 10, seed).A, draws[:, :4].round(3))


def test_the_windows_stream_starts_as_microsofts_does():
    assert svmopt.generate("gensvmdat-windows", 2, 1).A[0] == pytest.approx(
        np.array([41, 18467, 6334, 26500]) / 32767, abs=5e-4
    )


def test_the_bundled_files_are_made_as_their_readme_says(cli):
    Path("data").mkdir()
    commands = [
        line for line in (bundled.LAB / "data" / "README.md").read_text().splitlines() if "svmopt generate" in line
    ]
    assert len(commands) == 2
    for command in commands:
        _, *arguments = shlex.split(command)
        cli(*arguments)
        assert Path(arguments[2]).read_text() == (bundled.LAB / arguments[2]).read_text()


def test_the_two_sets_in_the_plane():
    wide, narrow = (svmopt.generate(kind, 1000) for kind in ("wide-margin", "narrow-margin"))
    offsets = wide.y * (wide.A[:, 1] - wide.A[:, 0]), narrow.A.sum(axis=1)
    assert (offsets[0].min(), offsets[0].max()) == pytest.approx((1, 3), abs=0.03)
    assert (offsets[1][narrow.y > 0].min(), offsets[1][narrow.y < 0].max()) == pytest.approx((0, -0.5), abs=0.03)


def test_the_swiss_roll_needs_a_kernel(cli, cli_json):
    cli("generate", "swiss-roll", "roll.dat", "--rows", 600)
    assert cli_json("dual", "roll.dat")["test"]["accuracy"] < 0.8
    assert cli_json("dual", "roll.dat", "--kernel", "rbf", "--sigma", 3)["test"]["accuracy"] > 0.97


def test_convert_writes_what_an_ampl_model_reads(cli, ampl):
    write("table.csv", 'size,"kind;\nparam C := 9",ill\n1.25,a,no\n3e-7,b,yes\n')
    cli("convert", "table.csv", "out.dat", "--nu", 4, "--names", "A_train=X,y_train=d,nu=C")
    script = "param m; param n; param C; param X {1..m, 1..n}; param d {1..m}; data out.dat;"
    assert ampl(script + "print C, {i in 1..m} (d[i], {j in 1..n} X[i,j]);") == "4 -1 1.25 0 1 3e-07 1\n"


def test_convert_keeps_a_split(cli):
    cli("convert", SMALL, "out.dat", "--split", 0.3)
    expected, found = svmopt.load(SMALL, split=0.3), svmopt.load("out.dat")
    assert all(np.array_equal(getattr(found, name), getattr(expected, name)) for name in ("A", "y", "A_test", "y_test"))


def test_convert_refuses_a_name_that_is_not_one(refusal):
    assert "not a name" in refusal("convert", write("t.csv", "1,0\n2,1\n"), "out.dat", "--names", "nu=a;b")
    assert not Path("out.dat").exists()
