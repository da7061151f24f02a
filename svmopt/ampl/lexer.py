"""The words, numbers and operators of model mode, one at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from svmopt import limits
from svmopt.dat.source import QUOTED, Place, Scanner, SourceError

_NUMBER = r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[dDeE][-+]?[0-9]+)?(?!\w)"
TOKEN = re.compile(rf"s\.t\.|{_NUMBER}|\w+|{QUOTED.pattern}|<==>|==>|<==|:=|\.\.|\*\*|<<|>>|<>|[<>=!]=|&&|\|\||\S")
NUMBER, NAME = re.compile(_NUMBER), re.compile(r"[^\W\d]\w*")
_SYNONYMS = {"**": "^", "==": "=", "!=": "<>", "&&": "and", "||": "or", "!": "not"}

# What AMPL has and svmopt leaves out, by the word that starts it.
UNSUPPORTED = {
    "shell": "the shell command",
    **dict.fromkeys(["function", "load", "unload", "reload", "call"], "imported functions"),
    "table": "database tables",
    **dict.fromkeys(["node", "arc", "net_in", "net_out"], "network syntax"),
    "complements": "complementarity constraints",
    **dict.fromkeys(
        ["alldiff", "numberof", "atleast", "atmost", "exactly", "==>", "<==", "<==>"], "constraint programming"
    ),
    "solution": "solvers' .sol files",
}


class Lexer:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self._depth = 0
        self._cached: tuple[Place | None, str] = None, ""
        self._last_end = scanner.place

    @property
    def token(self) -> str:
        """The next token, in its preferred spelling; or nothing, at the end of the file."""
        text = self._raw()
        return _SYNONYMS.get(text, text)

    def _raw(self) -> str:
        if self._cached[0] != self.scanner.place:
            text = self.scanner.peek(TOKEN)
            self._cached = self.scanner.place, text
        return self._cached[1]

    @property
    def place(self) -> Place:
        self._raw()
        return self.scanner.place

    def advance(self) -> str:
        token = self.token
        self.scanner.source.position += len(self._raw())
        self._last_end = self.scanner.place
        return token

    def rewind(self, place: Place) -> None:
        place.source.position = place.offset

    def ahead(self, count: int = 1) -> str:
        """The token that many after the next."""
        start, last_end = self.place, self._last_end
        for _ in range(count):
            self.advance()
        token, self._last_end = self.token, last_end
        self.rewind(start)
        return token

    def accept(self, *tokens: str) -> str:
        return self.advance() if self.token in tokens else ""

    def expect(self, *tokens: str) -> str:
        if self.token not in tokens:
            raise self.unexpected(" or ".join(tokens))
        return self.advance()

    def name(self) -> str:
        if not NAME.fullmatch(self._raw()):
            raise self.unexpected("a name")
        return self.advance()

    def text_since(self, start: Place) -> str:
        return start.source.text[start.offset : self._last_end.offset]

    def unexpected(self, wanted: str) -> SourceError:
        if self.token in UNSUPPORTED:
            return self.unsupported()
        found = {"": "the file ends", "'": "this quote is never closed", '"': "this quote is never closed"}
        return self.place.error(
            f"syntax error: expected {wanted}, but {found.get(self.token) or f'found {self._raw()[:30]}'}"
        )

    def unsupported(self) -> SourceError:
        return self.place.error(f"{self.token}: svmopt does not support {UNSUPPORTED[self.token]}")

    def check_depth(self, extra: int) -> None:
        if self._depth + extra > limits.NESTING_DEPTH:
            raise self.place.error(f"this is nested more than the limit of {limits.NESTING_DEPTH} deep")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.check_depth(1)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
