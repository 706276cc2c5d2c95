#!/usr/bin/env python3
"""Times a day of examples/grand against a day of the world's hand-written twin, on one thread, in the JIT and built."""
import tempfile
from pathlib import Path

from race import BENCH, Racer, at_most, back_ends, benchmark_parser, ticking

GRAND = BENCH.parents[1] / "examples/grand/grand.oik"


def main() -> None:
    args = benchmark_parser(__doc__, ticks=400).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = [Racer(way, ticking(program, 1)) for way, program in back_ends(args.oikos, GRAND, Path(folder)).items()]
        yardstick = Racer("world_baseline", [str(Path(args.oikos).parent / "tests/world_baseline")])
        for _ in range(args.rounds):
            for racer in [*ours, yardstick]:
                racer.run_round(args.ticks)
    day = yardstick.report()
    for racer in ours:
        at_most(racer.name, racer.report() / day, 0.5, "of the twin's day")


if __name__ == "__main__":
    main()
