"""The functions of a `Pool` in dividing.py: each as source, in which `p` is the pool, and as what it means."""
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from fairness import Real, quantile, ration_ints, ration_reals, share_ints, share_reals, top
from pools import GOODS, MOST, PRIME, SLOTS, Claim, Pool


class Function(NamedTuple):
    type: str
    source: str
    #: Takes the pool and the rows of `many`.
    meaning: Callable[[Pool, list[Claim]], object]
    many: str = "claims"

    def is_for_exchanges(self) -> bool:
        return "share(" not in self.source and "ration(" not in self.source


def digest(values: Iterable[int]) -> int:
    return reduce(lambda total, value: (total * 31 + value % PRIME + 1) % PRIME, values, 0)


def blend(values: Iterable[Real]) -> float:
    return reduce(lambda total, value: total * 0.999 + float(value), values, 0.0)


def shared(amount: int, weights: list[Real]) -> list[int]:
    return share_ints(amount if weights else 0, weights)


def or_minus_one(value: Fraction | None) -> Real:
    return -1 if value is None else value


def slots(pool: Pool, modulus: int) -> list[int]:
    return [(slot * slot + pool.id) % modulus for slot in range(SLOTS)]


def slots_source(modulus: int) -> str:
    return f"{{s: (ord(s) * ord(s) + p.id) % {modulus} for s in Slot}}"


def if_any(amount: str, many: str = "claims") -> str:
    return f"if count(p.{many}) > 0 then {amount} else 0"


FUNCTIONS = {
    "few_keys": Function("int[Good]", "share(p.purse, p.goods + 1)",
                         lambda p, _: dict(zip(GOODS, share_ints(p.purse, [n + 1 for n in p.goods])))),
    "few_huge": Function("int[Good]", f"ration(p.hoard, {MOST} - p.goods, p.goods % 2)",
                         lambda p, _: dict(zip(GOODS, ration_ints(p.hoard, [MOST - n for n in p.goods],
                                                                  [n % 2 for n in p.goods])))),
    "few_reals": Function("real[Good]", "ration(p.store, p.goods / 8, p.goods % 2)",
                          lambda p, _: dict(zip(GOODS, ration_reals(p.store, [Fraction(n, 8) for n in p.goods],
                                                                    [n % 2 for n in p.goods])))),
    "many_keys": Function("int", f"digest(share(p.hoard, {slots_source(7)}))",
                          lambda p, _: digest(share_ints(p.hoard, slots(p, 7)))),
    "many_wants": Function("int", f"digest(ration(p.purse, {slots_source(11)}, {slots_source(5)}))",
                           lambda p, _: digest(ration_ints(p.purse, slots(p, 11), slots(p, 5)))),
    "array_share": Function("int", f"digest(share({if_any('p.hoard')}, p.claims.heavy))",
                            lambda p, rows: digest(shared(p.hoard, [c.heavy for c in rows]))),
    "array_ration": Function("int", "digest(ration(p.purse, p.rovers.weight, p.rovers.rank))",
                             lambda p, rows: digest(ration_ints(p.purse, [c.weight for c in rows],
                                                                [c.rank for c in rows])), "rovers"),
    "array_reals": Function("real", "blend(ration(p.store, p.claims.fine))",
                            lambda p, rows: blend(ration_reals(p.store, [c.fine for c in rows]))),
    "split_evenly": Function("int", f"digest(split({if_any('p.purse', 'guests')}, p.guests).part)",
                             lambda p, rows: digest(shared(p.purse, [1] * len(rows))), "guests"),
    "split_by": Function("int", f"digest([s.part - s.to.id for s in split({if_any('p.hoard', 'rovers')}, "
                                "c for c in p.rovers by c.heavy)])",
                         lambda p, rows: digest(part - c.id for c, part
                                                in zip(rows, shared(p.hoard, [c.heavy for c in rows]))), "rovers"),
    "split_reals": Function("real", f"blend(split({if_any('p.store')}, c for c in p.claims by c.fine).part)",
                            lambda p, rows: blend(share_reals(p.store if rows else 0, [c.fine for c in rows]))),
    "split_in_loop": Function("int", f"sum(digest(split({if_any('p.purse + i')}, c for c in p.claims by c.fine).part) "
                                     "for i in 1..p.id % 3)",
                              lambda p, rows: sum(digest(shared(p.purse + i, [c.fine for c in rows]))
                                                  for i in range(1, p.id % 3 + 1))),
    "top_ties": Function("int", "digest(top(p.id % 12, c.id for c in p.rovers if c.weight > 0 by c.rank))",
                         lambda p, rows: digest(c.id for c in top(p.id % 12, (c for c in rows if c.weight),
                                                                  lambda c: c.rank)), "rovers"),
    "top_all": Function("int", "digest(top(1_000_000, c for c in p.claims by c.heavy).id)",
                        lambda p, rows: digest(c.id for c in top(len(rows), rows, lambda c: c.heavy))),
    "top_in_loop": Function("int", "sum(digest(top(i, c.id for c in p.guests by c.fine * (i - 2))) for i in 0..3)",
                            lambda p, rows: sum(digest(c.id for c in top(i, rows, lambda c: c.fine * (i - 2)))
                                                for i in range(4)), "guests"),
    "real_quantile": Function("real", "quantile(p.claims.fine, p.level) ?? -1",
                              lambda p, rows: or_minus_one(quantile((c.fine for c in rows), p.level))),
    "huge_quantile": Function("real", "quantile([c.heavy for c in p.rovers if c.rank > 0], 0.25) ?? -1",
                              lambda p, rows: or_minus_one(quantile((c.heavy for c in rows if c.rank > 0),
                                                                    Fraction(1, 4))), "rovers"),
    "key_quantile": Function("real", f"quantile({slots_source(13)} - 20, p.level)",
                             lambda p, _: quantile((n - 20 for n in slots(p, 13)), p.level)),
}
