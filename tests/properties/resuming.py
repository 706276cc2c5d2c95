#!/usr/bin/env python3
"""A world that is saved and loaded at any tick goes on as one that is not, in both back ends and on any threads."""
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

from harness import HERE, Bench, execute, hash_of, require, require_same, run_seeds

MODEL = HERE / "pasture.oik"
TICKS = 10
THREADS = (1, 2, 7)
FLOCKS = (20_000, 300, 4096)  # Enough to share among threads; few; and about one block of a sum.


class History(NamedTuple):
    report: list[str]
    events: list[str]
    hash: str


def check(bench: Bench, seed: int) -> None:
    draw = Random(seed)
    start = ["--seed", seed, "--set", f"flock={FLOCKS[seed % len(FLOCKS)]}",
             "--set", f"fertility={draw.uniform(0.02, 0.1)}"]
    jit, built = bench.jit(MODEL), bench.built(MODEL)
    events = bench.folder / "events.jsonl"

    def play(program: list[str], threads: int, ticks: int, *flags: object) -> History:
        events.unlink(missing_ok=True)
        done = execute(*program, "--threads", threads, "--ticks", ticks, "--scenario", "seasons", "--hash",
                       "--events", events, *flags)
        return History(done.stdout.splitlines()[1:], events.read_text(encoding="utf-8").splitlines(), hash_of(done))

    whole = play(jit, 1, TICKS, *start)
    require(bool(whole.events), "no lamb is born")

    def resume(program: list[str], threads: int, before: History, save: Path) -> None:
        after = play(program, threads, TICKS - len(before.report), "--load", save)
        way = f"{save.name}, loaded at tick {len(before.report)} by {Path(program[0]).name} on {threads} threads"
        require_same(f"{way}: report", before.report + after.report, whole.report)
        require_same(f"{way}: events", before.events + after.events, whole.events)
        require(after.hash == whole.hash, f"{way}: the hash differs")

    # Every tick, in the back end that starts faster.
    save = bench.folder / "built.save"
    for tick in range(TICKS + 1):
        resume(built, draw.choice(THREADS), play(built, draw.choice(THREADS), tick, *start, "--save", save), save)

    # One tick, from each back end to each.
    tick = draw.randrange(1, TICKS)
    savers = {bench.folder / "jit.save": jit, save: built}
    befores = {path: play(program, draw.choice(THREADS), tick, *start, "--save", path)
               for path, program in savers.items()}
    for index, (program, path) in enumerate(product([jit, built], savers)):
        resume(program, THREADS[(seed + index) % len(THREADS)], befores[path], path)
    require(len({path.read_bytes() for path in savers}) == 1, f"the back ends save different bytes at tick {tick}")

    # Saved and loaded at every tick in turn.
    play(built, 1, 0, *start, "--save", save)
    hashes = [play(built, draw.choice(THREADS), 1, "--load", save, "--save", save).hash for _ in range(TICKS)]
    require(hashes[-1] == whole.hash, "a chain of saves ends on another hash")


if __name__ == "__main__":
    run_seeds(__doc__, range(2), check)
