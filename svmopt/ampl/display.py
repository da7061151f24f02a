"""The `display` command: evaluating its items, and grouping them for layout."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from svmopt.ampl import layout
from svmopt.ampl import syntax as ast
from svmopt.ampl.commands import Display
from svmopt.ampl.evaluate import everywhere, plain
from svmopt.ampl.layout import Style, natural_order
from svmopt.ampl.lexer import NAME, TOKEN
from svmopt.ampl.members import Cross, Members
from svmopt.ampl.scope import Scope
from svmopt.ampl.sets import extend, finite, index_set, one_set
from svmopt.ampl.syntax import Kind, Node
from svmopt.dat.source import Scanner, Source, unquote
from svmopt.dat.values import Scalar, format_item, format_number, quote, subscripted

_SPACED = ("+", "-", "..", "<", "<=", "=", "==", "<>", "!=", ">=", ">", "&&", "||", "&")


class Item(NamedTuple):
    """A set has `arity` -1, and its members as the keys of `values`."""

    label: str
    arity: int
    values: layout.Values
    orders: list[Callable[[Any], Any]]


def style_of(model: Any, command: str = "display") -> Style:
    def whole(name: str, default: int = 0) -> int:
        return int(model.number_option(name, default))

    places = model.number_option(f"{command}_round", None)
    return Style(
        precision=min(whole(f"{command}_precision"), 17),
        places=None if places is None else max(-99, min(int(places), 99)),
        eps=model.number_option("display_eps") if command == "display" else 0,
        one_column=whole("display_1col", 20),
        width=whole("display_width", 79),
        gutter=max(1, min(whole("gutter_width", 3), 99)),
        transpose=whole("display_transpose"),
        most_columns=whole("display_max_2d_cols"),
        omit_zero_rows=bool(whole("omit_zero_rows")),
        omit_zero_columns=bool(whole("omit_zero_cols")),
    )


def display(command: Display, scope: Scope) -> Iterator[str]:
    """Neighbouring items with the same number of subscripts share a table."""
    items = [item for node, texts in command.items for item in _items(node, iter(texts), scope)]
    style = style_of(scope.model, "display" if command.verb == "display" else "csvdisplay")
    for arity, neighbours in groupby(items, lambda item: item.arity):
        group = list(neighbours)
        if command.verb != "display":
            yield _as_csv(group, style, command.verb, scope.model)
        elif arity < 0:
            yield "".join(layout.members(item.label, list(item.values), style)[:-1] for item in group) + "\n"
        elif arity == 0:
            yield "".join(f"{item.label} = {style.text(item.values[()])}\n" for item in group if item.values) + "\n"
        else:
            yield layout.table([item.label for item in group], [item.values for item in group], style, group[0].orders)


def _items(node: Node, texts: Iterator[str], scope: Scope) -> Iterator[Item]:
    if isinstance(node, ast.Iterated):
        inner, members = extend(scope, node.indexing), finite(index_set(node.indexing, scope), node)
        keys = members.keys()
        for part in node.items:
            if isinstance(part, ast.SetNode | ast.Iterated):
                own = [next(texts) for _ in _leaves(part)]
                yield from (
                    item for point in inner.points(node.indexing.key) for item in _items(part, iter(own), point)
                )
            else:
                values = dict(zip(keys, inner.flat(everywhere(_complete(part, scope), inner, plain)).tolist()))
                yield Item(_label(next(texts), scope, node.indexing.key), members.arity, values, _orders(members))
        return
    text = next(texts)
    if (
        isinstance(node, ast.Reference)
        and len(node.subscripts) < (entity := scope.model.entity(node)).declaration.arity
    ):
        yield from _whole(node, entity)
        return
    named = node.reference if isinstance(node, ast.NamedSet) else node
    label = _label(text, scope, [])
    if isinstance(named, ast.Reference):
        label = subscripted(named.name, [plain(part, scope) for part in named.subscripts]) + f".{named.suffix}" * bool(
            named.suffix
        )
    elif isinstance(named, ast.Dummy):
        label = named.name
    if isinstance(node, ast.SetNode):
        yield Item(label, -1, dict.fromkeys(finite(one_set(node, scope), node).keys(), 0.0), [])
    else:
        yield Item(label, 0, {(): plain(node, scope)}, [])


def _leaves(node: Node) -> list[Node]:
    return [leaf for part in node.items for leaf in _leaves(part)] if isinstance(node, ast.Iterated) else [node]


def _complete(node: Node, scope: Scope) -> Node:
    if isinstance(node, ast.Reference) and len(node.subscripts) < scope.model.entity(node).declaration.arity:
        raise node.error(f"{node.name} needs its subscripts here")
    return node


def _whole(node: ast.Reference, entity: Any) -> Iterator[Item]:
    domain = finite(entity.domain.get(), node)
    if node.kind is Kind.SET:
        for key in domain.keys():  # noqa: SIM118
            yield Item(
                subscripted(node.name, key), -1, dict.fromkeys(finite(entity.members(key, node), node).keys(), 0.0), []
            )
        return
    values = {key: value for key, value in zip(domain.keys(), entity.column(node).tolist()) if value == value}
    if domain.size and not values:
        raise node.error(f"there is no value for {entity.label(0)}")
    yield Item(node.name + f".{node.suffix}" * bool(node.suffix), domain.arity, values, _orders(domain))


def _orders(members: Members) -> list[Callable[[Any], Any]]:
    """An ordered set keeps its order, and any other is sorted."""

    def order(factor: Members) -> Callable[[Scalar], Any]:
        return cache(lambda label: (factor.position([label]) % (factor.size + 1), natural_order(label)))

    factors = members.factors if isinstance(members, Cross) else [members]
    return [
        order(factor) if factor.is_ordered and factor.arity == 1 else natural_order
        for factor in factors
        for _ in range(factor.arity)
    ]


def _label(text: str, scope: Scope, own: list[str]) -> str:
    """The expression's text with AMPL's spacing, and with enclosing loops' dummies as their values."""
    scanner, parts, brackets, before = Scanner(Source("", text)), [], [""], "("
    while token := scanner.take(TOKEN):
        shown = quote(unquote(token)) if token[0] in "'\"" else token
        if token in scope.bindings and token not in own:
            found = scope.bindings[token]
            shown = quote(found) if isinstance(found, str) else format_number(found)
        follows_operand = before[-1].isalnum() or before[-1] in "_)]}'\""
        if token in _SPACED and follows_operand and before not in ("then", "else", "in", "by"):
            shown = f" {shown} "
        elif (
            before == "}"
            or (before in (",", ":") and brackets[-1] != "[")
            or (follows_operand and (NAME.match(token) or token[0] in "0123456789'\""))
        ):
            shown = shown if token in (")", "]", ",", "}") else f" {shown}"
        elif before in ("if", "then", "else", "in", "by", "and", "or", "not"):
            shown = f" {shown}"
        brackets = [*brackets, token] if token in "([{" else brackets[:-1] or [""] if token in ")]}" else brackets
        parts.append(shown)
        before = token
    return "".join(parts)


def _as_csv(group: list[Item], style: Style, verb: str, model: Any) -> str:
    is_set = group[0].arity < 0
    keys = list({key: None for item in group for key in item.values})
    width, columns = len(keys[0]) if keys else 0, [] if is_set else group
    rows = [
        [*map(format_item, key), *(style.text(item.values[key]) if key in item.values else "." for item in columns)]
        for key in keys
    ]
    if verb == "_display":
        rows.insert(0, [f"_display {width} {len(columns)} {len(keys)}"])
    elif model.number_option("csvdisplay_header"):
        rows.insert(0, [*(f"index{k + 1}" for k in range(width)), *(item.label for item in columns)])
    return "".join(",".join(row) + "\n" for row in rows)
