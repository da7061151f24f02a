"""Variables, constraints and objectives, with their suffixes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.coefficients import Coefficients, Linear, coefficients_of, nonzeros
from svmopt.ampl.entity import Entity, Store
from svmopt.ampl.evaluate import everywhere, is_text, number, plain
from svmopt.ampl.members import Members, Span
from svmopt.ampl.params import Given
from svmopt.ampl.scope import Value
from svmopt.ampl.sets import extend, sets_at
from svmopt.ampl.staleness import Cached, Signal
from svmopt.ampl.syntax import Declaration, Node, Reference
from svmopt.arrays import Array, difference
from svmopt.errors import did_you_mean
from svmopt.modeling.polynomial import NotQuadratic


class Unknown(Entity):
    """Something that a solver sees. `given` holds a variable's values, or a constraint's duals."""

    main_suffix = "val"

    def __init__(self, declaration: Declaration, model: Any) -> None:
        super().__init__(declaration, model)
        self.given = Given(self)
        self.current: Cached[Array] = Cached(model.computing, self._current)
        self.bounds: Cached[tuple[Array, Array]] = Cached(model.computing, self._bounds)
        self._suffixes: dict[str, Cached[Array]] = {}
        self._stored: dict[str, Store] = {}
        self._stored_signal = Signal(model.computing)

    def _current(self) -> Array:
        return np.nan_to_num(self.given.completed(self.declaration.default), posinf=np.inf, neginf=-np.inf)

    def _bounds(self) -> tuple[Array, Array]:
        size = self.domain.get().size
        lower, upper = np.full(size, -np.inf), np.full(size, np.inf)
        for relation, operand in self.declaration.restrictions:
            if relation != "in":
                bound = self.for_members(operand, number)
                lower, upper = (
                    lower if relation == "<=" else np.maximum(lower, bound),
                    upper if relation == ">=" else np.minimum(upper, bound),
                )
        return lower, upper

    def set_values(self, spots: Value, values: Value) -> None:
        self.given.values()[spots] = values
        if self.current.result is None:
            self.given.signal.changed()
        else:
            self.current.result[spots] = values
            self.current.changed()

    def stored(self, suffix: str) -> Array:
        """A suffix that commands or the solver set: rc, relax, or one that the user declared."""
        self._stored_signal.read()
        if suffix not in self._stored:
            self._stored[suffix] = Store(0.0, object if self.model.suffixes.get(suffix) == "symbolic" else float)
            for name, node in self.declaration.suffix_values:
                if name == suffix:
                    self._stored[suffix].on(self.domain.get())[:] = self.for_members(node, number)
        return self._stored[suffix].on(self.domain.get())

    def store(self, suffix: str, spots: Value, values: Value) -> None:
        self.stored(suffix)[spots] = values
        self._stored_signal.changed()

    def assign(self, node: Reference, spots: Value, values: Value) -> None:
        if is_text(values) and self.model.suffixes.get(node.suffix) != "symbolic":
            raise node.error(f"{self.name} takes only numbers")
        if node.suffix in self.model.suffixes:
            self.store(node.suffix, spots, values)
        elif node.suffix in ("", self.main_suffix, "init", "dinit") and not self.formula():
            self.set_values(spots, values)
        else:
            raise node.error(f"{self.name}{'.' * bool(node.suffix)}{node.suffix} is computed, and cannot be assigned")

    def column(self, node: Reference) -> Array:
        suffix = node.suffix or self.main_suffix
        if suffix not in self._suffixes:
            rules = self._rules()
            if suffix not in rules:
                raise node.error(f"{self.name} has no suffix .{suffix}{did_you_mean(suffix, list(rules))}")
            self._suffixes[suffix] = Cached(self.model.computing, rules[suffix])
        if self._suffixes[suffix].is_computing:
            raise node.error(f"{self.name} is defined in terms of itself")
        return self._suffixes[suffix].get()

    def _rules(self) -> dict[str, Callable[[], Array]]:
        def astatus() -> Array:
            return np.where(
                self.model.problem.members(self), "in", "fix" if isinstance(self, Variable) else "drop"
            ).astype(object)

        return {"astatus": astatus, **{name: lambda name=name: self.stored(name) for name in self.model.suffixes}}

    def _slack_rules(
        self, level: Callable[[], Array], bounds: Callable[[], tuple[Array, Array]]
    ) -> dict[str, Callable[[], Array]]:
        def status() -> Array:
            near = [np.abs(level() - bound) <= 1e-9 * (1 + np.abs(level())) for bound in bounds()]
            found = np.select([near[0] & near[1], *near], ["equ", "low", "upp"], "bas")
            return (found if self.model.fact("solve_result_num") >= 0 else np.full(len(found), "none")).astype(object)

        return {
            **dict.fromkeys(["lb", "lb0", "lb1", "lb2", "lbs"], lambda: bounds()[0]),
            **dict.fromkeys(["ub", "ub0", "ub1", "ub2", "ubs"], lambda: bounds()[1]),
            "lslack": lambda: level() - bounds()[0],
            "uslack": lambda: bounds()[1] - level(),
            "slack": lambda: np.minimum(level() - bounds()[0], bounds()[1] - level()),
            "sstatus": status,
            "status": lambda: np.where(self.model.problem.members(self), status(), Unknown._rules(self)["astatus"]()),
        }

    def _sided(self, prices: Array, side: int) -> Array:
        """The prices that belong to the lower (0) or the upper (1) bounds."""
        rules = self._rules()
        lower, upper = rules["lslack"](), rules["uslack"]()
        is_lower = np.where(rules["lb"]() == rules["ub"](), prices * self.model.last_sense > 0, lower < upper)
        return np.where(is_lower != side, prices, 0)


class Variable(Unknown):
    def formula(self) -> Node | None:
        return self.declaration.definition

    def _current(self) -> Array:
        return self.for_members(formula, number).copy() if (formula := self.formula()) else super()._current()

    def _bounds(self) -> tuple[Array, Array]:
        lower, upper = super()._bounds()
        if "binary" in self.declaration.flags:
            lower, upper = lower.clip(min=0), upper.clip(max=1)
        for ends in self._ranges():
            lower, upper = np.maximum(lower, ends[:, 0]), np.minimum(upper, ends[:, 1])
        return lower, upper

    def is_integer(self) -> Array:
        flags = np.full(self.domain.get().size, bool(self.declaration.flags & {"integer", "binary"}))
        for ends in self._ranges():
            flags |= ends[:, 2] > 0
        return flags & (self.stored("relax") <= 0)

    def _ranges(self) -> list[Array]:
        """For each `in` phrase, each member's least and greatest value, and whether it must be whole."""
        grid, found = self.grid(), []
        for node in (operand for relation, operand in self.declaration.restrictions if relation == "in"):
            sets = grid.flat(np.asarray(sets_at(node, grid), object))
            found.append(np.array([_range_of(members, node) for members in sets], float).reshape(-1, 3))
        return found

    def _rules(self) -> dict[str, Callable[[], Array]]:
        initial = self.declaration.default or ast.Constant(self.declaration.place, 0.0)
        return {
            **super()._rules(),
            **self._slack_rules(self.current.get, self.bounds.get),
            **dict.fromkeys(["val", "init"], self.current.get),
            "init0": lambda: self.for_members(initial, number),
            "rc": lambda: self.stored("rc"),
            "lrc": lambda: self._sided(self.stored("rc"), 0),
            "urc": lambda: self._sided(self.stored("rc"), 1),
        }


def _range_of(members: Any, node: Node) -> tuple[float, float, bool]:
    if isinstance(members, Span):
        return members.low, members.high, members.is_integer
    if isinstance(members, Members) and members.arity == 1 and members.size and not is_text(members.columns[0]):
        values = members.columns[0]
        if members.size == 1 or (np.ptp(values) == members.size - 1 and np.all(values % 1 == 0)):
            return values.min(), values.max(), members.size > 1
    raise node.error(
        "svmopt does not support constraint programming: a variable can be in an interval or a run of integers only"
    )


class Row(Unknown):
    """A constraint or an objective."""

    def __init__(self, declaration: Declaration, model: Any) -> None:
        super().__init__(declaration, model)
        self._compiled: dict[int | None, Cached[list[Coefficients]]] = {}

    def coefficients(self, member: int | None = None) -> Coefficients | None:
        """Of all a constraint's members if they are linear, or of one member of an objective if it is quadratic.

        They are kept until something that they depend on changes.
        """

        def compiled() -> list[Coefficients]:
            assert self.declaration.definition is not None
            scope = self.grid() if member is None else self.scope_of(self.domain.get().key(member))
            try:
                return [coefficients_of(self.declaration.definition, scope, may_be_quadratic=member is not None)]
            except NotQuadratic:
                return []

        return next(iter(self._compiled.setdefault(member, Cached(self.model.computing, compiled)).get()), None)

    def added_later(self) -> list[Linear]:
        """The terms that variables' `coeff` and `obj` phrases give it."""
        self.model.declared.read()
        found, sign = [], -1.0 if "to_come is subtracted" in self.declaration.flags else 1.0
        for variable in self.model.of_type(Variable):
            for phrase in variable.declaration.contributions:
                if (
                    phrase.target.name == self.name
                    and not (inner := extend(grid := variable.grid(), phrase.indexing)).is_dead
                ):
                    rows = self.positions(
                        phrase.target, [everywhere(part, inner, plain) for part in phrase.target.subscripts], inner
                    )
                    amounts = np.where(
                        True if inner.live is None else inner.live, sign * everywhere(phrase.amount, inner, number), 0
                    )
                    values, rows, positions = nonzeros(np.broadcast_to(amounts, inner.shape), rows, grid.numbers())
                    found.append(Linear(variable, rows, positions, values))
        return found

    def levels(self) -> Array:
        """The value of its expression at the variables' current values."""
        assert self.declaration.definition is not None
        levels = self.for_members(self.declaration.definition, number).copy()
        for variable, rows, positions, values in self.added_later():
            np.add.at(levels, rows, values * variable.current.get()[positions])
        return levels


class Constraint(Row):
    main_suffix = "dual"

    def _constants(self) -> Value:
        return linear.constants if (linear := self.coefficients()) else 0.0

    def moved_bounds(self) -> tuple[Array, Array]:
        """The bounds on the body once its constant terms have been moved across."""
        lower, upper = self.bounds.get()
        return difference(lower, self._constants()), difference(upper, self._constants())

    def _rules(self) -> dict[str, Callable[[], Array]]:
        def body() -> Array:
            return np.asarray(self.levels() - self._constants())

        return {
            **super()._rules(),
            **self._slack_rules(body, self.moved_bounds),
            **dict.fromkeys(["dual", "dinit", "dinit0"], self.current.get),
            "body": body,
            "ldual": lambda: self._sided(self.current.get(), 0),
            "udual": lambda: self._sided(self.current.get(), 1),
        }


class Objective(Row):
    def __init__(self, declaration: Declaration, model: Any) -> None:
        super().__init__(declaration, model)
        self.sense = -1 if "maximize" in declaration.flags else 1

    def formula(self) -> Node | None:
        return self.declaration.definition

    def _rules(self) -> dict[str, Callable[[], Array]]:
        def outcome(name: str) -> Callable[[], Array]:
            return lambda: np.full(self.domain.get().size, self.model.fact(name), object)

        outcomes = {name: outcome(f"solve_{name}") for name in ("result", "result_num", "message", "exitcode")}
        return {**super()._rules(), **outcomes, "val": self.levels}
