"""Random expressions of a wanted type."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from random import Random
from typing import Callable

from tree import BOOL, COMMANDS, ENUMS, INT, REAL, WORLD, Expr, Type, Value, literal

MAX_TURNS = 12_000  # For one expression, over all rows. It bounds the time of the reference evaluator.
HUGE_INTS = (2**31, 2**32 + 1, 2**53 + 1, 2**62, 2**63 - 1, -(2**62), 1 - 2**63)


@dataclass(frozen=True)
class Scope:
    owner: str
    turns: int
    depth: int
    locals: tuple[Expr, ...] = ()

    def binding(self, name: str, type_: Type, turns: int) -> Scope:
        local = Expr("local", type_, name=name)
        return replace(self, turns=self.turns * max(turns, 1), locals=(*self.locals, local))

    @property
    def fresh(self) -> str:
        return f"x{len(self.locals)}"


def fits(given: Type, wanted: Type, indexed: bool) -> bool:
    return given in (wanted, wanted.sure) or (indexed and bool(given.enums) and fits(given.element, wanted, indexed))


@dataclass
class Expressions:
    """Expressions read only `values`, which grows as they are declared, so no cycle can form."""

    rng: Random
    rows: dict[str, int]
    enums: list[str]
    risk: float  # How often an operation is left free to fault.
    inexact: bool  # Whether to use what the reference evaluator cannot predict, such as draws.
    values: list[Value] = field(default_factory=list)
    finished: set[str] = field(default_factory=set)  # The values that are to get no random edge.

    def declare(self, owner: str, kind: str, type_: Type, expr: Expr) -> Value:
        cascade = kind == "link" and not type_.optional and self.chance(0.6)
        self.values.append(Value(owner, kind, f"{owner[0].lower()}{len(self.values)}", type_, expr, cascade=cascade))
        return self.values[-1]

    def scope(self, owner: str, depth: int) -> Scope:
        return Scope(owner, max(self.rows.get(owner, 1), 1), depth)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def number_type(self) -> Type:
        return self.rng.choice((INT, REAL))

    def make(self, type_: Type, scope: Scope) -> Expr:
        """A row that is not optional can be made only if `rows_at_hand` has one."""
        if scope.depth <= 0:
            return self.leaf(type_, scope)
        forms: list[Callable[[Type, Scope], Expr | None]] = [self.leaf, self.branch, self.read, self.read]
        if type_.optional:
            forms += [self.choice] * 4
        elif type_.is_row:
            forms += [self.fallback] * 3
        elif type_.enums:
            forms += [self.bundle] * 3 + [self.arithmetic, self.arithmetic, self.aggregate, self.aggregate, self.fold]
        else:
            forms += [self.fallback, self.index, self.fold, self.draw]
            forms += [self.logic if type_ == BOOL else self.arithmetic] * 5 + [self.convert, self.solve]
            forms += [self.aggregate] * 3
        inner = replace(scope, depth=scope.depth - self.rng.choice((1, 1, 2)))
        while True:
            if expr := self.rng.choice(forms)(type_, inner):
                return expr

    def constant(self, type_: Type) -> Expr:
        if type_ == INT and self.chance(self.risk):
            return Expr("whole", INT, (Expr("literal", INT, name=str(self.rng.choice(HUGE_INTS))),))
        if type_ == REAL and self.chance(self.risk / 3):
            return literal(REAL, self.rng.choice((1e300, -1e308, 1e19)))
        return literal(type_, self.rng.randint(-4, 12) / (self.rng.choice((1, 2, 4)) if type_.leaf == "real" else 1))

    def names(self, scope: Scope) -> list[Expr]:
        found = [Expr("name", v.type, name=v.name) for v in self.fields(WORLD) + self.fields(scope.owner) * 2]
        if scope.owner != WORLD:
            found += [Expr("name", INT, name="id"), Expr("name", Type(scope.owner), name="self")]
        return [*found, *scope.locals * 3, Expr("name", INT, name="tick")]

    def fields(self, owner: str) -> list[Value]:
        return [v for v in self.values if v.owner == owner and v.kind not in ("many", "check", *COMMANDS)]

    def through(self, rows: list[Expr]) -> list[Expr]:
        found = [Expr("field", INT, (row,), "id") for row in rows]
        return found + [Expr("field", v.type, (row,), v.name) for row in rows for v in self.fields(row.type.leaf)]

    def rows_at_hand(self, scope: Scope) -> list[Expr]:
        near = [name for name in self.names(scope) if name.type.is_row and not name.type.optional]
        return near + [far for far in self.through(near) if far.type.is_row and not far.type.optional]

    def leaf(self, type_: Type, scope: Scope) -> Expr:
        rows = self.rows_at_hand(scope)
        if type_.is_row and not type_.optional:
            return self.rng.choice([row for row in rows if row.type == type_])
        newest = [local for local in scope.locals[-1:] if local.type.is_row]
        for options in (self.through(newest), self.names(scope), self.through(rows), self.names(scope)):
            fitting = [e for e in options if fits(e.type, type_, indexed=scope.depth > -4)]
            if fitting and self.chance(0.6):
                expr = self.rng.choice(fitting)
                while len(expr.type.enums) > len(type_.enums):
                    key = self.leaf(Type(expr.type.enums[0]), replace(scope, depth=min(scope.depth, 0) - 2))
                    expr = Expr("index", expr.type.element, (expr, key))
                return expr
        if type_.is_row:
            return self.lookup(type_.leaf, self.leaf(INT, scope), within=self.chance(0.5))
        if type_.leaf in ENUMS and not type_.enums and self.chance(0.7):
            position = Expr("%", INT, (self.leaf(INT, scope), literal(INT, ENUMS[type_.leaf] + 1)))
            return Expr("??", type_.sure, (Expr("lookup", type_.maybe, (position,), type_.leaf), literal(type_.sure)))
        if type_ == REAL and self.chance(0.5):
            return Expr("fraction", REAL, (self.leaf(INT, scope),))
        if type_ == BOOL and self.chance(0.8):
            return self.logic(BOOL, replace(scope, depth=0))
        return self.constant(type_.sure)

    def lookup(self, entity: str, number: Expr, within: bool) -> Expr:
        """An entity's key, if it has one, is minus its id."""
        number = Expr("%", INT, (number, literal(INT, max(self.rows[entity], 1) + (0 if within else 2))))
        if any(value.kind == "key" for value in self.fields(entity)):
            number = Expr("negate", INT, (number,))
        return Expr("lookup", Type(entity).maybe, (number,), entity)

    def read(self, type_: Type, scope: Scope) -> Expr | None:
        options = [v for entity in self.rows for v in self.fields(entity) if v.type.sure == type_.sure]
        if not options:
            return None
        value = self.rng.choice(options)
        row = self.make(Type(value.owner).maybe, scope)
        found = Expr("field?", type_.maybe, (row,), value.name)
        return found if type_.optional else Expr("??", type_, (found, self.leaf(type_, scope)))

    def branch(self, type_: Type, scope: Scope) -> Expr:
        arms = (self.make(type_, scope), self.make(type_, scope))
        enum = self.rng.choice(self.enums)
        if type_.optional and self.chance(0.5):
            arms = (arms[0], literal(type_))
        elif ENUMS[enum] > 2 and self.chance(0.2):
            return Expr("match", type_, (self.make(Type(enum), scope), *arms, self.leaf(type_, scope)), enum)
        by_key = self.chance(0.5) and not type_.optional
        return Expr("if", type_, (self.make(Type("bool", type_.enums if by_key else ()), scope), *arms))

    def fallback(self, type_: Type, scope: Scope) -> Expr:
        return Expr("??", type_, (self.make(type_.maybe, scope), self.make(type_, scope)))

    def index(self, type_: Type, scope: Scope) -> Expr:
        enum = self.rng.choice(self.enums)
        return Expr("index", type_, (self.make(Type(type_.leaf, (enum,)), scope), self.make(Type(enum), scope)))

    def bundle(self, type_: Type, scope: Scope) -> Expr:
        keys = Expr("every", Type(type_.enums[0]), name=type_.enums[0])
        inner = scope.binding(scope.fresh, keys.type, ENUMS[keys.name])
        inner = replace(inner, depth=min(inner.depth, 2) if inner.turns < MAX_TURNS else 0)
        return Expr("bundle", type_, (keys, self.make(type_.element, inner)), scope.fresh)

    def arithmetic(self, type_: Type, scope: Scope) -> Expr | None:
        if type_.leaf not in ("int", "real"):
            return None
        scalar = Type(type_.leaf)
        left, right = self.make(type_, scope), self.make(self.rng.choice((type_, scalar)), scope)
        op = self.rng.choice(("+", "+", "-", "*", "*", "min", "max", "abs", "negate", "divide", "divide"))
        if op in ("abs", "negate"):
            return Expr(op, type_, (left,))
        if op != "divide":
            return Expr(op, type_, (left, right))
        op = self.rng.choice(("//", "%")) if scalar == INT else "/"
        if self.chance(0.5) or (scalar == REAL and not self.inexact and self.chance(0.7)):
            return Expr(op, type_, (left, literal(scalar, self.rng.choice((2, 4, -1, 8, -7 if scalar == INT else 1)))))
        if self.chance(self.risk * 2):
            return Expr(op, type_, (left, right))
        if scalar == REAL and self.chance(0.5):
            return Expr("div", type_, (left, right, self.leaf(scalar, scope)))
        guard = Expr("!=", Type("bool", right.type.enums), (right, literal(scalar)))
        return Expr("if", type_, (guard, Expr(op, type_, (left, right)), self.leaf(type_, scope)))

    def convert(self, type_: Type, scope: Scope) -> Expr | None:
        if type_ == INT:
            op = self.rng.choice(("floor", "ceil", "round", "ord"))
            return Expr(op, INT, (self.make(Type(self.rng.choice(self.enums)) if op == "ord" else REAL, scope),))
        if type_ != REAL:
            return None
        if not self.inexact or self.chance(0.3):
            return Expr("fraction", REAL, (self.make(INT, scope),))
        return Expr(self.rng.choice(("sqrt", "log", "exp", "sin", "cos")), REAL, (self.amount(scope),))

    def amount(self, scope: Scope) -> Expr:
        expr = self.make(REAL, scope)
        return expr if self.chance(self.risk * 2) else Expr("abs", REAL, (expr,))

    def logic(self, type_: Type, scope: Scope) -> Expr:
        op = self.rng.choice(("<", "<=", "==", "!=") + ("<", "and", "or", "not", "present") * (scope.depth > 0))
        if op == "present":
            return Expr(op, type_, (self.make(Type(self.rng.choice([*self.rows, "real"])).maybe, scope),))
        operand = BOOL if op in ("and", "or", "not") else self.number_type()
        if op in ("==", "!=") and self.chance(0.5):
            operand = self.rng.choice([Type(self.enums[0]), *(row.type for row in self.rows_at_hand(scope))])
        return Expr(op, type_, tuple(self.make(operand, scope) for _ in range(1 if op == "not" else 2)))

    def draw(self, type_: Type, scope: Scope) -> Expr | None:
        if not self.inexact or type_ not in (INT, REAL, BOOL):
            return None
        if type_ == BOOL:
            return Expr("chance", BOOL, (literal(REAL, 0.25),))
        if type_ == REAL:
            return Expr(self.rng.choice(("uniform", "normal")), REAL, (literal(REAL), self.amount(scope)))
        size = Expr("%", INT, (self.make(INT, scope), literal(INT, 60)))
        return self.rng.choice((Expr("roll", INT, (literal(INT, -2), size)), Expr("poisson", INT, (size,)),
                                Expr("binomial", INT, (size, literal(REAL, 0.25)))))

    def tables(self, scope: Scope) -> list[tuple[Expr, int]]:
        """The entities and groups that are cheap enough to go through, each with its number of turns."""
        found = [(Expr("every", Type(entity), name=entity), rows) for entity, rows in self.rows.items()]
        for many in (value for value in self.values if value.kind == "many"):
            size = self.rows[many.type.leaf]
            if many.owner == scope.owner:
                found += [(Expr("name", many.type, name=many.name), size // max(self.rows[many.owner], 1) + 1)] * 4
            parents = [row for row in self.rows_at_hand(scope) if row.type.leaf == many.owner]
            if parents:
                found += [(Expr("field", many.type, (self.rng.choice(parents),), many.name), size)] * 2
        return [(source, turns) for source, turns in found if scope.turns * turns <= MAX_TURNS]

    def source(self, scope: Scope, entity: str = "") -> tuple[Expr, int] | None:
        tables = [table for table in self.tables(scope) if entity in ("", table[0].type.leaf)]
        if tables and (entity or self.chance(0.7)):
            source, turns = self.rng.choice(tables)
            if scope.depth > 0 and scope.turns * turns * 3 <= MAX_TURNS and self.chance(0.12):
                inner = scope.binding(scope.fresh, source.type, turns * 3)
                clause = Expr("for", source.type, (source,), scope.fresh)
                scored = (inner.locals[-1], clause, self.make(self.number_type(), inner))
                wanted = Expr("%", INT, (self.leaf(INT, scope), literal(INT, 4)))
                return Expr("top", source.type, (wanted, Expr("scored", source.type, scored))), 3
            return source, turns
        if entity or scope.turns * 4 > MAX_TURNS:
            return None
        enum = self.rng.choice(self.enums)
        if self.chance(0.3) and scope.turns * ENUMS[enum] <= MAX_TURNS:
            return Expr("every", Type(enum), name=enum), ENUMS[enum]
        if scope.depth > 0 and self.chance(0.2) and (array := self.generator(self.number_type(), scope)):
            return Expr("array", array[0].type, (array[0],)), array[1].turns // scope.turns
        low, high = (Expr("%", INT, (self.make(INT, scope), literal(INT, n))) for n in (3, self.rng.choice((5, 11))))
        return Expr("range", INT, (self.rng.choice((low, literal(INT, 1))), high)), 5

    def clauses(self, scope: Scope, entity: str = "") -> tuple[Expr, Scope] | None:
        if not (found := self.source(scope, entity)):
            return None
        source, turns = found
        clause = Expr("for", source.type, (source,), scope.fresh)
        inner = scope.binding(scope.fresh, source.type, turns)
        if source.op == "every" and source.name in ENUMS:
            inner = replace(inner, depth=min(inner.depth, 1))  # The compiler unrolls it.
        if self.chance(0.4):
            clause = Expr("where", clause.type, (clause, self.make(BOOL, inner)))
        if not entity and self.chance(0.15) and (more := self.clauses(inner)):
            return Expr("nest", more[0].type, (clause, more[0])), more[1]
        return clause, inner

    def generator(self, type_: Type, scope: Scope) -> tuple[Expr, Scope] | None:
        scope = replace(scope, depth=scope.depth - self.chance(0.3))
        if not (found := self.clauses(scope)):
            return None
        return Expr("each", type_, (self.make(type_, found[1]), found[0])), found[1]

    def elements(self, type_: Type, scope: Scope) -> Expr | None:
        columns = [Expr("column", type_, (source,), value.name) for source, _ in self.tables(scope)
                   for value in self.fields(source.type.leaf) if value.type == type_]
        if columns and self.chance(0.3):
            return self.rng.choice(columns)
        found = self.generator(type_, replace(scope, turns=scope.turns * math.prod(ENUMS[e] for e in type_.enums)))
        return found[0] if found else None

    def aggregate(self, type_: Type, scope: Scope) -> Expr | None:
        if type_.leaf in ENUMS or (type_.leaf == "bool" and type_.enums):
            return None
        op = self.rng.choice(("any", "all") if type_ == BOOL else ("sum", "sum", "count") if type_ == INT else ("sum",))
        element = BOOL if op == "count" else type_
        if not type_.enums and self.chance(0.15):
            return Expr(op, type_, (self.make(Type(element.leaf, (self.rng.choice(self.enums),)), scope),))
        elements = self.elements(element, scope)
        return elements and Expr(op, type_, (elements,))

    def choice(self, type_: Type, scope: Scope) -> Expr | None:
        if type_.is_row:
            if not (found := self.clauses(scope, type_.leaf)):
                return None
            clause, inner = found
            op = "pick" if self.inexact and self.chance(0.5) else "best"
            if op == "pick" and self.chance(0.4):
                return Expr(op, type_, (Expr("each", type_.sure, (inner.locals[-1], clause)),))
            score = self.amount(inner) if op == "pick" else self.make(self.number_type(), inner)
            return Expr(op, type_, (Expr("scored", type_.sure, (inner.locals[-1], clause, score)),))
        if type_.sure not in (INT, REAL):
            return None
        op = self.rng.choice(("min", "max", "mean", "quantile") if type_.sure == REAL else ("min", "max"))
        if op == "quantile":
            array = self.generator(REAL, replace(scope, turns=scope.turns * 4))
            return Expr(op, type_, (array[0], literal(REAL, self.rng.randint(0, 4) / 4))) if array else None
        elements = self.elements(type_.sure, scope)
        return elements and Expr(op, type_, (elements,))

    def fold(self, type_: Type, scope: Scope) -> Expr | None:
        if not (found := self.source(scope)):
            return None
        name = scope.fresh
        inner = scope.binding(f"{name}_acc", type_, 1).binding(name, found[0].type, found[1])
        step = self.make(type_, replace(inner, depth=min(inner.depth, 2)))
        if type_.leaf in ("int", "real"):
            step = Expr(self.rng.choice(("+", "-")), type_, (step, inner.locals[-2]))
        return Expr("fold", type_, (self.make(type_, scope), found[0], step), name)

    def solve(self, type_: Type, scope: Scope) -> Expr | None:
        """The unknown, plus a sum that never falls as it grows, must reach a target."""
        if not (type_ == INT or (type_ == REAL and self.inexact)) or scope.turns * 60 > MAX_TURNS:
            return None
        unknown = Expr("local", type_, name="root")
        side = unknown
        if self.chance(0.6) and (found := self.generator(type_, replace(scope, turns=scope.turns * 60))):
            term, clause = found[0].args
            terms = Expr("each", type_, (Expr("min", type_, (term, unknown)), clause))
            side = Expr("+", type_, (unknown, Expr("sum", type_, (terms,))))
        condition = Expr("<=", BOOL, (self.make(type_, replace(scope, turns=scope.turns * 10)), side))
        return Expr("solve", type_, (literal(type_, -20), literal(type_, 500), condition), unknown.name)
