"""The syntax tree of AMPL's expressions and declarations."""

import inspect
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar, dataclass_transform

from svmopt.dat.source import Place, SourceError
from svmopt.dat.values import Scalar


class Kind(StrEnum):
    SET = "set"
    PARAM = "param"
    VAR = "var"
    CONSTRAINT = "constraint"
    OBJECTIVE = "objective"
    PROBLEM = "problem"


@dataclass_transform(eq_default=False)
class Record:
    """A dataclass's constructor, without the millisecond that generating each of fifty would add to start-up."""

    _names: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *values: Any, **named: Any) -> None:
        self.__dict__.update(zip(self._names, values), **named)

    def __init_subclass__(cls) -> None:
        cls._names = (*cls._names, *inspect.get_annotations(cls))


class Node(Record):
    place: Place

    def error(self, cause: str) -> SourceError:
        return self.place.error(cause)

    @property
    def fields(self) -> list[Any]:
        """All but its place."""
        return [getattr(self, name) for name in self._names[1:]]

    @cached_property
    def spelling(self) -> Hashable:
        """Equal for nodes that are written alike."""
        return type(self).__name__, _spelling(self.fields)

    def walk(self) -> Iterator["Node"]:
        """This node and all those below it."""
        waiting: list[Any] = [self]
        while waiting:
            entry = waiting.pop()
            if isinstance(entry, Node):
                yield entry
                waiting += entry.fields
            elif isinstance(entry, list | tuple):
                waiting += entry

    @cached_property
    def dummies(self) -> frozenset[str]:
        return frozenset(node.name for node in self.walk() if isinstance(node, Dummy))

    @cached_property
    def names(self) -> frozenset[str]:
        """The entities that it mentions."""
        return frozenset(node.name for node in self.walk() if isinstance(node, Reference))

    @cached_property
    def has_variables(self) -> bool:
        unknowns = (Kind.VAR, Kind.OBJECTIVE)
        return any(isinstance(node, Reference) and node.kind in unknowns and not node.suffix for node in self.walk())


def _spelling(part: Any) -> Hashable:
    if isinstance(part, list | tuple):
        return tuple(map(_spelling, part))
    return part.spelling if isinstance(part, Node) else part


class Constant(Node):
    value: Scalar


class ToCome(Node):
    """Stands for the terms that variables' `coeff` and `obj` phrases add later."""


class Dummy(Node):
    name: str


class OptionValue(Node):
    name: str


class Reference(Node):
    name: str
    kind: Kind
    subscripts: list[Node]
    suffix: str


class Sum(Node):
    """Terms added or subtracted, kept flat so that a long one is no deeper than a short one."""

    terms: list[tuple[float, Node]]


class Product(Node):
    """Factors, each marked True if it divides."""

    factors: list[tuple[bool, Node]]


class Binary(Node):
    """^, div, mod, less, or & between strings."""

    operator: str
    left: Node
    right: Node


class Comparison(Node):
    operators: list[str]
    operands: list[Node]


class Logic(Node):
    """and, or, not."""

    operator: str
    operands: list[Node]


class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


class Call(Node):
    function: str
    arguments: list[Node]

    @property
    def is_random(self) -> bool:
        return self.function[0].isupper()


class SetCall(Node):
    """A function of a set, such as card or next; also `in` and `within`."""

    function: str
    arguments: list[Node]


class Tuple(Node):
    items: list[Node]


class Entry(Node):
    """One set of an indexing. Its pattern has a new dummy's name, or a value to slice by, for each component."""

    pattern: list[str | Node]
    members: Node


class Indexing(Node):
    entries: list[Entry]
    condition: Node | None

    @cached_property
    def key(self) -> list[str]:
        """The dummies that make up a member. Those that the author left unnamed have been given names."""
        return [slot for entry in self.entries for slot in entry.pattern if isinstance(slot, str)]


class IteratedSum(Node):
    indexing: Indexing
    body: Node

    @cached_property
    def is_nested(self) -> bool:
        """Whether another iterated sum is a factor of its body, so that the two might be rearranged."""
        factors = self.body.factors if isinstance(self.body, Product) else [(False, self.body)]
        return any(isinstance(factor, IteratedSum) and not divides for divides, factor in factors)


class Reduction(Node):
    """prod, min, max, exists or forall."""

    operator: str
    indexing: Indexing
    body: Node


class Iterated(Node):
    """An argument list, repeated for each member of an indexing."""

    indexing: Indexing
    items: list[Node]


class Piecewise(Node):
    breakpoints: list[Node]
    slopes: list[Node]
    argument: Node
    zero: Node


class SetNode(Node):
    arity: int


class SetLiteral(SetNode):
    members: list[Node]


class Range(SetNode):
    start: Node
    stop: Node
    step: Node


class Interval(SetNode):
    low: Node
    high: Node
    brackets: str
    is_integer: bool


class NamedSet(SetNode):
    reference: Reference


class SetOperation(SetNode):
    operator: str
    left: Node
    right: Node


class SetReduction(SetNode):
    """setof, union or inter over an indexing. With no body, the indexing's own members."""

    operator: str
    indexing: Indexing
    body: Node | None


class SetConditional(SetNode):
    condition: Node
    then: Node
    otherwise: Node


class Contribution(Node):
    """A variable's `coeff` or `obj` phrase."""

    indexing: Indexing | None
    target: Reference
    amount: Node


@dataclass(eq=False)
class Declaration:
    """Only the attributes that suit its kind are set. `restrictions` are (operator, operand) pairs, such as bounds."""

    kind: Kind
    name: str
    place: Place
    indexing: Indexing | None = None
    alias: str = ""
    text: str = ""
    dimension: int = 0
    flags: set[str] = field(default_factory=set)
    definition: Node | None = None
    default: Node | None = None
    restrictions: list[tuple[str, Node]] = field(default_factory=list)
    ordering: Node | None = None
    contributions: list[Contribution] = field(default_factory=list)
    suffix_values: list[tuple[str, Node]] = field(default_factory=list)
    items: list[Node] = field(default_factory=list)

    @property
    def arity(self) -> int:
        return len(self.indexing.key) if self.indexing else 0

    @property
    def names(self) -> frozenset[str]:
        """The entities that it depends on directly."""
        parts = [self.indexing, self.definition, self.default, self.ordering, *self.contributions, *self.items]
        return frozenset().union(*(part.names for part in [*parts, *(node for _, node in self.restrictions)] if part))
