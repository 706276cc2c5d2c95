#!/usr/bin/env python3
"""Races simulators that run on any CPU against those built with --native, and those against the JIT."""
import tempfile
from pathlib import Path

from race import BENCH, WORLD, Racer, at_least, at_most, back_ends, benchmark_parser, race, ticking, timed

TICKS = {WORLD: 150, BENCH / "territories.oik": 400, BENCH / "bazaar.oik": 150, BENCH / "epidemic.oik": 30_000_000}


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    for model, ticks in TICKS.items():
        with tempfile.TemporaryDirectory() as folder:
            portable = f"{folder}/portable"
            at_most(f"{model.name}, building", timed([args.oikos, "build", str(model), "-o", portable])[0], 5, "s")
            programs = {"portable": [portable], **back_ends(args.oikos, model, Path(folder))}
            any_cpu, jit, native = (Racer(f"{model.name}, {way}", ticking(run, 1)) for way, run in programs.items())
            any_cpu_ratio, jit_ratio = race([any_cpu, jit], native, ticks, args.rounds)
        at_least(any_cpu.name, any_cpu_ratio, 0.9, "times as fast as --native")
        at_least(native.name, 1 / jit_ratio, 0.95, "times as fast as the JIT")


if __name__ == "__main__":
    main()
