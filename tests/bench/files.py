#!/usr/bin/env python3
"""Times whole processes that write a report of a million rows, or read a CSV file of as many."""
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random

from race import WORLD, at_most, back_ends, benchmark_parser

ROWS = 1_000_000
TOWNS = 30_000

SERIES = """
state prey = 10
state hunters = 5
prey + 0.01 * prey * (1 - prey / 100 - hunters / 10) + random() / 100 ~> prey
hunters + 0.01 * hunters * (prey / 20 - 1) ~> hunters
out hares = prey
out foxes = hunters
out ratio = prey / hunters
out animals = round(prey + hunters)
"""

PEOPLE = """
enum Trade { farmer, miner, smith, clerk }
entity Town from "towns.csv" {
  key name: text
  many folk: Person.town
  let wealth = sum(folk.money)
}
entity Person from "people.csv" {
  key name: text
  link town: Town
  link friend: Person
  const trade: Trade
  const age: int
  state money: real
}
out wealth = sum(Town.wealth)
"""


def write_people(folder: Path) -> None:
    draw = Random(0)
    (folder / "towns.csv").write_text("name\n" + "".join(f"Town {town}\n" for town in range(TOWNS)))
    (folder / "people.csv").write_text("name,town,friend,trade,age,money\n" + "".join(
        f"Person {row},Town {draw.randrange(TOWNS)},Person {draw.randrange(ROWS)},"
        f"{draw.choice(['farmer', 'miner', 'smith', 'clerk'])},{draw.randrange(90)},{draw.uniform(0, 5000):.2f}\n"
        for row in range(ROWS)))


def seconds_for(command: list[str]) -> float:
    """Its output goes through a pipe to another process."""
    start = time.perf_counter()
    with subprocess.Popen(["wc", "-c"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as reader:
        subprocess.run(command, stdout=reader.stdin, check=True)
    return time.perf_counter() - start


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        series, people = folder / "series.oik", folder / "people.oik"
        series.write_text(SERIES)
        people.write_text(PEOPLE)
        write_people(folder)
        sinks: dict[str, list[str]] = {"to a pipe": [], "to a file": ["--out", str(folder / "report.csv")]}
        watch = ["--ticks=1", f"--set=pop_count={ROWS}", "--watch=Pop[*].money"]
        cases = {
            series: {f"a million ticks {sink}": [f"--ticks={ROWS}", *flags] for sink, flags in sinks.items()},
            WORLD: {f"a million columns {sink}": [*watch, *flags] for sink, flags in sinks.items()},
            people: {"a million rows from CSV": ["--ticks=1"]},
        }
        for model, runs in cases.items():
            for way, program in back_ends(args.oikos, model, folder).items():
                for what, flags in runs.items():
                    spent = statistics.median(seconds_for([*program, *flags]) for _ in range(args.rounds))
                    at_most(f"{what}, {way}", spent, 1, "s")


if __name__ == "__main__":
    main()
