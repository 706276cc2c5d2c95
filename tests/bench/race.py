#!/usr/bin/env python3
"""Races any model against its hand-written twin, and holds what the benchmarks share.

A tick's time is the difference between a long run and a short one, so start-up and compiling cancel. The two programs
take turns, and the median of the rounds counts. Both must print the same last row, to 1e-9.
"""
import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

BENCH = Path(__file__).resolve().parent
WORLD = BENCH.parents[1] / "examples/world/world.oik"


def timed(command: list[str]) -> tuple[float, str]:
    """The seconds that it takes, and its output."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    spent = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return spent, done.stdout


def peak_memory(command: list[str]) -> float:
    """In MB."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return int(usage.ru_maxrss) * 1024 / 1e6


def build_simulator(oikos: str, model: Path, folder: Path) -> list[str]:
    program = str(folder / model.stem)
    subprocess.run([oikos, "build", model, "--native", "-o", program], check=True)
    return [program]


def back_ends(oikos: str, model: Path, folder: Path) -> dict[str, list[str]]:
    return {"JIT": [oikos, "run", str(model)], "built": build_simulator(oikos, model, folder)}


def ticking(program: list[str], threads: int) -> list[str]:
    """The command for a Racer."""
    return [*program, "--threads", str(threads), "--last", "--ticks"]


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
        print(f"{self.name}: {median:.3g} ms a tick ({min(self.milliseconds):.3g} to {max(self.milliseconds):.3g})")
        return median


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def benchmark_parser(description: str | None, ticks: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("oikos", help="the compiler")
    parser.add_argument("--rounds", type=positive, default=3, help="default 3")
    if ticks:
        parser.add_argument("--ticks", type=positive, default=ticks, help=f"timed in each round (default {ticks})")
    return parser


def at_least(what: str, figure: float, target: float, unit: str) -> None:
    print(f"{what}: {figure:.2f} {unit} (target: at least {target:g}){' MISSED' * (figure < target)}", flush=True)


def at_most(what: str, figure: float, target: float, unit: str) -> None:
    print(f"{what}: {figure:.2f} {unit} (target: at most {target:g}){' MISSED' * (figure > target)}", flush=True)


def race(ours: list[Racer], twin: Racer, ticks: int, rounds: int, tolerance: float = 1e-9) -> list[float]:
    """How many times as fast as the twin each is."""
    for _ in range(rounds):
        for racer in [*ours, twin]:
            racer.run_round(ticks)
    for racer in ours:
        close = all(math.isclose(a, b, rel_tol=tolerance) for a, b in zip(racer.last_row, twin.last_row))
        if len(racer.last_row) != len(twin.last_row) or not close:
            sys.exit(f"the results differ: {racer.last_row} against {twin.last_row}")
    twin_time = twin.report()
    return [twin_time / racer.report() for racer in ours]


def race_back_ends(args: argparse.Namespace, model: Path, twin: str, targets: dict[int, float]) -> None:
    """`twin` is a program among the compiler's tests, and `targets` has a ratio for each number of threads."""
    with tempfile.TemporaryDirectory() as folder:
        entries = [(Racer(f"{way}, --threads {threads}", ticking(program, threads)), target)
                   for way, program in back_ends(args.oikos, model, Path(folder)).items()
                   for threads, target in targets.items()]
        rival = Racer(twin, [str(Path(args.oikos).parent / "tests" / twin)])
        ratios = race([racer for racer, _ in entries], rival, args.ticks, args.rounds)
    for (racer, target), ratio in zip(entries, ratios):
        at_least(racer.name, ratio, target, "times as fast as the twin")


def parse_arguments() -> argparse.Namespace:
    parser = benchmark_parser(__doc__, ticks=250)
    parser.add_argument("model")
    parser.add_argument("twin", help="a program that takes the number of ticks and prints the last row")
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
        ours, twin = Racer("oikos", ticking(program, args.threads)), Racer(Path(args.twin).name, [args.twin])
        [ratio] = race([ours], twin, args.ticks, args.rounds)
    print(f"oikos is {ratio:.2f} times as fast")
    if ratio < args.need:
        sys.exit(f"that is less than {args.need:g}")


if __name__ == "__main__":
    main()
