import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from svmopt import bundled
from svmopt.cli.main import svmopt


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, where paths such as data/spambase.dat find the bundled files."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shared():
    """The published lab's files, which are other people's and so aren't in the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared/data")
    return folder


@pytest.fixture
def lab(tmp_path):
    for name in bundled.FOLDERS:
        shutil.copytree(bundled.LAB / name, tmp_path / name)
    return tmp_path


@pytest.fixture
def cli():
    """Runs a command, and checks its exit status. A traceback fails the test."""

    def run(*arguments, status=0, typed=None):
        result = CliRunner().invoke(svmopt, list(map(str, arguments)), input=typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def cli_json(cli):
    return lambda *arguments, status=0: json.loads(cli(*arguments, "--json", status=status).stdout)


@pytest.fixture
def refusal(cli):
    """The message with which a command turns down bad input."""
    return lambda *arguments: cli(*arguments, status=2).stderr


@pytest.fixture
def ampl(cli):
    """What an AMPL script prints or, for another status than 0, its error."""

    def run(text, status=0, typed=None):
        Path("test.run").write_text(text, encoding="utf-8")
        result = cli("script", "test.run", status=status, typed=typed)
        return result.stderr if status else result.stdout

    return run
