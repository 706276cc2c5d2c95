#!/usr/bin/env python3
"""Compares two threads with one, on two cores that are quiet, and while other processes keep one or both busy."""
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from race import WORLD, Racer, at_most, benchmark_parser, build_simulator, ticking

# Its tick of about a tenth of a millisecond is several short steps, so handing them over counts for much.
MIDDLING = """
entity Town rows 400 {
  many folk: Person.town
  let wage = sum(folk.spent) / count(folk)
}
entity Person rows 20_000 {
  link town: Town = Town[id % 400]
  state money = 10 + id % 50
  let spent = money * (1 - exp(-money / 100))
  money - spent + town.wage * min(1, log(2 + money) / 3) + 0.01 ~> money
}
out wealth = sum(Person.money)
"""


def keep_busy(stack: ExitStack, cores: list[int]) -> None:
    for core in cores:
        process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
        stack.callback(process.kill)
        os.sched_setaffinity(process.pid, [core])


def two_against_one(name: str, program: list[str], ticks: int, rounds: int) -> float:
    one, two = (Racer(f"{name}, --threads {threads}", ticking(program, threads)) for threads in (1, 2))
    for _ in range(rounds):
        one.run_round(ticks)
        two.run_round(ticks)
    return two.report() / one.report()


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    os.sched_setaffinity(0, cores)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "middling.oik").write_text(MIDDLING)
        for model, ticks in ((WORLD, 50), (folder / "middling.oik", 3000)):
            program = build_simulator(args.oikos, model, folder)
            for busy, target in enumerate((0.62, 1.15, 1.15)):
                case = f"{model.stem}, {busy} of 2 cores busy"
                with ExitStack() as stack:
                    keep_busy(stack, cores[:busy])
                    ratio = two_against_one(case, program, ticks, args.rounds)
                at_most(f"{case}, two threads", ratio, target, "of one thread's time")


if __name__ == "__main__":
    main()
