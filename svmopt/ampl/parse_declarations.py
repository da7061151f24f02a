"""Declarations of sets, params, variables, objectives, constraints and problems."""

from collections import ChainMap
from collections.abc import Callable

from svmopt.ampl import syntax as ast
from svmopt.ampl.parse_expressions import RELATIONS, ExpressionParser
from svmopt.ampl.syntax import Declaration, Kind, Node, SetNode
from svmopt.dat.source import Place, unquote

KEYWORDS = {
    "set": Kind.SET,
    "param": Kind.PARAM,
    "var": Kind.VAR,
    **dict.fromkeys(["minimize", "maximize"], Kind.OBJECTIVE),
    **dict.fromkeys(["subject", "subj", "s.t."], Kind.CONSTRAINT),
}
_RESERVED = {
    *("Infinity", "binary", "by", "check", "default", "dimen", "div", "else", "exists", "forall", "if", "in"),
    *("integer", "less", "option", "setof", "sum", "symbolic", "then", "union", "until", "while", "within"),
}


def parse_declaration(parser: ExpressionParser, kind: Kind, start: Place, keyword: str) -> Declaration:
    """From the name to just before the semicolon."""
    lexer, place = parser.lexer, parser.lexer.place
    declaration = Declaration(kind, lexer.name(), place, flags={keyword})
    if declaration.name in _RESERVED:
        raise place.error(f"{declaration.name} is a reserved word, and cannot be a name")
    if lexer.token[:1] in ("'", '"') and len(lexer.token) > 1:
        declaration.alias = unquote(lexer.advance())
    outer = parser.declarations
    with parser.scoped():
        declaration.indexing = parser.indexing() if lexer.token == "{" else None
        # A recursive definition mentions the name that it defines.
        parser.declarations = ChainMap({declaration.name: declaration}, outer)  # type: ignore[arg-type]
        try:
            _BODIES[kind](parser, declaration)
        finally:
            parser.declarations = outer
    declaration.text = lexer.text_since(start) + ";"
    return declaration


def _attributes(
    attribute: Callable[[ExpressionParser, Declaration], None],
) -> Callable[[ExpressionParser, Declaration], None]:
    def body(parser: ExpressionParser, declaration: Declaration) -> None:
        while parser.lexer.token not in (";", "", "}"):
            if not parser.lexer.accept(","):
                attribute(parser, declaration)
        if declaration.definition and declaration.default:
            raise declaration.place.error(
                f"{declaration.name} cannot have both a definition and a default or initial value"
            )

    return body


def _set_attribute(parser: ExpressionParser, declaration: Declaration) -> None:
    lexer, place = parser.lexer, parser.lexer.place
    word = lexer.accept("dimen", "within", "in", "=", ":=", "default", "ordered", "circular")
    if not word:
        raise lexer.unexpected("an attribute of the set, or ;")
    arity = 0
    if word == "dimen":
        if lexer.token not in map(str, range(1, 21)):
            raise lexer.unexpected("a dimension from 1 to 20")
        arity = int(lexer.advance())
    elif word in ("ordered", "circular"):
        declaration.flags |= {"ordered", word}
        if lexer.accept("by"):
            declaration.flags.add(lexer.accept("reversed"))
            declaration.ordering = _set_or_interval(parser)
    else:
        members = _set_or_interval(parser) if word in ("within", "in") else parser.set_expression()
        arity = members.arity
        if word in ("within", "in"):
            declaration.restrictions.append(("within", members))
        else:
            setattr(declaration, "default" if word == "default" else "definition", members)
    if arity and declaration.dimension not in (0, arity):
        raise place.error(f"{declaration.name} has dimension {declaration.dimension}, but this has {arity}")
    declaration.dimension = declaration.dimension or arity


def _set_or_interval(parser: ExpressionParser) -> SetNode:
    lexer, start = parser.lexer, parser.lexer.place
    if lexer.accept("("):
        is_interval = not isinstance(parser.operand(), SetNode)
        lexer.rewind(start)
        return parser.interval(False) if is_interval else parser.set_expression()
    return parser.interval(False) if lexer.token == "[" else parser.set_expression()


def _value_attribute(parser: ExpressionParser, declaration: Declaration) -> None:
    lexer, is_variable = parser.lexer, declaration.kind is Kind.VAR
    is_equality_check = lexer.place.source.text.startswith("==", lexer.place.offset) and not is_variable
    if flag := lexer.accept("integer", "binary", "logical", "symbolic"):
        declaration.flags.add("binary" if flag == "logical" else flag)
    elif lexer.accept("default") or (is_variable and lexer.accept(":=")):
        declaration.default = parser.operand()
    elif not is_equality_check and lexer.accept("=", ":="):
        declaration.definition = parser.operand()
    elif relation := lexer.accept(*(("<=", ">=") if is_variable else RELATIONS)):
        declaration.restrictions.append((relation, parser.operand()))
    elif lexer.accept("in", "within"):
        declaration.restrictions.append(("in", _set_or_interval(parser)))
    elif is_variable and (word := lexer.accept("coeff", "cover", "obj")):
        with parser.scoped():
            place, indexing = lexer.place, parser.indexing() if lexer.token == "{" else None
            target = parser.reference()
            if target.kind is not (Kind.OBJECTIVE if word == "obj" else Kind.CONSTRAINT):
                raise target.error(f"{word} cannot add to {target.name}, which is a {target.kind}")
            amount = ast.Constant(place, 1.0) if word == "cover" else parser.operand()
            declaration.contributions.append(ast.Contribution(place, indexing, target, amount))
    elif not (is_variable and _suffix_values(parser, declaration)):
        is_strict = lexer.token in ("<", ">")
        raise lexer.unexpected(
            "<= or >=, since a bound cannot be strict" if is_strict else f"an attribute of the {declaration.kind}, or ;"
        )


def _suffix_values(parser: ExpressionParser, declaration: Declaration) -> bool:
    lexer = parser.lexer
    found = False
    while lexer.token == "suffix" or (lexer.token == "," and lexer.ahead() == "suffix"):
        lexer.accept(","), lexer.advance()
        declaration.suffix_values.append((lexer.name(), parser.operand()))
        found = True
    return found


def _objective(parser: ExpressionParser, declaration: Declaration) -> None:
    declaration.definition = parser.operand() if parser.lexer.accept(":") else ast.ToCome(declaration.place)
    _suffix_values(parser, declaration)


def _constraint(parser: ExpressionParser, declaration: Declaration) -> None:
    """Stored as a body and its bounds: the side with variables, or else left minus right."""
    lexer = parser.lexer
    if lexer.accept(":=", "default"):
        declaration.default = parser.operand()
    lexer.expect(":")
    relation = parser.expression()
    if lexer.token not in (";", "", ",", "suffix"):
        raise lexer.unexpected(";")
    if isinstance(relation, ast.Logic | ast.Reduction | ast.SetCall):
        raise relation.error("svmopt does not support constraint programming, such as this logical constraint")
    if not isinstance(relation, ast.Comparison):
        raise lexer.unexpected("<=, = or >=")
    operators, sides = relation.operators, relation.operands
    if "<>" in operators:
        raise relation.error("svmopt does not support constraint programming, such as a constraint with <>")
    if "<" in operators or ">" in operators:
        raise relation.error("a constraint cannot be a strict inequality; use <= or >=")
    varies = [side.has_variables or any(isinstance(node, ast.ToCome) for node in side.walk()) for side in sides]
    mirrored = {"<=": ">=", ">=": "<=", "=": "="}[operators[0]]
    if len(sides) > 2:
        if operators not in (["<=", "<="], [">=", ">="]) or varies[0] or varies[2]:
            raise relation.error("a double inequality must run one way, and have variables only in its middle")
        declaration.definition, declaration.restrictions = sides[1], [(mirrored, sides[0]), (operators[1], sides[2])]
    elif not varies[1]:
        declaration.definition, declaration.restrictions = sides[0], [(operators[0], sides[1])]
    elif not varies[0]:
        declaration.definition, declaration.restrictions = sides[1], [(mirrored, sides[0])]
    else:
        declaration.definition = ast.Sum(sides[0].place, [(1.0, sides[0]), (-1.0, sides[1])])
        declaration.restrictions = [(operators[0], ast.Constant(relation.place, 0.0))]
        if any(isinstance(node, ast.ToCome) for node in sides[1].walk()):
            declaration.flags.add("to_come is subtracted")
    _suffix_values(parser, declaration)


def entity_list(parser: ExpressionParser) -> list[Node]:
    """Variables, constraints and objectives: whole, subscripted, or under an indexing."""
    return parser.listed(lambda: parser.argument(lambda: parser.reference(whole=True)))


def _problem(parser: ExpressionParser, declaration: Declaration) -> None:
    if parser.lexer.accept("environ"):
        declaration.alias = parser.lexer.name()
    _suffix_values(parser, declaration)
    if parser.lexer.accept(":") and parser.lexer.token != ";":
        declaration.items = entity_list(parser)


_BODIES = {
    Kind.SET: _attributes(_set_attribute),
    Kind.PARAM: _attributes(_value_attribute),
    Kind.VAR: _attributes(_value_attribute),
    Kind.OBJECTIVE: _objective,
    Kind.CONSTRAINT: _constraint,
    Kind.PROBLEM: _problem,
}
