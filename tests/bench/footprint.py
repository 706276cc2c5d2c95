#!/usr/bin/env python3
"""Measures a built examples/world: its memory, its start, and how both and a tick grow at ten times the rows."""
import statistics
import tempfile
from pathlib import Path

from race import WORLD, Racer, at_most, benchmark_parser, build_simulator, peak_memory, ticking, timed

ROWS = 2_000_000


def main() -> None:
    args = benchmark_parser(__doc__, ticks=20).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = build_simulator(args.oikos, WORLD, Path(folder))
        small, large = (Racer(f"{rows:,} rows", ticking([*program, "--set", f"pop_count={rows}"], threads=1))
                        for rows in (ROWS, 10 * ROWS))
        memory = [peak_memory([*racer.command, "3"]) for racer in (small, large)]
        first, whole = ([statistics.median(timed([*racer.command, ticks])[0] for _ in range(args.rounds))
                         for racer in (small, large)] for ticks in ("1", "100"))
        for _ in range(args.rounds):
            small.run_round(10 * args.ticks)
            large.run_round(args.ticks)
    at_most("ten times the rows, a tick", large.report() / small.report(), 12, "times as long")
    print(f"ten times the rows, the first tick: {first[1] / first[0]:.2f} times as long")
    at_most("ten times the rows, a whole run of 100 ticks", whole[1] / whole[0], 12, "times as long")
    at_most("ten times the rows, memory", memory[1] / memory[0], 10, "times as much")
    at_most("memory at peak", memory[0], 150, "MB")
    at_most("the first tick, whole process", first[0], 0.5, "s")


if __name__ == "__main__":
    main()
