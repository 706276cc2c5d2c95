"""A model as the fuzzer holds it, and its source text."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Iterator

WORLD = "world"
ENUMS = {"Two": 2, "Four": 4, "Eight": 8, "Eleven": 11, "Wide": 37, "Vast": 130}
COMMANDS = ("exchange", "rule", "scenario")

# `whole` and `fraction` pin the type of a number, which a literal would take from its place.
PRELUDE = ["fn whole(n: int) = n", "fn fraction(x: real) = x", "node Pass { in x; out y = x }"]


@dataclass(frozen=True)
class Type:
    leaf: str  # int, real, bool, an enum or an entity
    enums: tuple[str, ...] = ()
    optional: bool = False

    def __str__(self) -> str:
        return self.leaf + "".join(f"[{enum}]" for enum in self.enums) + "?" * self.optional

    @property
    def is_row(self) -> bool:
        return self.leaf not in ("int", "real", "bool", *ENUMS)

    @property
    def maybe(self) -> Type:
        return replace(self, optional=True)

    @property
    def sure(self) -> Type:
        return replace(self, optional=False)

    @property
    def element(self) -> Type:
        return replace(self, enums=self.enums[1:])


INT, REAL, BOOL, STEP = Type("int"), Type("real"), Type("bool"), Type("step")


@dataclass(frozen=True)
class Expr:
    """`op` is a key of FORMS, an operator or a built-in. A generator or a source has the type of its elements."""

    op: str
    type: Type
    args: tuple[Expr, ...] = ()
    name: str = ""

    def __str__(self) -> str:
        if self.op in FORMS:
            return FORMS[self.op].format(*self.args, name=self.name, type=self.type)
        if self.op in OPERATORS:
            return f"({self.args[0]} {self.op} {self.args[1]})"
        return f"{self.op}({', '.join(map(str, self.args))})"


ID, TICK = Expr("name", INT, name="id"), Expr("name", INT, name="tick")
OPERATORS = {"+", "-", "*", "/", "//", "%", "<", "<=", "==", "!=", "and", "or", "??"}
FORMS = {
    "literal": "{name}",
    "local": "{name}",
    "name": "{name}",
    "field": "{0}.{name}",
    "field?": "{0}?.{name}",
    "lookup": "{name}[{0}]",
    "index": "{0}[{1}]",
    "bundle": "{{{name}: {1} for {name} in {0}}}",
    "negate": "(-{0})",
    "not": "(not {0})",
    "if": "(if {0} then {1} else {2})",
    "match": "(match {0} {{ {name}.k0 => {1}, {name}.k1 => {2}, else => {3} }})",
    "present": "({0} != none)",
    "fold": "(fold {name}_acc = {0} for {name} in {1}: {2})",
    "solve": "(solve {name}: {type} in {0}..{1}: {2})",
    "quantile": "quantile([{0}], {1})",
    # Sources. A `many` is a name or a field.
    "every": "{name}",
    "range": "{0}..{1}",
    "array": "[{0}]",
    # Generators, and their clauses.
    "each": "{0} {1}",
    "scored": "{0} {1} by {2}",
    "column": "{0}.{name}",
    "for": "for {name} in {0}",
    "where": "{0} if {1}",
    "nest": "{0} {1}",
    # Commands
    "then": "{0}; {1}",
    "set": "set {0} = {1}",
    "add": "add {1} to {0}",
    "take": "take {1} from {0}",
    "require": "require {0}",
    "spawn": "spawn {name}()",
    "remove": "remove {0}",
    "repeat": "{0} {{ {1} }}",
    "attempt": "when {0} attempt {name}(self)",
    "at": "at {name} {{ {0} }}",
}


def literal(type_: Type, number: float = 0) -> Expr:
    if type_.optional:
        return Expr("literal", type_, name="none")
    if type_.enums:
        keys = Expr("every", Type(type_.enums[0]), name=type_.enums[0])
        return Expr("bundle", type_, (keys, literal(type_.element, number)), f"key{len(type_.enums)}")
    if type_ == INT:
        return Expr("whole", INT, (Expr("literal", INT, name=str(int(number))),))
    if type_ == REAL:
        return Expr("literal", REAL, name=f"({float(number)})" if number < 0 else str(float(number)))
    if type_ == BOOL:
        return Expr("literal", BOOL, name="true" if int(number) % 2 else "false")
    return Expr("literal", type_, name=f"{type_.leaf}.k{int(number) % ENUMS[type_.leaf]}")


@dataclass(frozen=True)
class Value:
    """A declaration. It takes one line, so that a fault's line names it."""

    owner: str
    kind: str  # let, out, const, param, state, link, key, many, check, delay or one of COMMANDS
    name: str
    type: Type  # For an exchange, that of its one parameter.
    expr: Expr  # For a `many`, the column of links.
    next: Expr | None = None
    after: int = 1
    cascade: bool = False

    def __str__(self) -> str:
        if self.kind == "many":
            return f"many {self.name}: {self.expr}"
        if self.kind == "check":
            return f"check {self.expr}"
        if self.kind == "exchange":
            return f"exchange {self.name}(who: {self.type}) {{ {self.expr} }}"
        if self.kind == "rule":
            return str(self.expr)
        if self.kind == "scenario":
            return f"scenario {self.name} {{ {self.expr} }}"
        if self.kind == "delay":
            node = f"{self.name}_delay"
            edge = f"{self.next} ~> {node}.x init {self.expr} after {self.after}"
            return f"node {node} = Pass(); {edge}; out {self.name}: {self.type} = {node}.y"
        edge = f"; {self.next} ~> {self.name}" if self.next else ""
        return f"{self.kind} {self.name}: {self.type}{' cascade' * self.cascade} = {self.expr}{edge}"


@dataclass(frozen=True)
class Model:
    rows: dict[str, int]
    values: tuple[Value, ...]
    ticks: int
    watched: bool  # Whether a run watches rows, or reports the world's outs.
    every: int = 1  # Ticks that are not reported are run in one go.

    def of(self, owner: str) -> list[Value]:
        return [value for value in self.values if value.owner == owner]

    def is_keyed(self, entity: str) -> bool:
        """A key is always minus the id."""
        return any(value.kind == "key" for value in self.of(entity))

    def lines(self) -> Iterator[str | Value]:
        words = " ".join(map(str, self.values))
        for name, size in ENUMS.items():
            if name in words:
                yield f"enum {name} {{ {', '.join(f'k{i}' for i in range(size))} }}"
        yield from PRELUDE
        yield from self.of(WORLD)
        for entity, rows in self.rows.items():
            yield f"entity {entity} rows {rows} {{"
            yield from self.of(entity)
            yield "}"

    def __str__(self) -> str:
        return "".join(f"{'  ' * (isinstance(x, Value) and x.owner != WORLD)}{x}\n" for x in self.lines())

    def reported(self) -> list[tuple[Value, int]]:
        """The values and row ids in the report, from left to right."""
        cells = [(value, 0) for value in self.of(WORLD) if value.kind in ("out", "delay")]
        for entity, rows in self.rows.items() if self.watched else ():
            ids = sorted({i for i in (0, 1, 2, 7, 8, rows // 2, 4096, rows - 1) if 0 <= i < rows})
            cells += [(v, i) for v in self.of(entity) if v.kind in ("out", "state", "link", "delay") for i in ids]
        return cells
