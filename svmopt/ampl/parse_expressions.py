"""AMPL's expressions, by precedence climbing (the AMPL book, table A-1).

The grammar depends on the declarations so far: `{A, B}` is a product if A and B are sets and a literal if
they are params, and any built-in name may have been declared as something else.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from math import inf
from typing import TypeVar

from svmopt.ampl import syntax as ast
from svmopt.ampl.functions import FUNCTIONS, SET_FUNCTIONS
from svmopt.ampl.lexer import NAME, NUMBER, UNSUPPORTED, Lexer
from svmopt.ampl.syntax import Declaration, Kind, Node, SetNode
from svmopt.dat.source import Place, unquote
from svmopt.dat.values import parse_item
from svmopt.errors import did_you_mean

Item = TypeVar("Item")
# What becomes of a command's target, given with this many subscripts, that was never declared.
Undeclared = Callable[[str, int, Place], Declaration]


class Level(IntEnum):
    OR, AND, COMPARE, MEMBER, UNION, INTER, CROSS, RANGE, JOIN, ADD, MULTIPLY, SIGN, POWER = range(13)


RELATIONS = ("<", "<=", "=", "<>", ">=", ">")
_LEVELS = {
    "or": Level.OR,
    "and": Level.AND,
    **dict.fromkeys(RELATIONS, Level.COMPARE),
    **dict.fromkeys(["in", "within", "not"], Level.MEMBER),
    **dict.fromkeys(["union", "diff", "symdiff"], Level.UNION),
    "inter": Level.INTER,
    "cross": Level.CROSS,
    "..": Level.RANGE,
    "&": Level.JOIN,
    **dict.fromkeys(["+", "-", "less"], Level.ADD),
    **dict.fromkeys(["*", "/", "div", "mod"], Level.MULTIPLY),
    "^": Level.POWER,
}
_REDUCTIONS = ("sum", "prod", "product", "min", "max", "exists", "forall", "count", "setof", "union", "inter")
_INFINITE_SETS = ("Reals", "Integers", "ASCII", "EBCDIC", "Display")
_ONLY_KEYWORDS = ("then", "else", "by", "in", "within", "default", "and", "or", "div", "mod", "less", "diff", "cross")


class ExpressionParser:
    def __init__(self, lexer: Lexer, declarations: Mapping[str, Declaration], undeclared: Undeclared) -> None:
        self.lexer, self.declarations, self._undeclared = lexer, declarations, undeclared
        self.dummies: list[str] = []
        self._unnamed = 0

    @contextmanager
    def scoped(self) -> Iterator[None]:
        """Dummies introduced inside go out of scope at the end."""
        count = len(self.dummies)
        try:
            yield
        finally:
            del self.dummies[count:]

    def listed(self, item: Callable[[], Item]) -> list[Item]:
        items = [item()]
        while self.lexer.accept(","):
            items.append(item())
        return items

    def operand(self) -> Node:
        """An expression that stops before any comparison, which leaves `>` free to redirect output."""
        return self.expression(Level.UNION)

    def set_expression(self, level: Level = Level.UNION) -> SetNode:
        return self._as_set(self.expression(level))

    def _as_set(self, node: Node) -> SetNode:
        if not isinstance(node, SetNode):
            raise node.error("expected a set here")
        return node

    def expression(self, level: int = Level.OR) -> Node:
        with self.lexer.deeper():
            node, count = self._prefixed(), 0
            while (found := _LEVELS.get(self.lexer.token, -1)) >= level:
                self.lexer.check_depth(count := count + 1)
                node = self._infix(node, found)
            return node

    def _infix(self, left: Node, level: int) -> Node:
        lexer, place = self.lexer, self.lexer.place
        if lexer.token in ("+", "-"):
            terms = [(1.0, left)]
            while sign := lexer.accept("+", "-"):
                terms.append((1.0 if sign == "+" else -1.0, self.expression(Level.MULTIPLY)))
            return ast.Sum(left.place, terms)
        if lexer.token in ("*", "/"):
            factors = [(False, left)]
            while sign := lexer.accept("*", "/"):
                factors.append((sign == "/", self.expression(Level.SIGN)))
            return ast.Product(left.place, factors)
        if level == Level.COMPARE:
            operators, operands = [], [left]
            while relation := lexer.accept(*RELATIONS):
                operators.append(relation)
                operands.append(self.expression(Level.MEMBER))
            return ast.Comparison(place, operators, operands)
        operator = lexer.advance()
        if level <= Level.AND:
            operands = [left, self.expression(level + 1)]
            while lexer.accept(operator):
                operands.append(self.expression(level + 1))
            return ast.Logic(place, operator, operands)
        if level == Level.MEMBER:
            relation = lexer.expect("in", "within") if operator == "not" else operator
            test = ast.SetCall(
                place, relation, [self._as_set(left) if relation == "within" else left, self.set_expression()]
            )
            return ast.Logic(place, "not", [test]) if operator == "not" else test
        if operator == "..":
            stop = self.expression(Level.JOIN)
            return ast.Range(
                left.place,
                1,
                left,
                stop,
                self.expression(Level.JOIN) if lexer.accept("by") else ast.Constant(place, 1.0),
            )
        if level < Level.RANGE:
            first, second = self._as_set(left), self.set_expression(Level(level + 1))
            if operator != "cross" and first.arity and second.arity and first.arity != second.arity:
                raise place.error(f"{operator} needs sets of one dimension, not {first.arity} and {second.arity}")
            arity = first.arity + second.arity if operator == "cross" else first.arity or second.arity
            return ast.SetOperation(place, arity, operator, first, second)
        return ast.Binary(place, operator, left, self.expression(Level.SIGN if operator == "^" else level + 1))

    def _prefixed(self) -> Node:
        lexer, token, place = self.lexer, self.lexer.token, self.lexer.place
        if token in self.dummies:
            return ast.Dummy(place, lexer.advance())
        if token in self.declarations and not (token in _REDUCTIONS and lexer.ahead() == "{"):
            reference = self.reference()
            is_set = reference.kind is Kind.SET
            return ast.NamedSet(place, self.declarations[token].dimension or 1, reference) if is_set else reference
        if NUMBER.fullmatch(token) or token == "Infinity":
            return ast.Constant(place, parse_item(lexer.advance()))
        if len(token) > 1 and token[0] in "'\"":
            return ast.Constant(place, unquote(lexer.advance()))
        if lexer.accept("+", "-"):
            return ast.Sum(place, [(1.0 if token == "+" else -1.0, self.expression(Level.SIGN))])
        if lexer.accept("not"):
            return ast.Logic(place, "not", [self.expression(Level.COMPARE)])
        if lexer.accept("("):
            items = self.listed(self.expression)
            lexer.expect(")")
            return items[0] if len(items) == 1 else ast.Tuple(place, items)
        if token == "{":
            with self.scoped():
                return self._braces()
        if lexer.accept("$"):
            return ast.OptionValue(place, lexer.accept("$") + lexer.name())
        if lexer.accept("if"):
            return self._conditional(place)
        if lexer.accept("<<"):
            return self._piecewise(place)
        return self._built_in(token, place)

    def _built_in(self, token: str, place: Place) -> Node:
        lexer = self.lexer
        if token in _REDUCTIONS and lexer.ahead() == "{":
            return self._reduction(lexer.advance(), place)
        if token in SET_FUNCTIONS and lexer.ahead() == "{":
            return ast.SetCall(place, lexer.advance(), [self.set_expression(Level.POWER)])
        if token in ("interval", "integer") and lexer.ahead() in ("[", "("):
            return self.interval(lexer.advance() == "integer")
        if token in _INFINITE_SETS:
            ends = ast.Constant(place, -inf), ast.Constant(place, inf)
            return ast.Interval(
                place, 1, *ends, "[]" if token in _INFINITE_SETS[:2] else "any", lexer.advance() == "Integers"
            )
        if lexer.accept("to_come"):
            return ast.ToCome(place)
        if token in ("alias", "indexarity") and lexer.ahead() == "(":
            lexer.advance(), lexer.advance()
            declaration = self.declarations[self.reference(whole=True).name]
            lexer.expect(")")
            return ast.Constant(place, declaration.alias if token == "alias" else float(declaration.arity))
        if (token in FUNCTIONS or token in SET_FUNCTIONS) and lexer.ahead() == "(":
            return self._call(lexer.advance(), place)
        if token in UNSUPPORTED or token in _ONLY_KEYWORDS or not NAME.fullmatch(token):
            raise lexer.unexpected("an expression")
        known = [*FUNCTIONS, *SET_FUNCTIONS] if lexer.ahead() == "(" else [*self.declarations, *self.dummies]
        raise place.error(f"{token} is not defined{did_you_mean(token, known)}")

    def reference(self, whole: bool = False) -> ast.Reference:
        """An entity with its subscripts. With `whole`, an indexed one may also stand without any."""
        lexer, place = self.lexer, self.lexer.place
        name = lexer.name()
        subscripts = []
        if lexer.accept("["):
            subscripts = self.listed(self.expression)
            lexer.expect("]")
        declaration = self.declarations.get(name) or self._undeclared(name, len(subscripts), place)
        if len(subscripts) != declaration.arity and (subscripts or not whole):
            raise place.error(
                f"{name} takes {declaration.arity} subscript{'s' * (declaration.arity != 1)}, not {len(subscripts)}"
            )
        return ast.Reference(place, name, declaration.kind, subscripts, lexer.name() if lexer.accept(".") else "")

    def interval(self, is_integer: bool) -> ast.Interval:
        place, opening = self.lexer.place, self.lexer.expect("[", "(")
        low, _, high = self.operand(), self.lexer.expect(","), self.operand()
        return ast.Interval(place, 1, low, high, opening + self.lexer.expect("]", ")"), is_integer)

    def _conditional(self, place: Place) -> Node:
        condition, _, then = self.expression(), self.lexer.expect("then"), self.operand()
        if isinstance(then, SetNode):
            self.lexer.expect("else")
            otherwise = self.set_expression()
            return ast.SetConditional(place, then.arity or otherwise.arity, condition, then, otherwise)
        return ast.Conditional(
            place, condition, then, self.operand() if self.lexer.accept("else") else ast.Constant(place, 0.0)
        )

    def _call(self, function: str, place: Place) -> Node:
        self.lexer.expect("(")
        arguments = (
            []
            if self.lexer.token == ")"
            else self.listed(self.argument if function in ("min", "max") else self.expression)
        )
        self.lexer.expect(")")
        least, most = SET_FUNCTIONS.get(function) or FUNCTIONS[function].counts
        if not least <= len(arguments) <= most:
            raise place.error(f"{function} cannot take {len(arguments)} argument{'s' * (len(arguments) != 1)}")
        if function in SET_FUNCTIONS:
            return ast.SetCall(place, function, arguments)
        for k, argument in enumerate(arguments):
            if isinstance(argument, ast.Iterated):
                arguments[k] = ast.Reduction(
                    place, function, argument.indexing, ast.Call(place, function, argument.items)
                )
        return ast.Call(place, function, arguments)

    def _reduction(self, operator: str, place: Place) -> Node:
        with self.scoped():
            indexing = self.indexing()
            if operator in ("union", "inter"):
                members = self.set_expression(Level.INTER if operator == "union" else Level.CROSS)
                return ast.SetReduction(place, members.arity, operator, indexing, members)
            levels = {"setof": Level.JOIN, "exists": Level.AND, "forall": Level.AND, "count": Level.POWER}
            body = self.expression(levels.get(operator, Level.MULTIPLY))
        if operator == "setof":
            return ast.SetReduction(place, _width(body), operator, indexing, body)
        if operator in ("sum", "count"):
            return ast.IteratedSum(place, indexing, body if operator == "sum" else ast.Logic(place, "and", [body]))
        return ast.Reduction(place, operator.removesuffix("uct"), indexing, body)

    def _piecewise(self, place: Place) -> Node:
        lexer = self.lexer
        breakpoints = [] if lexer.token == ";" else self.listed(self.argument)
        lexer.expect(";")
        slopes = self.listed(self.argument)
        lexer.expect(">>")
        argument = self.expression(Level.POWER)
        if isinstance(argument, ast.Tuple) and len(argument.items) == 2:
            return ast.Piecewise(place, breakpoints, slopes, *argument.items)
        return ast.Piecewise(place, breakpoints, slopes, argument, ast.Constant(place, 0.0))

    def argument(self, item: Callable[[], Node] | None = None) -> Node:
        """An item of a list, which an indexing in front of it repeats."""
        lexer, place, item = self.lexer, self.lexer.place, item or self.operand
        if lexer.token != "{":
            return item()
        with self.scoped(), lexer.deeper():
            indexing, start = self.indexing(), lexer.place
            if lexer.token == "(" and self._holds_a_list():
                lexer.advance()
                items = self.listed(lambda: self.argument(item))
                lexer.expect(")")
                return ast.Iterated(place, indexing, items)
            lexer.rewind(start)
            return ast.Iterated(place, indexing, [self.argument(item)])

    def _holds_a_list(self) -> bool:
        """Whether the parenthesis ahead opens a list of items, and not the first part of one expression."""
        lexer, start, depth = self.lexer, self.lexer.place, 0
        while lexer.token not in ("", ";"):
            token = lexer.advance()
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            if depth == 0 or (depth == 1 and token == ","):
                break
        is_list = depth == 1 or _LEVELS.get(lexer.token, -1) < Level.UNION
        lexer.rewind(start)
        return is_list

    def indexing(self) -> ast.Indexing:
        """Its dummies stay in scope until the caller's `scoped` ends."""
        node = self._braces()
        if isinstance(node, ast.SetReduction):
            return node.indexing
        return ast.Indexing(node.place, [self._unnamed_entry(node)], None)

    def _braces(self) -> SetNode:
        lexer, place = self.lexer, self.lexer.place
        lexer.expect("{")
        if lexer.accept("}"):
            return ast.SetLiteral(place, 0, [])
        if lexer.token == "if" and (guard := self._guard(place)):
            return guard
        parts = self.listed(self._entry)
        if not any(isinstance(part, ast.Entry) for part in parts):
            lexer.expect("}")
            if len(set(map(_width, parts))) > 1:
                raise place.error("the members of a set must all have the same number of components")
            return ast.SetLiteral(place, _width(parts[0]), parts)
        entries = [part if isinstance(part, ast.Entry) else self._unnamed_entry(self._as_set(part)) for part in parts]
        indexing = ast.Indexing(place, entries, self.expression() if lexer.accept(":") else None)
        lexer.expect("}")
        return ast.SetReduction(place, len(indexing.key), "setof", indexing, None)

    def _guard(self, place: Place) -> SetNode | None:
        """{if condition}, as opposed to a set that starts with an if-then-else."""
        lexer, start, depth, open_ifs = self.lexer, self.lexer.place, 0, 0
        while lexer.token and depth >= 0 and (open_ifs or lexer.place == start):
            token = lexer.advance()
            depth, open_ifs = depth + (token == "{") - (token == "}"), open_ifs + (token == "if") - (token == "then")
        lexer.rewind(start)
        if not open_ifs:
            return None
        lexer.advance()
        condition = self.expression()
        lexer.expect("}")
        return ast.SetReduction(place, 0, "setof", ast.Indexing(place, [], condition), None)

    def _entry(self) -> Node:
        lexer, place = self.lexer, self.lexer.place
        pattern: list[str | Node] = []
        if NAME.fullmatch(lexer.token) and lexer.ahead() == "in":
            pattern = [lexer.advance()]
        elif lexer.token == "(" and self._is_pattern():
            lexer.advance()
            pattern = self.listed(self._slot)
            lexer.expect(")")
        if not pattern:
            node = self.operand()
            return self._unnamed_entry(node) if isinstance(node, SetNode) else node
        lexer.expect("in")
        members, new = self.set_expression(), [slot for slot in pattern if isinstance(slot, str)]
        if members.arity not in (0, len(pattern)):
            raise place.error(f"this set's members have {members.arity} components, not {len(pattern)}")
        self.dummies += new
        return ast.Entry(place, pattern, members)

    def _is_pattern(self) -> bool:
        lexer, start, depth = self.lexer, self.lexer.place, 0
        while lexer.token not in ("", ";") and (depth or lexer.place == start):
            token = lexer.advance()
            depth += (token == "(") - (token == ")")
        found = lexer.token == "in"
        lexer.rewind(start)
        return found

    def _slot(self) -> str | Node:
        token = self.lexer.token
        is_free = token not in self.dummies and (token not in self.declarations or self.declarations[token].arity)
        return (
            self.lexer.advance()
            if NAME.fullmatch(token) and is_free and self.lexer.ahead() in (",", ")")
            else self.operand()
        )

    def _unnamed_entry(self, members: SetNode) -> ast.Entry:
        self._unnamed += members.arity or 1
        return ast.Entry(members.place, [f"#{self._unnamed - k}" for k in range(members.arity or 1)], members)


def _width(member: Node) -> int:
    return len(member.items) if isinstance(member, ast.Tuple) else 1
