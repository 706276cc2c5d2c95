#!/usr/bin/env python3
"""Races a small model over millions of ticks against its twin. Level is within the noise of the machine."""
from race import BENCH, benchmark_parser, race_back_ends

if __name__ == "__main__":
    arguments = benchmark_parser(__doc__, ticks=10_000_000).parse_args()
    race_back_ends(arguments, BENCH / "epidemic.oik", "epidemic_baseline", {1: 0.95})
