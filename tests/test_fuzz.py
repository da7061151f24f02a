"""Mangled input gives a result or a located error. SVMOPT_FUZZ=100 runs a hundred times as many cases."""

import io
import os
import random
import re
from pathlib import Path

import pytest
from helpers import write

import svmopt
from svmopt import InputError
from svmopt.ampl.session import Session, run_script
from svmopt.dat.source import Source, SourceError

BATCHES = range(4 * int(os.environ.get("SVMOPT_FUZZ", 1)))
SCRIPTS = [
    """set S ordered; set L within S cross S; param c {L} >= 0 default 1; param t {s in S} = ord(s) ^ 2;
    var x {(i, j) in L} >= 0, <= c[i,j]; var y binary; maximize f: sum {(i, j) in L} t[i] * x[i,j] - 2 * y;
    s.t. r {i in S}: 0 <= sum {(i, j) in L} x[i,j] + y <= 4; check {s in S}: t[s] > 0;
    data; set S := a b 'c d'; set L := (a, *) b 'c d' (b, a); param c := [a, *] b 2;
    solve; display x, r.dual, {s in S} t[s], S; expand r; show x; fix y := 1; drop r['a']; print f;""",
    """param n default 3; param A {i in 1..n, j in 1..n} default if i = j then 1 else 1 / (i + j);
    param k; param s symbolic;
    var w {1..n} := 1; minimize g: sum {i in 1..n, j in 1..n} w[i] * A[i,j] * w[j]
        + max(0, 1 - w[1]) + <<1; 0, 2>> w[2];
    problem P: w, g; option display_precision 3; solve P; let k := 0; let s := substr('abc' & n, 2, 2);
    for {i in 1..30: i mod 2 = 0} { let k := k + i; if k > 5 then let A[1,1] := round(k / 7, 1); else let n := 3; }
    printf {i in 1..2} "%5.2f %s\\n", w[i], s; display A, card(setof {i in 1..n} (i, 1));
    reset data n; print _nvars;""",
]
FILES = {
    "a.dat": """param m := 3; param nu := 2; set S := (1, *) 2 3; param : y_train z := 1 1 5  2 -1 6  3 1 .;
    param A_train default 0 (tr) : 1 2 3 := 1 0.5 1e2 .  2 -3 4 5;
    param y_test := 1 1; param A_test := [1, *] 1 2 2 3;""",
    "b.dat": "param m := 2; param A : 1 := 1 3 2 4; for {i in 1..m} { let y[i] := if A[i,1] > 3 then 1 else -1; }",
    "c.csv": 'Title\n\nage,"dose, mg",kind,ill\n41,1.5,a,no\n52,"2,250.5",b,yes\n38,0.5,a,no\n',
    "d.txt": "a;b;c\n1,5;2;x\n2,25;3;y\n",
    "e.txt": "+1 1:0.5 3:2\n-1 2:1e3 # note\n",
    "f.txt": "0.1 0.2   1.0\n0.3 0.4   -1.0*\n",
}
ODDMENTS = [
    *";:,.()[]{}*'\"#$\\\n\t\0-",
    ":=",
    "..",
    "/*",
    "0",
    "-1",
    "1e999",
    "NaN",
    "Infinity",
    "0.5",
    "''",
    "\u00e9",
]


def mangled(text, chance):
    pieces = re.findall(r"\w+|\s+|:=|\.\.|.", text)
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        at = chance.randrange(len(pieces))
        new = [chance.choice(chance.choice([pieces, pieces, ODDMENTS]))] * chance.randrange(2)
        pieces[at : at + chance.choice([0, 1, 1, 1, 2, 6])] = new
    return "".join(pieces)


def run(text):
    output = io.StringIO()
    run_script([Source("fuzz.run", text)], Session(output, scratch=Path()))
    return output.getvalue()


def test_the_seeds_are_valid():
    assert all("optimal solution" in run(script) for script in SCRIPTS)
    assert all(svmopt.load(write(name, text)).m > 1 for name, text in FILES.items())


@pytest.mark.parametrize("batch", BATCHES)
def test_scripts(batch):
    chance, errors = random.Random(batch), []
    for _ in range(400):
        text = mangled(chance.choice(SCRIPTS), chance)
        try:
            run(text)
        except SourceError as error:
            errors.append(str(error))
        except Exception as error:
            pytest.fail(f"{error!r} from:\n{text}")
    assert errors and all(re.match(r".+, line \d+: ", error) for error in errors)


@pytest.mark.parametrize("batch", BATCHES)
def test_data_files(batch):
    chance, errors = random.Random(batch), []
    for _ in range(400):
        name = chance.choice(list(FILES))
        path = write(name, mangled(FILES[name], chance))
        try:
            svmopt.load(path)
        except InputError as error:
            errors.append(str(error))
        except Exception as error:
            pytest.fail(f"{error!r} from:\n{path.read_text()}")
    assert errors
