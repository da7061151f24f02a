"""Checking one submission, in a process of its own: python -m svmopt.checking.worker FILE DATA_PICKLE SCRATCH"""

import json
import pickle
import re
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from svmopt.ampl.build import Built
from svmopt.checking.findings import Finding, broken, wrong
from svmopt.checking.judge import ZERO_ONE_LABELS, judge
from svmopt.checking.scripts import check_script
from svmopt.dat.values import parse_item
from svmopt.errors import InputError
from svmopt.files import read_text
from svmopt.modeling.solve import solve_model
from svmopt.svm.ampl_model import give_data, read_model
from svmopt.svm.dataset import Dataset
from svmopt.svm.formulations import build_model
from svmopt.svm.kernels import Kernel

_MEMORY_BYTES, _FILE_BYTES = 8 << 30, 1 << 28


def is_script(path: Path) -> bool:
    if path.suffix.lower() in (".py", ".run"):
        return path.suffix.lower() == ".run"
    return bool(re.search(r"(?:^|;)\s*(?:solve|include)\b", re.sub("#.*", "", read_text(path)), re.MULTILINE))


def check_file(path: Path, data: Dataset, kernel: Kernel | None, is_dat: bool, scratch: Path) -> list[Finding]:
    if is_script(path):
        return check_script(path, scratch)
    classes = [parse_item(name) for name in data.encoding.classes]
    if path.suffix.lower() == ".py":
        built, raw = build_model(path, data, kernel or Kernel()), None
    else:
        # AMPL would hand the model a .dat file's labels just as they are, so the check does too.
        is_recoded = is_dat and classes != [-1, 1] and not any(isinstance(label, str) for label in classes)
        model, raw = read_model(path, scratch), np.where(data.y > 0, classes[1], classes[0]) if is_recoded else None
        with np.errstate(all="ignore"):
            give_data(model, data, kernel or Kernel(), path, raw)
            built = Built(model).pyomo
    judgement = judge(built, solve_model(built), data, kernel)
    if raw is not None and judgement.reference is None:
        return [wrong(ZERO_ONE_LABELS.format(*classes))]
    return judgement.findings


def _limit_resources() -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits; the time limit still holds.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_FSIZE, (_FILE_BYTES, _FILE_BYTES))


def main(path: Path, task: Path, scratch: Path) -> None:
    _limit_resources()
    data, kernel, is_dat = pickle.loads(task.read_bytes())
    try:
        findings = check_file(path, data, kernel, is_dat, scratch)
    except InputError as error:
        findings = [broken(str(error))]
    except MemoryError:
        findings = [broken("It ran out of memory.")]
    (scratch / "findings.json").write_text(json.dumps(list(dict.fromkeys(findings))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
