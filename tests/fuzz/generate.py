"""A random model for each seed."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from commands import Commands
from expressions import Expressions
from shapes import FAMILIES, Shapes
from tree import BOOL, ID, INT, TICK, WORLD, Expr, Model, Type, Value, literal

ROW_COUNTS = (0, 1, 2, 3, 3, 4, 5, 8, 9, 17, 33, 70)
LARGE_ROW_COUNTS = (300, 4096, 4097, 4500, 8200)
THEMES = ("plain", "family", "plain", "chain", "family", "wide", "family")


class Generator:
    """Themes go round with the seed, so that a few seeds meet them all. Every third model has commands."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.theme, self.commanded = THEMES[seed % len(THEMES)], seed % 3 == 0
        self.rows = {name: rng.choice(ROW_COUNTS) for name in "ABCD"[: rng.randint(1, 4)]}
        enums = rng.sample(("Two", "Four", "Eight", "Eleven"), 2)
        if self.theme == "family":
            self.rows = dict(zip("ABCD", rng.choice(FAMILIES)))
        elif self.theme == "wide":
            enums = [rng.choice(("Two", "Four")), rng.choice(("Wide", "Wide", "Vast"))]
        elif rng.random() < 0.15:
            self.rows[rng.choice(list(self.rows))] = rng.choice(LARGE_ROW_COUNTS)
        self.exprs = Expressions(rng, self.rows, enums, risk=rng.choice((0, 0, 0.03, 0.15)), inexact=rng.random() < 0.4)
        self.shapes, self.wide = Shapes(self.exprs), enums[1]
        self.values, self.declare, self.scope = self.exprs.values, self.exprs.declare, self.exprs.scope

    def model(self) -> Model:
        rng = self.rng
        for entity in self.rows:
            if rng.random() < 0.2:
                self.declare(entity, "key", INT, Expr("negate", INT, (ID,)))
        if self.theme == "family":
            self.shapes.add_family()
        if self.theme == "chain":
            self.shapes.add_chain()
        for _ in range(rng.randint(0, 1 if self.theme == "family" else 2 * len(self.rows))):
            self.add_link(depth=0)
        if rng.random() < 0.4:
            self.shapes.add_table_of_tastes()
        for _ in range(rng.choice((5, 10, 10, 16, 16, 45) if self.theme == "plain" else (0, 3, 6))):
            self.add_link(depth=2) if rng.random() < 0.08 else self.add_value()
        if self.theme == "wide":
            for kind in ("state", "out", "state", "out"):
                owner, type_ = rng.choice([WORLD, *self.rows]), Type(self.exprs.number_type().leaf, (self.wide,))
                self.declare(owner, kind, type_, self.exprs.make(type_, self.scope(owner, 2)))
        self.values[:] = [self.with_edge(value) for value in self.values]
        self.add_totals()
        if self.commanded:
            self.add_commands()
        ticks = rng.randint(5, 8) if self.commanded or self.theme == "family" else rng.randint(2, 4)
        return Model(self.rows, tuple(self.values), ticks, watched=rng.random() < 0.6, every=rng.choice((1, 1, 3)))

    def add_commands(self) -> None:
        commands, rules = Commands(self.exprs), self.rng.randint(0, 4)
        for _ in range(rules):
            commands.add_rule()
        if rules == 0 or self.rng.random() < 0.3:
            commands.add_scenario()

    def add_link(self, depth: int) -> None:
        rng = self.rng
        owner, target = rng.choice(list(self.rows)), rng.choice(list(self.rows))
        optional = self.rows[target] == 0 or rng.random() < 0.3
        number = self.exprs.make(INT, self.scope(owner, depth))
        if rng.random() < 0.7:
            number = Expr(rng.choice(("*", "//")), INT, (ID, literal(INT, rng.randint(1, 7))))
        link = self.declare(owner, "link", Type(target, (), optional), self.exprs.lookup(target, number, not optional))
        if rng.random() < 0.8:
            self.shapes.declare_many(link)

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
        odds = {"state": 0.85, "link": 0.5, "delay": 1}.get(value.kind, 0)
        if value.name in self.exprs.finished or self.rng.random() >= odds:
            return value
        next_ = self.exprs.make(value.type, self.scope(value.owner, self.rng.randint(1, 4)))
        return replace(value, next=next_, after=self.rng.randint(1, 3) if value.kind == "delay" else 1)

    def add_totals(self) -> None:
        """Values that nothing uses are skipped, so the world sums many of them."""
        self.declare(WORLD, "out", INT, TICK)
        for entity in self.rows:
            for value in self.exprs.fields(entity):
                if value.type.leaf in ("int", "real") and not value.type.optional and self.rng.random() < 0.5:
                    column = Expr("column", value.type, (Expr("every", Type(entity), name=entity),), value.name)
                    self.declare(WORLD, "out", value.type, Expr("sum", value.type, (column,)))


def generate(seed: int) -> Model:
    return Generator(seed).model()
