"""Invents well-typed exchanges and rules."""
from collections.abc import Callable
from itertools import count
from random import Random

import town
import tree
from tree import GOODS, WORLD, Aggregate, Binary, Call, Count, Exchange, Expr, Field, Step, Target

Scope = dict[str, str]  # The type of each name.
PARAMETERS = {"a": "Actor", "b": "Actor", "n": "int"}
MOST_ROWS = 12


class Inventor:
    def __init__(self, draw: Random) -> None:
        self.draw = draw
        self.serial = count()
        self.model = town.base_model(draw)
        self.invented: list[Exchange] = []
        # A round calls only the earlier rounds, which bounds the work of one attempt.
        for recoveries in [[False, False, True], [False, True], [True, True]]:
            self.invented += [self.exchange(recovers) for recovers in recoveries]
        self.model.exchanges.update((each.name, each) for each in self.invented)
        self.add_rules()

    def fresh(self) -> str:
        return f"v{next(self.serial)}"

    def one_in(self, n: int) -> bool:
        return self.draw.randrange(n) == 0

    # ---- Expressions. A number is never a bare literal, which would be a real.

    def name(self, scope: Scope, kind: str) -> str:
        return self.draw.choice([name for name, each in scope.items() if each == kind])

    def rows(self, scope: Scope) -> list[tuple[Expr, str]]:
        """The rows that are named, and those one required link away."""
        found: list[tuple[Expr, str]] = []
        for name, kind in scope.items():
            if kind in town.NUMBERS:
                links = self.model.entities[kind].stored.items()
                found += [(name, kind)] * 2
                found += [(Field(name, link), each.type) for link, each in links if each.type in town.NUMBERS]
        return found

    def row(self, scope: Scope, kind: str) -> Expr:
        return self.draw.choice([row for row, each in self.rows(scope) if each == kind])

    def table(self, scope: Scope) -> tuple[Expr, str]:
        found: list[tuple[Expr, str]] = [(entity, entity) for entity in town.NUMBERS]
        for row, kind in self.rows(scope):
            found += [(Field(row, name), member) for name, (member, _) in self.model.entities[kind].many.items()]
        return self.draw.choice(found)

    def target(self, scope: Scope) -> Target:
        row, kind = self.draw.choice(self.rows(scope))
        return "bank" if self.one_in(6) else Field(row, self.draw.choice(town.NUMBERS[kind]))

    def aggregate(self, function: str, rows: Expr) -> Expr:
        variable = self.fresh()
        return Aggregate(function, variable, rows, Field(variable, self.draw.choice(["gold", "gold", "wealth", "id"])))

    def number(self, scope: Scope) -> Expr:
        forms: list[Callable[[], Expr]] = [
            lambda: self.draw.choice(["tick", *(name for name, kind in scope.items() if kind == "int")]),
            lambda: self.target(scope),
            lambda: Field(self.draw.choice(self.rows(scope))[0], self.draw.choice(["wealth", "id"])),
            lambda: Count(self.table(scope)[0]),
            lambda: self.aggregate("sum", self.table(scope)[0]),
            lambda: Binary(self.aggregate("max", self.table(scope)[0]), "??", 0),
            lambda: self.draw.choice(list(self.model.entities[WORLD].computed)),
            lambda: Binary(self.number(scope), self.draw.choice("+-"), self.number(scope)),
        ]
        return self.draw.choices(forms, [4, 5, 2, 1, 1, 1, 1, 3])[0]()

    def below(self, scope: Scope, limit: int) -> Expr:
        return Binary(self.number(scope), "%", limit)

    def amount(self, scope: Scope) -> Expr:
        if self.one_in(3):
            return self.draw.randrange(6)
        return Binary(self.below(scope, 9), "-", 1) if self.one_in(4) else self.below(scope, 5)

    def condition(self, scope: Scope) -> Expr:
        """True more often than not, so that later steps are reached."""
        if self.one_in(6):
            return Binary(self.condition(scope), self.draw.choice(["and", "or"]), self.condition(scope))
        if self.one_in(6):
            row, kind = self.draw.choice(self.rows(scope))
            return Binary(row, "!=", self.row(scope, kind))
        return Binary(Binary(Binary(self.number(scope), "+", "tick"), "%", self.draw.randint(3, 9)), "!=", 0)

    def call(self, scope: Scope, exchange: Exchange) -> Call:
        return Call(exchange.name, [self.name(scope, kind) for kind in exchange.parameters.values()])

    # ---- Steps. Each adds the names that it binds to the scope.

    def bind(self, scope: Scope, kind: str) -> str:
        name = self.fresh()
        scope[name] = kind
        return name

    def let_number(self, scope: Scope) -> Step:
        value = self.below(scope, 50)
        return tree.Let(self.bind(scope, "int"), value)

    def let_row(self, scope: Scope) -> Step:
        rows, kind = self.table(scope)
        choices: list[tuple[Expr, str]] = [
            (self.aggregate("best", rows), kind), (self.aggregate("best", kind), kind),
            (Field(self.row(scope, "Actor"), "friend"), "Actor"), (tree.Lookup(kind, self.below(scope, 9)), kind),
        ]
        value, kind = self.draw.choice(choices)
        return tree.Let(self.bind(scope, kind), value, checked=True)

    def transfer(self, scope: Scope) -> Step:
        amount: Expr | dict[str, Expr] = self.amount(scope)
        source, sink = self.target(scope), self.target(scope)
        if self.one_in(5):
            amount = {good: self.amount(scope) for good in GOODS}
            source, sink = (Field(self.row(scope, "Actor"), "stock") for _ in range(2))
        ends: list[tuple[Target | None, Target | None]] = [(source, sink), (source, None), (None, sink), (None, sink)]
        return tree.Transfer(amount, *self.draw.choice(ends))

    def set_number(self, scope: Scope) -> Step:
        return tree.Set(self.target(scope), self.below(scope, 16))

    def set_link(self, scope: Scope) -> Step:
        links: list[tuple[Target, str]] = [("champion", "Actor?")]
        for row, kind in self.rows(scope):
            stored = self.model.entities[kind].stored.items()
            links += [(Field(row, name), each.type) for name, each in stored if each.role == "link"]
        target, kind = self.draw.choice(links)
        return tree.Set(target, "none" if kind.endswith("?") and self.one_in(5) else self.row(scope, kind.rstrip("?")))

    def spawn(self, scope: Scope) -> Step:
        entity = self.draw.choice(list(town.NUMBERS))
        fields: dict[str, Expr] = {"gold": self.below(scope, 15)} if self.one_in(2) else {}
        for name, stored in self.model.entities[entity].stored.items():
            if stored.role == "key":
                fields[name] = self.below(scope, town.GUILD_CODES)
            elif stored.role == "link" and (not stored.type.endswith("?") or self.one_in(2)):
                fields[name] = self.row(scope, stored.type.rstrip("?"))
        inner = dict(scope)
        birth = tree.Spawn(self.bind(inner, entity), entity, fields)
        return tree.If(Binary(Count(entity), "<", MOST_ROWS), [birth, self.step(inner, 0)])

    def remove(self, scope: Scope) -> Step:
        row = self.draw.choice(self.rows(scope))[0]
        return tree.If(Binary(self.below(scope, 3), "==", 0), [tree.Remove(row)])

    def emit(self, scope: Scope) -> Step:
        fields = {"tag": next(self.serial), "number": self.number(scope), "who": self.row(scope, "Actor")}
        return tree.Emit("Note", fields)

    def fault(self, scope: Scope) -> Step:
        """It reads no row, since a step that both faults and reads a removed row may end either way."""
        divisor = Binary(Binary(self.name(scope, "int"), "+", "tick"), "%", 7)
        return tree.Block([tree.Require(Binary(Binary(9, "//", divisor), "!=", 4))])

    def nested(self, scope: Scope) -> Step:
        plain = [each for each in self.invented if all(behaviour in ("", "assert") for behaviour, _ in each.steps)]
        call, name = self.call(scope, self.draw.choice(plain)), self.fresh()
        scope[f"{name}.result"] = "int"
        return tree.Nested(name, call)

    def loop(self, scope: Scope, depth: int) -> Step:
        items, kind = (tree.Range(self.below(scope, 4)), "int") if self.one_in(3) else self.table(scope)
        inner = dict(scope)
        return tree.For(self.bind(inner, kind), items, self.steps(inner, depth, 1))

    def steps(self, outer: Scope, depth: int, least: int) -> list[Step]:
        scope = dict(outer)
        return [self.step(scope, depth - 1) for _ in range(self.draw.randint(least, 2))]

    def step(self, scope: Scope, depth: int) -> Step:
        forms: list[tuple[float, Callable[[Scope], Step]]] = [
            (1, lambda s: tree.Require(self.condition(s))), (1, self.let_number), (1, self.let_row),
            (5, self.transfer), (2, self.set_number), (3, self.set_link), (2, self.spawn), (2, self.remove),
            (2, self.emit), (0.3, self.fault),
        ]
        if depth > 0:
            forms += [
                (1.5, lambda s: tree.If(self.condition(s), self.steps(s, depth, 1), self.steps(s, depth, 0))),
                (2, lambda s: self.loop(s, depth)), (0.5, lambda s: tree.Block(self.steps(s, depth, 1))),
            ]
        if depth > 0 and self.invented:
            forms += [
                (2, self.nested),
                (3, lambda s: tree.Try(self.call(s, self.draw.choice(self.invented)), self.steps(s, depth, 0))),
            ]
        return self.draw.choices([form for _, form in forms], [weight for weight, _ in forms])[0](scope)

    # ---- Declarations

    def exchange(self, recovers: bool) -> Exchange:
        scope = dict(PARAMETERS)
        opening: list[tuple[str, Callable[[Scope], Step]]] = [
            ("assert", lambda s: tree.Require(self.condition(s))), ("assert", self.let_row), ("", self.let_number),
            ("assert", self.transfer),
        ]
        chosen = self.draw.choices(opening, [2, 1, 3, 1], k=self.draw.randint(0, 2))
        steps = [(behaviour, form(scope)) for behaviour, form in chosen]
        sure = dict(scope)
        for _ in range(self.draw.randint(2, 4) + 2 * recovers):
            behaviour = self.draw.choices(["", "assert", "always", "failure"], [8, 1, 3 * recovers, 4 * recovers])[0]
            steps.append((behaviour, self.step(scope if behaviour in ("", "assert") else dict(sure), 2)))
        steps.append(("", tree.Out(Binary(self.name(scope, "int"), "+", "bank"))))
        return Exchange(f"exchange{next(self.serial)}", PARAMETERS, steps)

    def add_rules(self) -> None:
        turns = iter(self.draw.sample(self.invented, len(self.invented)))

        def choice(scope: Scope, a: Expr, b: Expr) -> tuple[Expr, Call]:
            call = Call(next(turns).name, [a, b, self.below(scope, 20)])
            condition = Binary(Binary(Binary(self.number(scope), "+", "tick"), "%", 3), "==", 0)
            return Binary(condition, "and", tree.Can(call)) if self.one_in(3) else condition, call

        entities, actor, item = self.model.entities, {"self": "Actor"}, {"self": "Item"}
        friend, leader = Binary("friend", "??", "self"), Binary(Field("guild", "leader"), "??", "self")
        entities["Actor"].rules = [[choice(actor, "self", friend), choice(actor, leader, "self")],
                                   [choice(actor, "self", Binary("champion", "??", leader))]]
        entities["Item"].rules = [[choice(item, "owner", "maker"), choice(item, "maker", "maker")]]
        led = Binary("leader", "!=", "none"), Call(next(turns).name, ["leader", "leader", "gold"])
        entities["Guild"].rules = [[led]]
        crowned = Binary("champion", "!=", "none"), Call(next(turns).name, ["champion", "champion", "bank"])
        entities[WORLD].rules = [[crowned], [("true", Call("refill", []))], [("true", Call("census", []))]]
