#!/usr/bin/env python3
"""Times `oikos build` on models of several shapes and sizes, and runs each simulator on a stack of 256 KiB."""
import tempfile
from pathlib import Path

from race import at_most, benchmark_parser, positive, timed
from shapes import SHAPES, write_model

ON_SMALL_STACK = ["sh", "-c", 'ulimit -s 256 && exec "$@"', "sh"]


def seconds_to_build(oikos: str, model: Path) -> float:
    simulator = str(model.with_suffix(""))
    seconds, _ = timed([oikos, "build", str(model), "-o", simulator])
    if timed([*ON_SMALL_STACK, simulator, "--ticks", "3"])[1] != timed([oikos, "run", str(model), "--ticks", "3"])[1]:
        raise SystemExit(f"the simulator of {model.name} disagrees with the JIT")
    return seconds


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.set_defaults(rounds=1)
    parser.add_argument("--shape", choices=SHAPES, action="append", help="only this one; repeatable")
    parser.add_argument("--equations", type=positive, default=5_000, help="in the largest model (default 5000)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for shape in args.shape or SHAPES:
            models = [write_model(Path(folder), shape, count) for count in (200, args.equations // 5, args.equations)]
            small, fifth, whole = (min(seconds_to_build(args.oikos, m) for _ in range(args.rounds)) for m in models)
            at_most(f"{shape}, 200 equations", small, 5, "s")
            at_most(f"{shape}, {args.equations:,} in {whole:.1f} s", whole / fifth, 6, "times as long as a fifth")


if __name__ == "__main__":
    main()
