#!/usr/bin/env python3
"""Races a model against its hand-written twin.

A tick's time is the difference between a long run and a short one, so start-up and compiling cancel. The two programs
take turns, and the median of the rounds counts. Both must print the same last row, to 1e-9.
"""
import argparse
import math
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path


def timed(command: list[str]) -> tuple[float, str]:
    """The seconds that it takes, and its output."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    spent = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return spent, done.stdout


def build_simulator(oikos: str, model: Path, folder: Path) -> list[str]:
    program = str(folder / model.stem)
    subprocess.run([oikos, "build", model, "--native", "-o", program], check=True)
    return [program]


@dataclass
class Racer:
    name: str
    command: list[str]  # Takes the number of ticks as one more argument.
    milliseconds: list[float] = field(default_factory=list)
    last_row: list[float] = field(default_factory=list)

    def seconds_for(self, ticks: int) -> float:
        spent, output = timed([*self.command, str(ticks)])
        self.last_row = [float(cell) for cell in output.splitlines()[-1].split(",")]
        return spent

    def run_round(self, ticks: int) -> None:
        few = max(1, ticks // 5)
        start_up = self.seconds_for(few)
        self.milliseconds.append((self.seconds_for(few + ticks) - start_up) * 1000 / ticks)

    def report(self) -> float:
        median = statistics.median(self.milliseconds)
        print(f"{self.name}: {median:.2f} ms a tick ({min(self.milliseconds):.2f} to {max(self.milliseconds):.2f})")
        return median


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oikos", help="the compiler")
    parser.add_argument("model")
    parser.add_argument("twin", help="a program that takes the number of ticks and prints the last row")
    parser.add_argument("--ticks", type=positive, default=250, help="ticks timed in each round (default 250)")
    parser.add_argument("--rounds", type=positive, default=3, help="default 3")
    parser.add_argument("--threads", type=positive, default=1, help="for Oikos; the twin has one (default 1)")
    parser.add_argument("--built", action="store_true", help="race a simulator built with --native, not the JIT")
    parser.add_argument("--need", type=float, default=0, help="fail unless Oikos is this many times as fast")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        program = [args.oikos, "run", args.model]
        if args.built:
            program = build_simulator(args.oikos, Path(args.model), Path(folder))
        ours = Racer("oikos", [*program, "--threads", str(args.threads), "--last", "--ticks"])
        twin = Racer(Path(args.twin).name, [args.twin])
        for _ in range(args.rounds):
            ours.run_round(args.ticks)
            twin.run_round(args.ticks)

    pairs = zip(ours.last_row, twin.last_row)
    if len(ours.last_row) != len(twin.last_row) or not all(math.isclose(a, b, rel_tol=1e-9) for a, b in pairs):
        sys.exit(f"the results differ: {ours.last_row} against {twin.last_row}")
    ratio = twin.report() / ours.report()
    print(f"oikos is {ratio:.2f} times as fast")
    if ratio < args.need:
        sys.exit(f"that is less than {args.need:g}")


if __name__ == "__main__":
    main()
