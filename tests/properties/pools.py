"""The tables of dividing.py: their source, their random rows, and how they change."""
from dataclasses import dataclass, field, replace
from fractions import Fraction
from random import Random

GOODS = ("grain", "coal", "iron")
SLOTS = 37
MOST = 2**63 - 1
PRIME = 1_000_000_007
TAGS = ("oak", "ash", "Côte d'Or", "yew, old")
SIZES = (0, 0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 70)

PREAMBLE = f"""enum Good {{ {", ".join(GOODS)} }}
enum Slot {{ {", ".join(f"s{slot}" for slot in range(SLOTS))} }}
fn digest(xs) = fold h = 0 for x in xs: (h * 31 + x % {PRIME} + 1) % {PRIME}
fn blend(xs) = fold h = 0.0 for x in xs: h * 0.999 + x
exchange breed(c: Claim) {{
  spawn Claim(pool: c.pool, host: c.host, loose: c.pool, roaming: c.loose, kind: c.kind, tag: c.tag, weight: c.weight,
              heavy: c.heavy, fine: c.fine, rank: c.rank, wants: c.wants, fate: 0)
}}
exchange bury(c: Claim) {{ remove c }}
"""
FIELDS = {
    "Pool": """const purse: int; const hoard: int; const store: real; const goods: int[Good]; const level: real
  many claims: Claim.pool; many guests: Claim.host; many rovers: Claim.roaming""",
    "Claim": """link pool: Pool; link host: Pool?; link loose: Pool; link roaming: Pool
  const kind: Good; const tag: text; const weight: int; const heavy: int; const fine: real; const rank: int
  const wants: int[Good]; const fate: int
  Pool[(roaming.id + weight) % pools] ?? roaming ~> roaming""",
}
CHANGES = """when fate == tick + 1 attempt breed(self)
  else when fate == -tick - 1 attempt bury(self)"""


@dataclass(eq=False)
class Pool:
    id: int
    purse: int
    hoard: int
    store: Fraction
    goods: list[int]
    level: Fraction


@dataclass(eq=False)
class Claim:
    id: int
    pool: Pool
    host: Pool | None
    loose: Pool
    roaming: Pool
    kind: int
    tag: str
    weight: int
    heavy: int
    fine: Fraction
    rank: int
    wants: list[int]
    fate: int


@dataclass
class World:
    pools: list[Pool]
    claims: list[Claim]
    born: int
    #: The other ends of the links, which `regroup` brings up to date.
    members: dict[tuple[str, Pool], list[Claim]] = field(default_factory=dict)

    def regroup(self) -> None:
        self.members = {(many, pool): [] for many in ("claims", "guests", "rovers") for pool in self.pools}
        for claim in self.claims:
            for many, pool in (("claims", claim.pool), ("guests", claim.host), ("rovers", claim.roaming)):
                if pool:
                    self.members[many, pool].append(claim)

    def latch(self) -> None:
        for claim in self.claims:
            claim.roaming = self.pools[(claim.roaming.id + claim.weight) % len(self.pools)]
        self.regroup()

    def act(self, tick: int) -> None:
        for parent in [claim for claim in self.claims if claim.fate == tick + 1]:
            self.claims.append(replace(parent, id=self.born, loose=parent.pool, roaming=parent.loose, fate=0))
            self.born += 1
        self.claims = [claim for claim in self.claims if claim.fate != -tick - 1]
        self.regroup()

    def tables(self) -> dict[str, list[dict[str, object]]]:
        def cells(row: Pool | Claim) -> dict[str, object]:
            found: dict[str, object] = {}
            for name, value in vars(row).items():
                if isinstance(value, list):
                    found |= {f"{name}.{good}": each for good, each in zip(GOODS, value)}
                elif isinstance(value, Pool):
                    found[name] = value.id
                elif name != "id":
                    found[name] = GOODS[value] if name == "kind" else float(value) if type(value) is Fraction else value
            return found

        return {"Pool": [cells(pool) for pool in self.pools], "Claim": [cells(claim) for claim in self.claims]}


def random_world(seed: int, ticks: int, crowd: int) -> World:
    """One pool has `crowd` claims. With an even seed, the claims of a pool start side by side."""
    draw = Random(seed)

    def small() -> int:
        return draw.randint(0, draw.choice((1, 3, 12, 1000)))

    def large() -> int:
        near_a_power = (1 << draw.randint(28, 62)) + draw.randint(-1, 1)
        return draw.choice((MOST - small(), draw.randint(1, MOST), near_a_power))

    sizes = [crowd, *(draw.choice(SIZES) for _ in range(60))]
    draw.shuffle(sizes)
    pools = [Pool(place, small() * draw.choice((1, 1 + size)), large(), Fraction(draw.uniform(0, 2 * size + 1)),
                  [small() * 3 for _ in GOODS], Fraction(draw.choice((0, 0.5, 1, draw.random()))))
             for place, size in enumerate(sizes)]
    homes = [pool for pool, size in zip(pools, sizes) for _ in range(size)]
    if seed % 2:
        draw.shuffle(homes)
    claims = [Claim(place, pool, draw.choice([None, draw.choice(pools[:45])]), draw.choice(pools), pool,
                    draw.randrange(len(GOODS)), draw.choice(TAGS), small(), large(), Fraction(draw.uniform(0.01, 4)),
                    draw.randint(-2, 2), [small() for _ in GOODS], draw.choice((0, 0, draw.randint(-ticks, ticks))))
              for place, pool in enumerate(homes)]
    world = World(pools, claims, len(claims))
    world.regroup()
    return world
