"""Checking many submissions, each in its own process and scratch folder, so that one cannot stop the rest."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from svmopt.checking.findings import Finding, broken
from svmopt.svm.dataset import Dataset
from svmopt.svm.kernels import Kernel


def check_all(
    paths: list[Path], data: Dataset, kernel: Kernel | None, is_dat: bool, time_limit: float
) -> Iterator[list[Finding]]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        task = Path(folder, "task")
        task.write_bytes(pickle.dumps((data, kernel, is_dat)))
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            yield from pool.map(partial(_check_one, task=task, time_limit=time_limit), paths)
        finally:
            pool.shutdown(cancel_futures=True)


def _check_one(path: Path, task: Path, time_limit: float) -> list[Finding]:
    home = str(Path(__file__).resolve().parents[2])
    environment = os.environ | {
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONPATH": os.pathsep.join(filter(None, [home, os.environ.get("PYTHONPATH")])),
    }
    with tempfile.TemporaryDirectory(dir=task.parent, ignore_cleanup_errors=True) as scratch:
        command = [sys.executable, "-m", "svmopt.checking.worker", str(path.absolute()), str(task), scratch]
        try:
            # A script that asks for nu at the keyboard is answered with 1.
            done = subprocess.run(
                command,
                input=b"1\n" * 100,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=scratch,
                env=environment,
                timeout=time_limit,
            )
        except subprocess.TimeoutExpired:
            return [
                broken(f"It still ran after {time_limit:g} seconds: look for an endless loop, or raise --time-limit.")
            ]
        result = Path(scratch, "findings.json")
        if not result.exists():
            return [broken(f"It stopped with exit status {done.returncode} before it could be checked.")]
        folder = str(path.absolute().parent) + os.sep
        return [Finding(verdict, text.replace(folder, "")) for verdict, text in json.loads(result.read_text())]
