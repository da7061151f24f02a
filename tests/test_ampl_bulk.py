"""Bulk evaluation against a plain scalar reading of the same seeded, random text."""

import math
import random

import numpy as np
import pytest

from svmopt.ampl import bulk_loops, scope, sums, terms
from svmopt.ampl.build import Built
from svmopt.ampl.session import Session
from svmopt.dat.source import Source
from svmopt.modeling.extract import extract

N = 5
HEAD = f"set I = 1..{N}; param A {{i in I, j in I}} = sin(i + 3 * j); param b {{i in I}} = cos(i);"
NAMES = {
    "A": lambda i, j: math.sin(i + 3 * j),
    "b": math.cos,
    "x": lambda i: math.sin(7 * i),
    "exp": math.exp,
    "N": N,
}


class Writer:
    """Writes each random piece twice: as AMPL, and as Python."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def indexing(self, dummies):
        self.count += 1
        new, choice = f"k{self.count}", self.random.randrange(5 if dummies else 2)
        old = self.random.choice(dummies or [""])
        return new, *[
            (f"{{{new} in I}}", f"for {new} in range(1, N + 1)"),
            (f"{{{new} in I: b[{new}] > -0.5}}", f"for {new} in range(1, N + 1) if b({new}) > -0.5"),
            (f"{{{new} in I}}", f"for {new} in range(1, N + 1)"),
            (f"{{{new} in {old} + 1..{N}}}", f"for {new} in range({old} + 1, N + 1)"),
            (f"{{{new} in I diff {{{old}}}}}", f"for {new} in range(1, N + 1) if {new} != {old}"),
        ][choice]

    def leaf(self, dummies):
        i, j = (self.random.choice(dummies or ["2"]) for _ in range(2))
        return self.random.choice([(f"A[{i},{j}]", f"A({i}, {j})"), (f"b[{i}]", f"b({i})"), ("1.5", "1.5"), (i, i)])

    def expression(self, dummies, depth, degree=0):
        """Of at most that degree in the variable x."""
        if depth == 0:
            i = self.random.choice(dummies or ["3"])
            return (f"x[{i}]", f"x({i})") if degree else self.leaf(dummies)
        kind = self.random.choice(["sum", "sum", "*", "*", "+", "-", "if", "square", "/", "other"])
        if kind == "sum" or (kind == "other" and not degree):
            new, ampl, python = self.indexing(dummies)
            a, p = self.expression([*dummies, new], depth - 1, degree)
            if kind == "sum":
                return f"(sum {ampl} {a})", f"sum({p} {python})"
            return f"max(-9, {ampl} exp(-{a}^2))", f"max([-9, *(exp(-{p}**2) {python})])"
        if kind == "square":
            (a, p), (c, q) = (self.expression(dummies, depth - 1, degree // 2) for _ in range(2))
            return f"(({a} - {c})^2)", f"(({p} - {q})**2)"
        degrees = {"*": (degree // 2, degree - degree // 2), "/": (degree, 0)}.get(kind, (degree, degree))
        (a, p), (c, q) = (self.expression(dummies, depth - 1, one) for one in degrees)
        if kind == "if":
            test, python = self.leaf(dummies)
            return f"(if {test} > 0.1 then {a} else {c})", f"({p} if {python} > 0.1 else {q})"
        if kind == "/":
            return f"({a} / (1 + abs({c})))", f"({p} / (1 + abs({q})))"
        operator = kind if kind != "other" else "+"
        return f"({a} {operator} {c})", f"({p} {operator} {q})"


@pytest.fixture(params=["plain", "factored", "chunked"])
def mode(request, monkeypatch):
    """Small problems, made to take the paths that large ones do."""
    if request.param != "plain":
        for module in (sums, terms):
            monkeypatch.setattr(module, "WORTH_FACTORING", 0)
    if request.param == "chunked":
        for module in (scope, sums):
            monkeypatch.setattr(module, "CHUNK_ENTRIES", 20)


def run(text):
    session = Session()
    session.run(Source("test", text))
    return session.model


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in range(0, 200, 50)], ids=str)
def test_values(mode, seeds):
    for seed in seeds:
        ampl, python = Writer(seed).expression(["i", "j"], 4)
        with np.errstate(all="ignore"):
            found = run(f"{HEAD} param p {{i in I, j in I}} = {ampl};").entities["p"].table.get()
        expected = eval(f"[{python} for i in range(1, N + 1) for j in range(1, N + 1)]", dict(NAMES))
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-9), ampl


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in range(0, 150, 50)], ids=str)
def test_coefficients(mode, seeds):
    point = np.sin(7 * np.arange(1, N + 1))
    for seed in seeds:
        writer = Writer(seed)
        (goal, python_goal), (row, python_row) = writer.expression([], 5, 2), writer.expression(["i"], 3, 1)
        model = run(f"{HEAD} var x {{I}}; minimize f: {goal}; s.t. c {{i in I}}: {row} + x[i] <= 0;")
        with np.errstate(all="ignore"):
            qp = extract(Built(model).pyomo).qp
        assert qp.objective(point) == pytest.approx(eval(python_goal, dict(NAMES)), rel=1e-8, abs=1e-8), goal
        expected = eval(f"[{python_row} + x(i) for i in range(1, N + 1)]", dict(NAMES))
        assert qp.matrix @ point - qp.row_upper == pytest.approx(expected, rel=1e-9, abs=1e-9), row


def random_statements(writer, dummies, depth):
    choose, lines = writer.random.choice, []

    def target():
        i, j = choose(dummies), choose(dummies)
        return choose(["s", "s", "t", f"v[{i}]", f"v[{dummies[0]}]", f"M[{i},{j}]"])

    def amount():
        return f"{writer.expression(dummies, 1)[0]} {choose(['', '', '+ s', '- t', f'+ {target()}'])}"

    for _ in range(choose([1, 2, 2, 3])):
        kind, own = choose(["set", "set", "add", "if", "for"] if depth else ["set", "add"]), target()
        if kind == "for":
            new, indexing, _ = writer.indexing(dummies)
            lines.append(f"for {indexing} {random_statements(writer, [*dummies, new], depth - 1)}")
        elif kind == "if":
            then, otherwise = (random_statements(writer, dummies, depth - 1) for _ in range(2))
            lines.append(f"if {amount()} > 0.3 then {then} {choose(['', f'else {otherwise}'])}")
        else:
            lines.append(f"let {own} := {f'{own} + ' * (kind == 'add')}{amount()};")
    return f"{{ {' '.join(lines)} }}"


LOOP_HEAD = HEAD + "param s default 1; param t default 2; param v {I} default 3; param M {I, I} default 4;"


def loop_results(monkeypatch, loop, worthwhile):
    monkeypatch.setattr(bulk_loops, "_WORTHWHILE", worthwhile)
    entities = run(LOOP_HEAD + loop).entities
    return np.concatenate([entities[name].table.get() for name in "stvM"])


@pytest.mark.parametrize("seeds", [range(start, start + 150) for start in range(0, 600, 150)], ids=str)
def test_loops(monkeypatch, seeds):
    for seed in seeds:
        start = ["", "let s := b[i];", "let s := 0; let t := i;"][seed % 3]
        loop = f"for {{i in I}} {{ {start} {random_statements(Writer(seed), ['i'], 2)} }}"
        assert loop_results(monkeypatch, loop, 0) == pytest.approx(loop_results(monkeypatch, loop, math.inf)), loop


@pytest.mark.parametrize(
    "loop",
    [
        "for {i in I, j in I} { let s := sum {k in I} (A[i,k] - A[j,k])^2; let M[i,j] := exp(-s); }",
        "for {i in I, j in I} { let M[i,j] := 0; for {k in I} let M[i,j] := M[i,j] + A[i,k] * A[j,k]; }",
        "for {i in I} for {j in i..5} { let M[i,j] := b[i] * b[j]; let M[j,i] := M[i,j]; }",
        "for {i in I} { let s := 0; for {j in I} let s := b[j] * A[i,j] + s;"
        " if s > 0 then let v[i] := 1; else let v[i] := -1; if v[i] * b[i] < 0 then let t := t + 1; }",
    ],
)
def test_the_loops_that_labs_write_run_in_bulk(monkeypatch, loop):
    expected = loop_results(monkeypatch, loop, math.inf)
    monkeypatch.setattr(Session, "_pass", None)
    assert loop_results(monkeypatch, loop, 0) == pytest.approx(expected)


def test_a_let_rebuilds_only_what_it_made_stale():
    session = Session()
    declarations = "param nu default 1; var x {I} <= nu; minimize f: sum {i in I, j in I} A[i,j] * x[i] * x[j];"
    session.run(Source("test", HEAD + declarations + "s.t. c: sum {i in I} nu * x[i] = 1;"))
    goal, row = session.model.entities["f"], session.model.entities["c"]
    before = goal.coefficients(0), row.coefficients()
    session.run(Source("test", "let nu := 2;"))
    assert goal.coefficients(0) is before[0] and row.coefficients().linear[0].values.tolist() == [2] * N
