"""The values of a `Claim` in dividing.py: each as source, and as what it means."""
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from fairness import Real, grouped, quantile, ration_ints, ration_reals, share_ints, share_reals, top
from pools import GOODS, MOST, Claim, World

Column = Callable[[World], Sequence[object]]


class Value(NamedTuple):
    type: str
    source: str
    column: Column


def among(divide: Callable[..., Sequence[Real]], key: Callable[[Claim], Hashable], amount: Callable[[Any], Any],
          *terms: Callable[[Claim], Real]) -> Column:
    """`amount` is a function of the key. A row whose key is None takes no part."""

    def column(world: World) -> list[Real]:
        parts: dict[Claim, Real] = {}
        for group, rows in grouped(world.claims, key).items():
            if group is not None:
                parts.update(zip(rows, divide(amount(group), *([term(row) for row in rows] for term in terms))))
        return [parts.get(claim, 0) for claim in world.claims]

    return column


def by_good(of_good: Callable[[int], Column]) -> Column:
    return lambda world: [dict(zip(GOODS, row)) for row in zip(*(of_good(good)(world) for good in range(len(GOODS))))]


def place_among_leaders(world: World) -> list[int]:
    leaders = top(5, world.claims, lambda c: c.weight)
    return [leaders.index(claim) + 1 if claim in leaders else 0 for claim in world.claims]


def above_median(world: World) -> list[bool]:
    medians = {p: quantile((c.weight for c in world.members["claims", p]), Fraction(1, 2)) for p in world.pools}
    return [claim.weight > (medians[claim.pool] or 0) for claim in world.claims]


#: Arrays that the world and a pool name, and the claims read.
NAMED = {
    "World": "let leaders = top(5, c for c in Claim by c.weight)",
    "Pool": """let gifts = split(if count(guests) > 0 then purse else 0, c for c in guests by c.weight + 1)
  let median = quantile(claims.weight, 0.5)""",
}
VALUES = {
    "even": Value("int", "share(pool.purse, among: pool)",
                  among(share_ints, lambda c: c.pool, lambda p: p.purse, lambda c: 1)),
    "weighted": Value("int", "share(pool.purse, among: pool, weight: weight + 1)",
                      among(share_ints, lambda c: c.pool, lambda p: p.purse, lambda c: c.weight + 1)),
    "huge": Value("int", "share(pool.hoard, among: pool, weight: heavy)",
                  among(share_ints, lambda c: c.pool, lambda p: p.hoard, lambda c: c.heavy)),
    "huge_by_small": Value("int", "share(roaming.hoard, among: roaming, weight: weight + 1)",
                           among(share_ints, lambda c: c.roaming, lambda p: p.hoard, lambda c: c.weight + 1)),
    "by_reals": Value("int", "share(loose.purse, among: loose, weight: fine)",
                      among(share_ints, lambda c: c.loose, lambda p: p.purse, lambda c: c.fine)),
    "huge_by_reals": Value("int", "share(pool.hoard, among: pool, weight: (weight + 1) / 4)",
                           among(share_ints, lambda c: c.pool, lambda p: p.hoard, lambda c: c.weight + 1)),
    "hosted": Value("int", "share(host?.purse ?? 5, among: host, weight: rank + 3)",
                    among(share_ints, lambda c: c.host, lambda p: p.purse, lambda c: c.rank + 3)),
    "chosen": Value("int", "if weight > 0 then share(pool.purse, among: pool, weight: weight) else 0",
                    among(share_ints, lambda c: c.pool if c.weight else None, lambda p: p.purse, lambda c: c.weight)),
    "several": Value("int", "share(roaming.goods[kind], among: (roaming, kind, rank > 0))",
                     among(share_ints, lambda c: (c.roaming, c.kind, c.rank > 0), lambda k: k[0].goods[k[1]],
                           lambda c: 1)),
    "by_enum": Value("int", "share(1000 * ord(kind), among: kind, weight: weight)",
                     among(share_ints, lambda c: c.kind, lambda kind: 1000 * kind, lambda c: c.weight)),
    "by_int": Value("int", "share(heavy % 5 + 700, among: heavy % 5 * -2305843009213693951, weight: weight)",
                    among(share_ints, lambda c: c.heavy % 5, lambda key: key + 700, lambda c: c.weight)),
    "by_text": Value("int", "share(999, among: tag, weight: weight)",
                     among(share_ints, lambda c: c.tag, lambda _: 999, lambda c: c.weight)),
    "whole_table": Value("int", f"share({MOST}, weight: heavy)",
                         among(share_ints, lambda c: 0, lambda _: MOST, lambda c: c.heavy)),
    "reals": Value("real", "share(pool.store, among: pool, weight: fine)",
                   among(share_reals, lambda c: c.pool, lambda p: p.store, lambda c: c.fine)),
    "roaming_reals": Value("real", "share(roaming.store, among: roaming, weight: weight + 1)",
                           among(share_reals, lambda c: c.roaming, lambda p: p.store, lambda c: c.weight + 1)),
    "keyed_reals": Value("real", "share(7.5, among: (tag, host), weight: fine)",
                         among(share_reals, lambda c: c.host and (c.tag, c.host), lambda _: Fraction(15, 2),
                               lambda c: c.fine)),
    "bundled": Value("int[Good]", "share(pool.goods, among: pool, weight: wants + 1)",
                     by_good(lambda g: among(share_ints, lambda c: c.pool, lambda p: p.goods[g],
                                             lambda c: c.wants[g] + 1))),
    "pro_rata": Value("int", "ration(pool.purse, among: pool, want: weight)",
                      among(ration_ints, lambda c: c.pool, lambda p: p.purse, lambda c: c.weight)),
    "ranked": Value("int", "ration(roaming.purse, among: roaming, want: weight, priority: rank)",
                    among(ration_ints, lambda c: c.roaming, lambda p: p.purse, lambda c: c.weight, lambda c: c.rank)),
    "queued": Value("int", "ration(loose.purse, among: loose, want: weight, priority: -fine)",
                    among(ration_ints, lambda c: c.loose, lambda p: p.purse, lambda c: c.weight, lambda c: -c.fine)),
    "huge_wants": Value("int", "ration(pool.hoard, among: pool, want: heavy, priority: rank)",
                        among(ration_ints, lambda c: c.pool, lambda p: p.hoard, lambda c: c.heavy, lambda c: c.rank)),
    "huge_ranks": Value("int", "ration(20_000, want: weight, priority: heavy)",
                        among(ration_ints, lambda c: 0, lambda _: 20_000, lambda c: c.weight, lambda c: c.heavy)),
    # A priority of -0 equals one of 0.
    "signed_zeros": Value("int", "if host != none then ration(host.purse, host, weight, rank * 0.5 * (id % 2)) else 0",
                          among(ration_ints, lambda c: c.host, lambda p: p.purse, lambda c: c.weight,
                                lambda c: c.rank * (c.id % 2))),
    "real_pro_rata": Value("real", "ration(pool.store, among: pool, want: fine)",
                           among(ration_reals, lambda c: c.pool, lambda p: p.store, lambda c: c.fine)),
    "real_ranked": Value("real", "ration(pool.store, among: pool, want: weight / 64, priority: rank)",
                         among(ration_reals, lambda c: c.pool, lambda p: p.store, lambda c: Fraction(c.weight, 64),
                               lambda c: c.rank)),
    "bundled_wants": Value("int[Good]", "ration(loose.goods, among: loose, want: wants, priority: wants % 3)",
                           by_good(lambda g: among(ration_ints, lambda c: c.loose, lambda p: p.goods[g],
                                                   lambda c: c.wants[g], lambda c: c.wants[g] % 3))),
    "gift": Value("int", "if host != none then sum(g.part for g in host.gifts if g.to == self) else 0",
                  among(share_ints, lambda c: c.host, lambda p: p.purse, lambda c: c.weight + 1)),
    "place": Value("int", "fold n = 0 for c in leaders: if c == self then 5 else max(n - 1, 0)", place_among_leaders),
    "above": Value("bool", "weight > (pool.median ?? 0)", above_median),
}
