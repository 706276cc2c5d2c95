#!/usr/bin/env python3
"""Races examples/world against its twin, in the JIT and built, on one thread and on two."""
from race import WORLD, benchmark_parser, race_back_ends

if __name__ == "__main__":
    race_back_ends(benchmark_parser(__doc__, ticks=150).parse_args(), WORLD, "world_baseline", {1: 2.8, 2: 4.5})
