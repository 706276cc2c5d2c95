#!/usr/bin/env python3
"""Values that read themselves along acyclic links are what plain recursion gives: at the start, in the flow, and in
an exchange that has just changed the forest. Steps and delayed edges that would close a loop are refused.
"""
from dataclasses import dataclass
from functools import reduce
from random import Random

from harness import FAULT, HERE, Bench, execute, require_same, run_seeds

LORDS = 20
TICKS = 12
ORDERS = 150
BUILD_EVERY = 4


@dataclass
class Lord:
    land: int
    liege: int | None
    whim: int
    idol: int | None = None
    seen: int = 0
    known: int = 1


@dataclass
class Order:
    time: int
    kind: str
    a: int
    b: int
    seen: int = -1


def chain(above: dict[int, int | None], lord: int | None) -> list[int]:
    """From the lord up, as far as the top or the first repeat."""
    passed: list[int] = []
    while lord is not None and lord not in passed:
        passed.append(lord)
        lord = above[lord]
    return passed


def digest(numbers: list[int]) -> int:
    return reduce(lambda total, number: (total * 31 + number) % 1_000_003, numbers, 0)


class Forest:
    def __init__(self, lords: list[Lord]) -> None:
        self.lords, self.born = dict(enumerate(lords)), len(lords)
        for number, lord in self.lords.items():
            lord.seen = self.facts(number)

    def lieges(self, lord: int | None) -> list[int]:
        return chain({number: other.liege for number, other in self.lords.items()}, lord)

    def tithe(self, lord: int) -> int:
        vassals = [number for number, other in self.lords.items() if other.liege == lord]
        return (self.lords[lord].land + sum(map(self.tithe, vassals))) // 3

    def facts(self, lord: int) -> int:
        if lord not in self.lords:
            return 0
        realm = sum(other.land for number, other in self.lords.items() if lord in self.lieges(number))
        lieges = self.lieges(lord)
        return ((realm * 1000 + len(lieges) - 1) * 1000 + lieges[-1]) * 1000 + self.tithe(lord)

    def latch(self, tick: int) -> None:
        old = {number: lord.idol for number, lord in self.lords.items()}
        wishes = {number: (lord.whim + tick * number) % 23 for number, lord in self.lords.items()}
        new = {number: wish if wish in self.lords else None for number, wish in wishes.items()}
        while looped := [number for number in new if new[chain(new, number)[-1]] == number]:
            new.update({number: old[number] for number in looped})
        for number, lord in self.lords.items():
            lord.idol, lord.seen, lord.known = new[number], self.facts(number), len(chain(old, number))

    def obey(self, order: Order) -> None:
        target = order.b if order.b in self.lords else None
        if order.a not in self.lords or (order.kind == "swear" and order.a in self.lieges(target)):
            return
        if order.kind == "swear":
            self.lords[order.a].liege = target
        elif order.kind == "grant":
            self.lords[order.a].land += order.b
        elif order.kind == "bear":
            self.lords[self.born] = Lord(order.b, order.a, order.b)
            self.lords[self.born].seen = self.facts(self.born)
            self.born += 1
        else:
            del self.lords[order.a]
            for lord in self.lords.values():
                lord.liege, lord.idol = (None if link == order.a else link for link in (lord.liege, lord.idol))
        order.seen = self.facts(order.a) + self.facts(order.b)


def check(bench: Bench, seed: int) -> None:
    draw = Random(seed)
    rise = draw.sample(range(LORDS), LORDS)
    lords = [Lord(draw.randrange(30), draw.choice([None, *rise[:rise.index(number)][-4:]]), draw.randrange(23))
             for number in range(LORDS)]
    orders = [Order(draw.randrange(TICKS), draw.choices(("swear", "grant", "die", "bear"), (12, 4, 1, 2))[0],
                    draw.randrange(28), draw.randrange(28)) for _ in range(ORDERS)]
    flags = bench.data(seed, {"Lord": [{"land": lord.land, "liege": lord.liege, "whim": lord.whim} for lord in lords],
                              "Order": [dict(vars(order)) for order in orders]})
    forest, wanted = Forest(lords), []
    for tick in range(TICKS):
        shown = [forest.facts(number) + lord.seen + lord.known + (99 if lord.idol is None else lord.idol)
                 for number, lord in forest.lords.items()]
        wanted.append(f"{tick},{digest(shown)},{digest([order.seen for order in orders])}")
        forest.latch(tick)
        for order in orders:
            if order.time == tick:
                forest.obey(order)

    model = HERE / "forest.oik"
    ways = [[*bench.jit(model), *way.split()] for way in ("--reference", "", f"--lanes={2**(seed % 4)} --threads=3")]
    for program in [*ways, bench.built(model)] if seed % BUILD_EVERY == 0 else ways:
        done = execute(*program, *flags, f"--ticks={TICKS}", "--keep-going", status=FAULT)
        require_same(" ".join(program), done.stdout.splitlines()[1:], wanted)


if __name__ == "__main__":
    run_seeds(__doc__, range(4), check)
