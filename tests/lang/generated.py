"""Writes the cases that are too large to keep, and those whose results Python computes."""
import math
import random
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

CHECKS = ["#: oikos check {file}", "#: silent"]


def long_chain(length: int = 100_000) -> list[str]:
    """Each value is used before it is declared, so a checker that recursed would run out of stack."""
    values = [f"let v{n} = v{n - 1} + 1" for n in range(length, 0, -1)]
    return [f"out last = v{length}", *values, "param v0 = 0", *CHECKS]


def long_cycle(length: int = 100_000) -> list[str]:
    values = [f"let v{n} = v{(n + 1) % length} + 1" for n in range(length)]
    return [values[0] + "  # error: cycle", *values[1:]]


def deep_nesting(depth: int = 100_000) -> list[str]:
    return [f"out deep = {'(' * depth}1{')' * depth}  # error: limit"]


def diamonds(height: int = 60) -> list[str]:
    """Each level reads the one below by two paths, in the world, at the start and in a table."""

    def stack(role: str, name: str, base: str) -> list[str]:
        levels = [f"{role} {name}0 = {base}"]
        for n in range(height):
            levels.append(f"{role} {name}{n}_left = {name}{n} * 0.5")
            levels.append(f"{role} {name}{n}_right = if {name}{n} > 0 then {name}{n} * 1.5 else 1 / {name}{n}")
            levels.append(f"{role} {name}{n + 1} = {name}{n}_left + {name}{n}_right")
        return levels

    return [
        "param base = 1",
        *stack("let", "flow", "base"),
        *stack("const", "start", "base"),
        "entity Row rows 3 {", *stack("let", "row", "base + id"), "}",
        f"out flowing = flow{height}  # is: {2.0**height}",
        f"out started = start{height}  # is: {2.0**height}",
        f"out in_rows = sum(Row.row{height})  # is: {6 * 2.0**height}",
        "#: oikos run {file} --ticks 1",
        "#: marked",
    ]


def tiers(length: int = 300, rows: int = 500, ticks: int = 400) -> list[str]:
    """Large enough to start on quick code, and long enough for the optimised code to take over on the way."""

    def final_stock(stock: float) -> float:
        for _ in range(ticks - 1):
            value = stock
            for n in range(1, length + 1):
                value = max(value, n / 100) * 0.999 + 0.01
            stock = 0.99 * stock + 0.02 * value
        return stock

    stocks = [final_stock(start) for start in range(3)]
    return [
        f"entity Row rows {rows} {{",
        "state v0 = id % 3",
        *(f"let v{n} = max(v{n - 1}, {n / 100}) * 0.999 + 0.01" for n in range(1, length + 1)),
        f"0.99 * v0 + 0.02 * v{length} ~> v0",
        "}",
        f"out total = sum(Row.v0)  # is: {math.fsum(stocks[row % 3] for row in range(rows))}",
        *(line for threads in (1, 2) for line in (f"#: oikos run {{file}} --ticks {ticks} --threads {threads}",
                                                  "#: marked")),
    ]


#: Only the first such error of a file is reported, so each has its own. A line in braces is part of `Person`.
MISPLACED_DIVISIONS = {
    "share_in_world": "out part = share(fund, weight: 1)",
    "share_in_world_loop": "out part = sum(share(fund, among: p.town) for p in Person)",
    "share_in_conserve": "conserve share(fund, among: 1)",
    "share_in_test": 'test "too far away" { expect share(fund, among: Person[0].town) == 5 }',
    "share_in_loop": "{ out part = sum(share(fund, weight: i) for i in 1..3) }",
    "share_in_empty_loop": "{ out part = sum(share(fund, weight: 1) for i in 1..id % 2) }",
    "share_in_fold": "{ out part = fold a = 0 for p in town.folk: share(fund, weight: a + 1) }",
    "share_of_other_rows": "{ out part = sum(share(fund, among: p.town) for p in Person) }",
    "ration_in_solve": "{ out part = solve q in 0..9: ration(5.0, want: q) >= 1 }",
}


def misplaced_division(line: str) -> list[str]:
    person = "entity Person rows 4 { link town: Town = Town[id % 2]"
    marked = [f"{person}; {line[2:]}", "out total = sum(Person.part)"] if line[0] == "{" else [line, person + " }"]
    return ["param fund: int = 10", "entity Town rows 2 { many folk: Person.town }",
            marked[0] + "  # error: misplaced", marked[1]]


class Row(NamedTuple):
    x: float
    y: float
    i: int
    j: int


def round_away(x: float) -> int:
    return int(math.copysign(math.floor(abs(Fraction(x)) + Fraction(1, 2)), x))


def tent(x: float) -> float:
    return 10 + min(x, 8) * 2.5 if x > 0 else 10 + max(x, -4)


OPERATIONS: dict[str, Callable[[Row], float]] = {
    "x * y - x / y": lambda r: r.x * r.y - r.x / r.y,
    "x // y": lambda r: r.x // r.y,
    "x % y": lambda r: r.x % r.y,
    "min(x, y) + max(x, -y) * abs(y)": lambda r: min(r.x, r.y) + max(r.x, -r.y) * abs(r.y),
    "clamp(x, -3, 5)": lambda r: min(max(r.x, -3), 5),
    "floor(x)": lambda r: math.floor(r.x),
    "ceil(x)": lambda r: math.ceil(r.x),
    "round(x)": lambda r: round_away(r.x),
    "sqrt(abs(x))": lambda r: math.sqrt(abs(r.x)),
    "exp(x)": lambda r: math.exp(r.x),
    "log(abs(y))": lambda r: math.log(abs(r.y)),
    "sin(x)": lambda r: math.sin(r.x),
    "cos(x)": lambda r: math.cos(r.x),
    "abs(y) ^ x": lambda r: math.pow(abs(r.y), r.x),
    "div(x, j % 2, y)": lambda r: r.x if r.j % 2 else r.y,
    "tent(x)": lambda r: tent(r.x),
    "solve p in -10..10: p ^ 3 >= y": lambda r: math.cbrt(r.y),
    "i * j - i": lambda r: r.i * r.j - r.i,
    "i // j": lambda r: r.i // r.j,
    "i % j": lambda r: r.i % r.j,
    "i // 7 + i % 8": lambda r: r.i // 7 + r.i % 8,
    "i / j": lambda r: r.i / r.j,
    "j ^ 5": lambda r: r.j**5,
    "min(i, 0) + max(j, 0) - abs(i)": lambda r: min(r.i, 0) + max(r.j, 0) - abs(r.i),
    "if x < y and not i >= 0 or j == 3 then i else j": lambda r: r.i if r.x < r.y and r.i < 0 or r.j == 3 else r.j,
    "sum(k * j for k in 1..j if k % 3 != 0)": lambda r: sum(k * r.j for k in range(1, r.j + 1) if k % 3),
}


def operations(folder: Path, count: int = 37) -> list[str]:
    """Every scalar operation, in lanes that each hold different operands."""
    draw = random.Random(1)

    def signed(most: int) -> int:
        return draw.choice([-1, 1]) * draw.randint(1, most)

    rows = [Row(signed(48) / 4, signed(80) / 8, signed(2**57), signed(20)) for _ in range(count)]
    table = "".join(",".join(map(str, row)) + "\n" for row in [Row._fields, *rows])
    (folder / "operands.csv").write_text(table, encoding="utf-8")

    lines = [
        "curve tent { -4: 6, 0: 10, 8: 30 }",
        'entity Row from "operands.csv" {',
        "const x: real; const y: real; const i: int; const j: int",
        *(f"out result{n} = {source}" for n, source in enumerate(OPERATIONS)),
        "}",
    ]
    watches = " ".join(f"--watch Row[*].result{n}" for n in range(len(OPERATIONS)))
    results = ",".join(str(operation(row)) for operation in OPERATIONS.values() for row in rows)
    expectations = ["#: within 2e-12", f"#: row 0,{results}"]
    widths = [f"#: also --lanes {lanes}" for lanes in (1, 2, 4, 8)]
    return [*lines, f"#: oikos run {{file}} --ticks 1 {watches}", *expectations, *widths]


def write_cases(folder: Path) -> list[Path]:
    cases = {
        folder / "long_chain.oik": long_chain(),
        folder / "long_cycle.oik": long_cycle(),
        folder / "deep_nesting.oik": deep_nesting(),
        folder / "diamonds.oik": diamonds(),
        folder / "tiers.oik": tiers(),
        folder / "operations.oik": operations(folder),
        **{folder / f"{name}.oik": misplaced_division(line) for name, line in MISPLACED_DIVISIONS.items()},
    }
    for path, lines in cases.items():
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return list(cases)
