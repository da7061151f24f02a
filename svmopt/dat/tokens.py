"""Cutting a data statement into delimiters and runs of items. A long run of numbers is parsed in bulk."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from svmopt.arrays import Array
from svmopt.dat.source import QUOTED, Place, Scanner, SourceError, unquote
from svmopt.dat.values import packed, parse_item

_DELIMITER = re.compile(r":=|[:;()\[\]*=]")
_NUMERALS = re.compile(r"[0-9.eE+\-, \t\n]{1,4000000}(?<![^, \t\n])")
_WORDS = re.compile(r"""(?:[,\s]*+(?!include\b)(?:[^,\s:;()\[\]*='"#/]|/(?!\*))++){1,200}|,+""")
_WORD = re.compile(r"[^,\s]+")
_INCLUDE = re.compile(r"include\b")


class Delimiter(NamedTuple):
    text: str
    place: Place


class _Stretch(NamedTuple):
    place: Place
    end: int
    items: Array


@dataclass
class Run:
    """Items with no delimiter between them. The default symbol, usually a dot, is held as None."""

    stretches: list[_Stretch] = field(default_factory=list)
    skipped: int = 0

    @staticmethod
    def at(place: Place) -> "Run":
        """A stand-in, for a member that a template gives whole."""
        return Run([_Stretch(place, place.offset + 1, np.zeros(1))])

    def without_first(self) -> "Run":
        return Run(self.stretches, self.skipped + 1)

    @cached_property
    def items(self) -> Array:
        return np.concatenate([np.zeros(0), *(stretch.items for stretch in self.stretches)])[self.skipped :]

    def places(self) -> Iterator[Place]:
        return islice(self._all_places(), self.skipped, None)

    def _all_places(self) -> Iterator[Place]:
        for place, end, items in self.stretches:
            words = islice(_WORD.finditer(place.source.text, place.offset, end), len(items))
            yield from (Place(place.source, word.start()) for word in words)

    def place(self, index: int) -> Place:
        return next(islice(self.places(), min(index, len(self.items) - 1), None), self.stretches[0].place)

    def lines(self) -> list[tuple[Place, int]]:
        """Where each line's items start, and how many there are."""
        lines: list[tuple[Place, int]] = []
        last = None
        for at in self.places():
            same_line = last and last.source is at.source and at.source.text.find("\n", last.offset, at.offset) < 0
            start, count = lines.pop() if same_line else (at, 0)
            lines.append((start, count + 1))
            last = at
        return lines

    def usual_line_length(self) -> int:
        head = [text.place.source.text[text.place.offset : text.end][:2000] for text in self.stretches[:50]]
        lengths = [len(_WORD.findall(line)) for line in " ".join(head).split("\n")[:20] if line.strip()]
        return Counter(lengths).most_common(1)[0][0] if len(lengths) > 1 else 0

    def ragged_row(self, name: str, width: int) -> SourceError | None:
        """Layout means nothing to AMPL, but a row unlike its neighbours is the likely cause of any trouble."""
        lines = self.lines()
        odd = [(place, count) for place, count in lines if count % width]
        wrapped = len(odd) > 1 and all(count < width for _, count in odd) and len(odd) > len(lines) / 2
        if not odd or (wrapped and len(self.items) % width == 0):
            return None
        place, count = odd[0]
        kind = "short" if count < width else "too long"
        return place.error(f"this row of {name} is {kind}: it has {count} items, and a row takes {width}")


def read_tokens(scanner: Scanner, default_symbol: str | None) -> list[Delimiter | Run]:
    """Up to and including the semicolon, which the end of the file can stand in for."""
    tokens: list[Delimiter | Run] = []
    depth = len(scanner.sources)
    while True:
        if not scanner.next_character():
            if len(scanner.sources) > depth and scanner.leave_include():
                continue
            return [*tokens, Delimiter(";", scanner.place)]
        place = scanner.place
        if delimiter := scanner.take(_DELIMITER):
            tokens.append(Delimiter(":=" if delimiter == "=" else delimiter, place))
            if delimiter == ";":
                return tokens
        elif scanner.take(_INCLUDE):
            scanner.include()
        elif len(items := _read_items(scanner, default_symbol)):
            if not tokens or not isinstance(run := tokens[-1], Run):
                tokens.append(run := Run())
            run.stretches.append(_Stretch(place, scanner.source.position, items))


def _read_items(scanner: Scanner, default_symbol: str | None) -> Array:
    if literal := scanner.take(QUOTED):
        return np.array([unquote(literal)], object)
    text = scanner.take(_NUMERALS)
    words = text.replace(",", " ").split()
    if len(words) > 20 and default_symbol in (".", None):
        try:
            return np.array(words, float)
        except ValueError:
            pass
    if not text:
        if not (text := scanner.take(_WORDS)):
            raise scanner.place.error("this quote is never closed")
        words = text.replace(",", " ").split()
    return packed([None if word == default_symbol else parse_item(word) for word in words])
