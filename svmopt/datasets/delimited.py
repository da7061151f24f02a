"""CSV, TSV, whitespace tables, gensvmdat's raw output and spreadsheets. pandas does the parsing."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from svmopt import limits
from svmopt.arrays import Array
from svmopt.datasets.cells import converted, is_number, mark_evidence, tidy
from svmopt.datasets.heading import Heading, find_heading, usual_width
from svmopt.datasets.table import Reading, Table
from svmopt.errors import InputError, did_you_mean
from svmopt.files import read_bytes

_SAMPLE_ROWS = 100


def read_delimited(path: Path, text: str, reading: Reading) -> Table:
    lines = text.rstrip("\x1a").replace("\0", "").split("\n")
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(reading.delimiter or "", reading.delimiter)
    if stated := re.fullmatch(r'"?sep=(.)"?', lines[0]):
        delimiter, lines[0] = delimiter or stated[1], ""
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\n\r'):
        raise InputError("--delimiter takes one character, or tab, or space")
    head = list(islice(filter(str.strip, lines), _SAMPLE_ROWS))
    if not head:
        raise InputError(f"{path} is empty")
    try:
        delimiter = delimiter or max("\t;|, ", key=lambda candidate: _fit_of(head, candidate))
        if delimiter == " ":
            # gensvmdat marks the rows whose label it flipped with a star.
            lines = [line.replace("\t", " ").strip().removesuffix("*").rstrip() for line in lines]
        rows = list(islice(_rows(lines, delimiter), _SAMPLE_ROWS))
        if not rows:
            raise InputError(f"{path} is empty")
        heading = find_heading(str(path), rows, reading.header)
        frame, numbers, decimal = _parse(path, lines, delimiter, reading.decimal, heading, rows)
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from None
    return _table(path, frame, numbers, heading, decimal, delimiter)


def _rows(lines: list[str], delimiter: str) -> Any:
    """(line number, cells) for each row that isn't empty."""
    reader, start = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True), 1
    for row in reader:
        if any(cells := [tidy(cell) for cell in row]):
            yield start, cells
        start = reader.line_num + 1


def _fit_of(head: list[str], delimiter: str) -> tuple[float, ...]:
    """How well a delimiter cuts these lines: into equal rows first, and then into numbers."""
    lines = [line.replace("\t", " ").strip() for line in head] if delimiter == " " else head
    rows = [cells for _, cells in _rows(lines, delimiter)]
    rows = rows[len(rows) // 3 :]
    if not rows or usual_width(rows) < 2:
        return (float(delimiter == ","), -1.0)
    filled = [cell for row in rows[:20] for cell in row if cell]
    is_even = Counter(map(len, rows)).most_common(1)[0][1] >= 0.8 * len(rows)
    # Decimal commas split into numbers too, so cutting at commas or spaces must be clearly better to win.
    return 1.0 + is_even, sum(is_number(cell.removesuffix("*")) for cell in filled) / len(filled) + {
        ",": 0.2,
        " ": 0,
    }.get(delimiter, 0.6)


def _only_mark(rows: list[list[str]], body: str, stated: str | None) -> str | None:
    """The decimal mark that these rows prove, if no number in the whole body holds the other one."""
    evidence = mark_evidence(cell for row in rows for cell in row)
    for mark, other in (".,", ",."):
        if mark in evidence and stated in (None, mark) and not re.search(re.escape(other) + "[0-9]", body):
            return mark
    return None


def _parse(
    path: Path, lines: list[str], delimiter: str, decimal: str | None, heading: Heading, sample: list[Any]
) -> tuple[Any, Array, str | None]:
    """The cells, each row's line number, and the decimal mark if it is known by now."""
    first = heading.first_data_line
    body, rows = "\n".join(lines[first - 1 :]), [cells for line, cells in sample if line >= first]
    width = len(heading.names or []) or usual_width(rows)
    longest = max(width, max(line.count(delimiter) + 1 for line in lines[first - 1 :]))
    if longest * (len(lines) - first) > limits.TABLE_ENTRIES:
        raise InputError(f"{path} has more than the limit of {limits.TABLE_ENTRIES:,} cells")
    # Where a comma could be a decimal mark, "1.234" may be a thousand, so pandas needs to be told which it is.
    is_unclear = (delimiter != "," and "," in body) or delimiter == ";" or re.search(r'"[-+]?[0-9.]+,[0-9]', body)
    mark = _only_mark(rows, body, decimal) if is_unclear and delimiter != "," else None
    frame = pd.read_csv(
        io.StringIO(body),
        sep=delimiter,
        decimal=mark or ".",
        names=range(longest),
        dtype=object if is_unclear and not mark else None,
        keep_default_na=False,
        na_values=[""],
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
    )
    numbers = first + np.arange(len(frame))
    if '"' in body:
        # A quoted cell can span lines, and rows are numbered as an editor shows them.
        spans = frame.select_dtypes(exclude="number").map(lambda cell: str(cell).count("\n")).sum(axis=1).to_numpy(int)
        numbers += np.cumsum(spans) - spans
    if len(
        beyond := np.argwhere(frame.iloc[:, width:].map(lambda cell: cell == cell and tidy(cell) != "").to_numpy(bool))
    ):
        raise InputError(
            f"{path}, row {numbers[beyond[0][0]]}: it has {width + beyond[0][1] + 1} cells or more, but the table has "
            f"{width} columns. If they are split wrongly, pass --delimiter"
        )
    return frame.iloc[:, :width], numbers, mark or decimal


def read_spreadsheet(path: Path, reading: Reading) -> Table:
    content = io.BytesIO(read_bytes(path))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > limits.FILE_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {limits.FILE_BYTES:,} bytes")
        with warnings.catch_warnings(action="ignore"):
            sheets = pd.read_excel(
                content, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is not an xlsx workbook ({error}); save it as xlsx or CSV") from None
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.size}
    tables = [name for name, sheet in sheets.items() if min(sheet.shape) > 1] or list(sheets)
    if reading.sheet is not None and reading.sheet not in sheets:
        raise InputError(f"{path} has no sheet {reading.sheet!r} with data{did_you_mean(reading.sheet, list(sheets))}")
    if reading.sheet is None and len(tables) != 1:
        raise InputError(
            f"{path} has the sheets {', '.join(tables)}; choose one with --sheet" if tables else f"{path} is empty"
        )
    sheet = sheets[reading.sheet or tables[0]]
    rows = [
        (k + 1, cells)
        for k, row in enumerate(sheet.head(10 * _SAMPLE_ROWS).to_numpy())
        if any(cells := [tidy(x) for x in row])
    ]
    if not rows:
        raise InputError(f"{path} is empty")
    heading = find_heading(str(path), rows[:_SAMPLE_ROWS], reading.header)
    frame = sheet.iloc[heading.first_data_line - 1 :]
    return _table(path, frame, heading.first_data_line + np.arange(len(frame)), heading, reading.decimal, "")


def _columns(
    frame: Any, decimal: str | None, delimiter: str, blame: Callable[[int, int, str], InputError]
) -> list[tuple[Array, Array]]:
    """Each column's values, and where its cells are blank."""
    numeric, coded = {}, {}
    for k, (_, series) in enumerate(frame.items()):
        if series.dtype.kind in "fiu":
            numeric[k] = series.to_numpy(float)
        else:
            codes, distinct = pd.factorize(series.astype(object).to_numpy())
            # A spreadsheet's number cells stay floats: only text can be unclear about its decimal mark.
            coded[k] = [cell if isinstance(cell, float) else tidy(cell) for cell in [*distinct.tolist(), ""]], codes
    evidence = mark_evidence(cell for cells, _ in coded.values() for cell in cells if isinstance(cell, str))
    mark = decimal or _decimal_mark(
        evidence, delimiter, any(np.any(values > np.floor(values)) for values in numeric.values())
    )
    if mark is None:
        k, (cells, codes) = next(entry for entry in coded.items() if evidence["?"] in entry[1][0])
        cause = (
            f"{evidence['?']!r} could have a decimal mark or a thousands separator; give the decimal one with --decimal"
        )
        raise blame(int(np.argmax(codes == cells.index(evidence["?"]))), k, cause)
    columns = {k: (values, np.isnan(values)) for k, values in numeric.items()}
    for k, (cells, codes) in coded.items():
        columns[k] = converted(cells, mark)[codes], np.array([cell == "" for cell in cells])[codes]
    return [columns[k] for k in sorted(columns)]


def _table(path: Path, frame: Any, lines: Array, heading: Heading, decimal: str | None, delimiter: str) -> Table:
    given = [*(heading.names or []), *[""] * frame.shape[1]]
    names = [name or str(k + 1) for k, name in enumerate(given)]

    def blame(row: int, column: int, cause: str) -> InputError:
        return InputError(f"{path}, row {lines[row]}, column {names[column]}: {cause}")

    parsed, blanks = zip(*_columns(frame, decimal, delimiter, blame))
    is_empty = np.all(blanks, axis=0)
    notes = [f"skipped the title in row {line}" for line in heading.title_lines]
    kept = [k for k, is_blank in enumerate(blanks) if given[k] or not is_blank.all()]
    if heading.names and len(kept) > 2 and given[kept[0]] in ("", "Unnamed: 0"):
        notes.append("left out the first column, which has no name, as row labels")
        kept = kept[1:]
    names = [names[k] for k in kept] if heading.names else [str(k + 1) for k in range(len(kept))]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has two columns named {repeated[0]!r}; rename one")
    columns = {name: parsed[k][~is_empty] for name, k in zip(names, kept)}
    return Table(str(path), names, heading.names is not None, lines[~is_empty], columns, None, notes)


def _decimal_mark(evidence: dict[str, str], delimiter: str, has_fractions: bool) -> str | None:
    """None where some cells could be read either way and nothing else settles it."""
    if "," in evidence and "." not in evidence and not has_fractions:
        return ","
    if "?" not in evidence or (("." in evidence or has_fractions) and "," not in evidence):
        return "."
    return "." if "." in evidence["?"] and delimiter != ";" and "," not in evidence else None
