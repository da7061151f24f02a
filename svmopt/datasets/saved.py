"""A trained model as versioned JSON, with its preprocessing and label names. docs/data.md gives the format."""

import json
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from svmopt.arrays import Array
from svmopt.datasets.encoding import Encoding
from svmopt.datasets.load import read_file, without_gaps
from svmopt.datasets.table import Reading
from svmopt.errors import InputError
from svmopt.files import PathLike, read_text, write_text
from svmopt.svm.classifier import Classifier, Score
from svmopt.svm.dataset import is_sparse
from svmopt.svm.fit import Fit
from svmopt.svm.kernels import Kernel

FORMAT, VERSION = "svmopt-model", 1


class Predictions(NamedTuple):
    """`score` is None for rows with no labels. `lines` are the rows' numbers in their file."""

    lines: Array
    labels: list[str]
    decisions: Array
    score: Score | None
    notes: list[str]


@dataclass(frozen=True)
class SavedModel:
    classifier: Classifier
    encoding: Encoding

    def predict(self, path: PathLike, **how: Any) -> Predictions:
        """Classify a file's rows: its test set if it has one. `how` takes the fields of Reading."""
        reading = Reading(**how, precomputed=self.classifier.kernel.name == "precomputed")
        contents, encoding = read_file(path, reading), self.encoding
        table = encoding.aligned(contents.test or contents.table)
        notes = contents.table.notes + ["classified the file's test rows"] * (contents.test is not None)
        table = without_gaps(table, encoding.features, None, reading.missing, notes)
        decisions = self.classifier.decision(encoding.rows(table))
        signs, score = self.classifier.labels_of(decisions), None
        if encoding.label in table.columns and (is_labelled := ~table.is_missing(encoding.label)).any():
            score = Score(encoding.labels(table.rows(is_labelled)), signs[is_labelled])
        return Predictions(
            table.lines, [encoding.classes[sign > 0] for sign in signs.tolist()], decisions, score, notes
        )


def save_model(fit: Fit, path: PathLike) -> None:
    classifier, encoding = fit.classifier, fit.data.encoding
    if classifier is None or classifier.kernel.function is not None:
        raise InputError("there is no classifier to save" if classifier is None else "a Python kernel cannot be saved")
    if encoding is None:
        names = [str(j) for j in range(1, fit.data.n + 1)]
        encoding = Encoding(names, "label", ["-1", "1"], [*names, "label"], False)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "training": {
            "method": fit.method,
            "solver": fit.solver,
            "status": fit.status,
            "nu": fit.data.nu,
            "objective": fit.objective,
        },
        "encoding": asdict(encoding),
        "kernel": {name: value for name, value in asdict(classifier.kernel).items() if name != "function"},
        "gamma": classifier.gamma,
        "zero_is_positive": classifier.zero_is_positive,
        **{name: _listed(getattr(classifier, name)) for name in ("w", "coefficients", "support")},
    }
    lines = [f"  {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in document.items()]
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def _listed(values: Any) -> Any:
    if is_sparse(values):
        return {
            "shape": values.shape,
            **{part: getattr(values, part).tolist() for part in ("data", "indices", "indptr")},
        }
    return None if values is None else values.tolist()


def load_model(path: PathLike) -> SavedModel:
    try:
        document = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a saved model, or is cut short: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a model that svmopt saved")
    if document.get("version") != VERSION:
        raise InputError(
            f"{path} is in format version {document.get('version')}, "
            f"and this svmopt reads version {VERSION}; upgrade it"
        )
    try:
        return _model_of(document)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is a damaged model file ({type(error).__name__}: {error})") from None


def _model_of(document: dict[str, Any]) -> SavedModel:
    kernel, encoding = Kernel(**document["kernel"], function=None), Encoding(**document["encoding"])
    gamma, width = float(document["gamma"]), len(encoding.feature_names)
    w = coefficients = support = None
    if kernel.is_linear:
        w = np.array(document["w"], float).reshape(width)
    else:
        coefficients, support = np.array(document["coefficients"], float), document["support"]
        if isinstance(support, dict):
            from scipy.sparse import csr_matrix

            support = csr_matrix((support["data"], support["indices"], support["indptr"]), (len(coefficients), width))
            support.check_format()
        elif kernel.name == "precomputed":
            support = np.array(support, int).reshape(len(coefficients)).clip(0, width - 1)
        else:
            support = np.array(support, float).reshape(len(coefficients), width)
    numbers: list[Any] = [
        gamma,
        *(part for part in (w, coefficients) if part is not None),
        *filter(None, (encoding.offsets, encoding.scales)),
    ]
    if (
        not all(np.isfinite(part).all() for part in numbers)
        or len(encoding.classes) != 2
        or len(encoding.scales or range(width)) != width
    ):
        raise ValueError("its numbers or labels are incomplete")
    return SavedModel(Classifier(gamma, w, kernel, support, coefficients, bool(document["zero_is_positive"])), encoding)
