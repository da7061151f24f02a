"""The files that a script reads and writes, and its standard output."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from svmopt.dat.source import QUOTED, Place, Source, unquote
from svmopt.dat.values import Scalar, parse_item
from svmopt.errors import InputError
from svmopt.files import scratch_name

_ITEM = re.compile(rf"""#[^\n]*|{QUOTED.pattern}|[^\s,;#\x1a]+""")


class Streams:
    """With a `scratch` folder, each file that the script would change is a copy in there, and the real one is safe."""

    def __init__(self, output: TextIO, scratch: Path | None = None) -> None:
        self._output, self._scratch = output, scratch
        self._copies: dict[Path, Path] = {}
        self._written: dict[Path, TextIO] = {}
        self._set_aside: dict[Path, Path] = {}
        self._read: dict[Path | None, Source] = {}
        self.log: TextIO | None = None

    def writable(self, path: Path) -> Path:
        real = path.resolve()
        if self._scratch and real not in self._copies:
            self._copies[real] = self._scratch / f"{len(self._copies)}{real.suffix}"
            if real.is_file():
                shutil.copyfile(real, self._copies[real])
        return self._copies.get(real, real)

    def readable(self, path: Path) -> Path:
        return self._copies.get(path.resolve(), path) if self._copies else path

    def write(self, texts: Iterable[str], path: Path | None = None, append: bool = False) -> None:
        """A file stays open, so that only the first `>` to it empties it."""
        if path is None:
            for text in texts:
                for stream in filter(None, (self._output, self.log)):
                    stream.write(text)
            return
        # The text is made first, so that an error in it leaves the file as it was.
        texts, target = list(texts), self.writable(path)
        try:
            if target not in self._written:
                self._written[target] = self._open(target, append)
            self._written[target].writelines(texts)
            self._written[target].flush()
        except OSError as error:
            self.restore_earlier_files()
            raise InputError(f"cannot write {path}: {error.strerror}") from None

    def _open(self, target: Path, append: bool) -> TextIO:
        """Output appears as it is written, as in AMPL, so the file that it replaces is set aside until the end."""
        if not append and target not in self._set_aside and target.is_file() and os.access(target, os.W_OK):
            aside = self._set_aside[target] = target.replace(scratch_name(target))
            target.touch()
            shutil.copymode(aside, target)
        return target.open("a" if append else "w", encoding="utf-8", errors="backslashreplace")

    def restore_earlier_files(self) -> None:
        self.close(keep_log=False)
        self.log = None
        while self._set_aside:
            target, aside = self._set_aside.popitem()
            aside.replace(target)

    def discard_earlier_files(self) -> None:
        while self._set_aside:
            self._set_aside.popitem()[1].unlink()

    def log_to(self, path: Path | None) -> None:
        if path is not None:
            self.write([], path)
        self.log = self._written[self.writable(path)] if path else None

    def close(self, path: Path | None = None, keep_log: bool = True) -> None:
        for target in [self.writable(path)] if path else list(self._written):
            if target in self._written and not (keep_log and self._written[target] is self.log):
                with suppress(OSError):  # Every write was flushed, and any failure reported then.
                    self._written.pop(target).close()
        self._read = {
            name: source
            for name, source in self._read.items()
            if name is None or (path and name != self.readable(path).resolve())
        }

    def items(self, count: int, path: Path | None, place: Place) -> list[Scalar]:
        """The next values of a file or, for None, of standard input."""
        if path is not None:
            if path.resolve() not in self._read:
                self._read[path.resolve()] = Source.of_file(path)
            return take_items(self._read[path.resolve()], count, place)
        source = self._read.setdefault(None, Source("standard input", ""))
        found = take_items(source, count)
        while len(found) < count:
            self._output.flush()
            if not (line := sys.stdin.readline()):
                raise place.error(f"read needs {count} values, but standard input ended after {len(found)}")
            source.text, source.position = line, 0
            found += take_items(source, count - len(found))
        return found


def take_items(source: Source, count: int, needed_at: Place | None = None) -> list[Scalar]:
    found: list[Scalar] = []
    for match in _ITEM.finditer(source.text, source.position) if count else ():
        if (word := match[0])[0] != "#":
            found.append(unquote(word) if word[0] in "'\"" and len(word) > 1 else parse_item(word))
            source.position = match.end()
            if len(found) == count:
                break
    if needed_at and len(found) < count:
        raise needed_at.error(f"read needs {count} values, but {source.name} ends after {len(found)}")
    return found
