"""Running AMPL text: model mode and data mode, files within files, and control flow."""

import os
import re
import sys
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from svmopt import bundled, limits
from svmopt.ampl import commands as cmd
from svmopt.ampl.assignment import let
from svmopt.ampl.bulk_loops import run_in_bulk
from svmopt.ampl.display import display
from svmopt.ampl.evaluate import truth
from svmopt.ampl.model import Model
from svmopt.ampl.parse_commands import CommandParser
from svmopt.ampl.scope import Scope
from svmopt.ampl.sets import extend, listable
from svmopt.ampl.simple_commands import ACTIONS, Quit, set_options, text_of
from svmopt.ampl.streams import Streams
from svmopt.ampl.syntax import Declaration
from svmopt.dat.grammar import KEYWORD, DataParser
from svmopt.dat.source import Place, Scanner, Source, SourceError, local_path
from svmopt.errors import InputError, did_you_mean

_DATA_FOR = re.compile(r"(?:param|set|var)\b\s*(\w*)")
_STACK_DEPTH = 5000


class _Jump(Exception):
    def __init__(self, command: cmd.Jump) -> None:
        self.command = command


class Session:
    """File names are relative to `folder`, as in AMPL. A file that isn't there is looked for beside the script."""

    def __init__(
        self, output: TextIO | None = None, folder: Path = Path(), scratch: Path | None = None, solves: bool = True
    ) -> None:
        """Without `solves`, the session ends at the first `solve`, which leaves the model as that would see it."""
        self.solves = solves
        self.model, self.streams = Model(folder), Streams(output or sys.stdout, scratch)
        self.in_data = False
        self.scanner = Scanner(Source("", ""), self.find)
        self._data_parser = DataParser(self.data_arity)
        self._nesting = 0
        # Each level of the stated nesting limit takes several Python calls.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK_DEPTH))

    @cached_property
    def solver(self) -> Any:
        from svmopt.ampl.solving import Solver

        return Solver(self.model, self.note)

    def note(self, text: str) -> None:
        self.streams.write([f"note: {text}\n"])

    def data_arity(self, name: str, place: Place) -> int | None:
        return self.model.data_arity(name, place)

    def undeclared(self, name: str, arity: int, place: Place) -> Declaration:
        raise place.error(f"{name} is not defined{did_you_mean(name, list(self.model.declarations))}")

    def add_data(self, assignment: Any) -> None:
        self.model.add_data(assignment)

    def path(self, name: str) -> Path:
        return local_path(str(self.model.folder / name.replace("\\", "/")))

    def find(self, name: str) -> Path:
        name = name.replace("\\", "/")
        folders = ["", *filter(None, self.model.option("ampl_include").splitlines())]
        candidates = [self.path(str(Path(folder.strip(), name))) for folder in folders]
        candidates += [local_path(str(Path(source.name).parent / name)) for source in reversed(self.scanner.sources)]
        # An author's absolute path may still end in one that exists here.
        parts = Path(name).parts if re.match(r"[A-Za-z]:|/", name) else ()
        candidates += [self.path(str(Path(*parts[k:]))) for k in range(1, len(parts))] + [bundled.find(Path(name))]
        candidates = [self.streams.readable(path) for path in candidates]
        found = next((path for path in candidates if os.path.isfile(path)), candidates[0])  # noqa: PTH113 (never raises)
        if parts and found != candidates[0]:
            self.note(f"there is no {name} here, so this is {found}")
        return found

    def run(self, source: Source, in_data: bool = False) -> None:
        """Run a whole text. Raises Quit if it says to."""
        outer = self.scanner
        self.scanner = scanner = Scanner(source, self.find)
        self.in_data = self.in_data or in_data
        parser = CommandParser(scanner, self.model.declarations, self._declare, self.undeclared)
        try:
            with np.errstate(all="ignore"):
                while self._has_more(scanner):
                    self._statement(scanner, parser, in_data)
        except _Jump:
            pass  # `break commands` and `break all` end the file.
        finally:
            self.scanner = outer

    def run_nested(self, source: Source, in_data: bool, place: Place) -> None:
        if self._nesting >= limits.INCLUDE_DEPTH:
            raise place.error(f"files include each other more than {limits.INCLUDE_DEPTH} deep")
        self._nesting += 1
        try:
            self.in_data = False
            self.run(source, in_data)
        finally:
            self._nesting, self.in_data = self._nesting - 1, False

    def _has_more(self, scanner: Scanner) -> bool:
        while not scanner.next_character():
            started_in_data = scanner.source.started_in_data
            if not scanner.leave_include():
                return False
            self.in_data = self.in_data and started_in_data
        return True

    def _statement(self, scanner: Scanner, parser: CommandParser, is_data_file: bool) -> None:
        place = scanner.place
        try:
            if scanner.peek(KEYWORD) and (self.in_data or (is_data_file and self._is_data(scanner))):
                for assignment in self._data_parser.statement(scanner):
                    self.add_data(assignment)
                return
            self.in_data = self.in_data and parser.lexer.token in (";", "include")
            commands = parser.statement()
            if scanner.source is not place.source:
                scanner.source.started_in_data = self.in_data
            self.execute(commands, Scope(self.model))
        except RecursionError:
            raise place.error("the definitions here depend on each other too deeply, or in a circle") from None

    def _is_data(self, scanner: Scanner) -> bool:
        """After a command in a data file, a statement about something already declared is still data."""
        found = _DATA_FOR.match(scanner.source.text, scanner.source.position)
        return not found or not found[1] or found[1] in self.model.entities

    def _declare(self, command: cmd.Declare) -> None:
        self.model.declare(command.declaration, command.replaces)

    def execute(self, commands: list[cmd.Command], scope: Scope) -> None:
        for command in commands:
            try:
                self._execute(command, scope)
            except SourceError:
                raise
            except InputError as error:
                raise command.error(str(error)) from None
            except BrokenPipeError:
                raise
            except OSError as error:
                raise command.error(f"{error.filename or 'output'}: {error.strerror}") from None

    def _execute(self, command: cmd.Command, scope: Scope) -> None:
        match command:
            case cmd.Let():
                let(command, scope)
            case cmd.If():
                for condition, body in command.branches:
                    if condition is None or truth(condition, scope):
                        return self.execute(body, scope)
            case cmd.For():
                self._for(command, scope)
            case cmd.Repeat():
                while (command.before is None or truth(command.before, scope)) and self._pass(command, scope):
                    if command.after is not None and not truth(command.after, scope):
                        break
            case cmd.Jump():
                raise _Jump(command)
            case cmd.Check():
                self.model.checks.append(command)
            case cmd.Option():
                self._emit(set_options(self, command, scope), command.redirection, scope)
            case cmd.Simple(verb="read"):
                ACTIONS["read"](self, command, scope)
            case cmd.Simple() | cmd.Display():
                self._act(command, scope)
        return None

    def _act(self, command: cmd.Simple | cmd.Display, scope: Scope) -> None:
        indexing, redirection = command.indexing, command.redirection
        # print and printf run their own indexing in bulk, unless each member has a file of its own.
        if indexing and (isinstance(command, cmd.Display) or (redirection and redirection.dummies & {*indexing.key})):
            single = copy(command)
            single.indexing = None
            for point in listable(extend(scope, indexing), indexing).points(indexing.key):
                self._act(single, point)
        elif isinstance(command, cmd.Display):
            self._emit(display(command, scope), redirection, scope)
        else:
            self._emit(ACTIONS[command.verb](self, command, scope) or [], redirection, scope)

    def _emit(self, texts: Iterable[str], redirection: cmd.Redirection | None, scope: Scope) -> None:
        if redirection is None or (name := text_of(redirection.file, scope)) in ("-", "/dev/stdout"):
            return self.streams.write(texts)
        if redirection.mode == "<":
            raise redirection.error("only read takes its input from a file")
        return self.streams.write(texts, self.path(name), append=redirection.mode == ">>")

    def _for(self, loop: cmd.For, scope: Scope) -> None:
        inner = extend(scope, loop.indexing)
        if not run_in_bulk(loop, inner):
            for point in listable(inner, loop.indexing).points(loop.indexing.key):
                if not self._pass(loop, point):
                    break

    def _pass(self, loop: cmd.For | cmd.Repeat, scope: Scope) -> bool:
        """Run the body once, and say whether the loop goes on."""
        try:
            self.execute(loop.body, scope)
        except _Jump as jump:
            if jump.command.label not in ("", loop.label):
                raise
            return jump.command.verb == "continue"
        return True

    def close(self) -> None:
        self.streams.close(keep_log=False)
        self.streams.discard_earlier_files()


def run_script(sources: list[Source], session: Session, as_data: bool = False) -> int:
    """The script's exit status."""
    try:
        for source in sources:
            session.in_data = False
            session.run(source, in_data=as_data or source.name.lower().endswith(".dat"))
    except Quit as stop:
        return stop.code
    except KeyboardInterrupt:
        session.streams.restore_earlier_files()
        raise
    finally:
        session.close()
    return 0
