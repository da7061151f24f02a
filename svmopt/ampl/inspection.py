"""`show`, `xref` and `expand`: looking at the model itself."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmopt.ampl.coefficients import Coefficients, Linear
from svmopt.ampl.commands import Simple
from svmopt.ampl.display import style_of
from svmopt.ampl.layout import Style
from svmopt.ampl.model import Model
from svmopt.ampl.problems import selected
from svmopt.ampl.scope import Scope
from svmopt.ampl.syntax import Kind
from svmopt.ampl.unknowns import Constraint, Objective, Row, Variable
from svmopt.arrays import Array
from svmopt.qp.sparse import Sparse

_PLURALS = {
    Kind.PARAM: "parameters",
    Kind.SET: "sets",
    Kind.VAR: "variables",
    Kind.CONSTRAINT: "constraints",
    Kind.OBJECTIVE: "objectives",
    Kind.PROBLEM: "problems",
}
_ABBREVIATIONS = {
    "pr": Kind.PROBLEM,
    "p": Kind.PARAM,
    "s": Kind.SET,
    "v": Kind.VAR,
    "c": Kind.CONSTRAINT,
    "o": Kind.OBJECTIVE,
}


def show(words: list[Any], model: Model) -> Iterator[str]:
    if not words:
        yield from (_listing(kind, model) for kind in _PLURALS)
        yield f"\nchecks: {len(model.checks)}\n" * bool(model.checks)
    for word in words:
        name = word.value
        if name in model.declarations:
            yield model.declarations[name].text + "\n"
        elif name.startswith("ch") or name.isdecimal():
            numbers = [int(other.value) for other in words if other.value.isdecimal()] or range(
                1, len(model.checks) + 1
            )
            yield "".join(
                check.text + "\n" for k, check in enumerate(model.checks, 1) if k in numbers and not name.isdecimal()
            )
        else:
            kind = next((kind for start, kind in _ABBREVIATIONS.items() if name.startswith(start)), None)
            yield _listing(kind, model) if kind else model.named(name, word.place)


def _listing(kind: Kind, model: Model) -> str:
    names = sorted(name for name, entity in model.entities.items() if entity.declaration.kind is kind)
    return f"\n{_PLURALS[kind][: None if len(names) > 1 else -1]}:   {'   '.join(names)}\n" if names else ""


def xref(words: list[Any], model: Model) -> Iterator[str]:
    for word in words:
        names = [entity.name for entity in model.dependents(model.named(word.value, word.place).name)]
        names = [f"check {k}" for k, check in enumerate(model.checks, 1) if check.names & {word.value, *names}] + names
        yield (
            f"# {len(names)} {'entity depends' if len(names) == 1 else 'entities depend'} on {word.value}:\n"
            + "".join(f"{name}\n" for name in names)
        )


def expand(command: Simple, scope: Scope) -> Iterator[str]:
    model, style = scope.model, style_of(scope.model, "expand")
    rows = [row for kind in (Objective, Constraint) for row in model.of_type(kind) if model.problem.may_hold(row)]
    chosen = [(entity, spots) for _, entity, spots in selected(command.items, scope)]
    for entity, spots in (
        chosen if command.items else [(row, np.flatnonzero(model.problem.members(row))) for row in rows]
    ):
        if not isinstance(entity, Row | Variable):
            raise command.error(f"{entity.name} is a {entity.declaration.kind}, and cannot be expanded")
        positions = np.arange(entity.domain.get().size)[spots].tolist()
        yield from (
            _columns(entity, positions, rows, style)
            if isinstance(entity, Variable)
            else _rows(entity, positions, style)
        )


class _Names:
    """Numbers and labels for the members of whichever variables turn up."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self._offsets: dict[Variable, int] = {}

    def offset(self, variable: Variable) -> int:
        if variable not in self._offsets:
            self._offsets[variable] = len(self.labels)
            self.labels += variable.labels()
        return self._offsets[variable]

    def matrix(self, pieces: list[Linear], height: int) -> Sparse:
        triplets = [(rows, self.offset(variable) + positions, values) for variable, rows, positions, values in pieces]
        return Sparse.summed(triplets, (height, len(self.labels)))


def _linear_pieces(row: Row) -> list[Linear]:
    if isinstance(row, Constraint):
        return (found.linear if (found := row.coefficients()) else []) + row.added_later()
    members = [(k, row.coefficients(k)) for k in range(row.domain.get().size)]
    return [
        piece._replace(rows=piece.rows + k) for k, found in members if found for piece in found.linear
    ] + row.added_later()


def _rows(row: Row, positions: list[int], style: Style) -> Iterator[str]:
    names, is_constraint = _Names(), isinstance(row, Constraint)
    matrix = names.matrix(_linear_pieces(row), row.domain.get().size)
    starts, bounds = matrix.row_starts(), row.moved_bounds() if isinstance(row, Constraint) else None
    for k in positions:
        found = row.coefficients(None if is_constraint else k)
        if found is None:
            yield f"# {row.label(k)} is nonlinear:\n{row.declaration.text}\n\n"
            continue
        entries = slice(starts[k], starts[k + 1])
        terms = _quadratic_terms(found, names) + [
            (value, names.labels[j])
            for j, value in zip(matrix.columns[entries].tolist(), matrix.values[entries].tolist())
        ]
        if not is_constraint and found.constants[0]:
            terms.append((float(found.constants[0]), ""))
        words = _signed(terms, style)
        if bounds:
            lower, upper = bounds[0][k], bounds[1][k]
            if -np.inf < lower < upper < np.inf:
                words[0] = f"{style.text(lower)} <= {words[0]}"
            words[-1] += (
                f" = {style.text(lower)}"
                if lower == upper
                else f" <= {style.text(upper)}"
                if upper < np.inf
                else f" >= {style.text(lower)}"
            )
        keyword = "subject to" if is_constraint else "maximize" if "maximize" in row.declaration.flags else "minimize"
        yield f"{keyword} {row.label(k)}:\n{_wrapped(words, style)};\n\n"


def _quadratic_terms(found: Coefficients, names: _Names) -> list[tuple[float, str]]:
    pieces: list[tuple[Array, Array, Array]] = [
        (names.offset(a) + i, names.offset(b) + j, values) for a, i, b, j, values in found.pairs
    ]
    for variable, positions, gram, scale in found.squares:
        pieces.append(((spots := names.offset(variable) + positions)[:, None], spots, scale * gram.dense()))
    size, labels = len(names.labels), names.labels
    upper = Sparse.summed([(np.minimum(i, j), np.maximum(i, j), values) for i, j, values in pieces], (size, size))
    return [
        (value, f"{labels[i]}^2" if i == j else f"{labels[i]}*{labels[j]}")
        for i, j, value in zip(*(part.tolist() for part in upper.triplets))
    ]


def _signed(terms: list[tuple[float, str]], style: Style) -> list[str]:
    """Each term, with the sign of the next one after it, as AMPL breaks its lines."""
    if not terms:
        return ["0"]
    sizes = [
        label if abs(value) == 1 and label else style.text(abs(value)) + "*" * bool(label) + label
        for value, label in terms
    ]
    words = [size + (" -" if following < 0 else " +") for size, (following, _) in zip(sizes, terms[1:])] + sizes[-1:]
    return ["-" * (terms[0][0] < 0) + words[0], *words[1:]]


def _wrapped(words: list[str], style: Style) -> str:
    lines, line = [], ""
    for word in words:
        if line and len(line) + len(word) + 9 > style.width:
            lines.append(line)
            line = ""
        line = f"{line} {word}" if line else word
    return "\t" + "\n\t".join([*lines, line])


def _columns(variable: Variable, positions: list[int], rows: list[Row], style: Style) -> Iterator[str]:
    entries: dict[int, list[tuple[str, float]]] = {}
    for row in sorted(rows, key=lambda row: isinstance(row, Objective)):
        matrix = _Names().matrix(
            [piece for piece in _linear_pieces(row) if piece.variable is variable], row.domain.get().size
        )
        for i, j, value in zip(*(part.tolist() for part in matrix.triplets)):
            entries.setdefault(j, []).append((row.label(i), value))
    for k in positions:
        width = max((len(label) for label, _ in entries.get(k, [])), default=0)
        lines = "".join(f"\t{label:{width}}  {style.text(value)}\n" for label, value in entries.get(k, []))
        yield f"Coefficients of {variable.label(k)}:\n{lines}\n"
