#!/usr/bin/env python3
"""Arithmetic on ints near 2^31, 2^32 and 2^63 gives what Python's does, whatever the compiler knows of their bounds.

Random values go from children to their parents' sums and back, three times over. Overflow saturates, and division by
zero gives 0.
"""
import operator
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from fairness import grouped
from harness import FAULT, Bench, execute, require_same, run_seeds

LEAST, MOST = -2**63, 2**63 - 1
EDGES = [sign * (2**power + step) for sign in (1, -1) for power in (0, 3, 15, 16, 30, 31, 32, 33, 62, 63)
         for step in (-1, 0, 1) if abs(2**power + step) <= MOST]
PARENTS = 45
ROUNDS = 3
VALUES = 6
BUILD_EVERY = 4
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "({} + {})": operator.add, "({} - {})": operator.sub, "({} * {})": operator.mul,
    "({} // {})": lambda a, b: a // b if b else 0, "({} % {})": lambda a, b: a % b if b else 0,
    "min({}, {})": min, "max({}, {})": max, "abs({} - {})": lambda a, b: abs(saturated(a - b)),
    "(-{} + {})": lambda a, b: saturated(-a) + b,
}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}


class Term(NamedTuple):
    source: str
    rows: list[int]


def saturated(number: int) -> int:
    return min(max(number, LEAST), MOST)


def invent(draw: Random, known: list[Term], depth: int) -> Term:
    if depth == 0:
        return draw.choice(known[-2 * VALUES:] if draw.random() < 0.6 else known)
    a, form = invent(draw, known, depth - 1), draw.random()
    if form < 0.35:
        low, high = sorted((draw.choice((0, 1, draw.choice(EDGES))), draw.choice(EDGES)))
        return Term(f"clamp({a.source}, {low}, {high})", [min(max(row, low), high) for row in a.rows])
    constant = draw.choice((draw.choice(EDGES), 2**draw.randrange(63), draw.randint(-12, 12)))
    b = invent(draw, known, depth - 1) if draw.random() < 0.5 else Term(f"({constant})", [constant] * len(a.rows))
    if form < 0.45:
        sign, holds = draw.choice(list(COMPARISONS.items()))
        c = invent(draw, known, 0)
        return Term(f"(if {a.source} {sign} {b.source} then {c.source} else {a.source})",
                    [z if holds(x, y) else x for x, y, z in zip(a.rows, b.rows, c.rows)])
    if draw.random() < 0.2:
        a, b = b, a
    pattern, apply = draw.choice(list(OPERATORS.items()))
    return Term(pattern.format(a.source, b.source), [saturated(apply(x, y)) for x, y in zip(a.rows, b.rows)])


def check(bench: Bench, seed: int) -> None:
    draw = Random(seed)
    homes = [parent for parent in range(PARENTS) for _ in range(draw.choice((0, 1, 2, 2, 3, 5, 9, 20)))]
    if seed % 2:
        draw.shuffle(homes)
    families = grouped(range(len(homes)), homes.__getitem__)
    numbers = [*EDGES, LEAST, *(draw.randint(-2**bits, 2**bits) for bits in range(63))]
    of_child = [Term(name, draw.choices(numbers, k=len(homes))) for name in "xy"]
    of_parent = [Term("z", draw.choices(numbers, k=PARENTS))]
    flags = bench.data(seed, {
        "Child": [{"parent": home, "x": x, "y": y} for home, x, y in zip(homes, of_child[0].rows, of_child[1].rows)],
        "Parent": [{"z": z} for z in of_parent[0].rows]})
    lines = {"Child": ["link parent: Parent; state x: int; state y: int"],
             "Parent": ["many children: Child.parent; state z: int"]}
    wanted: dict[str, list[int]] = {}

    def name_value(entity: str, term: Term) -> Term:
        name = f"v{len(wanted)}"
        lines[entity].append(f"let {name} = {term.source}; state kept_{name}: int = 0; {name} ~> kept_{name}")
        wanted[f"{entity}[*].kept_{name}"] = term.rows
        return Term(name, term.rows)

    for _ in range(ROUNDS):
        for _ in range(VALUES):
            of_child.append(term := name_value("Child", invent(draw, of_child, draw.randint(1, 3))))
            groups = [[term.rows[child] for child in families.get(parent, [])] for parent in range(PARENTS)]
            of_parent.append(name_value("Parent", draw.choice((
                *2 * [Term(f"sum(children.{term.source})", [saturated(sum(group)) for group in groups])],
                Term(f"sum(c.{term.source} for c in children if c.{term.source} < z)",
                     [saturated(sum(n for n in group if n < z)) for group, z in zip(groups, of_parent[0].rows)]),
                Term(f"min(children.{term.source}) ?? 7", [min(group, default=7) for group in groups]),
                Term(f"max(children.{term.source}) ?? -7", [max(group, default=-7) for group in groups])))))
        for _ in range(VALUES):
            of_parent.append(term := name_value("Parent", invent(draw, of_parent, draw.randint(1, 2))))
            of_child.append(Term(f"parent.{term.source}", [term.rows[home] for home in homes]))

    model = bench.folder / f"seed{seed}.oik"
    entities = [f"entity {entity} {{\n  " + "\n  ".join(members) + "\n}\n" for entity, members in lines.items()]
    # Every run faults, whether or not a random value overflows.
    model.write_text("".join(entities) + 'check tick > 0 else "as intended"\n', encoding="utf-8")
    flags += ["--ticks=2", "--last", "--keep-going", *(f"--watch={path}" for path in wanted)]
    cells = [f"{path.replace('*', str(row))} = {n}" for path, rows in wanted.items() for row, n in enumerate(rows)]
    ways = [[*bench.jit(model), *way.split()]
            for way in ("--reference", "", f"--lanes={2**(seed % 4)}", "--disable=small-groups --disable=recompute")]
    for program in [*ways, bench.built(model)] if seed % BUILD_EVERY == 0 else ways:
        header, row = (line.split(",") for line in execute(*program, *flags, status=FAULT).stdout.splitlines())
        require_same(" ".join(program), [f"{name} = {cell}" for name, cell in zip(header[1:], row[1:])], cells)


if __name__ == "__main__":
    run_seeds(__doc__, range(4), check)
