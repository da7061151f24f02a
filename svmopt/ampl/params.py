"""Params: data, assigned values, defaults and definitions, checked when they are first used."""

from typing import Any

import numpy as np

from svmopt.ampl import syntax as ast
from svmopt.ampl.entity import Entity, Store
from svmopt.ampl.evaluate import everywhere, is_text, number, plain
from svmopt.ampl.scope import Scope, Value, as_array
from svmopt.ampl.staleness import Cached, Signal
from svmopt.ampl.syntax import Declaration, Node, Reference
from svmopt.arrays import Array
from svmopt.dat.grammar import Assignment, Block
from svmopt.dat.reader import refuse_repeats
from svmopt.dat.values import format_item, packed, subscripted


class _Needs(Exception):
    """A recursive definition has reached a member that isn't computed yet."""

    def __init__(self, position: int) -> None:
        self.position = position


class Given:
    """The values that data statements and commands give to an entity, with NaN for the rest."""

    def __init__(self, entity: Entity, is_symbolic: bool = False) -> None:
        self._entity, self._is_symbolic = entity, is_symbolic
        self.signal = Signal(entity.model.computing)
        self.clear()

    def clear(self) -> None:
        self._store = Store(np.nan, object if self._is_symbolic else float)
        self._waiting: list[tuple[Assignment, bool]] = []
        self.default: Value = None
        self.may_update, self.is_pristine = False, True
        self.signal.changed()

    def add(self, assignment: Assignment) -> None:
        """Data may come before the sets that index it, so it waits until it is needed."""
        if isinstance(assignment.default, str) and not self._is_symbolic:
            raise assignment.place.error(f"the default of {self._entity.name} must be a number")
        self._waiting.append((assignment, self.may_update))
        self.is_pristine = False
        self.default, self.may_update = self.default if assignment.default is None else assignment.default, False
        if not self._entity.declaration.indexing:
            self.values()
        self.signal.changed()

    def values(self) -> Array:
        self.signal.read()
        domain = self._entity.storable(self._entity.domain.get())
        values = self._store.on(domain)
        while self._waiting:
            assignment, overwrites = self._waiting.pop(0)
            filled = np.zeros(len(values), bool) if overwrites else values == values
            for block in assignment.blocks:
                if block.values.dtype == object and not self._is_symbolic:
                    k, symbol = next(entry for entry in enumerate(block.values.flat) if isinstance(entry[1], str))
                    raise block.error(
                        k, f"{subscripted(block.name, block.key(k))} must be a number, not {format_item(symbol)}"
                    )
                spots = np.broadcast_to(domain.positions(block.keys), block.values.shape)
                is_known = spots >= 0
                if not is_known.all():
                    self._discard(block, is_known)
                refuse_repeats(block, spots.ravel(), filled)
                values[spots[is_known]] = block.values[is_known]
        return values

    def _discard(self, block: Block, is_known: Array) -> None:
        """Data outside the index set is an error, unless it is whole spare columns at the end of a table."""
        first, model = int(np.argmin(is_known)), self._entity.model
        if model.number_option("bad_subscripts", 3) != 0:
            if is_known.ndim < 2 or not (is_known[:, :first].all() and first and not is_known[:, first:].any()):
                raise block.error(first, f"{subscripted(block.name, block.key(first))} is out of range")
            count = is_known.shape[1] - first
            model.warn(
                f"{block.name} is declared narrower than its table, "
                f"whose last {count} of {is_known.shape[1]} columns are discarded"
            )

    def completed(self, default: Node | None) -> Array:
        """A copy in which the data's default, or else the declaration's, fills the gaps."""
        values = self.values().copy()
        if self.default is not None:
            values[values != values] = self.default
        elif default is not None and (is_gap := values != values).any():
            grid = self._entity.grid()
            gaps = grid if is_gap.all() else grid.where(is_gap[grid.numbers()])
            values[is_gap] = gaps.flat(everywhere(default, gaps, plain if self._is_symbolic else number))
        return values


class Param(Entity):
    def __init__(self, declaration: Declaration, model: Any) -> None:
        super().__init__(declaration, model)
        self.is_symbolic = "symbolic" in declaration.flags
        self.given = Given(self, self.is_symbolic)
        self.table: Cached[Array] = Cached(model.computing, self._table)
        self._is_complete = False
        self._partial: Array | None = None
        self._is_recursive = self._rule is not None and self.name in self._rule.names
        self._has_conditions = bool(declaration.restrictions or declaration.flags & {"integer", "binary"})

    @property
    def _rule(self) -> Node | None:
        return self.declaration.definition or self.declaration.default

    @property
    def is_plain(self) -> bool:
        return not (self._is_recursive or self._has_conditions or self.is_symbolic)

    def formula(self) -> Node | None:
        self.given.signal.read()
        rule = self._rule
        if rule is None or rule.has_variables or not (self.is_plain and self.given.is_pristine):
            return None
        return None if any(isinstance(node, ast.Call) and node.is_random for node in rule.walk()) else rule

    def _table(self) -> Array:
        if self._is_recursive and self.given.default is None:
            values = self._recursively(self.given.values().copy())
        elif self.declaration.definition:
            values = self.for_members(self.declaration.definition, plain if self.is_symbolic else number)
            # A copy if it is only a view, of something that a later `let` may write to.
            values = values.astype(object if self.is_symbolic else float, copy=not values.flags.owndata)
        else:
            values = self.given.completed(self.declaration.default)
        self._is_complete = not np.any(values != values)
        if self._has_conditions:
            self._partial, grid = values, self.grid()
            try:
                self._check(values[grid.numbers()] if len(values) else values, grid)
            finally:
                self._partial = None
        return values

    def _recursively(self, values: Array) -> Array:
        assert self._rule is not None
        domain, self._partial = self.domain.get(), values
        try:
            for start in range(domain.size):
                waiting = {start: None} if values[start] != values[start] else {}
                while waiting:
                    position = next(reversed(waiting))
                    try:
                        found = (plain if self.is_symbolic else number)(self._rule, self.scope_of(domain.key(position)))
                    except _Needs as needed:
                        if needed.position in waiting:
                            raise self._rule.error(f"{self.label(position)} is defined in terms of itself") from None
                        waiting[needed.position] = None
                        continue
                    if found != found:
                        raise self._rule.error(f"{self.label(position)} comes out as NaN")
                    values[position] = found
                    waiting.popitem()
        finally:
            self._partial = None
        return values

    def _check(self, values: Value, scope: Scope) -> None:
        """The declaration's conditions, on the members that have values."""
        declaration = self.declaration
        scope = scope.binding({"#value": values}).where(values == values)
        if scope.is_dead:
            return
        own, key = (
            ast.Dummy(declaration.place, "#value"),
            [scope.bindings[name] for name in (declaration.indexing.key if declaration.indexing else [])],
        )

        def require(holds: Value, node: Node, what: str, *limit: Value) -> None:
            def cause(found: Any, *parts: Any) -> str:
                wanted = " ".join([what, *map(format_item, parts[len(key) :])])
                member = subscripted(self.name, parts[: len(key)])
                return f"failed check: {member} is {format_item(found)}, which is not {wanted}"

            scope.refuse(np.logical_not(holds), node, cause, values, *key, *limit)

        if "integer" in declaration.flags:
            require(number(own, scope) == np.floor(number(own, scope)), own, "an integer")
        if "binary" in declaration.flags:
            require((values == 0) | (values == 1), own, "0 or 1")
        for relation, operand in declaration.restrictions:
            if relation == "in":
                require(everywhere(ast.SetCall(operand.place, "in", [own, operand]), scope), operand, "in this set")
            else:
                holds = everywhere(ast.Comparison(operand.place, [relation], [own, operand]), scope)
                require(holds, operand, relation, everywhere(operand, scope, plain))

    def column(self, node: Reference) -> Array:
        if node.suffix:
            raise node.error(f"{self.name} is a param, and has no suffix .{node.suffix}")
        return self.table.get() if self._partial is None else self._partial

    def look_up(self, node: Reference, key: list[Value], scope: Scope) -> Value:
        found = self.gather(self.column(node), node, key, scope)
        if self._partial is not None and self._is_recursive and np.any(found != found):
            if len(gaps := scope.where(found != found).flat(self.domain.get().positions(key))):
                raise _Needs(int(gaps[0]))
        elif not self._is_complete:
            scope.refuse(
                found != found, node, lambda *parts: f"there is no value for {subscripted(self.name, parts)}", *key
            )
        return packed(found) if self.is_symbolic and isinstance(found, np.ndarray) else found

    def assign(self, node: Reference, spots: Value, values: Value) -> None:
        """`spots` is one position or a flat array of them."""
        if node.suffix:
            raise node.error(f"{self.name} is a param, and has no suffix .{node.suffix}")
        if self.declaration.definition:
            raise node.error(
                f"{self.name} was defined with = in its declaration, so it cannot be changed; use default there"
            )
        if is_text(values) and not self.is_symbolic:
            values = packed(as_array(values))
            if is_text(values):
                raise node.error(f"{self.name} is not symbolic, so it takes only numbers")
        table = None if self.given.is_pristine else self.table.result
        self.given.values()[spots], self.given.is_pristine = values, False
        if table is None or self._is_recursive or (self._has_conditions and (len(table) <= 10_000 or np.ndim(spots))):
            self.given.signal.changed()
            return
        # Patching the table keeps a loop of single assignments from rebuilding it each time.
        table[spots] = values
        self.table.changed()
        if self._has_conditions:
            self._check(values, self.scope_of(self.domain.get().key(spots)))
