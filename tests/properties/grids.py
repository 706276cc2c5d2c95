#!/usr/bin/env python3
"""On grids of any shape, flat or wrapped, cells are found, listed and measured as a search of all the cells says."""
from functools import reduce
from random import Random

from harness import Bench, execute, require, require_same, run_seeds

PROBES = 60
BUILD_EVERY = 4
MODULUS = 1_000_003
QUESTIONS = {
    "found": "Cell[fx, fy]?.id ?? -1",
    "place": "here.x * 100 + here.y",
    "order": f"fold h = 0 for c in here.near(r): (h * 31 + c.id + 1) % {MODULUS}",
    "total": "sum(c.food * 2 + c.x for c in here.near(r))",
    "richest": "best(c for c in here.near(r) by c.food)?.id ?? -1",
    "crowd": f"fold h = 0 for c in here.near(r) for p in c.probes: (h * 31 + p.id + 1) % {MODULUS}",
    "others": "count(p for c in here.near(r) for p in c.probes if p != self)",
    "area": "count(here.near(r))",
    "step": "here.toward(there).id",
    "moves": "here.distance(there)",
    "drawn": "pick(c for c in here.near(r))?.id ?? -1",
}

Place = tuple[int, int]


def source(wrap: bool) -> str:
    values = "".join(f"  let ask_{name} = {text}\n  state {name}: int = 0; ask_{name} ~> {name}\n"
                     f"  state live_{name}: int = 0\n" for name, text in QUESTIONS.items())
    steps = "".join(f"  set p.live_{name} = p.ask_{name}\n" for name in QUESTIONS)
    return f"""param w: int; param h: int
entity Cell grid w by h {"wrap" if wrap else ""} {{
  const food = id * 7 % 5
  many probes: Probe.here
}}
entity Probe {{
  link here: Cell; link there: Cell; const r: int; const fx: int; const fy: int
{values}  attempt look(self)
}}
exchange look(p: Probe) {{
{steps}}}
"""


def check(bench: Bench, seed: int) -> None:
    draw, wrap = Random(seed), seed % 2 == 1
    model = bench.folder / f"grid{int(wrap)}.oik"
    model.write_text(source(wrap), encoding="utf-8")
    sides = (draw.choice((1, 2, 3, 4, 7, 10, 49)), draw.choice((1, 2, 5, 6, 13)))
    cells = [(x, y) for y in range(sides[1]) for x in range(sides[0])]

    def way(a: Place, b: Place, axis: int) -> int:
        """The shortest; of two, the one that crosses no edge."""
        direct = b[axis] - a[axis]
        return min((direct, direct - sides[axis], direct + sides[axis]) if wrap else (direct,), key=abs)

    def moves(a: Place, b: Place) -> int:
        return max(abs(way(a, b, 0)), abs(way(a, b, 1)))

    def find(x: int, y: int) -> int:
        place = (x % sides[0], y % sides[1]) if wrap else (x, y)
        return cells.index(place) if place in cells else -1

    def digest(ids: list[int]) -> int:
        return reduce(lambda total, number: (total * 31 + number + 1) % MODULUS, ids, 0)

    far = (-2**63, -50, -1, 0, 1, 2, 3, 6, 49, 2**63 - 1)
    probes = [(draw.randrange(len(cells)), draw.randrange(len(cells)), draw.choice((*far, 1, 2, 3)), draw.choice(far),
               draw.choice(far)) for _ in range(PROBES)]
    answers: list[dict[str, list[int]]] = []
    for number, (here, there, r, fx, fy) in enumerate(probes):
        a, b = cells[here], cells[there]
        near = [cell for cell, place in enumerate(cells) if moves(a, place) <= r]
        crowd = [other for cell in near for other, probe in enumerate(probes) if probe[0] == cell]
        x, y = (a[axis] + max(-1, min(1, way(a, b, axis))) for axis in (0, 1))
        exact = {"found": find(fx, fy), "place": a[0] * 100 + a[1], "order": digest(near),
                 "total": sum(cell * 7 % 5 * 2 + cells[cell][0] for cell in near),
                 "richest": max(near, key=lambda cell: cell * 7 % 5, default=-1), "crowd": digest(crowd),
                 "others": len(set(crowd) - {number}), "moves": moves(a, b), "area": len(near),
                 "step": find(x, y)}
        answers.append({**{name: [value] for name, value in exact.items()}, "drawn": near or [-1]})

    flags = bench.data(seed, {"Probe": [dict(zip(("here", "there", "r", "fx", "fy"), probe)) for probe in probes]})
    names = [prefix + name for prefix in ("", "live_") for name in QUESTIONS]
    flags += [f"--set=w={sides[0]}", f"--set=h={sides[1]}", "--ticks=2", "--last",
              *(f"--watch=Probe[*].{name}" for name in names)]
    programs = [[*bench.jit(model), *way.split()] for way in ("--reference", "", f"--lanes={2**(seed // 2 % 4)}")]
    rows = [execute(*program, *flags).stdout.splitlines()[1].split(",")[1:]
            for program in ([*programs, bench.built(model)] if seed // 2 % BUILD_EVERY == 0 else programs)]
    for row in rows:
        require_same("against the reference path", row, rows[0])
    for index, cell in enumerate(rows[0]):
        name, number = names[index // PROBES], index % PROBES
        wanted = answers[number][name.removeprefix("live_")]
        require(int(cell) in wanted, f"{name} of {probes[number]} on {sides} is {cell}, not one of {wanted}")


if __name__ == "__main__":
    run_seeds(__doc__, range(6), check)
