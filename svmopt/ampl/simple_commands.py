"""The commands that are a verb and a list. Each takes the session, the command and its scope."""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from svmopt.ampl import inspection
from svmopt.ampl import syntax as ast
from svmopt.ampl.assignment import read
from svmopt.ampl.commands import Option, Simple
from svmopt.ampl.display import style_of
from svmopt.ampl.evaluate import number, plain
from svmopt.ampl.formatting import as_text, sprintf
from svmopt.ampl.model import DEFAULT_OPTIONS
from svmopt.ampl.problems import DeclaredProblem, selected
from svmopt.ampl.scope import Scope
from svmopt.ampl.streams import take_items
from svmopt.ampl.sums import listed_rows
from svmopt.ampl.syntax import Kind, Node
from svmopt.ampl.unknowns import Objective, Row
from svmopt.dat.values import format_item
from svmopt.files import replacing

Output = Iterable[str] | None
ACTIONS: dict[str, Callable[[Any, Simple, Scope], Output]] = {}


class Quit(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


def _action(*verbs: str) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        ACTIONS.update(dict.fromkeys(verbs, function))
        return function

    return register


def text_of(node: Node, scope: Scope) -> str:
    return as_text(plain(node, scope))


def _words(command: Simple) -> list[str]:
    return [str(item.value) for item in command.items if isinstance(item, ast.Constant)]


@_action("print")
def _print(session: Any, command: Simple, scope: Scope) -> Iterator[str]:
    style, separator = style_of(scope.model, "print"), scope.model.option("print_separator")
    for row in listed_rows(command.indexing, command.items, scope):
        yield separator.join(item if isinstance(item, str) else style.text(item) for item in row) + "\n"


@_action("printf")
def _printf(session: Any, command: Simple, scope: Scope) -> Iterator[str]:
    for form, *values in filter(None, listed_rows(command.indexing, command.items, scope)):
        try:
            yield sprintf(form, values)
        except (ValueError, OverflowError) as error:
            raise command.error(f"printf: {error}") from None


@_action("read")
def _read(session: Any, command: Simple, scope: Scope) -> Output:
    items = command.items
    if command.indexing:
        items = [ast.Iterated(command.place, command.indexing, items)]
    if command.redirection is None:
        read(items, scope, lambda count: take_items(session.scanner.source, count, command.place))
    else:
        name = text_of(command.redirection.file, scope)
        path = None if name == "-" else session.find(name)
        read(items, scope, lambda count: session.streams.items(count, path, command.place))
    return None


def _choose_problem(command: Simple, scope: Scope) -> None:
    model, item = scope.model, command.items[0]
    if isinstance(item, ast.Constant):
        return model.choose(model.initial)
    entity = model.entity(item) if isinstance(item, ast.Reference) else None
    if (
        not isinstance(entity, DeclaredProblem)
        or not isinstance(item, ast.Reference)
        or len(item.subscripts) != entity.declaration.arity
    ):
        raise item.error(f"{command.verb} takes the name of one problem")
    key = [plain(part, scope) for part in item.subscripts]
    entity.positions(item, key, scope)
    return model.choose(entity.instance(tuple(key)))


@_action("problem")
def _problem(session: Any, command: Simple, scope: Scope) -> Output:
    if not command.items:
        return [f"problem {scope.model.problem.name};\n"]
    _choose_problem(command, scope)
    return None


@_action("solve")
def _solve(session: Any, command: Simple, scope: Scope) -> Output:
    if command.items:
        _choose_problem(command, scope)
    if not session.solves:
        raise Quit(0)
    message = session.solver.solve()
    return [message + "\n"] if scope.model.number_option("solver_msg", 1) else []


@_action("drop", "restore", "objective")
def _drop(session: Any, command: Simple, scope: Scope) -> Output:
    model = scope.model
    for node, entity, spots in list(selected(command.items, scope)):
        if not isinstance(entity, Objective if command.verb == "objective" else Row):
            raise node.error(f"{command.verb} cannot take {node.name}, which is a {node.kind}")
        for other in model.of_type(Objective) if command.verb == "objective" else ():
            model.problem.include(other, slice(None), False)
        model.problem.include(entity, spots, command.verb != "drop")
    return None


@_action("reset", "update")
def _reset(session: Any, command: Simple, scope: Scope) -> Output:
    model, (what, *names) = scope.model, _words(command) or [""]
    if what == "data":
        entities = [
            model.named(name, item.place) for name, item in zip(names, command.items[1:])
        ] or model.entities.values()
        for entity in entities:
            holder = entity if entity.declaration.kind is Kind.SET else getattr(entity, "given", None)
            if holder and command.verb == "update":
                holder.may_update = True
            elif holder:
                holder.clear()
                entity.domain.forget()
    elif command.verb == "update" or what not in ("", "options", "option", "problem", "suffix"):
        raise command.error(
            f"syntax error: expected data{', options, problem or ;' * (command.verb == 'reset')} after {command.verb}"
        )
    elif what.startswith("option"):
        model.problem.options.clear()
        model.problem.options.update(DEFAULT_OPTIONS)
    elif what == "problem":
        named = model.named(names[0], command.place) if names else None
        for problem in getattr(named, "instances", {}).values() if named else [model.problem]:
            problem.forget()
    elif not what:
        model.reset(model.problem.options)
        session.streams.close()
    return None


@_action("delete", "purge")
def _delete(session: Any, command: Simple, scope: Scope) -> Output:
    model, words = scope.model, _words(command)
    if words[:1] == ["check"]:
        model.checks = [check for k, check in enumerate(model.checks, 1) if str(k) not in words]
        return None
    for name, item in zip(words, command.items):
        entity, dependents = model.named(name, item.place), model.dependents(name)
        if dependents and command.verb == "delete":
            raise item.error(
                f"{name} cannot be deleted, because {dependents[0].name} depends on it; purge removes both"
            )
        for gone in [entity, *dependents]:
            model.remove(gone)
    return None


@_action("suffix")
def _suffix(session: Any, command: Simple, scope: Scope) -> Output:
    words = _words(command)
    if not words:
        raise command.error("syntax error: expected the suffix's name")
    scope.model.suffixes[words[0]] = "symbolic" if "symbolic" in words else ""
    return None


@_action("environ")
def _environ(session: Any, command: Simple, scope: Scope) -> Output:
    model, words = scope.model, _words(command)
    if len(words) == 3 and words[1] == ":=" and words[2] in model.environments:
        model.environments.setdefault(words[0], {}).update(model.environments[words[2]])
    elif len(words) == 1:
        model.problem.options = model.environments.setdefault(words[0], dict(model.problem.options))
    else:
        raise command.error("environ takes one name, or NEW := OLD; svmopt does not support indexed environments")
    return None


@_action("check")
def _check(session: Any, command: Simple, scope: Scope) -> Output:
    return scope.model.run_checks()


@_action("show", "xref", "expand", "solexpand")
def _inspect(session: Any, command: Simple, scope: Scope) -> Output:
    if command.verb.endswith("expand"):
        return inspection.expand(command, scope)
    return (inspection.show if command.verb == "show" else inspection.xref)(command.items, scope.model)


@_action("close", "remove")
def _close(session: Any, command: Simple, scope: Scope) -> Output:
    if not command.items:
        session.streams.close()
    for item in command.items:
        session.streams.close(path := session.path(text_of(item, scope)))
        if command.verb == "remove":
            session.streams.writable(path).unlink(missing_ok=True)
    return None


@_action("cd")
def _cd(session: Any, command: Simple, scope: Scope) -> Output:
    if not command.items:
        return [f"{scope.model.folder.resolve()}\n"]
    folder = session.path(text_of(command.items[0], scope))
    if folder.is_dir():
        scope.model.folder = folder
    elif re.match(r"[A-Za-z]:|[/\\~]", name := text_of(command.items[0], scope)):
        # Scripts are often handed in with a cd to the folder that they had on their author's machine.
        session.note(f"there is no folder {name} here, so the script stays in this one")
    else:
        raise command.error(f"there is no folder {folder}")
    return None


@_action("write")
def _write(session: Any, command: Simple, scope: Scope) -> Output:
    import pyomo.environ  # noqa: F401  (it registers the writers)

    from svmopt.ampl.build import Built

    target = text_of(command.items[0], scope) if command.items else scope.model.option("outopt")
    if (ending := {"b": "nl", "g": "nl", "m": "mps"}.get(target[:1])) is None or len(target) < 2:
        raise command.error("write takes g, b or m followed by a file's stem, as in `write gmodel;`")
    with replacing(session.streams.writable(session.path(f"{target[1:]}.{ending}"))) as scratch:
        Built(scope.model).pyomo.write(str(scratch))
    return None


@_action("data", "commands")
def _data(session: Any, command: Simple, scope: Scope) -> Output:
    if command.items:
        source = session.scanner.open(text_of(command.items[0], scope), command.items[0].place)
        session.run_nested(source, command.verb == "data", command.place)
    else:
        session.in_data = command.verb == "data"
    return None


@_action("quit", "exit", "end")
def _quit(session: Any, command: Simple, scope: Scope) -> Output:
    if command.verb == "end":
        session.scanner.source.position = len(session.scanner.source.text)
        return None
    code = number(command.items[0], scope) if command.items else 0
    raise Quit(int(code) if 0 <= code < 256 else 1)


def set_options(session: Any, command: Option, scope: Scope) -> list[str]:
    model, lines = scope.model, []
    for name, pieces in command.settings or [("*", [])]:
        if pieces:
            model.set_option(name, "".join(text_of(piece, scope) for piece in pieces))
            if name == "log_file":
                session.streams.log_to(session.path(model.option(name)) if model.option(name) else None)
            continue
        for known in sorted(other for other in model.problem.options if fnmatchcase(other, name)) or [name] * (
            "*" not in name
        ):
            text = model.option(known)
            lines.append(f"option {known} {text if re.fullmatch(r'[-+.0-9e]+', text) else format_item(text)};\n")
    return lines
