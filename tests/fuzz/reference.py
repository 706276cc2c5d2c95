"""Evaluates a model as docs/language.md describes it, one value of one row at a time.

A key or a row is an int, a bundle is a tuple, and none is None. Where the language leaves the bits open, as for a draw
or a sum of reals that rounds, the value is `Open`, and so is everything that reads it.
"""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from typing import Any, Callable, Iterator

from tree import COMMANDS, ENUMS, INT, WORLD, Expr, Model, Type, Value

Locals = dict[str, Any]
OPEN_FUNCTIONS = {"chance", "uniform", "normal", "roll", "poisson", "binomial", "pick", "log", "exp", "sin", "cos"}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
    "not": operator.not_, "negate": operator.neg, "abs": abs, "min": min, "max": max, "sqrt": math.sqrt,
    "floor": math.floor, "ceil": math.ceil, "whole": int, "ord": int, "fraction": float,
    "round": lambda x: math.floor(abs(Fraction(x)) + Fraction(1, 2)) * (1 if x > 0 else -1),
    "div": lambda a, b, default: a / b if b else default,
    "if": lambda condition, a, b: a if condition else b,
}


class Open(Exception):
    pass


def require_exact_sum(terms: list[float]) -> None:
    """No order of adding rounds if all the terms fit on one grid of 53 bits."""
    grid = max((term.as_integer_ratio()[1] for term in terms), default=1)
    if sum(abs(term) for term in terms) >= 2**52 / grid:
        raise Open


class World:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.values = {value.name: value for value in model.values}
        self.tick = 0
        self.may_fault: set[str] = set()  # The values that have faulted, or have been open.
        self.current = ""
        self.known: dict[tuple[str, int], Any] = {}
        self.groups: dict[str, dict[int, list[int]]] = {}
        self.in_transit: dict[tuple[str, int, int], Any] = {}  # By name, row and tick of arrival.
        self.flow()

    def cells(self) -> Iterator[tuple[Value, int]]:
        rows = self.model.rows
        values = (value for value in self.model.values if value.kind not in ("many", *COMMANDS))
        return ((value, row) for value in values for row in range(rows.get(value.owner, 1)))

    def flow(self) -> None:
        """Each value reads only those before it."""
        for value, row in self.cells():
            if (value.name, row) not in self.known:
                self.known[value.name, row] = self.attempt(value, value.expr, row)
            if value.kind == "check" and self.known[value.name, row] is not True:
                self.may_fault.add(value.name)
        for value, row in self.cells():
            if value.next:
                self.in_transit[value.name, row, self.tick + value.after] = self.attempt(value, value.next, row)

    def advance(self) -> None:
        self.tick += 1
        self.known = {
            (value.name, row): self.in_transit.pop((value.name, row, self.tick), self.known[value.name, row])
            for value, row in self.cells() if value.kind not in ("let", "out", "check")
        }
        self.groups = {}
        self.flow()

    def attempt(self, value: Value, expr: Expr, row: int) -> Any:
        self.current = value.name
        try:
            return self.eval(expr, {"self": row})
        except Open:
            self.may_fault.add(value.name)
            return Open

    def read(self, name: str, row: int) -> Any:
        if name in ("id", "self"):
            return row
        value = self.values[name]
        if value.kind == "many":
            if name not in self.groups:
                group: dict[int, list[int]] = {}
                for member in range(self.model.rows[value.type.leaf]):
                    group.setdefault(self.read(value.expr.name, member), []).append(member)
                self.groups[name] = group
            return self.groups[name].get(row, [])
        result = self.known[name, 0 if value.owner == WORLD else row]
        if result is Open:
            raise Open
        return result

    def stored(self, result: Any) -> Any:
        if isinstance(result, float) and not math.isfinite(result):
            raise Open
        if isinstance(result, int) and not -(2**63) <= result < 2**63:
            self.may_fault.add(self.current)
            return 2**63 - 1 if result > 0 else -(2**63)
        return result

    def apply(self, op: str, leaf: str, args: list[Any]) -> Any:
        for arg in args:
            if isinstance(arg, tuple):
                return tuple(self.apply(op, leaf, [a[key] if isinstance(a, tuple) else a for a in args])
                             for key in range(len(arg)))
        try:
            return self.stored(FUNCTIONS[op](*args))
        except (ZeroDivisionError, ValueError):
            self.may_fault.add(self.current)
            return 0 if leaf == "int" else 0.0

    def total(self, terms: list[Any], type_: Type) -> Any:
        if type_.enums:
            return tuple(self.total([t[key] for t in terms], type_.element) for key in range(ENUMS[type_.enums[0]]))
        if type_.leaf == "real":
            require_exact_sum(terms)
            return float(sum(terms))
        return self.stored(sum(terms))

    def turns(self, clause: Expr, env: Locals) -> Iterator[Locals]:
        first = clause.args[0]
        if clause.op == "for":
            return ({**env, clause.name: item} for item in self.eval(first, env))
        if clause.op == "where":
            return (inner for inner in self.turns(first, env) if self.eval(clause.args[1], inner))
        return (inner for outer in self.turns(first, env) for inner in self.turns(clause.args[1], outer))

    def solve(self, expr: Expr, env: Locals) -> int:
        low, high = (self.eval(bound, env) for bound in expr.args[:2])

        def holds(x: int) -> Any:
            return self.eval(expr.args[2], {**env, expr.name: x})

        if expr.type != INT or low > high or not holds(high):
            raise Open
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if holds(middle) else (middle + 1, high)
        holds(low)
        return int(low)

    def eval(self, expr: Expr, env: Locals) -> Any:
        op, args, name = expr.op, expr.args, expr.name

        def arg(place: int, inner: Locals = env) -> Any:
            return self.eval(args[place], inner)

        match op:
            case "literal":
                if name in ("none", "true", "false"):
                    return {"none": None, "true": True, "false": False}[name]
                return float(name.strip("()")) if expr.type.leaf == "real" else int(name.rpartition("k")[2])
            case "local":
                return env[name]
            case "name":
                return self.tick if name == "tick" else self.read(name, env["self"])
            case "field" | "field?":
                return None if (row := arg(0)) is None else self.read(name, row)
            case "lookup":
                number = -arg(0) if self.model.is_keyed(name) else arg(0)
                return number if 0 <= number < (ENUMS | self.model.rows)[name] else None
            case "index":
                return arg(0)[arg(1)]
            case "bundle":
                return tuple(arg(1, {**env, name: key}) for key in arg(0))
            case "if" if not args[0].type.enums:
                return arg(1 if arg(0) else 2)
            case "match":
                return arg(1 + min(arg(0), 2))
            case "and":
                return arg(0) and arg(1)
            case "or":
                return arg(0) or arg(1)
            case "??":
                return arg(1) if (found := arg(0)) is None else found
            case "present":
                return arg(0) is not None
            case "every":
                return range(ENUMS[name] if name in ENUMS else self.model.rows[name])
            case "range":
                return range(arg(0), arg(1) + 1)
            case "array":
                return arg(0)
            case "column":
                return [self.read(name, row) for row in arg(0)]
            case "each":
                return [arg(0, inner) for inner in self.turns(args[1], env)]
            case "scored":
                scored = [(arg(0, inner), arg(2, inner)) for inner in self.turns(args[1], env)]
                return sorted(scored, key=operator.itemgetter(1), reverse=True)
            case "top":
                return [row for row, _ in arg(1)[: max(arg(0), 0)]]
            case "best":
                ranked = arg(0)
                return min((row for row, score in ranked if score == ranked[0][1]), default=None)
            case "fold":
                result = arg(0)
                for item in arg(1):
                    result = arg(2, {**env, name: item, f"{name}_acc": result})
                return result
            case "solve":
                return self.solve(expr, env)
            case "sum":
                return self.total(arg(0), expr.type)
            case "count":
                return sum(arg(0))
            case "any" | "all":
                return any(arg(0)) if op == "any" else all(arg(0))
            case "min" | "max" if len(args) == 1:
                return FUNCTIONS[op](arg(0), default=None)
            case "mean":
                return self.total(terms, expr.type) / len(terms) if (terms := arg(0)) else None
            case "quantile":
                if not (terms := sorted(arg(0))):
                    return None
                place = arg(1) * (len(terms) - 1)
                low, high = terms[math.floor(place)], terms[math.ceil(place)]
                require_exact_sum([low, high, low / 4, high / 4])
                return low + (high - low) * (place % 1)
        if op in OPEN_FUNCTIONS:
            raise Open
        return self.apply(op, expr.type.leaf, [self.eval(operand, env) for operand in args])
