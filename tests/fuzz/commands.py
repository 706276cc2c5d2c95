"""Random rules and a scenario, which change state behind the flow's back."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from expressions import Expressions, Scope
from shapes import field_of, name_of, whole
from tree import BOOL, ID, INT, STEP, TICK, WORLD, Expr, Type, Value, literal


def in_turn(steps: list[Expr]) -> Expr:
    return reduce(lambda first, second: Expr("then", STEP, (first, second)), steps)


class Commands:
    def __init__(self, exprs: Expressions) -> None:
        self.exprs, self.rng = exprs, exprs.rng
        # Without births and deaths, tables stay clustered.
        self.forms = [self.write] * 4 + [self.require] + [self.spawn, self.remove] * self.rng.choice((0, 1, 2))

    def add_rule(self) -> None:
        exprs, rng = self.exprs, self.rng
        entity = rng.choice(list(exprs.rows))
        who = Expr("local", Type(entity), name="who")
        scope = replace(exprs.scope(entity, 2), owner=WORLD, locals=(who,))
        steps = [step for _ in range(rng.randint(1, 4)) if (step := rng.choice(self.forms)(scope))]
        if not steps:
            return
        exchange = exprs.declare(WORLD, "exchange", who.type, in_turn(steps))
        period = rng.randint(2, 5) + exprs.rows[entity] // 40
        condition = Expr("==", BOOL, (whole("%", whole("+", ID, TICK), period), literal(INT)))
        if exprs.chance(0.4):
            condition = Expr("and", BOOL, (condition, exprs.make(BOOL, exprs.scope(entity, 2))))
        if exprs.chance(0.4):
            condition = Expr("and", BOOL, (condition, Expr("==", BOOL, (whole("%", TICK, 3), literal(INT, 1)))))
        exprs.declare(entity, "rule", STEP, Expr("attempt", STEP, (condition,), exchange.name))

    def add_scenario(self) -> None:
        """Its steps cannot fail, since that would end the run."""
        targets = [value for value in self.exprs.values if value.kind in ("state", "param") and not value.type.is_row]
        steps = [self.reset(value) for value in self.rng.sample(targets, min(len(targets), 2))]
        steps += [self.reset(value) for value in targets if value.kind == "param"]
        moments = [Expr("at", STEP, (step,), str(self.rng.randint(1, 4))) for step in steps]
        if moments:
            self.exprs.declare(WORLD, "scenario", STEP, in_turn(moments))

    def reset(self, value: Value) -> Expr:
        new = literal(value.type, self.rng.randint(0, 9))
        if value.owner == WORLD:
            return Expr("set", STEP, (name_of(value), new))
        row = Expr("local", Type(value.owner), name="row")
        rows = Expr("for", row.type, (Expr("every", row.type, name=value.owner),), row.name)
        return Expr("repeat", STEP, (rows, Expr("set", STEP, (field_of(row, value), new))))

    def write(self, scope: Scope) -> Expr | None:
        exprs = self.exprs
        targets = [name_of(value) for value in exprs.fields(WORLD) if value.kind == "state"]
        targets += [field_of(row, value) for row in exprs.rows_at_hand(scope) for value in exprs.fields(row.type.leaf)
                    if value.kind == "state" or (value.kind == "link" and value.name not in exprs.finished)]
        if not targets:
            return None
        target = self.rng.choice(targets)
        if target.type.enums and exprs.chance(0.5):
            target = Expr("index", target.type.element, (target, exprs.leaf(Type(target.type.enums[0]), scope)))
        if target.type.is_row and not any(row.type == target.type for row in exprs.rows_at_hand(scope)):
            return Expr("set", STEP, (target, exprs.leaf(target.type, scope))) if target.type.optional else None
        counts = target.type.leaf in ("int", "real") and not target.type.optional
        op = self.rng.choice(("set", "add", "take")) if counts else "set"
        return Expr(op, STEP, (target, exprs.make(target.type, scope)))

    def require(self, scope: Scope) -> Expr:
        return Expr("require", STEP, (self.exprs.make(BOOL, scope),))

    def spawn(self, scope: Scope) -> Expr:
        """Its fields take their start values."""
        return Expr("spawn", STEP, name=self.rng.choice(self.exprs.rows_at_hand(scope)).type.leaf)

    def remove(self, scope: Scope) -> Expr:
        return Expr("remove", STEP, (self.rng.choice(self.exprs.rows_at_hand(scope)),))
