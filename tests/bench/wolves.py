#!/usr/bin/env python3
"""Races wolves, sheep and grass against their twin, on 100 by 100 and 1000 by 1000 cells, in the JIT and built.

The twin draws other random numbers, so the mean populations need agree only to 1%. Either program fails if a species
dies out. --ticks is for the large world, and the small one runs 100 times as many.
"""
import tempfile
from pathlib import Path

from race import BENCH, Racer, at_least, back_ends, benchmark_parser, race, ticking


def main() -> None:
    args = benchmark_parser(__doc__, ticks=250).parse_args()
    twin = str(Path(args.oikos).parent / "tests/wolves_baseline")
    with tempfile.TemporaryDirectory() as folder:
        programs = back_ends(args.oikos, BENCH / "wolves.oik", Path(folder))
        for width, ticks in (100, args.ticks * 100), (1000, args.ticks):
            ours = [Racer(f"{way}, width {width}", ticking([*program, "--set", f"width={width}"], threads=1))
                    for way, program in programs.items()]
            rival = Racer(f"wolves_baseline, width {width}", [twin, str(width)])
            for racer, ratio in zip(ours, race(ours, rival, ticks, args.rounds, tolerance=0.01)):
                at_least(racer.name, ratio, 1, "times as fast as the twin")


if __name__ == "__main__":
    main()
