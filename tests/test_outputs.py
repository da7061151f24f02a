"""Tables, plots and the report; users' text stays text, and earlier files stay whole."""

import csv
import io
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, SMALL, blobs, process, write
from matplotlib.figure import Figure

import svmopt

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and resource limits")
NAMES = ["=1+1", "<script>x</script>", r"a_b & 100% $\x$", "c|d*"]


@pytest.fixture
def awkward():
    data = blobs(40, 4)
    with Path("awkward.csv").open("w", newline="") as file:
        labels = np.where(data.y > 0, "@SUM(A1)", "<b>$no$").tolist()
        csv.writer(file).writerows([[*NAMES, "label"], *([*row, label] for row, label in zip(data.A.tolist(), labels))])
    return "awkward.csv"


def test_csv_tables(cli, awkward):
    cells = dict(csv.reader(io.StringIO(cli("fit", awkward, "--format", "csv", "--save", "model.json").stdout)))
    assert [float(cells[f"w: {name}"]) for name in NAMES] == pytest.approx(
        svmopt.train(svmopt.load(awkward)).w, rel=1e-5
    )
    rows = csv.DictReader(io.StringIO(cli("predict", "model.json", awkward, "--format", "csv").stdout))
    assert {row["prediction"] for row in rows} == {"'@SUM(A1)", "<b>$no$"}


def test_latex_and_markdown_tables(cli, awkward):
    latex, markdown = (cli("fit", awkward, "--format", form).stdout for form in ("latex", "markdown"))
    assert latex.startswith(r"\begin{tabular}") and r"a\_b \& 100\% \$\textbackslash{}x\$" in latex
    assert r"\<script\>" in markdown and r"c\|d\*" in markdown


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_and_keeps_text_as_text(awkward):
    assert process("compare", awkward, "--report", "report.html").returncode == 0
    page = Page("report.html")
    assert not page.tags & {"script", "b", "link"} and all(name in page.text for name in NAMES)
    assert [address[:15] for address in page.addresses] == ["data:image/png;"] * 2
    for part in ("The fits agree", "KKT check", "svmopt compare awkward.csv --report report.html", "def build"):
        assert part in page.text
    assert f"{svmopt.train(svmopt.load(awkward)).objective:.10g}" in page.text


@pytest.mark.parametrize(
    "arguments",
    [
        "primal",
        "dual --kernel rbf",
        "dual --kernel rbf --features 1,3",
        "fit --features 3",
        "sgd --features 2,3",
        "compare",
        "sweep --nu 1,2",
        "sweep --nu 1,2 --kernel rbf --sigma 1,2",
    ],
)
def test_every_plot_is_drawn(cli, awkward, arguments):
    from matplotlib.image import imread

    command, *options = arguments.split()
    cli(command, awkward, *options, "--plot", "plot.png")
    assert 0.01 < np.mean(imread("plot.png")[..., :3] < 0.9) < 0.9


def test_margins_are_drawn_at_their_true_distance():
    fit, axes = svmopt.train(blobs()), Figure().subplots()
    svmopt.draw_boundary(axes, fit)
    reach = 1 / np.linalg.norm(fit.w)
    assert sorted(line.get_xdata()[0] for line in axes.lines) == pytest.approx([-reach, 0, reach])


def test_results_are_tables_in_a_notebook():
    data = svmopt.load(SMALL)
    for result, rows in ((svmopt.train(data), 1), (svmopt.compare(data), 4), (svmopt.sweep(data, [1, 2]), 2)):
        assert len(result.to_frame()) == rows == result._repr_html_().count("<tr>")


@pytest.mark.parametrize(
    "arguments",
    [
        "fit in.csv --save in.csv",
        "fit data/spambase.dat --test in.csv --save ./in.csv",
        "compare in.csv --report in.csv",
    ],
)
def test_an_output_never_replaces_an_input(refusal, arguments):
    write("in.csv", "1,0\n2,1\n")
    assert "is an input" in refusal(*arguments.split())
    assert Path("in.csv").read_text() == "1,0\n2,1\n"


def assert_only_the_earlier_file(name):
    assert {path.name for path in Path().iterdir()} == {name, "long.run"} and Path(name).read_text() == "earlier"


@posix_only
@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("generate gensvmdat out.dat --rows 9000", "out.dat"),
        ("fit data/size100-seed66407.dat --plot out.png", "out.png"),
        ("dual data/spambase.dat --kernel rbf --save out.json", "out.json"),
        ("script long.run", "out.txt"),
    ],
)
def test_a_full_disk_leaves_the_earlier_file_whole(arguments, name):
    import resource

    write(name, "earlier")
    write("long.run", "for {i in 1..9000} print i > out.txt;")
    done = process(*arguments.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    assert done.returncode == 2 and f"cannot write {name}".encode() in done.stderr
    assert_only_the_earlier_file(name)


@posix_only
@pytest.mark.parametrize("arguments", ["script long.run", "generate swiss-roll out.txt --rows 3000000"])
def test_ctrl_c_leaves_the_earlier_file_whole(arguments):
    write("out.txt", "earlier")
    write("long.run", "repeat { print 1 > out.txt; };")
    listening = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*COMMAND, *arguments.split()], **listening) as running:
        while running.poll() is None and not any(Path().glob(".*out.txt")):
            time.sleep(0.01)
        time.sleep(0.1)
        running.send_signal(signal.SIGINT)
        assert (running.stderr.read(), running.wait()) == (b"svmopt: interrupted\n", 130)
    assert_only_the_earlier_file("out.txt")
