"""What the property tests share: their command line, and the ways to run a model."""
import argparse
import csv
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BAD_INPUT = 1
FAULT = 3

Done = subprocess.CompletedProcess[str]


class Broken(Exception):
    """The property does not hold."""


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise Broken(problem)


def require_same(what: str, got: list[str], wanted: list[str]) -> None:
    for index, (ours, theirs) in enumerate(zip([*got, "nothing"], [*wanted, "nothing"])):
        require(ours == theirs, f"{what}, line {index + 1}:\n  got    {ours}\n  wanted {theirs}")


def execute(*command: object, status: int = 0) -> Done:
    words = [str(word) for word in command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=600,
                          check=False)
    require(done.returncode == status,
            f"{' '.join(words)}\nexited with {done.returncode}, not {status}:\n{done.stderr[:4000]}")
    return done


def hash_of(done: Done) -> str:
    found = re.search(r"^hash: (\w+)$", done.stderr, re.M)
    if not found:
        raise Broken(f"{done.args} printed no hash")
    return found[1]


@dataclass
class Bench:
    """The program under test, and a folder to work in."""

    oikos: Path
    folder: Path

    def jit(self, model: Path) -> list[str]:
        return [str(self.oikos), "run", str(model), "--disable=tiers"]

    def built(self, model: Path) -> list[str]:
        program = self.folder / f"{model.stem}.sim"
        if not program.exists():
            execute(self.oikos, "build", model, "-o", program)
        return [str(program)]

    def data(self, seed: int, tables: dict[str, list[dict[str, object]]]) -> list[str]:
        """Writes each entity's rows as CSV, and gives the flags that load them."""
        flags = []
        for entity, rows in tables.items():
            path = self.folder / f"{entity.lower()}{seed}.csv"
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
            flags.append(f"--data={entity}={path}")
        return flags


def seed_range(text: str) -> range:
    first, end = map(int, text.split(":"))
    if first >= end:
        raise argparse.ArgumentTypeError("holds no seed")
    return range(first, end)


def run_seeds(description: str | None, seeds: range, check: Callable[[Bench, int], None]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("oikos", type=Path, help="the program to test")
    parser.add_argument("--seeds", type=seed_range, default=seeds, metavar="A:B",
                        help=f"from A up to, but not including, B (default {seeds.start}:{seeds.stop})")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make this folder, work in it, and leave it")
    args = parser.parse_args()

    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        if args.keep:
            args.keep.mkdir()
        bench = Bench(args.oikos.resolve(), args.keep or Path(scratch))
        for seed in args.seeds:
            try:
                check(bench, seed)
            except Broken as problem:
                print(f"seed {seed}: {problem}", flush=True)
                failed += 1
    print(f"{len(args.seeds) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)
