"""Where a table starts: after its title rows, and with or without a row of column names."""

from collections import Counter
from typing import NamedTuple

from svmopt.datasets.cells import MISSING, is_number
from svmopt.errors import InputError

Row = tuple[int, list[str]]


class Heading(NamedTuple):
    names: list[str] | None
    first_data_line: int
    title_lines: list[int]


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells up to the last filled one, among the later rows."""
    widths = Counter(max((k + 1 for k, cell in enumerate(row) if cell), default=0) for row in rows[len(rows) // 3 :])
    return max(widths, key=lambda width: (widths[width], width))


def find_heading(source: str, rows: list[Row], has_header: bool | None) -> Heading:
    """`rows` are the first rows that aren't empty, each with its line number."""
    body = [cells for _, cells in rows[len(rows) // 2 :]]
    used = [k for k in range(usual_width(body)) if any(k < len(cells) and cells[k] for cells in body)]
    start = next((k for k, (_, cells) in enumerate(rows) if not _is_title(cells, used)), 0)
    (line, first), later = rows[start], [cells for _, cells in rows[start + 1 :]]
    if has_header is None:
        has_header = _is_header(source, line, first, later)
    titles = [number for number, _ in rows[:start]]
    if not has_header:
        return Heading(None, line, titles)
    if not later:
        raise InputError(f"{source} has column names, but no rows of data")
    is_one_short = all(len(cells) == len(first) + 1 and cells[-1] for cells in later)
    # R writes no name over its column of row names.
    names = ["", *first] if is_one_short and len({cells[0] for cells in later}) == len(later) else first
    return Heading([names[0].removeprefix("#").strip(), *names[1:]], rows[start + 1][0], titles)


def _is_title(cells: list[str], used: list[int]) -> bool:
    """Well short of a full row, and starting with words: so a data row with gaps is never taken for one."""
    filled = [cell for cell in cells if cell]
    is_short = len(filled) < len(used) and (len(filled) == 1 or len(filled) < len(used) - 1)
    return is_short and not is_number(filled[0]) and sum(map(is_number, filled)) <= 1 and filled[0] not in MISSING


def _is_header(source: str, line: int, first: list[str], later: list[list[str]]) -> bool:
    columns = [[cells[k] for cells in later if k < len(cells) and cells[k] not in MISSING] for k in range(len(first))]
    numeric = [k for k, column in enumerate(columns) if column and sum(map(is_number, column)) > len(column) / 2]
    if not later:
        return not any(map(is_number, first))
    if not numeric:
        return not any(cell in column for cell, column in zip(first, columns))
    words = [k for k in numeric if first[k] not in MISSING and not is_number(first[k])]
    numbers = [first[k] for k in numeric if is_number(first[k])]
    counts_up = len(numbers) > 1 and any(numbers == [str(start + k) for k in range(len(numbers))] for start in (0, 1))
    if len(words) > len(numbers) or (words and counts_up):
        return True
    # Names such as 0, 1, 2 are what pandas writes for a bare matrix. As data they would fit in with the rest.
    if counts_up and len(numbers) > 2 and first[numeric[-1]] not in columns[numeric[-1]]:
        return True
    if words:
        raise InputError(
            f"{source}, row {line}, column {words[0] + 1}: {first[words[0]]!r} is not a number, but others in its row "
            "are. If the row holds column names, pass --header; if it is data, mend it"
        )
    return False
