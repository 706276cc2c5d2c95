"""Shapes that the compiler treats in ways of their own, and that random expressions would seldom make."""

from __future__ import annotations

from dataclasses import replace

from expressions import Expressions
from tree import BOOL, ID, INT, REAL, TICK, WORLD, Expr, Type, Value, literal

# The rows of each generation, from the eldest.
FAMILIES = ((1, 9000), (2, 4500), (3, 70), (33, 33), (70, 17), (9, 300), (2500, 5000), (3, 9, 70), (5, 130, 4200),
            (2, 5, 17, 70))


def name_of(value: Value) -> Expr:
    return Expr("name", value.type, name=value.name)


def field_of(row: Expr, value: Value) -> Expr:
    return Expr("field", value.type, (row,), value.name)


def whole(op: str, left: Expr, right: Expr | int) -> Expr:
    return Expr(op, INT, (left, literal(INT, right) if isinstance(right, int) else right))


class Shapes:
    def __init__(self, exprs: Expressions) -> None:
        self.exprs, self.rng = exprs, exprs.rng

    def declare_many(self, link: Value) -> Value:
        links = Expr("column", link.type, (Expr("every", Type(link.owner), name=link.owner),), link.name)
        return self.exprs.declare(link.type.leaf, "many", Type(link.owner), links)

    def add_table_of_tastes(self) -> None:
        """`sum(p.budget * taste[p.kind] for p in pops)`"""
        exprs = self.exprs
        entity, (kinds, goods) = self.rng.choice(list(exprs.rows)), exprs.enums
        table, bundle = Type("real", (kinds, goods)), Type("real", (goods,))
        row = Expr("local", Type(entity), name="p")
        start = exprs.bundle(table, exprs.scope(WORLD, 2))
        taste = exprs.declare(WORLD, self.rng.choice(("const", "state")), table, start)
        kind, budget = (field_of(row, exprs.declare(entity, "state", t, exprs.make(t, exprs.scope(entity, 1))))
                        for t in (Type(kinds), REAL))
        term = Expr("*", bundle, (budget, Expr("index", bundle, (name_of(taste), kind))))
        groups = [(value.owner, name_of(value)) for value in exprs.values if value.kind == "many"]
        for owner, source in [(WORLD, Expr("every", row.type, name=entity)), *groups]:
            if source.type == row.type:
                terms = Expr("each", bundle, (term, Expr("for", row.type, (source,), row.name)))
                exprs.declare(owner, "out", bundle, Expr("sum", bundle, (terms,)))

    def add_family(self) -> None:
        """Each table sums the state of the next, whose edges read those sums back. Both fault in some ticks."""
        entities = list(self.exprs.rows)
        rate = self.exprs.declare(WORLD, self.rng.choice(("param", "const", "state")), REAL, literal(REAL, 0.75))
        links = [self.add_parent(child, parent) for parent, child in zip(entities, entities[1:])]
        for link in reversed(links):
            members = self.declare_many(link)
            for _ in range(self.rng.randint(1, 3)):
                self.add_feedback(link, members, name_of(rate))

    def add_parent(self, child: str, parent: str) -> Value:
        """Its groups are even, scattered, tiny beside one that is huge, or mostly empty."""
        last = self.exprs.rows[parent] - 1
        number = self.rng.choice((ID, whole("//", ID, self.rng.randint(2, 9)), whole("*", ID, ID),
                                  whole("min", ID, last), whole("*", whole("%", ID, 2), last)))
        link = self.exprs.declare(child, "link", Type(parent), self.exprs.lookup(parent, number, within=True))
        if self.exprs.chance(0.8):
            self.exprs.finished.add(link.name)
        return link

    def add_feedback(self, link: Value, members: Value, rate: Expr) -> None:
        exprs, rng = self.exprs, self.rng
        child, leaf = link.owner, rng.choice(("real", "real", "int"))
        type_ = Type(leaf, (rng.choice(exprs.enums),) if exprs.chance(0.25) and exprs.rows[child] < 500 else ())

        def combine(op: str, left: Expr, right: Expr) -> Expr:
            return Expr(op, type_, (left, right))

        def number(of: Expr) -> Expr:
            return of if leaf == "int" else Expr("*", REAL, (of, literal(REAL, rng.choice((0.5, 0.1)))))

        start = combine("+", exprs.make(type_, exprs.scope(child, 0)), number(whole("%", ID, 23)))
        stock = exprs.declare(child, "state", type_, start)
        row = Expr("local", Type(child), name="p")
        inner = exprs.scope(members.owner, 1).binding(row.name, row.type, 1 + exprs.rows[child])
        own = field_of(row, stock)
        term = rng.choice((own, own, combine("*", own, rate if leaf == "real" else whole("%", TICK, 3)),
                           combine("+", own, exprs.make(type_, inner)),
                           self.faulting(own, Expr("field", INT, (row,), "id"))))
        clause = Expr("for", row.type, (name_of(members),), row.name)
        if exprs.chance(0.25):
            clause = Expr("where", row.type, (clause, exprs.make(BOOL, inner)))
        total = exprs.declare(members.owner, "out", type_, Expr("sum", type_, (Expr("each", type_, (term, clause)),)))

        share = combine("%" if leaf == "int" else "/", field_of(name_of(link), total),
                        literal(Type(leaf), 2 ** exprs.rows[child].bit_length()))
        next_ = combine("+", name_of(stock), self.faulting(share, ID) if exprs.chance(0.4) else share)
        exprs.values[exprs.values.index(stock)] = replace(stock, next=next_)
        exprs.finished.add(stock.name)

    def faulting(self, expr: Expr, id_: Expr) -> Expr:
        """Now and then a row's value is divided by zero or overflows, in a tick after the first."""
        late = Expr("==", BOOL, (whole("%", TICK, 3), literal(INT, self.rng.randint(1, 2))))
        unlucky = Expr("==", BOOL, (whole("%", id_, self.rng.choice((2, 11, 4099))), literal(INT, 1)))
        scalar = Type(expr.type.leaf)
        op, operand = self.rng.choice((("//", 0), ("*", 2**62)) if scalar == INT else (("/", 0), ("*", 1e308)))
        choice = (Expr("and", BOOL, (late, unlucky)), literal(scalar, operand), literal(scalar, 1))
        return Expr(op, expr.type, (expr, Expr("if", scalar, choice)))

    def add_chain(self) -> None:
        """`a.b.c.d.e.x`, through links that go round the tables."""
        exprs, rng = self.exprs, self.rng
        if not (entities := [entity for entity, rows in exprs.rows.items() if rows > 0]):
            return
        path = rng.choices(entities, k=rng.randint(5, 12))
        row = Expr("name", Type(path[0]), name="self")
        for owner, target in zip(path, path[1:]):
            number = whole("+", whole("*", ID, rng.randint(1, 9)), rng.randint(0, 5))
            link = exprs.declare(owner, "link", Type(target), exprs.lookup(target, number, within=True))
            if exprs.chance(0.4):
                self.declare_many(link)
            row = field_of(row, link)
            if exprs.chance(0.3) or target == path[-1]:
                kind, type_ = rng.choice(("state", "let")), exprs.number_type()
                far = exprs.declare(target, kind, type_, exprs.make(type_, exprs.scope(target, 2)))
                exprs.declare(path[0], "out", type_, field_of(row, far))
