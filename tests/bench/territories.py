#!/usr/bin/env python3
"""Races 30,000 territories that are heavy in `^`, `exp` and `log` against their twin on the C library."""
from race import BENCH, benchmark_parser, race_back_ends

if __name__ == "__main__":
    arguments = benchmark_parser(__doc__, ticks=250).parse_args()
    race_back_ends(arguments, BENCH / "territories.oik", "territories_baseline", {1: 3})
