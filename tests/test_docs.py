"""Every example in the manual runs, in a lab folder, in the order of its page."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import svmopt

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pages_with("sh")
def test_commands(cli, lab, page):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "cd":
            os.chdir(arguments[0])
        elif program == "python":
            assert subprocess.run([sys.executable, *arguments]).returncode == 0
        else:
            assert program == "svmopt"
            cli(*arguments)


@pages_with("python")
def test_programs(lab, page):
    for program in blocks(page, "python"):
        assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout


def test_the_readme_shows_real_output(cli, lab):
    command, *shown = blocks(PAGES[0], "text")[0].splitlines()
    printed = cli(*command.split()[2:]).stdout.splitlines()
    assert [line for line in shown if "duality gap" not in line] == [
        line for line in printed if "duality gap" not in line
    ]


def test_the_public_api_is_documented():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in svmopt.__all__ if not re.search(rf"`(svmopt\.)?{name}\b", manual)] == []
    assert all(getattr(svmopt, name) for name in svmopt.__all__)
