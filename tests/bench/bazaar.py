#!/usr/bin/env python3
"""Races 200,000 players who trade by exchanges against their twin, in the JIT and built."""
from race import BENCH, benchmark_parser, race_back_ends

if __name__ == "__main__":
    race_back_ends(benchmark_parser(__doc__, ticks=500).parse_args(), BENCH / "bazaar.oik", "bazaar_baseline", {1: 1})
