"""Checks that random models give the same results however they are compiled, and the results that Python gives."""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from pathlib import Path
from random import Random

from compare import REFERENCE, Failure, Judge, Setup, run_flags
from generate import generate
from shrink import shrink
from tree import Model

OPTIMISATIONS_HEADER = Path(__file__).parents[2] / "compiler/graph/optimisations.h"


def setups_for(seed: int, build_every: int) -> list[Setup]:
    rng = Random(seed)
    optimisations = re.findall(r'\{"([a-z-]+)", &', OPTIMISATIONS_HEADER.read_text())
    setups = [REFERENCE, Setup(())]
    for lanes, share_off in zip((1, 2, 4, 8), rng.sample((0, 0.15, 0.3, 0.6), 4)):
        disabled = [f"--disable={name}" for name in optimisations if name == "tiers" or rng.random() < share_off]
        setups.append(Setup((f"--lanes={lanes}", *disabled), rng.choice((1, 2, 7))))
    if build_every and seed % build_every == 0:
        setups += [Setup(flags, rng.choice((1, 2, 7)), built=True) for flags in ((), ("--native",))]
    return setups


def show(seed: int, model: Model, failure: Failure, judge: Judge, shrink_seconds: float) -> None:
    def fails(candidate: Model) -> bool:
        nonlocal failure
        found = judge.judge(candidate, [failure.setup])
        if not found or found.kind != failure.kind:
            return False
        failure = found
        return True

    model = shrink(model, fails, shrink_seconds)
    print(f"seed {seed}: {failure.kind}\n{failure.detail}")
    print(f"# oikos {failure.setup}", *run_flags(model))
    print(model, flush=True)


def seed_range(text: str) -> range:
    first, last = map(int, text.split(":"))
    return range(first, last + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oikos", type=Path)
    parser.add_argument("--seeds", type=seed_range, default="1:8", metavar="FIRST:LAST")
    parser.add_argument("--build-every", type=int, default=0, metavar="N", help="also build every Nth seed's simulator")
    parser.add_argument("--shrink", type=float, default=20, metavar="SECONDS", help="time to shrink each failure")
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        judge = Judge(options.oikos.resolve(), Path(folder))
        for seed in options.seeds:
            model = generate(seed)
            if failure := judge.judge(model, setups_for(seed, options.build_every)):
                failures += 1
                show(seed, model, failure, judge, options.shrink)
    print(f"{failures} of {len(options.seeds)} models failed. "
          f"Python checked {judge.cells_checked} cells, and left {judge.cells_open} open.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
