"""A random model for each seed."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from expressions import Expressions, Scope
from tree import BOOL, ENUMS, INT, REAL, WORLD, Expr, Model, Type, Value, literal

ROW_COUNTS = (0, 1, 2, 3, 3, 4, 5, 8, 9, 17, 33, 70)
LARGE_ROW_COUNTS = (300, 4096, 4097, 4500, 8200)
ID = Expr("name", INT, name="id")


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.rows = {name: rng.choice(ROW_COUNTS) for name in "ABCD"[: rng.randint(1, 4)]}
        if rng.random() < 0.15:
            self.rows[rng.choice(list(self.rows))] = rng.choice(LARGE_ROW_COUNTS)
        enums = rng.sample(list(ENUMS), 2)
        self.exprs = Expressions(rng, self.rows, enums, risk=rng.choice((0, 0, 0.03, 0.15)), inexact=rng.random() < 0.4)
        self.values = self.exprs.values

    def model(self) -> Model:
        rng = self.rng
        for entity in self.rows:
            if rng.random() < 0.2:
                self.declare(entity, "key", INT, Expr("negate", INT, (ID,)))
        for _ in range(rng.randint(0, 2 * len(self.rows))):
            self.add_link(depth=0)
        if rng.random() < 0.4:
            self.add_table_of_tastes()
        for _ in range(rng.choice((5, 10, 10, 16, 16, 45))):
            self.add_link(depth=2) if rng.random() < 0.08 else self.add_value()
        self.values[:] = [self.with_edge(value) for value in self.values]
        self.add_totals()
        return Model(self.rows, tuple(self.values), ticks=rng.randint(2, 4), watched=rng.random() < 0.6)

    def scope(self, owner: str, depth: int) -> Scope:
        return Scope(owner, max(self.rows.get(owner, 1), 1), depth)

    def declare(self, owner: str, kind: str, type_: Type, expr: Expr) -> Value:
        self.values.append(Value(owner, kind, f"{owner[0].lower()}{len(self.values)}", type_, expr))
        return self.values[-1]

    def add_link(self, depth: int) -> None:
        rng = self.rng
        owner, target = rng.choice(list(self.rows)), rng.choice(list(self.rows))
        optional = self.rows[target] == 0 or rng.random() < 0.3
        number = self.exprs.make(INT, self.scope(owner, depth))
        if rng.random() < 0.7:
            number = Expr(rng.choice(("*", "//")), INT, (ID, literal(INT, rng.randint(1, 7))))
        link = self.declare(owner, "link", Type(target, (), optional), self.exprs.lookup(target, number, not optional))
        if rng.random() < 0.8:
            links = Expr("column", link.type, (Expr("every", Type(owner), name=owner),), link.name)
            self.declare(target, "many", Type(owner), links)

    def add_table_of_tastes(self) -> None:
        """`sum(p.budget * taste[p.kind] for p in pops)` has code of its own in the compiler."""
        entity, (kinds, goods) = self.rng.choice(list(self.rows)), self.exprs.enums
        table, bundle = Type("real", (kinds, goods)), Type("real", (goods,))
        row = Expr("local", Type(entity), name="p")
        start = self.exprs.bundle(table, self.scope(WORLD, 2))
        taste = self.declare(WORLD, self.rng.choice(("const", "state")), table, start)
        kind, budget = (
            Expr("field", t, (row,), self.declare(entity, "state", t, self.exprs.make(t, self.scope(entity, 1))).name)
            for t in (Type(kinds), REAL)
        )
        term = Expr("*", bundle, (budget, Expr("index", bundle, (Expr("name", table, name=taste.name), kind))))
        groups = [(v.owner, Expr("name", v.type, name=v.name)) for v in self.values if v.kind == "many"]
        for owner, source in [(WORLD, Expr("every", row.type, name=entity)), *groups]:
            if source.type == row.type:
                terms = Expr("each", bundle, (term, Expr("for", row.type, (source,), row.name)))
                self.declare(owner, "out", bundle, Expr("sum", bundle, (terms,)))

    def add_value(self) -> None:
        rng, enums = self.rng, self.exprs.enums
        owner = rng.choice([WORLD, *self.rows, *self.rows])
        kind = rng.choice(("let", "out", "out", "state", "state", "state", "const", "delay"))
        leaf = rng.choice(("int", "int", "int", "real", "real", "real", "bool", rng.choice(enums)))
        type_ = Type(leaf)
        if rng.random() < 0.25:
            nested = self.rows.get(owner, 1) < 10 and rng.random() < 0.25
            type_ = Type(leaf, tuple(enums) if nested else (rng.choice(enums),))
        elif kind != "delay" and rng.random() < 0.2:
            type_ = Type(rng.choice(list(self.rows)) if kind in ("let", "out") and rng.random() < 0.5 else leaf).maybe
        elif rng.random() < self.exprs.risk:
            kind, type_ = "check", BOOL
        starts = kind in ("state", "const", "delay")
        depth = rng.randint(0, 2) if starts else rng.randint(1, 4)
        self.declare(owner, kind, type_, self.exprs.make(type_, self.scope(owner, depth)))

    def with_edge(self, value: Value) -> Value:
        if self.rng.random() >= {"state": 0.85, "link": 0.5, "delay": 1}.get(value.kind, 0):
            return value
        next_ = self.exprs.make(value.type, self.scope(value.owner, self.rng.randint(1, 4)))
        return replace(value, next=next_, after=self.rng.randint(1, 3) if value.kind == "delay" else 1)

    def add_totals(self) -> None:
        """Values that nothing uses are skipped, so the world sums many of them."""
        self.declare(WORLD, "out", INT, Expr("name", INT, name="tick"))
        for entity in self.rows:
            for value in self.exprs.fields(entity):
                if value.type.leaf in ("int", "real") and not value.type.optional and self.rng.random() < 0.5:
                    column = Expr("column", value.type, (Expr("every", Type(entity), name=entity),), value.name)
                    self.declare(WORLD, "out", value.type, Expr("sum", value.type, (column,)))


def generate(seed: int) -> Model:
    return Generator(seed).model()
