#!/usr/bin/env python3
"""Races the standard library's call auction against a twin that sorts each book, in the JIT and built."""
from race import BENCH, benchmark_parser, race_back_ends

if __name__ == "__main__":
    race_back_ends(benchmark_parser(__doc__, ticks=500).parse_args(), BENCH / "auction.oik", "auction_baseline", {1: 1})
