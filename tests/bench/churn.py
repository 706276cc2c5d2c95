#!/usr/bin/env python3
"""Measures what births, deaths and new links cost in time and memory, and the times to save and load a large world.

Saving and loading are timed in a built simulator, where no compiling hides them.
"""
import statistics
import tempfile
from pathlib import Path

from race import BENCH, WORLD, Racer, benchmark_parser, build_simulator, peak_memory, positive, timed

CHURN = BENCH / "churn.oik"


def compare_ticks(program: list[str], ticks: int, rounds: int) -> None:
    quiet = Racer("quiet", [*program, "--set", "churn=0", "--ticks"])
    churning = Racer("1% born, 1% removed and 1% relinked", [*program, "--set", "churn=0.01", "--ticks"])
    for _ in range(rounds):
        quiet.run_round(ticks)
        churning.run_round(ticks)
    print(f"a churning tick costs {churning.report() / quiet.report():.2f} times a quiet one")


def time_saves(program: list[str], folder: Path, rounds: int) -> None:
    save = folder / "world.save"
    timed([*program, "--ticks", "10", "--save", str(save)])
    load = [*program, "--ticks", "0", "--load", str(save)]
    loads, saves = [], []
    for _ in range(rounds):
        loads.append(timed(load)[0])
        saves.append(timed([*load, "--save", str(folder / "again.save")])[0] - loads[-1])
    print(f"{WORLD.name}, {save.stat().st_size / 2**20:.0f} MiB: {statistics.median(saves):.2f} s to save, "
          f"and {statistics.median(loads):.2f} s for a whole process that loads it")


def main() -> None:
    parser = benchmark_parser(__doc__, ticks=100)
    parser.add_argument("--threads", type=positive, default=1, help="default 1")
    parser.add_argument("--built", action="store_true", help="churn in a simulator built with --native, not the JIT")
    parser.add_argument("--long", action="store_true", help="also compare the memory of 1,000 and 10,000 ticks")
    args = parser.parse_args()
    flags = ["--threads", str(args.threads), "--last"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = build_simulator(args.oikos, CHURN, folder) if args.built else [args.oikos, "run", str(CHURN)]
        compare_ticks([*program, *flags], args.ticks, args.rounds)
        time_saves([*build_simulator(args.oikos, WORLD, folder), *flags], folder, args.rounds)
        for ticks in (1_000, 10_000) if args.long else ():
            print(f"{ticks:,} ticks: {peak_memory([*program, *flags, '--ticks', str(ticks)]):.0f} MB at peak")


if __name__ == "__main__":
    main()
