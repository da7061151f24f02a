"""Records as text, CSV, Markdown or LaTeX. Users' labels and column names stay plain text in each."""

import csv
import io
import re
from typing import Any

from svmopt.dat.values import NUMBER, format_number
from svmopt.svm.classifier import Score

Records = list[dict[str, Any]]
_DIGITS = {"objective": 10, "reference": 10, "gap": 2, "distance": 2, "seconds": 3, "deviation": 2}


def cell_text(heading: str, value: Any) -> str:
    if value is None or value != value:
        return ""
    return format_number(value, _DIGITS.get(heading, 6)) if isinstance(value, float) else str(value)


def render(records: Records, form: str) -> str:
    headings = list({heading: None for record in records for heading in record})
    if form == "csv":
        output = io.StringIO()
        rows: list[list[Any]] = [headings, *([record.get(heading) for heading in headings] for record in records)]
        csv.writer(output, lineterminator="\n").writerows([_csv_cell(value) for value in row] for row in rows)
        return output.getvalue()
    from tabulate import tabulate

    escape = _markdown_text if form == "markdown" else lambda text: text
    cells = [[escape(_one_line(cell_text(heading, record.get(heading)))) for heading in headings] for record in records]
    sides = [
        "left" if any(isinstance(record.get(heading), str) for record in records) else "right" for heading in headings
    ]
    titles = [escape(_one_line(heading)) for heading in headings]
    table = tabulate(
        cells, titles, {"text": "simple", "markdown": "pipe"}.get(form, form), colalign=sides, disable_numparse=True
    )
    # After a line break, LaTeX would take a row's opening [ or * as an argument.
    return (re.sub(r"(?m)^( *)(?=[\[*])", r"\1{}", table) if form == "latex" else table) + "\n"


def _one_line(text: str) -> str:
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def _csv_cell(value: Any) -> Any:
    if not isinstance(value, str):
        return "" if value is None or value != value else value
    # A spreadsheet would run such a cell as a formula.
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) and len(value) > 1 and not NUMBER.fullmatch(value)
    return "'" + value if is_formula else value


def confusion_records(score: Score, classes: list[str]) -> Records:
    named = list(zip(classes, (-1, 1)))
    return [
        {"actual": name, **{f"predicted {other}": score.count(truth, sign) for other, sign in named}}
        for name, truth in named
    ]


def fit_records(fit: Any) -> Records:
    """One fit, a figure a row."""
    rows = [(name, value) for name, value in fit.summary().items() if "accuracy" not in name]
    rows += [("nu", fit.data.nu), ("gamma", fit.gamma)]
    if fit.w is not None:
        names = fit.data.encoding.feature_names if fit.data.encoding else range(1, len(fit.w) + 1)
        rows += [(f"w: {name}", weight) for name, weight in zip(names, fit.w.tolist())]
    for role, score in (("train", fit.train), ("test", fit.test)):
        if score:
            rows += [
                (f"{role} {name}", getattr(score, name))
                for name in ("misclassifications", "accuracy", "precision", "recall")
            ]
            outcomes = {
                "true positives": (1, 1),
                "false positives": (-1, 1),
                "false negatives": (1, -1),
                "true negatives": (-1, -1),
            }
            rows += [(f"{role} {name}", score.count(*pair)) for name, pair in outcomes.items()]
    return [{"quantity": name, "value": cell_text(name, value)} for name, value in rows]
