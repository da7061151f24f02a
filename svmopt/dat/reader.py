"""Reading a data file by itself, with no model to declare what it holds."""

import re
from dataclasses import dataclass
from math import prod

import numpy as np

from svmopt import limits
from svmopt.arrays import Array
from svmopt.dat.grammar import KEYWORD, Assignment, Block, DataParser
from svmopt.dat.source import Place, Scanner, Source, SourceError
from svmopt.dat.tokens import Run
from svmopt.dat.values import packed, subscripted

_WORD = re.compile(r"\w+")


class NotPlainData(SourceError):
    """The file has commands among its data, and needs the AMPL interpreter."""


@dataclass(frozen=True)
class Param:
    """A dense array and the labels along each of its axes. Entries that were never given hold NaN."""

    name: str
    labels: tuple[Array, ...]
    values: Array
    place: Place
    default: float | str | None = None
    blocks: tuple[Block, ...] = ()

    def error(self, position: tuple[int, ...], cause: str) -> SourceError:
        """An error at the entry in that position, or else in its row, or else at the statement."""
        key = [labels[k] for labels, k in zip(self.labels, position)]
        for depth in (len(key), 1):
            for block in self.blocks:
                here = np.ones(block.values.shape, bool)
                for part, label in zip(block.keys[:depth], key):
                    here &= part.astype(object) == label
                if here.any():
                    return block.error(int(np.argmax(here)), cause)
        return self.place.error(cause)


@dataclass(frozen=True)
class DataFile:
    params: dict[str, Param]
    sets: dict[str, list[tuple[float | str, ...]]]


def read_dat(source: Source, arities: dict[str, int] | None = None) -> DataFile:
    """`arities` gives the number of subscripts of names whose meaning is known."""
    scanner, parser = Scanner(source), DataParser(lambda name, _: (arities or {}).get(name))
    given: dict[str, list[Assignment]] = {}
    sets = {}
    while scanner.next_character() or scanner.leave_include():
        if scanner.peek(KEYWORD):
            for assignment in parser.statement(scanner):
                if assignment.is_set:
                    members = [block.key(k) for block in assignment.blocks for k in range(block.values.size)]
                    sets[subscripted(assignment.name, assignment.subscript)] = members
                else:
                    given.setdefault(assignment.name, []).append(assignment)
        elif scanner.next_character() and not scanner.accept(";"):
            place, word = scanner.place, scanner.take(_WORD)
            if word == "end":
                scanner.source.position = len(scanner.source.text)
            elif word == "include":
                scanner.include()
            elif word in ("let", "for", "read", "if", "repeat", "reset", "option", "model"):
                raise NotPlainData(place, f"{word} is a command, not data")
            elif word != "data":
                raise place.error("expected a statement that starts with param or set")
    return DataFile({name: _gathered(assignments) for name, assignments in given.items()}, sets)


def dense_param(name: str, keys: tuple[Array, ...], values: Array, place: Place) -> Param:
    values = packed(values).reshape(-1 if keys else ())
    block = Block(name, keys, values, Run.at(place), lambda: np.zeros(values.shape, int), 1)
    return _gathered([Assignment(name, place, blocks=[block])])


def _gathered(assignments: list[Assignment]) -> Param:
    first = assignments[0]
    blocks = tuple(block for assignment in assignments for block in assignment.blocks)
    arity = len(blocks[0].keys) if blocks else 0
    if any(len(block.keys) != arity for block in blocks):
        raise first.place.error(f"{first.name} is given with different numbers of subscripts")
    axes = [_axis([block.keys[k] for block in blocks]) for k in range(arity)]
    shape = tuple(len(labels) for labels, _ in axes)
    if prod(shape) > limits.TABLE_ENTRIES:
        raise first.place.error(f"{first.name} spans more than the limit of {limits.TABLE_ENTRIES:,} entries")
    is_symbolic = any(block.values.dtype == object for block in blocks)
    values, filled = np.full(prod(shape), np.nan, object if is_symbolic else float), np.zeros(prod(shape), bool)
    for number, block in enumerate(blocks):
        spots = np.zeros(block.values.shape, np.int64)
        for (_, positions), length in zip(axes, shape):
            spots = spots * length + positions[number]
        refuse_repeats(block, spots.ravel(), filled)
        values[spots.ravel()] = block.values.ravel()
    if first.default is not None:
        values = packed(np.where(filled, values, np.array(first.default, object)))
    return Param(
        first.name, tuple(labels for labels, _ in axes), values.reshape(shape), first.place, first.default, blocks
    )


def _axis(parts: list[Array]) -> tuple[Array, list[Array]]:
    """The distinct labels (numbers sorted, symbols as they come), and each part as positions among them."""
    if all(part.dtype != object for part in parts):
        labels = np.sort(np.concatenate([part.ravel() for part in parts]))
        labels = labels[np.diff(labels, prepend=-np.inf) != 0]
        return labels, [np.searchsorted(labels, part) for part in parts]
    seen: dict[object, int] = {}
    positions = [
        np.array([seen.setdefault(x, len(seen)) for x in part.flat], int).reshape(part.shape) for part in parts
    ]
    return np.array(list(seen), object), positions


def refuse_repeats(block: Block, spots: Array, filled: Array) -> None:
    """Mark the block's flat positions as filled, unless one of them is already, or comes twice. -1 is no position."""
    indices = np.flatnonzero(spots >= 0)
    spots = spots[indices]
    if np.any(spots[1:] <= spots[:-1]) or filled[spots].any():
        repeated = np.ones(len(spots), bool)
        repeated[np.unique(spots, return_index=True)[1]] = False
        if (repeated := repeated | filled[spots]).any():
            index = int(indices[np.argmax(repeated)])
            raise block.error(index, f"{subscripted(block.name, block.key(index))} is given twice")
    filled[spots] = True
