"""Source text, places in it, and errors that point at them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from svmopt import limits
from svmopt.errors import InputError
from svmopt.files import PathLike, read_text

_BLANK = re.compile(r"(?:[\s\x1a\ufeff]+|#[^\n]*|/\*.*?\*/)*", re.DOTALL)
QUOTED = re.compile(r"""'(?:[^'\n\\]|''|\\\n?)*+'|"(?:[^"\n\\]|""|\\\n?)*+\"""")
_FILE_NAME = re.compile(r"""[^\s;'"]+""")


@dataclass(eq=False)
class Source:
    name: str
    text: str
    position: int = 0
    started_in_data: bool = False

    @staticmethod
    def of_file(path: PathLike) -> "Source":
        return Source(str(path), read_text(path))


class Place(NamedTuple):
    source: Source
    offset: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    def error(self, cause: str) -> "SourceError":
        return SourceError(self, cause)


class SourceError(InputError):
    """Shows the file, the line, the cause, and a caret under the place."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        text, offset = self.place.source.text, self.place.offset
        start = max(text.rfind("\n", 0, offset) + 1, offset - 70)
        shown = text[start : offset + 30].split("\n")[0]
        shown = "".join(letter if letter.isprintable() else " " for letter in shown)
        caret = " " * (offset - start) + "^"
        return f"{self.place.source.name}, line {self.place.line}: {self.cause}\n    {shown}\n    {caret}"


def unquote(literal: str) -> str:
    return literal[1:-1].replace(literal[0] * 2, literal[0]).replace("\\\n", "\n")


def local_path(name: str) -> Path:
    """A file name from a script, where a Windows author's backslashes and letter case still work."""
    path = Path(name.replace("\\", "/").replace("\0", ""))
    try:
        if path.exists() or path.parent == path:
            return path
        folder = local_path(str(path.parent))
        twins = [entry for entry in folder.iterdir() if entry.name.lower() == path.name.lower()]
    except OSError:
        return path
    return twins[0] if len(twins) == 1 else folder / path.name


class Scanner:
    """A position in a stack of sources, the innermost being the file that was included last."""

    def __init__(self, source: Source, find: Callable[[str], Path] | None = None) -> None:
        self.sources = [source]
        self.source = source
        self.find = find or self._beside_source

    def _beside_source(self, name: str) -> Path:
        beside = local_path(str(Path(self.source.name).parent / name))
        return beside if beside.is_file() else local_path(name)

    @property
    def place(self) -> Place:
        return Place(self.source, self.source.position)

    def next_character(self) -> str:
        """Skip blanks and comments. The result is empty at the end of the innermost source."""
        source = self.source
        blank = _BLANK.match(source.text, source.position)
        assert blank is not None
        source.position = blank.end()
        if source.text.startswith("/*", source.position):
            raise self.place.error("this comment is never closed with */")
        return source.text[source.position : source.position + 1]

    def peek(self, pattern: re.Pattern[str]) -> str:
        self.next_character()
        found = pattern.match(self.source.text, self.source.position)
        return found.group() if found else ""

    def take(self, pattern: re.Pattern[str]) -> str:
        found = self.peek(pattern)
        self.source.position += len(found)
        return found

    def accept(self, text: str) -> bool:
        self.next_character()
        found = self.source.text.startswith(text, self.source.position)
        self.source.position += len(text) * found
        return found

    def file_name(self) -> str:
        if literal := self.take(QUOTED):
            return unquote(literal)
        if name := self.take(_FILE_NAME):
            return name
        raise self.place.error("expected a file name")

    def open(self, name: str, place: Place) -> Source:
        try:
            return Source.of_file(self.find(name))
        except InputError as error:
            raise place.error(str(error)) from None

    def include(self) -> None:
        """Read a file name, and carry on in that file."""
        self.next_character()
        place = self.place
        if len(self.sources) > limits.INCLUDE_DEPTH:
            raise place.error(f"files include each other more than {limits.INCLUDE_DEPTH} deep")
        self.source = self.open(self.file_name(), place)
        self.sources.append(self.source)

    def leave_include(self) -> bool:
        """Go back to the including file, if there is one."""
        if len(self.sources) == 1:
            return False
        self.sources.pop()
        self.source = self.sources[-1]
        return True
