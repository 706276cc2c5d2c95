#!/usr/bin/env python3
"""Times whole creatures of std.ecology in the JIT, spread over a large map and crowded on a small one.

The time for a creature leaves out what the empty map takes. It should not grow with their number.
"""
import statistics

from race import BENCH, Racer, at_most, benchmark_parser, ticking

MAPS = {"spread": 512, "crowded": 12}
SIZES = (25_000, 100_000, 400_000)


def main() -> None:
    args = benchmark_parser(__doc__, ticks=10).parse_args()

    def milliseconds(side: int, size: int) -> float:
        program = [args.oikos, "run", str(BENCH / "ecology.oik"), "--set", f"side={side}", "--set", f"size={size}"]
        racer = Racer("ecology", ticking(program, threads=1))
        for _ in range(args.rounds):
            racer.run_round(args.ticks)
        return statistics.median(racer.milliseconds)

    for name, side in MAPS.items():
        empty = milliseconds(side, 0)
        print(f"{name}, on {side} by {side} chunks, which take {max(empty, 0):.0f} ms a tick when empty")
        costs = [(milliseconds(side, size) - empty) * 1000 / size for size in SIZES]
        for size, cost in zip(SIZES, costs):
            print(f"  {size:,} creatures: {cost:.2f} µs each")
        at_most("  a creature among the most", costs[-1] / costs[0], 2, "times one among the fewest")


if __name__ == "__main__":
    main()
