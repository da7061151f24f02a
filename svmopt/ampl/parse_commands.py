"""AMPL's statements in model mode, one at a time, since each can change how the next is read."""

import re
from collections.abc import Callable, Mapping

from svmopt.ampl import commands as cmd
from svmopt.ampl import syntax as ast
from svmopt.ampl.commands import Command
from svmopt.ampl.lexer import NAME, UNSUPPORTED, Lexer
from svmopt.ampl.parse_declarations import KEYWORDS, entity_list, parse_declaration
from svmopt.ampl.parse_expressions import ExpressionParser, Item, Level, Undeclared
from svmopt.ampl.syntax import Declaration, Kind, Node
from svmopt.dat.source import QUOTED, Place, Scanner
from svmopt.errors import did_you_mean

_OPTION_NAME = re.compile(r"[\w*.]+")
_OPTION_WORD = re.compile(r"""[^\s;,'"()$>]+""")
_FILE_IN_A_LIST = re.compile(r"""[^\s;,'"}]+""")
_NAME_LISTS = ("reset", "update", "show", "delete", "purge", "xref", "environ")
_FILE_LISTS = ("data", "commands", "close", "remove", "cd", "write")
_ENTITY_LISTS = ("solve", "drop", "restore", "objective", "expand", "solexpand")
_OTHER_VERBS = (
    "let",
    "fix",
    "unfix",
    "display",
    "csvdisplay",
    "_display",
    "print",
    "printf",
    "read",
    "option",
    "options",
)
_CONTROL = ("if", "for", "repeat", "break", "continue", "model", "include", "end", "quit", "exit")
_VERBS = (
    *_NAME_LISTS,
    *_FILE_LISTS,
    *_ENTITY_LISTS,
    *_OTHER_VERBS,
    *_CONTROL,
    "check",
    "problem",
    "redeclare",
    "suffix",
)


class CommandParser:
    """`declare` is called as soon as a declaration is read, even inside a loop, so that its name can be used."""

    def __init__(
        self,
        scanner: Scanner,
        declarations: Mapping[str, Declaration],
        declare: Callable[[cmd.Declare], None],
        undeclared: Undeclared,
    ) -> None:
        self.lexer = Lexer(scanner)
        self._parser, self._declare = ExpressionParser(self.lexer, declarations, undeclared), declare
        self._loops: list[str] = []
        self._reset_in_loop: Place | None = None

    def statement(self) -> list[Command]:
        """One statement, which may be empty or a block in braces."""
        lexer = self.lexer
        with self._parser.scoped(), lexer.deeper():
            if lexer.accept(";"):
                return []
            if lexer.token == "{":
                return self._block()
            place, verb = lexer.place, lexer.token
            if verb in KEYWORDS or verb not in _VERBS or (verb not in _CONTROL and self._starts_a_constraint()):
                return self._declaration(place, replaces=False)
            lexer.advance()
            if verb in ("model", "include"):
                if lexer.token not in (";", ""):
                    lexer.scanner.include()
                return []
            if verb in ("if", "for", "repeat"):
                return [{"if": self._if, "for": self._for, "repeat": self._repeat}[verb](place)]
            if verb == "redeclare":
                return self._declaration(lexer.place, replaces=True)
            if verb == "problem" and self._declares_a_problem():
                return self._finish_declaration(Kind.PROBLEM, place, verb, replaces=False)
            if verb == "reset" and lexer.token == ";" and self._loops:
                self._reset_in_loop = place
            command = self._simple(verb, place)
            if not (verb == "data" and isinstance(command, cmd.Simple) and command.items):
                self._end()
            return [command]

    def _end(self) -> None:
        if self.lexer.token not in ("}", ""):
            self.lexer.expect(";")

    def _block(self) -> list[Command]:
        lexer, start, commands = self.lexer, self.lexer.place, []
        depth = len(lexer.scanner.sources)
        lexer.expect("{")
        while not lexer.accept("}"):
            if lexer.token:
                commands += self.statement()
            elif len(lexer.scanner.sources) == depth or not lexer.scanner.leave_include():
                raise start.error("this { is never closed")
        return commands

    def _starts_a_constraint(self) -> bool:
        return self.lexer.ahead() == ":" and self.lexer.token != "check"

    def _declaration(self, place: Place, replaces: bool) -> list[Command]:
        lexer, word = self.lexer, self.lexer.token
        if word in KEYWORDS or (replaces and word == "problem"):
            lexer.advance()
            if word.startswith("subj"):
                lexer.expect("to")
            return self._finish_declaration(KEYWORDS.get(word, Kind.PROBLEM), place, word, replaces)
        if word in UNSUPPORTED and lexer.ahead() != ":":
            raise lexer.unsupported()
        if not NAME.fullmatch(word):
            raise lexer.unexpected("a declaration or a command")
        if lexer.ahead() not in (":", "{") and not QUOTED.fullmatch(lexer.ahead()):
            hint = (
                "; to assign to it, use let"
                if word in self._parser.declarations
                else did_you_mean(word, [*_VERBS, *KEYWORDS])
            )
            raise place.error(f"syntax error: {word} is not a command{hint}")
        return self._finish_declaration(Kind.CONSTRAINT, place, "", replaces)

    def _finish_declaration(self, kind: Kind, place: Place, keyword: str, replaces: bool) -> list[Command]:
        if self._reset_in_loop:
            raise self._reset_in_loop.error(
                "a loop's declarations are read once, before it runs, so this reset would delete them; "
                "use `reset data;`, or put the loop's body in a file and run that with `commands`"
            )
        declaration = parse_declaration(self._parser, kind, place, keyword)
        self._end()
        self._declare(cmd.Declare(declaration.place, declaration, replaces))
        return []

    def _declares_a_problem(self) -> bool:
        token = self.lexer.token
        return (
            bool(NAME.fullmatch(token))
            and token != "Initial"
            and (token not in self._parser.declarations or self.lexer.ahead() == ":")
        )

    def _indexing(self) -> ast.Indexing | None:
        return self._parser.indexing() if self.lexer.token == "{" else None

    def _whole_indexing(self) -> ast.Indexing | None:
        """An indexing with a colon after it repeats the whole command."""
        lexer, start, known = self.lexer, self.lexer.place, len(self._parser.dummies)
        if (indexing := self._indexing()) and lexer.accept(":"):
            return indexing
        lexer.rewind(start)
        del self._parser.dummies[known:]
        return None

    def _simple(self, verb: str, place: Place) -> Command:
        lexer, parser = self.lexer, self._parser
        indexing, items = None, []
        if verb in ("let", "fix", "unfix"):
            indexing, _, target = self._indexing(), lexer.accept(":"), parser.reference(whole=verb != "let")
            if verb == "let":
                lexer.expect(":=")
            return cmd.Let(
                place, verb, indexing, target, parser.expression() if verb == "let" or lexer.accept(":=") else None
            )
        if verb.endswith("display"):
            return cmd.Display(
                place,
                verb,
                self._whole_indexing(),
                self._optional(lambda: parser.listed(self._shown)),
                self._redirection(),
            )
        if verb.startswith("option"):
            return cmd.Option(place, self._optional(lambda: parser.listed(self._setting)), self._redirection())
        if verb in ("break", "continue"):
            label = "" if lexer.token in (";", "}", "") else lexer.name()
            if label not in ("all", "commands") and not (label in self._loops or (self._loops and not label)):
                raise place.error(f"this {verb} is not inside {f'the loop {label}' if label else 'a loop'}")
            return cmd.Jump(place, verb, label)
        if verb == "check" and lexer.token != ";":
            indexing, _, condition = self._indexing(), lexer.accept(":"), parser.expression()
            return cmd.Check(place, indexing, condition, lexer.text_since(place) + ";")
        if verb == "printf":
            indexing, _, items = self._indexing(), lexer.accept(":"), parser.listed(parser.argument)
            items = items[0].items if len(items) == 1 and isinstance(items[0], ast.Tuple) else items
        elif verb == "print":
            indexing, items = self._whole_indexing(), self._optional(lambda: parser.listed(parser.argument))
        elif verb == "read":
            if lexer.token == "table" and "table" not in parser.declarations:
                raise lexer.unsupported()
            indexing, items = self._whole_indexing(), parser.listed(lambda: parser.argument(parser.reference))
        elif verb in _ENTITY_LISTS or verb == "problem":
            is_initial = verb in ("solve", "problem") and lexer.token == "Initial"
            items = (
                [ast.Constant(place, lexer.advance())] if is_initial else self._optional(lambda: entity_list(parser))
            )
        elif verb in _NAME_LISTS or verb == "suffix":
            while lexer.token not in (";", "}", "", ">", ">>") or (verb == "suffix" and lexer.token == ">"):
                items += [] if lexer.accept(",") else [ast.Constant(lexer.place, lexer.advance())]
        elif verb in _FILE_LISTS:
            if verb == "write" and lexer.token == "table":
                raise lexer.unsupported()
            items = self._optional(
                lambda: parser.listed(self._file) if verb in ("close", "remove") else [self._file(whole=True)]
            )
            return cmd.Simple(place, verb, None, items, None)
        elif verb == "exit":
            items = self._optional(lambda: [parser.operand()])
        return cmd.Simple(place, verb, indexing, items, self._redirection())

    def _optional(self, items: Callable[[], list[Item]]) -> list[Item]:
        return [] if self.lexer.token in (";", "}", "", ">", ">>") else items()

    def _shown(self) -> tuple[Node, list[str]]:
        """An item to display. It can also be a whole entity, or a set."""
        lexer, parser, texts = self.lexer, self._parser, []

        def item() -> Node:
            start, token = lexer.place, lexer.token
            if (
                token in parser.declarations
                and token not in parser.dummies
                and parser.declarations[token].arity
                and lexer.ahead() != "["
            ):
                node: Node = parser.reference(whole=True)
            else:
                node = parser.operand()
                while relation := lexer.accept("<", "<=", "=", "<>", ">="):
                    node = ast.Comparison(start, [relation], [node, parser.operand()])
            texts.append(lexer.text_since(start))
            return node

        if lexer.token == "{":
            start = lexer.place
            parser.expression(Level.POWER + 1)
            is_set = lexer.token in (",", ";", "", ">", ">>", "}", "union", "inter", "diff", "symdiff", "cross")
            lexer.rewind(start)
            if is_set:
                return item(), texts
        return parser.argument(item), texts

    def _setting(self) -> tuple[str, list[Node]]:
        lexer, scanner, pieces = self.lexer, self.lexer.scanner, []
        if not (name := scanner.take(_OPTION_NAME)):
            raise lexer.unexpected("an option's name")
        while lexer.token not in (",", ";", "}", "", ">", ">>"):
            place = lexer.place
            word = scanner.take(_OPTION_WORD)
            pieces.append(ast.Constant(place, word) if word else self._parser.expression(Level.POWER + 1))
        return name, pieces

    def _file(self, whole: bool = False) -> Node:
        lexer, place = self.lexer, self.lexer.place
        if lexer.token in ("(", "$"):
            return self._parser.expression(Level.POWER + 1)
        return ast.Constant(place, (not whole and lexer.scanner.take(_FILE_IN_A_LIST)) or lexer.scanner.file_name())

    def _redirection(self) -> cmd.Redirection | None:
        place, mode = self.lexer.place, self.lexer.accept(">", ">>", "<")
        return cmd.Redirection(place, mode, self._file()) if mode else None

    def _if(self, place: Place) -> Command:
        lexer = self.lexer
        branches: list[tuple[Node | None, list[Command]]] = []
        while True:
            condition, _, body = self._parser.expression(), lexer.expect("then"), self.statement()
            branches.append((condition, body))
            if lexer.token == ";" and lexer.ahead() == "else":
                lexer.advance()
            if not lexer.accept("else"):
                return cmd.If(place, branches)
            if not lexer.accept("if"):
                return cmd.If(place, [*branches, (None, self.statement())])

    def _loop_body(self, label: str, parse: Callable[[], list[Command]]) -> list[Command]:
        self._loops.append(label)
        try:
            return parse()
        finally:
            self._loops.pop()
            self._reset_in_loop = None

    def _for(self, place: Place) -> Command:
        label = "" if self.lexer.token == "{" else self.lexer.name()
        indexing, _ = self._parser.indexing(), self.lexer.accept(":")
        return cmd.For(place, label, indexing, self._loop_body(label, self.statement))

    def _repeat(self, place: Place) -> Command:
        label = "" if self.lexer.token in ("{", "while", "until") else self.lexer.name()
        before, body = self._loop_condition(), self._loop_body(label, self._block)
        return cmd.Repeat(place, label, before, self._loop_condition(), body)

    def _loop_condition(self) -> Node | None:
        place, word = self.lexer.place, self.lexer.accept("while", "until")
        if not word:
            return None
        condition = self._parser.expression()
        return condition if word == "while" else ast.Logic(place, "not", [condition])
