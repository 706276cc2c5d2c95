#!/usr/bin/env python3
"""Times a whole `oikos run --ticks 1`, on models of several shapes and sizes."""
import statistics
import tempfile
from pathlib import Path

from race import at_most, benchmark_parser, timed
from shapes import SHAPES, write_model


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--shape", choices=SHAPES, action="append", help="only this one; repeatable")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for shape in args.shape or SHAPES:
            seconds = {}
            for count in (200, 5_000, 50_000):
                command = [args.oikos, "run", str(write_model(Path(folder), shape, count)), "--ticks", "1"]
                seconds[count] = statistics.median(timed(command)[0] for _ in range(args.rounds))
            at_most(f"{shape}, 200 equations", seconds[200] * 1000, 100, "ms")
            at_most(f"{shape}, 5,000", seconds[5_000], 1, "s")
            at_most(f"{shape}, 50,000", seconds[50_000] / seconds[5_000], 13, "times as long")


if __name__ == "__main__":
    main()
