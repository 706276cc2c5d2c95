"""What a model means, by the simplest method: copy the world before trying anything, and compute every value afresh."""
import copy
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tree
from tree import GOODS, WORLD, Call, Expr, Step, Target


class Row(NamedTuple):
    entity: str
    id: int


# An int, a bool, a Row, None or a list. The compiler has checked which.
Value = Any
Names = dict[str, Value]
THE_WORLD = Row(WORLD, 0)

OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod,
    "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
}


class Refusal(Exception):
    """A step fails. A fault is a ZeroDivisionError."""


def require(condition: bool) -> None:
    if not condition:
        raise Refusal


@dataclass
class World:
    rows: dict[Row, Names] = field(default_factory=dict)  # In order of birth.
    next_id: dict[str, int] = field(default_factory=dict)
    events: list[Names] = field(default_factory=list)

    def copy(self) -> "World":
        return World({row: dict(fields) for row, fields in self.rows.items()}, dict(self.next_id), list(self.events))


class Reference:
    def __init__(self, model: tree.Model) -> None:
        self.model = model
        self.world = World()
        self.tick = 0
        self.faults = 0
        self.written: set[Row] = set()  # By the top-level step that is running.
        for entity in model.entities.values():
            for _ in range(entity.rows):
                self.spawn(entity.name, {})

    def fork(self) -> "Reference":
        other = copy.copy(self)
        other.world = self.world.copy()
        return other

    # ---- Values

    def rows_of(self, entity: str) -> list[Row]:
        return [row for row in self.world.rows if row.entity == entity]

    def is_removed(self, value: Value) -> bool:
        return isinstance(value, Row) and value not in self.world.rows

    def read(self, row: Row, name: str) -> Value:
        if name == "id":
            return row.id
        require(not self.is_removed(row))
        entity = self.model.entities[row.entity]
        if name in entity.many:
            member, link = entity.many[name]
            return [each for each in self.rows_of(member) if self.world.rows[each][link] == row]
        if name in entity.computed:
            return self.value(entity.computed[name], {"self": row})
        return self.world.rows[row][name]

    def named(self, name: str, names: Names) -> Value:
        known = {"tick": self.tick, "none": None, "true": True, **names}
        if name in known:
            return known[name]
        if name in self.model.entities:
            return self.rows_of(name)
        world = self.model.entities[WORLD]
        return self.read(THE_WORLD if name in world.stored or name in world.computed else names["self"], name)

    def value(self, expr: Expr, names: Names) -> Value:
        match expr:
            case int():
                return expr
            case str():
                return self.named(expr, names)
            case tree.Field(row, name):
                return self.read(self.value(row, names), name)
            case tree.Binary(left, op, right):
                first = self.value(left, names)
                if op in OPERATORS:
                    return OPERATORS[op](first, self.value(right, names))
                decided = {"and": not first, "or": first, "??": first is not None}[op]
                return first if decided else self.value(right, names)
            case tree.Lookup(entity, index):
                return self.find(entity, self.value(index, names))
            case tree.Count(rows):
                return len(self.value(rows, names))
            case tree.Range(last):
                return list(range(1, self.value(last, names) + 1))
            case tree.Aggregate(function, variable, rows, term):
                terms = {row: self.value(term, {**names, variable: row}) for row in self.value(rows, names)}
                if function == "best":
                    return max(terms, key=terms.__getitem__, default=None)
                return sum(terms.values()) if function == "sum" else max(terms.values(), default=None)
            case tree.Can(call):
                return self.can(*self.bind(call, names))

    def key_of(self, entity: str) -> str:
        return next((name for name, each in self.model.entities[entity].stored.items() if each.role == "key"), "id")

    def find(self, entity: str, key: int) -> Row | None:
        return next((row for row in self.rows_of(entity) if self.read(row, self.key_of(entity)) == key), None)

    # ---- Steps

    def place(self, target: Target, names: Names) -> tuple[Row, str]:
        return (THE_WORLD, target) if isinstance(target, str) else (self.value(target.row, names), target.name)

    def write(self, row: Row, name: str, value: Value) -> None:
        require(not self.is_removed(row) and not self.is_removed(value))
        self.world.rows[row][name] = value
        self.written.add(row)

    def transfer(self, step: tree.Transfer, names: Names) -> None:
        if isinstance(step.amount, dict):
            amounts = {f".{key}": self.value(amount, names) for key, amount in step.amount.items()}
        else:
            amounts = {"": self.value(step.amount, names)}
        ends = [(self.place(end, names), sign) for end, sign in [(step.source, -1), (step.sink, 1)] if end]
        for (row, name), sign in ends:
            for suffix, amount in amounts.items():
                held = self.read(row, name + suffix)
                require(amount >= 0 and (sign > 0 or held >= amount))
                self.write(row, name + suffix, held + sign * amount)

    def spawn(self, entity: str, given: Names) -> Row:
        key = self.key_of(entity)
        require(key not in given or self.find(entity, given[key]) is None)
        row = Row(entity, self.world.next_id.get(entity, 0))
        fields = {}
        for name, stored in self.model.entities[entity].stored.items():
            value = given[name] if name in given else self.value(stored.start, {"self": row})
            require(not self.is_removed(value))
            fields.update({f"{name}.{good}": value for good in GOODS} if "[" in stored.type else {name: value})
        self.world.rows[row] = fields
        self.world.next_id[entity] = row.id + 1
        self.written.add(row)
        return row

    def remove(self, first: Row) -> None:
        require(not self.is_removed(first))
        links = [(row, name, stored, fields[name]) for row, fields in self.world.rows.items()
                 for name, stored in self.model.entities[row.entity].stored.items() if stored.role == "link"]
        doomed = {first}
        while more := {row for row, _, stored, target in links if stored.cascade and target in doomed} - doomed:
            doomed |= more
        for row, name, stored, target in links:
            if target in doomed and row not in doomed:
                require(stored.type.endswith("?"))
                self.write(row, name, None)
        for row in doomed:
            del self.world.rows[row]

    def run_block(self, steps: list[Step], outer: Names) -> None:
        names = dict(outer)
        for step in steps:
            self.run(step, names)

    def run(self, step: Step, names: Names) -> None:
        match step:
            case tree.Require(condition):
                require(self.value(condition, names))
            case tree.Let(name, value, checked):
                names[name] = self.value(value, names)
                require(not checked or names[name] is not None)
            case tree.Out(value):
                names["result"] = self.value(value, names)
            case tree.Transfer():
                self.transfer(step, names)
            case tree.Set(target, value):
                self.write(*self.place(target, names), self.value(value, names))
            case tree.Spawn(name, entity, fields):
                names[name] = self.spawn(entity, {key: self.value(each, names) for key, each in fields.items()})
            case tree.Remove(row):
                self.remove(self.value(row, names))
            case tree.Emit(record, fields):
                values = {key: self.value(each, names) for key, each in fields.items()}
                shown = {key: each.id if isinstance(each, Row) else each for key, each in values.items()}
                self.world.events.append({"tick": self.tick, "event": record, **shown})
            case tree.Nested(name, call):
                exchange, inner = self.bind(call, names)
                require(not any(map(self.is_removed, inner.values())))
                for _, each in exchange.steps:
                    self.run(each, inner)
                names[f"{name}.result"] = inner["result"]
            case tree.Try(call, otherwise):
                if self.attempt(*self.bind(call, names)) != "ok":
                    self.run_block(otherwise, names)
            case tree.If(condition, then, otherwise):
                self.run_block(then if self.value(condition, names) else otherwise, names)
            case tree.For(variable, items, body):
                for item in self.value(items, names):
                    if not self.is_removed(item):
                        self.run_block(body, {**names, variable: item})
            case tree.Block(body):
                self.run_block(body, names)

    # ---- Attempts

    def bind(self, call: Call, names: Names) -> tuple[tree.Exchange, Names]:
        exchange = self.model.exchanges[call.exchange]
        return exchange, {name: self.value(each, names) for name, each in zip(exchange.parameters, call.arguments)}

    def can(self, exchange: tree.Exchange, names: Names) -> bool:
        for behaviour, step in exchange.steps:
            is_assert = behaviour == "assert" and isinstance(step, (tree.Require, tree.Let))
            if not is_assert and not (behaviour == "" and isinstance(step, tree.Let) and not step.checked):
                break
            try:
                self.run(step, names)
            except Refusal:
                return False
        return True

    def is_sound(self, row: Row) -> bool:
        invariants = self.model.entities[row.entity].invariants
        return self.is_removed(row) or all(self.value(each, {"self": row}) for each in invariants)

    def all_or_nothing(self, steps: dict[int, Step], names: Names) -> int | None:
        """Gives the number of the step that failed, or -1 after a fault."""
        before, outer_written = self.world.copy(), self.written
        last_write: dict[Row, int] = {}
        failed: int | None
        try:
            for failed, step in steps.items():
                self.written = set()
                self.run(step, names)
                last_write.update((row, failed) for row in self.written)
            failed = min((number for row, number in last_write.items() if not self.is_sound(row)), default=None)
        except Refusal:
            pass
        except ZeroDivisionError:
            self.faults += 1
            failed = -1
        if failed is None:
            self.written = outer_written | set(last_write)
        else:
            self.world, self.written = before, outer_written
        return failed

    def attempt(self, exchange: tree.Exchange, names: Names) -> str:
        if any(map(self.is_removed, names.values())):
            return "aborted"
        steps = list(enumerate(exchange.steps))
        failed = self.all_or_nothing({n: step for n, (behaviour, step) in steps if behaviour != "failure"}, names)
        if failed is None:
            return "ok"
        if failed < 0 or exchange.steps[failed][0] == "assert":
            return "aborted"
        for number, (behaviour, step) in steps:
            if (behaviour == "always" and number != failed) or (behaviour == "failure" and number > failed):
                self.all_or_nothing({number: step}, dict(names))
        return "failed"

    def run_tick(self) -> list[Value]:
        """Gives the tick's row of the report."""
        report = [self.tick, *(self.read(THE_WORLD, name) for name in self.model.entities[WORLD].computed)]
        attempts, deliveries = [], []
        for entity in self.model.entities.values():
            rows = self.rows_of(entity.name)
            for rule in entity.rules:
                for row in rows:
                    if call := next((call for when, call in rule if self.value(when, {"self": row})), None):
                        attempts.append(self.bind(call, {"self": row}))
            for name, edge in entity.edges.items():
                deliveries += [(row, name, self.value(edge, {"self": row})) for row in rows]
        for delivery in deliveries:
            self.write(*delivery)
        for exchange, arguments in attempts:
            self.attempt(exchange, arguments)
        self.tick += 1
        return report
