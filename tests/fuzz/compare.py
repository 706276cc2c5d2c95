"""Runs one model in several ways, and finds where they disagree."""

from __future__ import annotations

import csv
import re
import subprocess
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, Iterator

from reference import Open, World
from tree import COMMANDS, ENUMS, Model, Type, Value

TIMEOUT_SECONDS = 120
FAULTED = 3
MOST_EVALUATIONS = 40_000  # Of one value in one row, by Python, over all ticks but the first.


@dataclass(frozen=True)
class Setup:
    flags: tuple[str, ...]
    threads: int = 1
    built: bool = False

    def __str__(self) -> str:
        return f"{'build' if self.built else 'run'} {' '.join(self.flags)} --threads {self.threads}"


REFERENCE = Setup(("--reference",))


@dataclass(frozen=True)
class Outcome:
    status: int
    report: str
    messages: str


@dataclass(frozen=True)
class Failure:
    kind: str  # Shrinking keeps this the same.
    setup: Setup
    detail: str


def call(*command: str | Path) -> Outcome:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return Outcome(-1, "", "error: timed out")
    return Outcome(done.returncode, done.stdout, done.stderr)


def run_flags(model: Model) -> Iterator[str]:
    yield from ("--keep-going", "--hash", f"--ticks={model.ticks}", f"--every={model.every}")
    yield from (f"--scenario={value.name}" for value in model.values if value.kind == "scenario")
    for value, row in model.reported() if model.watched else ():
        label = -row if model.is_keyed(value.owner) else row
        yield f"--watch={value.owner}[{label}].{value.name}" if value.owner in model.rows else f"--watch={value.name}"


def cells(model: Model, result: Any, type_: Type) -> Iterator[Any]:
    """What the report should hold: a real, the text of anything else, or Open."""
    if type_.enums:
        for key in range(ENUMS[type_.enums[0]]):
            yield from cells(model, result if result is Open else result[key], type_.element)
    elif result is None:
        yield ""
    elif result is Open or type_.leaf == "real":
        yield result
    elif type_.leaf in ENUMS:
        yield f"k{result}"
    else:
        yield str(-result if model.is_keyed(type_.leaf) else result).lower()


def ticks_to_evaluate(model: Model) -> int:
    """The evaluator knows no commands, and is slow."""
    if any(value.kind in COMMANDS for value in model.values):
        return 1
    return min(model.ticks, 1 + MOST_EVALUATIONS // (1 + sum(model.rows.get(value.owner, 1) for value in model.values)))


@dataclass
class Judge:
    oikos: Path
    folder: Path
    cells_checked: int = 0
    cells_open: int = 0

    def run(self, model: Model, setup: Setup) -> Outcome:
        source, simulator = self.folder / "model.oik", self.folder / "simulator"
        source.write_text(str(model))
        flags = [f"--threads={setup.threads}", *run_flags(model)]
        if not setup.built:
            return call(self.oikos, "run", source, *setup.flags, *flags)
        build = call(self.oikos, "build", source, "-o", simulator, *setup.flags)
        return build if build.status else call(simulator, *flags)

    def judge(self, model: Model, setups: list[Setup]) -> Failure | None:
        """REFERENCE is compared with Python, and any other setup with REFERENCE."""
        expected = self.run(model, REFERENCE)
        if failure := refusal(expected, REFERENCE):
            return failure
        for setup in setups:
            if setup == REFERENCE:
                failure = self.against_python(model, expected)
            else:
                actual = self.run(model, setup)
                failure = refusal(actual, setup) or difference(expected, actual, setup)
            if failure:
                return failure
        return None

    def against_python(self, model: Model, outcome: Outcome) -> Failure | None:
        header, *rows = list(csv.reader(outcome.report.splitlines())) or [[]]
        if len(rows) != len(range(0, model.ticks, model.every)):
            return Failure("missing ticks", REFERENCE, outcome.messages)
        world, ticks = World(model), ticks_to_evaluate(model)
        for tick in range(ticks):
            if tick:
                world.advance()
            if tick % model.every:
                continue
            row = rows[tick // model.every]
            wanted = [c for v, id_ in model.reported() for c in cells(model, world.known[v.name, id_], v.type)]
            for column, cell, want in zip(header[1:], row[1:], wanted, strict=True):
                self.cells_open += want is Open
                self.cells_checked += want is not Open
                if want is not Open and want != (float(cell) if cell and isinstance(want, float) else cell):
                    return Failure("wrong value", REFERENCE, f"tick {tick}: {column} is {cell!r}, not {want!r}")
        if ticks < model.ticks:
            return None
        lines = list(model.lines())
        for fault in re.finditer(r"model\.oik:(\d+):\d+: (error|warning).*", outcome.messages):
            place = lines[int(fault[1]) - 1]
            if isinstance(place, Value) and place.name not in world.may_fault:
                return Failure("false fault", REFERENCE, fault[0])
        return None


def refusal(outcome: Outcome, setup: Setup) -> Failure | None:
    if outcome.status in (0, FAULTED):
        return None
    cause = re.search(r"error: (.*)", outcome.messages)
    words = re.sub(r"`.*?`|\d+", "_", cause[1]) if cause else ""
    return Failure(f"exit status {outcome.status} {words}", setup, outcome.messages[:1500])


def difference(expected: Outcome, actual: Outcome, setup: Setup) -> Failure | None:
    for kind, old, new in (("report", expected.report, actual.report), ("messages", expected.messages, actual.messages),
                           ("status", str(expected.status), str(actual.status))):
        for want, got in zip_longest(old.splitlines(), new.splitlines()):
            if want != got:
                return Failure(f"different {kind}", setup, f"--reference: {want}\nthis run:    {got}")
    return None
