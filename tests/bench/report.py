#!/usr/bin/env python3
"""Times std.people's report, with its JSON, among 100,000 people and a million relations, in the JIT and built.

The views follow two ticks in which people die. Each is of another person, so the processor's caches are of little help.
The times are those of --profile, and the median of the rounds counts.
"""
import json
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from race import BENCH, at_most, back_ends, benchmark_parser

PEOPLE = 100_000
STRIDE = 7919  # As in report.oik.
VIEWS = 2000
TARGET = 50

# From a subject's id to a viewer's.
VIEWERS: dict[str, Callable[[int], int]] = {
    "a stranger": lambda subject: (subject + PEOPLE // 2) % PEOPLE,
    "one who knows all": lambda subject: (subject - STRIDE) % PEOPLE,
}


def survives(person: int) -> bool:
    return person % 1000 < 998


def time_views(program: list[str], viewer_of: Callable[[int], int], seed: int) -> list[float]:
    """The microseconds of the first answer, the median and the 99th percentile."""
    living = [person for person in range(PEOPLE) if survives(person) and survives(viewer_of(person))]
    subjects = random.Random(seed).sample(living, VIEWS)
    views = [f"--view=report({viewer_of(subject)}, {subject})" for subject in subjects]
    done = subprocess.run([*program, "--threads", "1", "--ticks", "2", "--profile", *views],
                          capture_output=True, text=True, check=True)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    if len(reports) != VIEWS or not all(report["relations"] for report in reports):
        raise SystemExit("a report is missing or empty")
    return [float(figure) for figure in re.findall(r"([\d.]+) us", done.stderr.split("view report:")[1])]


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for way, program in back_ends(args.oikos, BENCH / "report.oik", Path(folder)).items():
            for viewer, viewer_of in VIEWERS.items():
                rounds = [time_views(program, viewer_of, seed) for seed in range(args.rounds)]
                for what, figures in zip(["first after the tick", "median", "99th percentile"], zip(*rounds)):
                    at_most(f"{way}, by {viewer}, {what}", statistics.median(figures), TARGET, "us")


if __name__ == "__main__":
    main()
