"""Solving from AMPL scripts, and what a solve leaves behind."""

import random
import re
from pathlib import Path

import pytest
from helpers import write

from svmopt import bundled
from svmopt.qp import solvers
from svmopt.qp.problem import Answer, Status

# Its optimum, 34, is at (6, 4), where the first and third constraints hold with duals 7/3 and 2/3.
PLAN = """var x >= 0; var y >= 0; var z >= 0, <= 5; maximize gain: 3 * x + 4 * y - 2 * z;
s.t. a: x + 2 * y <= 14; s.t. b: 3 * x - y >= 0; s.t. c: x - y <= 2; option solver_msg 0;"""


def numbers(text):
    return [float(word) for word in text.split()]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (PLAN + "solve; print gain, x, y, a, a.dual, c.dual, b.dual;", [34, 6, 4, 7 / 3, 7 / 3, 2 / 3, 0]),
        (PLAN + "solve; print b.body, b.slack, b.lb, z.rc, z.uslack, solve_result_num;", [14, 14, 0, -2, 5, 0]),
        (PLAN + "fix x := 2; solve; print gain; unfix x; solve; print gain;", [30, 34]),
        (PLAN + "drop c; solve; print gain; restore c; solve; print gain;", [42, 34]),
        (PLAN + "drop a; solve; print solve_result_num;", [300]),
        (PLAN + "s.t. d: x + y >= 99; solve; print solve_result_num;", [200]),
        (PLAN + "minimize least: x + z; s.t. d: y >= 3; objective least; solve; print least;", [1]),
        (
            PLAN + "problem P: x, y, gain, a; problem Q: x, y, gain, a, c; solve P; print gain; solve Q; print gain;",
            [42, 34],
        ),
        (PLAN + "solve; param p; var later; let p := x; let later := 1; print p + y + later;", [11]),
        ("param t; var x; minimize f: (x - t)^2; for {k in 1..2} { let t := 5 * k; solve; print x; }", [5, 10]),
        ("var x; var twice = 2 * x; minimize f: (twice - 3)^2; solve; print x, twice;", [1.5, 3]),
        (
            "var x {1..3} binary; maximize f: sum {i in 1..3} (i + 2) * x[i];"
            "c: sum {i in 1..3} i * x[i] <= 4.5; solve; print f;",
            [8],
        ),
        (
            "var n integer >= 0; maximize f: n; c: 2 * n <= 7; solve; print n;"
            "option relax_integrality 1; solve; print n;",
            [3, 3.5],
        ),
        ("var x; minimize f: sum {i in {1, 2, 9}} abs(x - i); solve; print x, f;", [2, 8]),
        ("var x; minimize f: max(x, 1 - x, 0.2); solve; print x;", [0.5]),
        ("var x >= 0, <= 5; maximize f: <<1, 3; 2, 1, -1>> x; solve; print x, f;", [3, 4]),
        ("var x; minimize f: max {i in {1, 2, 4, 9}} abs(x - i); solve; print x, f;", [5, 4]),
        ("var x; maximize f: min(x, 4 - x, 3 - abs(x)); solve; print x, f;", [1.5, 1.5]),
        ("var x >= -4, <= 3; maximize f: max(x, -x, 1); solve; print x, solve_result_num;", [-4, 0]),
        ("var x >= -1, <= 3; maximize f: abs(x); solve; print x;", [3]),
        ("var x; minimize f: x^2 + 4 * (if x < 1 then 1 - x else 0); solve; print x, solve_result_num;", [1, 0]),
        (
            "var x {1..2}; minimize f: x[1]^2 + x[2]^2; c {1..3}: x[1] + x[2] = 2;"
            "solve; print f, sum {k in 1..3} c[k];",
            [2, 2],
        ),
        ("maximize f; s.t. c: to_come <= 6; var x >= 0, obj f 2, coeff c 3; solve; print f;", [4]),
    ],
)
def test_answers(ampl, script, expected):
    assert numbers(ampl("option solver_msg 0;" + script)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("var x := 1; minimize f: x - 2 * log(x); solve; print x;", [2]),
        ("var w {1..2}; minimize f: sqrt(w[1]^2 + w[2]^2); c: w[1] + w[2] >= 2; solve; print w[1], c;", [1, 0.5**0.5]),
        ("var x >= -1, <= 2, := 1; minimize f: -x^2; option solver minos; solve; print x;", [2]),
    ],
)
def test_nonlinear_answers(ampl, script, expected):
    assert numbers(ampl("option solver_msg 0;" + script).splitlines()[-1]) == pytest.approx(expected, rel=1e-6)


def test_a_missing_solver_is_mentioned_once_and_the_real_one_is_named(ampl):
    text = ampl("var x; minimize f: (x - 1)^2 + 2 / 3; option solver 'C:\\ampl\\loqo.exe'; solve; solve;")
    assert text.count("is not available") == 1 and text.count("HiGHS: optimal solution; objective 0.6666666667\n") == 2


def test_a_named_solver_gets_its_options(ampl):
    text = ampl(
        PLAN + "option solver clarabel, clarabel_options 'max_iter=1', solver_msg 1; solve; print solve_result;"
    )
    assert text.startswith("Clarabel: limit reached") and text.endswith("\nlimit\n")


def test_a_named_solver_that_fails_gives_way(ampl, monkeypatch):
    unlicensed = solvers.BUILT_IN["clarabel"]._replace(solve=lambda *_: Answer(Status.FAILED, message="too large"))
    monkeypatch.setitem(solvers.BUILT_IN, "clarabel", unlicensed)
    note, gain = ampl(PLAN + "option solver clarabel; solve; print gain;").splitlines()
    assert "too large" in note and float(gain) == pytest.approx(34)


def test_expand_and_show(ampl):
    text = ampl(PLAN + "expand a, gain; show b;")
    assert text == "subject to a:\n\tx + 2*y <= 14;\n\nmaximize gain:\n\t3*x + 4*y - 2*z;\n\ns.t. b: 3 * x - y >= 0;\n"


def test_write_makes_an_mps_file(ampl):
    ampl(PLAN + "write mplan;")
    assert "COLUMNS" in Path("plan.mps").read_text()


@pytest.mark.parametrize(
    ("name", "objective", "gamma", "errors"),
    [("size2000-seed75421", "1731.804529", "-9.71265", 74), ("size100-seed66407", "41.84966154", "-4.15454", 15)],
)
def test_the_bundled_script(ampl, name, objective, gamma, errors):
    text = ampl((bundled.LAB / "runs" / "svm.run").read_text().replace("size2000-seed75421", name))
    assert text.count(f"objective {objective}\n") == text.count(f"gamma = {gamma}\n") == 2
    assert f"misclassifications = {errors}\n" in text


def test_reset_data_swaps_in_a_test_set_and_keeps_w(ampl):
    write("train.dat", "param m := 2; param : x y := 1 11 1  2 9 -1;")
    write("test.dat", "param m := 3; param : x y := 1 20 1  2 0 -1  3 8 1;")
    script = """param m; param x {1..m}; param y {1..m}; var w; var b; minimize f: w^2;
    c {i in 1..m}: y[i] * (w * x[i] + b) >= 1; data train.dat; solve; reset data m, x, y; data test.dat;
    print count {i in 1..m} (y[i] * (w * x[i] + b) > 0);"""
    assert ampl(script).endswith("\n2\n")


@pytest.mark.parametrize("name", ["size100-seed66407", "size2000-seed75421", "spambase"])
def test_display_lays_out_lists_as_ampl_did(ampl, shared, name):
    recorded = (shared / "ampl-output" / f"{name}.out").read_text()
    blocks = list(re.finditer(r"(?ms)^(\w+) \[\*\] :=\n(.*?);\n\n", recorded))
    assert len(blocks) == 5
    for block in blocks:
        count = len(block[2].split()) // 2
        assert (
            ampl(f"param {block[1]} {{1..{count}}}; data; param {block[1]} := {block[2]}; display {block[1]};")
            == block[0]
        )


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("param a = 2 / 3; display a, 2 * a;", "a = 0.666667\n2*a = 1.33333\n\n"),
        ("option display_precision 3; param a = 2 / 3; display a;", "a = 0.667\n\n"),
        ("set S = {'b', 'a c'}; display S;", "set S := b 'a c';\n\n"),
        ("param p {i in 1..3} = 10^(2 - i); display p;", "p [*] :=\n1  10\n2   1\n3   0.1\n;\n\n"),
        ("param p {i in 1..3} = i mod 2; option omit_zero_rows 1; display p;", "p [*] :=\n1  1\n3  1\n;\n\n"),
        ("param p {i in 1..2, j in 1..1} = i; display p;", "p :=\n1 1   1\n2 1   2\n;\n\n"),
    ],
)
def test_display(ampl, script, shown):
    assert ampl(script) == shown


def test_a_displayed_table_reads_back_as_data(ampl):
    declaration = "param p {i in 1..6, j in 1..30}"
    shown = ampl(declaration + " = i * j - 20; display p;")
    assert max(map(len, shown.splitlines())) <= 79
    check = "print max {i in 1..6, j in 1..30} abs(p[i,j] - i * j + 20);"
    assert ampl(f"{declaration}; data; param {shown} {check}") == "0\n"


@pytest.mark.parametrize("seed", range(40))
def test_nested_kinks_reach_the_best_point_of_a_fine_grid(ampl, seed):
    chance = random.Random(seed)

    def kinked(depth):
        if not depth:
            return f"{chance.randint(-2, 2)} * x + {chance.randint(-2, 2)}"
        parts = [kinked(chance.randrange(depth)) for _ in range(3)]
        forms = ["abs({}) + {}", "max({}, {})", "min({}, {}, {})", "max({}, {}, {})", "-abs({})"]
        return chance.choice(forms).format(*parts)

    goal = kinked(3)
    found = ampl(f"option solver_msg 0; var x >= -3, <= 3; minimize f: {goal}; solve; print f, solve_result_num;")
    best = min(eval(goal, {"x": k / 840}) for k in range(-2520, 2521))
    assert numbers(found) == pytest.approx([best, 0], abs=1e-6), goal
