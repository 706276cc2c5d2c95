#!/usr/bin/env python3
"""No report of `std.people` changes with a fact that is hidden from its viewer, and every other fact shows."""
import json
import random
from collections import defaultdict
from itertools import product

from courts import PEOPLE, VALUES, Court, Fact, Value, random_court
from harness import HERE, Bench, execute, require, require_same, run_seeds

MODEL = HERE / "secrets.oik"
SCRAMBLES = 4
JIT_EVERY = 4
TOPIC_OF = {"stats.wit": "stats", "stats.might": "stats", "gold": "demesne", "land": "demesne", "temper": "traits"}
SHOWN_AT = {"feeling": (1, 2, 3), "reasons": (2, 3), "score": (3,)}

Change = dict[Fact, Value]


class Viewer:
    """What one person may see, stated without regard to how reports are made."""

    def __init__(self, court: Court, who: int) -> None:
        self.court = court
        self.who = who

    def depth(self, subject: int, topic: str) -> Value:
        return 3 if subject == self.who else self.court.facts[Fact("intel", self.who, subject, topic)]

    def sees(self, fact: Fact, value: Value) -> bool:
        """Whether the viewer would know it, if the fact had this value."""
        if fact.kind == "relation":
            ends = fact.who, fact.other
            return value == "public" or value is not None and any(self.depth(end, f"{value}_relations") for end in ends)
        if fact.kind in TOPIC_OF:
            return bool(self.depth(fact.who, TOPIC_OF[fact.kind]))
        if fact.kind == "intel":
            return fact.who == self.who
        return fact.kind != "order"

    def changes(self, hidden: bool) -> dict[Fact, list[Value]]:
        """The other values of each fact which the viewer cannot, or can, tell from the true one."""
        found = {fact: [value for value in VALUES[fact]
                        if value != true and hidden != (self.sees(fact, true) or self.sees(fact, value))]
                 for fact, true in self.court.facts.items()}
        return {fact: values for fact, values in found.items() if values}

    def questions(self) -> list[str]:
        return [*(f"report({self.who}, {subject})" for subject in PEOPLE),
                *(f"opinion_report({self.who}, {holder}, {other})" for holder, other in product(PEOPLE, PEOPLE))]


def one_of_each_kind(rng: random.Random, changes: dict[Fact, list[Value]]) -> list[tuple[Fact, Value]]:
    by_kind = defaultdict(list)
    for fact in changes:
        by_kind[fact.kind].append(fact)
    chosen = [rng.choice(facts) for facts in by_kind.values()]
    return [(fact, rng.choice(changes[fact])) for fact in chosen]


def check_depths(viewer: Viewer, answers: list[str]) -> None:
    """An opinion shows its feeling, reasons and numbers each from its own depth of intel."""
    asked = [*((subject, viewer.who) for subject in PEOPLE), *product(PEOPLE, PEOPLE)]
    for (holder, other), question, answer in zip(asked, viewer.questions(), answers, strict=True):
        depth = viewer.depth(holder, "opinions")
        for key, depths in SHOWN_AT.items():
            shown = f'"{key}"' in answer
            require(shown == (depth in depths) or holder == other, f"{question} at depth {depth}, {key}: {answer}")
        require(abs(json.loads(answer).get("opinion", {}).get("score", 0)) <= 100, f"{question}: {answer}")


def check(bench: Bench, seed: int) -> None:
    rng = random.Random(seed)
    court = random_court(rng)
    viewer = Viewer(court, rng.choice(PEOPLE))

    def ask(program: list[str], change: Change) -> list[str]:
        flags = [*bench.data(seed, court.changed(change).tables()), "--ticks=1", "--threads=1"]
        return execute(*program, *flags, *(f"--view={question}" for question in viewer.questions())).stdout.splitlines()

    built = bench.built(MODEL)
    answers = ask(built, {})
    check_depths(viewer, answers)
    if seed % JIT_EVERY == 0:
        require_same("the JIT", ask(bench.jit(MODEL), {}), answers)

    hidden = viewer.changes(hidden=True)
    for fact, value in one_of_each_kind(rng, hidden):
        require_same(f"viewer {viewer.who}, hidden {fact} = {value}", ask(built, {fact: value}), answers)
    for _ in range(SCRAMBLES):
        scramble = {fact: rng.choice(values) for fact, values in hidden.items()}
        require_same(f"viewer {viewer.who}, every hidden fact changed", ask(built, scramble), answers)

    # The viewer's own intel is no secret, but may have nothing to reveal.
    visible = {fact: values for fact, values in viewer.changes(hidden=False).items() if fact.kind != "intel"}
    for fact, value in one_of_each_kind(rng, visible):
        require(ask(built, {fact: value})[fact.who] != answers[fact.who],
                f"report({viewer.who}, {fact.who}) does not show {fact} = {value}")


if __name__ == "__main__":
    run_seeds(__doc__, range(12), check)
