"""The syntax tree of AMPL's commands."""

from svmopt.ampl.syntax import Declaration, Indexing, Node, Reference


class Redirection(Node):
    """>, >> or <."""

    mode: str
    file: Node


class Command(Node):
    pass


class Simple(Command):
    """A command that is its verb and a list: of names, file names, expressions or entities."""

    verb: str
    indexing: Indexing | None
    items: list[Node]
    redirection: Redirection | None


class Display(Command):
    """Each item comes with its source text, and an Iterated with each of its own items'."""

    verb: str
    indexing: Indexing | None
    items: list[tuple[Node, list[str]]]
    redirection: Redirection | None


class Let(Command):
    """let, fix or unfix. Only the last two may have no value."""

    verb: str
    indexing: Indexing | None
    target: Reference
    value: Node | None


class Option(Command):
    """Each option's name and the pieces of its value; no pieces means "show it"."""

    settings: list[tuple[str, list[Node]]]
    redirection: Redirection | None


class Declare(Command):
    declaration: Declaration
    replaces: bool


class Check(Command):
    indexing: Indexing | None
    condition: Node
    text: str


class If(Command):
    """The first branch whose condition holds runs. An `else` has the condition None."""

    branches: list[tuple[Node | None, list[Command]]]


class For(Command):
    label: str
    indexing: Indexing
    body: list[Command]


class Repeat(Command):
    """Runs while `before` holds before a pass and `after` holds after it."""

    label: str
    before: Node | None
    after: Node | None
    body: list[Command]


class Jump(Command):
    """break or continue."""

    verb: str
    label: str
