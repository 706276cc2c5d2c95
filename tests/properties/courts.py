"""Random worlds for std.people, each a set of facts that can be changed one at a time."""
import random
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

PEOPLE = range(6)
TOPICS = ("stats", "demesne", "family_relations", "secret_relations", "opinions", "traits")
BONDS = ("parent", "child", "sibling", "spouse", "friend", "rival", "lover")
CONVERSE = {"parent": "child", "child": "parent"}
# A person has at most one trait of each temper.
TEMPERS = {"courage": ("brave", "coward"), "heart": ("kind", "cruel"), "health": ("wounded",)}

Value = str | int | tuple[str, int | None] | None
Table = list[dict[str, object]]


class Fact(NamedTuple):
    """`kind` is a column of `Person`, or "temper", "relation", "intel", or the "order" of a table's rows."""

    kind: str
    who: int = 0
    other: int = 0
    detail: str = ""


def possible_values() -> dict[Fact, list[Value]]:
    """A value that is repeated is more likely."""
    values: dict[Fact, list[Value]] = {}
    columns: dict[str, list[Value]] = {
        "name.first": ["Maelis", "Orrec", "Sefa"], "name.cognomen": [None, "the Fox"], "name.family": [None, "Vael"],
        "sex": ["female", "male"], "gender": ["woman", "man", "nonbinary"], "born": [*range(-600, 0, 7)],
        "stats.wit": [*range(9)], "stats.might": [*range(9)], "gold": [*range(99)], "land": [*range(9)],
    }
    for who in PEOPLE:
        values |= {Fact(column, who): choices for column, choices in columns.items()}
        values[Fact("liege", who)] = [None, *range(who)]
        for temper, traits in TEMPERS.items():
            values[Fact("temper", who, detail=temper)] = [None, *product(traits, (None, 2, 9))]
    for (who, other), bond in product(combinations(PEOPLE, 2), BONDS):
        values[Fact("relation", who, other, bond)] = [*[None] * 12, "public", "family", "secret"]
    for who, other, topic in product(PEOPLE, PEOPLE, TOPICS):
        if who != other:
            values[Fact("intel", who, other, topic)] = [0, 1, 2, 3, 3] if topic == "opinions" else [0, 0, 1]
    for table in ("HeldTrait", "Relation", "Intel"):
        values[Fact("order", detail=table)] = [*range(99)]
    return values


VALUES = possible_values()


@dataclass
class Court:
    facts: dict[Fact, Value]

    def changed(self, changes: dict[Fact, Value]) -> "Court":
        return Court(self.facts | changes)

    def of_kind(self, kind: str) -> list[tuple[Fact, Value]]:
        return [(fact, value) for fact, value in self.facts.items() if fact.kind == kind and value is not None]

    def tables(self) -> dict[str, Table]:
        people: Table = [{} for _ in PEOPLE]
        for fact, value in self.facts.items():
            if fact.kind not in ("temper", "relation", "intel", "order"):
                people[fact.who][fact.kind] = value
        tables: dict[str, Table] = {"Person": people, "Trait": trait_table(), "HeldTrait": self.held_traits(),
                                    "Relation": self.relations(), "Intel": self.intel()}
        for fact, seed in self.of_kind("order"):
            random.Random(str(seed)).shuffle(tables[fact.detail])
        return {entity: rows for entity, rows in tables.items() if rows}

    def held_traits(self) -> Table:
        return [{"who": fact.who, "trait": held[0], "ticks_left": held[1]}
                for fact, held in self.of_kind("temper") if isinstance(held, tuple)]

    def relations(self) -> Table:
        return [{"origin": origin, "target": target, "bond": bond, "visibility": visibility}
                for (_, who, other, kind), visibility in self.of_kind("relation")
                for origin, target, bond in ((who, other, kind), (other, who, CONVERSE.get(kind, kind)))]

    def intel(self) -> Table:
        rows: dict[tuple[int, int], dict[str, object]] = {}
        for (_, who, other, topic), depth in self.of_kind("intel"):
            rows.setdefault((who, other), {"knower": who, "subject": other})[f"depth.{topic}"] = depth
        return [row for row in rows.values() if any(row[f"depth.{topic}"] for topic in TOPICS)]


def trait_table() -> Table:
    """Every score is large enough to move a feeling, and no trait adds up to nothing."""
    return [{"name": name, "description": f"Is {name}.", "opposite": traits[1 - side] if len(traits) == 2 else None,
             "appeal": -21 if side else 23, "if_shared": 45, "if_opposed": -47}
            for traits in TEMPERS.values() for side, name in enumerate(traits)]


def random_court(rng: random.Random) -> Court:
    return Court({fact: rng.choice(values) for fact, values in VALUES.items()})
