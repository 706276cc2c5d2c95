"""A small part of the language as a tree. Each node prints as Oikos source."""
from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from textwrap import indent

WORLD = ""
GOODS = ("grain", "coal")


def block(lines: Iterable[object]) -> str:
    return "{\n" + "".join(indent(str(line), "  ") + "\n" for line in lines) + "}"


def named(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in values.items())


# ---- Expressions. An int stands for itself, and a str is a local name, a field, an entity, `self`, `tick` or `none`.


@dataclass
class Field:
    row: Expr
    name: str

    def __str__(self) -> str:
        return f"{self.row}.{self.name}"


@dataclass
class Binary:
    left: Expr
    op: str
    right: Expr

    def __str__(self) -> str:
        return f"({self.left} {self.op} {self.right})"


@dataclass
class Lookup:
    entity: str
    index: Expr

    def __str__(self) -> str:
        return f"{self.entity}[{self.index}]"


@dataclass
class Count:
    rows: Expr

    def __str__(self) -> str:
        return f"count({self.rows})"


@dataclass
class Aggregate:
    function: str  # sum, max or best
    variable: str
    rows: Expr
    value: Expr

    def __str__(self) -> str:
        clause = f"for {self.variable} in {self.rows}"
        if self.function == "best":
            return f"best({self.variable} {clause} by {self.value})"
        return f"{self.function}({self.value} {clause})"


@dataclass
class Range:
    last: Expr

    def __str__(self) -> str:
        return f"1..{self.last}"


@dataclass
class Call:
    exchange: str
    arguments: list[Expr]

    def __str__(self) -> str:
        return f"{self.exchange}({', '.join(map(str, self.arguments))})"


@dataclass
class Can:
    call: Call

    def __str__(self) -> str:
        return f"(can {self.call})"


Expr = int | str | Field | Binary | Lookup | Count | Aggregate | Range | Can
Target = str | Field

# ---- Steps


@dataclass
class Require:
    condition: Expr

    def __str__(self) -> str:
        return f"require {self.condition}"


@dataclass
class Let:
    name: str
    value: Expr
    checked: bool = False

    def __str__(self) -> str:
        return f"let {self.name} = {self.value}" + (' else "none"' if self.checked else "")


@dataclass
class Out:
    value: Expr

    def __str__(self) -> str:
        return f"out result = {self.value}"


@dataclass
class Transfer:
    amount: Expr | dict[str, Expr]
    source: Target | None
    sink: Target | None

    def __str__(self) -> str:
        amount = f"{{{named(self.amount)}}}" if isinstance(self.amount, dict) else self.amount
        if self.source and self.sink:
            return f"move {amount} from {self.source} to {self.sink}"
        return f"take {amount} from {self.source}" if self.source else f"add {amount} to {self.sink}"


@dataclass
class Set:
    target: Target
    value: Expr

    def __str__(self) -> str:
        return f"set {self.target} = {self.value}"


@dataclass
class Spawn:
    name: str
    entity: str
    fields: dict[str, Expr]

    def __str__(self) -> str:
        return f"let {self.name} = spawn {self.entity}({named(self.fields)})"


@dataclass
class Remove:
    row: Expr

    def __str__(self) -> str:
        return f"remove {self.row}"


@dataclass
class Emit:
    record: str
    fields: dict[str, Expr]

    def __str__(self) -> str:
        return f"emit {self.record}({named(self.fields)})"


@dataclass
class Nested:
    name: str
    call: Call

    def __str__(self) -> str:
        return f"let {self.name} = {self.call}"


@dataclass
class Try:
    call: Call
    otherwise: list[Step]

    def __str__(self) -> str:
        return f"try {self.call}" + (f" else {block(self.otherwise)}" if self.otherwise else "")


@dataclass
class If:
    condition: Expr
    then: list[Step]
    otherwise: list[Step] = field(default_factory=list)

    def __str__(self) -> str:
        return f"if {self.condition} {block(self.then)}" + (f" else {block(self.otherwise)}" if self.otherwise else "")


@dataclass
class For:
    variable: str
    items: Expr
    body: list[Step]

    def __str__(self) -> str:
        return f"for {self.variable} in {self.items} {block(self.body)}"


@dataclass
class Block:
    body: list[Step]

    def __str__(self) -> str:
        return block(self.body)


Step = Require | Let | Out | Transfer | Set | Spawn | Remove | Emit | Nested | Try | If | For | Block

# ---- Declarations


@dataclass
class Exchange:
    name: str
    parameters: dict[str, str]
    steps: list[tuple[str, Step]]  # Each with its behaviour, or "".

    def __str__(self) -> str:
        steps = (f"{behaviour} {step}".strip() for behaviour, step in self.steps)
        return f"exchange {self.name}({named(self.parameters)}) {block(steps)}"


@dataclass
class Stored:
    role: str  # state, key or link
    type: str
    start: Expr
    cascade: bool = False

    def declare(self, name: str) -> str:
        return f"{self.role} {name}: {self.type}{' cascade' if self.cascade else ''} = {self.start}"


@dataclass
class Entity:
    name: str
    rows: int
    stored: dict[str, Stored]
    many: dict[str, tuple[str, str]] = field(default_factory=dict)
    computed: dict[str, Expr] = field(default_factory=dict)  # The world's are its report.
    edges: dict[str, Expr] = field(default_factory=dict)
    invariants: list[Expr] = field(default_factory=list)
    rules: list[list[tuple[Expr, Call]]] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [
            *(stored.declare(name) for name, stored in self.stored.items()),
            *(f"many {name}: {entity}.{link}" for name, (entity, link) in self.many.items()),
            *(f"out {name} = {value}" for name, value in self.computed.items()),
            *(f"{value} ~> {name}" for name, value in self.edges.items()),
            *(f"invariant {condition}" for condition in self.invariants),
            *("\nelse ".join(f"when {condition} attempt {call}" for condition, call in rule) for rule in self.rules),
        ]
        return "\n".join(lines) if self.name == WORLD else f"entity {self.name} rows {self.rows} {block(lines)}"


@dataclass
class Model:
    records: dict[str, dict[str, str]]
    entities: dict[str, Entity]
    exchanges: dict[str, Exchange]

    def __str__(self) -> str:
        records = (f"record {name} {{ {named(fields)} }}" for name, fields in self.records.items())
        declarations = [f"enum Good {{ {', '.join(GOODS)} }}", *records, *self.entities.values()]
        return "\n".join(map(str, [*declarations, *self.exchanges.values()])) + "\n"
