#!/usr/bin/env python3
"""Measures what births, deaths and new links cost in time and memory, and the times to save and load a large world.

Saving and loading are timed in a built simulator, where no compiling hides them.
"""
import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from race import Racer, build_simulator, positive, timed

CHURN = Path(__file__).resolve().with_name("churn.oik")
WORLD = CHURN.parents[2] / "examples/world/world.oik"


def compare_ticks(program: list[str], ticks: int, rounds: int) -> None:
    quiet = Racer("quiet", [*program, "--set", "churn=0", "--ticks"])
    churning = Racer("1% born, 1% removed and 1% relinked", [*program, "--set", "churn=0.01", "--ticks"])
    for _ in range(rounds):
        quiet.run_round(ticks)
        churning.run_round(ticks)
    print(f"a churning tick costs {churning.report() / quiet.report():.2f} times a quiet one")


def show_peak_memory(program: list[str], ticks: int) -> None:
    with subprocess.Popen([*program, "--ticks", str(ticks)], stdout=subprocess.PIPE, text=True) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"a run of {ticks} ticks failed")
        rows = int(process.communicate()[0].splitlines()[-1].split(",")[1])
    print(f"{ticks:,} ticks: {usage.ru_maxrss / 1024:.0f} MiB at peak, and {rows:,} rows at the end", flush=True)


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oikos", help="the compiler")
    parser.add_argument("--ticks", type=positive, default=250, help="ticks timed in each round (default 250)")
    parser.add_argument("--rounds", type=positive, default=3, help="default 3")
    parser.add_argument("--threads", type=positive, default=1, help="default 1")
    parser.add_argument("--built", action="store_true", help="churn in a simulator built with --native, not the JIT")
    parser.add_argument("--long", type=positive, default=10_000, metavar="N",
                        help="measure memory after N ticks and a tenth of that (default 10000)")
    args = parser.parse_args()
    flags = ["--threads", str(args.threads), "--last"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = build_simulator(args.oikos, CHURN, folder) if args.built else [args.oikos, "run", str(CHURN)]
        compare_ticks([*program, *flags], args.ticks, args.rounds)
        time_saves([*build_simulator(args.oikos, WORLD, folder), *flags], folder, args.rounds)
        for ticks in (max(1, args.long // 10), args.long):
            show_peak_memory([*program, *flags], ticks)


if __name__ == "__main__":
    main()
