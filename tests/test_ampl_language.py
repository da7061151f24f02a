"""AMPL's expressions, sets, declarations and commands. Expected values follow the AMPL book's appendix A."""

from pathlib import Path

import pytest
from helpers import write


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("1 + 2 * 3 - 4 / 8, -2^2, 2^3^2, 2**-1", "6.5 -4 512 0.5"),
        ("7 div 2, -7 div 2, 7 mod 3, -7 mod 3, 3 less 5, 5 less 3", "3 -3 1 -1 0 2"),
        ("round(2.5), round(-2.5), round(1.2345, 2), trunc(-1.9), trunc(1.239, 2)", "3 -3 1.23 -1 1.23"),
        ("ceil(1.1), floor(-1.1), abs(-3), sqrt(16), precision(123456, 2), exp(0), log10(100)", "2 -2 3 4 120000 1 2"),
        ("min(3, 1, 2), max(3, {i in 1..5} i), Infinity, 1e3, 1d2, .5", "1 5 Infinity 1000 100 0.5"),
        ("sum {i in 1..4} i + 1, prod {i in 1..4} i, sum {i in 1..0} i, min {i in 1..0} i", "11 24 0 Infinity"),
        ("sum {i in 1..3, j in i..3: i + j <> 4} i * j, count {i in 1..10} (i mod 3 = 0)", "18 3"),
        ("if 1 > 2 then 5, if 1 < 2 and not 2 < 1 then 'a' else 'b', if 1 = 2 || 2 != 3 then 1", "0 a 1"),
        ("if exists {i in 1..3} i > 2 then 1, if forall {i in 1..3} i > 2 then 1", "1 0"),
        ("if 0 > 1 and 1 / 0 > 1 then 1, sum {i in 0..2: i > 0} 1 / i", "0 1.5"),
        ("'a' & 1 & \"b\"\"\", length('abc'), substr('abcde', 2, 3), num('12') + 1", 'a1b" 3 bcd 13'),
        ("match('abc', 'c$'), sub('aXa', 'a', 'b'), gsub('aXa', 'a', '<&>'), char(ichar('a') + 1)", "3 bXa <a>X<a> b"),
        ("sprintf('%05.1f|%-3s|%d|%e', 2.25, 'a', 3, 100)", "002.2|a  |3|1.000000e+02"),
        ("<<1, 3; 0, 1, 5>> 4, <<0; -1, 1>> (-2)", "7 2"),
        ("card(1..10 by 3), {i in 10..1 by -4} i, card({1, 2} cross {'a', 'b', 'c'})", "4 10 6 2 6"),
        (
            "{i in 1..3 union 5..6 diff {2}} i, {i in 1..4 inter 3..9} i, {i in {1, 2} symdiff {2, 3}} i",
            "1 3 5 6 3 4 1 3",
        ),
        ("{i in setof {j in 1..6} j mod 3} i, {i in union {j in 1..2} {j, 5}} i", "1 2 0 1 5 2"),
        ("{(1, j) in {(1, 2), (3, 4), (1, 5)}} j, if (3, 4) in {(1, 2), (3, 4)} then 1", "2 5 1"),
        ("if {1} within 1..2 then 1, if 3 not in 1..2 then 1, if 0.5 in interval [0, 1) then 1", "1 1 1"),
    ],
)
def test_expressions(ampl, expression, printed):
    assert ampl(f"print {expression};") == printed + "\n"


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        (
            "set S ordered = {'c', 'a', 'b'}; print first(S), last(S), next('c', S), ord('b', S), member(2, S);",
            "c b a 3 a",
        ),
        ("set S circular = {'c', 'a'}; print {s in S} next(s);", "a c"),
        ("set N {i in 1..3} = {j in 1..3: j < i}; print {i in 1..3} card(N[i]);", "0 1 2"),
        ("set S default {}; for {i in 1..3} let S := S union {i * i}; print {s in S} s;", "1 4 9"),
        ("set L dimen 2; data; set L := (a, *) x y (b, x); print {(i, j) in L} (i & j);", "ax ay bx"),
        ("set L dimen 2; data; set L : x y := a + - b - +; print {(i, j) in L} (i & j);", "ax by"),
        ("param f {n in 0..30} = if n < 2 then n else f[n - 1] + f[n - 2]; print f[30];", "832040"),
        ("param p {i in 1..3} default 10 * i; data; param p := 2 5; print {i in 1..3} p[i];", "10 5 30"),
        ("param s symbolic in {'x', 'y'} default 'y'; print s;", "y"),
        ("param a default 1; param b = 2 * a; print b; let a := 5; print b;", "2\n10"),
        ("param n default 2; param p {1..n} default 7; let p[2] := 1; let n := 3; print {i in 1..n} p[i];", "7 1 7"),
        ("param p {i in 1..3} default i; let {i in 1..3} p[i] := p[4 - i]; print {i in 1..3} p[i];", "3 2 1"),
        ("param a; data; param a := 1; reset data a; data; param a := 2; print a;", "2"),
        ("param a; data; param a := 1; update data a; data; param a := 2; print a;", "2"),
        ("param a = 1; reset; param a = 2; print a;", "2"),
        ("param a = 1; param b = a + 1; redeclare param a = 5; print b;", "6"),
        ("param data = 1; param abs = 2; param index = 3; print data + abs + index;", "6"),
        ("param k default 0; repeat { let k := k + 1; } until k >= 3; print k;", "3"),
        ("param k default 9; repeat while k < 3 { let k := 0; }; print k;", "9"),
        ("for {i in 1..9} { if i = 2 then continue; if i = 4 then break; print i; }", "1\n3"),
        (
            "for out {i in 1..3} for {j in 1..3} { if j = 2 then continue out; if i = 3 then break out; print i, j; }",
            "1 1\n2 1",
        ),
        ("if 1 > 2 then print 1; else if 2 > 1 then { print 2 } else print 3;", "2"),
        ("printf {i in 1..2}: '%d:%5.2lf\\n', i, i / 4; printf ('%s\\n', 'x');", "1: 0.25\n2: 0.50\nx"),
        ("print {i in 1..2}: i, i^2;", "1 1\n2 4"),
        ("option mine 'a b'; print $mine; option mine;", "a b\noption mine 'a b';"),
        ("option randseed 5; param a = Uniform01(); print a - a, (if a > 0 and a < 1 then 1);", "0 1"),
        ("var x {1..2}; var y; s.t. c {1..4}: y <= 1; print _nvars, _ncons, _varname[2];", "3 4 x[2]"),
        ("# 1\u2212y\nparam \u03bb = 1; print 'Precisi\u00f3n', \u03bb;", "Precisi\u00f3n 1"),
        ("print 1; quit; print 2;", "1"),
    ],
)
def test_statements(ampl, script, printed):
    assert ampl(script) == printed + "\n"


@pytest.mark.parametrize(
    ("script", "marked", "cause"),
    [
        ("param gamma = 1; print gama;", "gama", "gama is not defined; did you mean gamma?"),
        ("print 1 +;", ";", "syntax error"),
        ("param a = 1 param b;", "param b", "syntax error"),
        ("dispaly 1;", "dispaly", "did you mean display?"),
        ("param p {1..3} default 0; print sum {i in 1..4} p[i];", "p[i]", "p[4] is out of range"),
        ("param p {1..3}; let p[1] := 0; print sum {i in 1..3} p[i];", "p[i]", "no value for p[2]"),
        ("param p {1..3}; print p[1, 2];", "p[1,", "takes 1 subscript, not 2"),
        ("param p > 7; let p := 2; print p;", "7", "failed check: p is 2, which is not > 7"),
        ("param p = 1; var x; check: p > 1; solve;", "check", "failed check"),
        ("param p = 1; let p := 2;", "p := 2", "cannot be changed"),
        ("param z = 0; print 1 / z;", "z;", "division by zero"),
        ("print log(-1);", "log", "cannot compute log(-1)"),
        ("param p {1..2}; data; param p := 1 5 3 6; print p[1];", "6", "p[3] is out of range"),
        ("model absent.mod;", "absent", "cannot read"),
        ("for {1..2} { reset; param m; }", "reset", "use `reset data;`"),
        ("shell 'ls';", "shell", "does not support the shell command"),
        ("function f;", "function", "does not support imported functions"),
        ("table T IN: [i];", "table", "does not support database tables"),
        ("node N {1..2};", "node", "does not support network syntax"),
        ("var x; s.t. c: x >= 0 complements x <= 1;", "complements", "does not support complementarity"),
        ("var x {1..2}; s.t. c: alldiff {i in 1..2} x[i];", "alldiff", "does not support constraint programming"),
    ],
)
def test_errors_give_the_line_a_caret_and_the_cause(ampl, script, marked, cause):
    heading, shown, caret = ampl(f"\n{script}\n", status=2).splitlines()
    assert "test.run, line 2: " in heading and cause in heading
    assert shown[caret.index("^") :].startswith(marked)


def test_exit_sets_the_status(ampl):
    assert ampl("exit 3;", status=3) == ""


def test_only_the_first_redirection_empties_a_file(ampl):
    write("out.txt", "old\n")
    ampl("print 1 > out.txt; print 2 > out.txt; close; print 3 >> out.txt; print {i in 4..5}: i > ('f' & i);")
    assert {path.name: path.read_text() for path in Path().iterdir() if path.suffix != ".run"} == {
        "out.txt": "1\n2\n3\n",
        "f4": "4\n",
        "f5": "5\n",
    }


def test_read_from_a_file_and_the_keyboard(ampl):
    write("in.txt", "2\n10 a\n20 b\n")
    script = "param n; param v {1..n}; param s {1..n} symbolic; param nu;"
    script += "read n, {i in 1..n} (v[i], s[i]) < in.txt; read nu <-; print {i in 1..n} (s[i] & v[i]), nu;"
    assert ampl(script, typed="0.5\n") == "a10 b20 0.5\n"


def test_paths_as_windows_authors_write_them(ampl):
    Path("Data").mkdir()
    write("Data/Mine.dat", b"# M\xe0quina\r\nparam a := 4\r\n")
    write("a.mod", "param a;")
    assert ampl("model A.mod\ndata .\\data\\mine.dat\nprint a;") == "4\n"


def test_a_log_file_gets_a_copy(ampl):
    assert ampl("option log_file 'log.txt'; print 1;") == Path("log.txt").read_text() == "1\n"


def test_a_script_on_standard_input(cli):
    assert cli("script", typed="print 1 + 1;").stdout == "2\n"


def test_the_prompt_goes_on_after_an_error_and_keeps_a_history(monkeypatch, tmp_path, capsys):
    from prompt_toolkit.application import create_app_session
    from prompt_toolkit.input import create_pipe_input
    from prompt_toolkit.output import DummyOutput

    from svmopt.ampl.prompt import interact
    from svmopt.ampl.session import Session

    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    write("more.run", "param a = 6;")
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text("include more.run;\nprint b;\nprint a *\n7;\nexit 4;\n")
        assert interact(Session()) == 4
    printed = capsys.readouterr()
    assert printed.out.endswith("\n42\n") and "b is not defined" in printed.err
    assert "include more.run;" in Path(".svmopt_history").read_text()
