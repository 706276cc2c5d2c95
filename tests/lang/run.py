#!/usr/bin/env python3
"""Runs cases that state their own results. README.md describes the notation."""
import argparse
import shlex
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import documents
import generated
from judge import Result, judge_errors, judge_step
from notation import Failure, Step, read_case

WRONG_COMMAND_LINE = 2


class CaseRun:
    """One case, with the simulators that it has built and the results that it has named."""

    def __init__(self, path: Path, oikos: str, scratch: Path, build: bool) -> None:
        self.case = read_case(path, oikos, scratch)
        self.oikos = oikos
        self.scratch = scratch
        self.build = build
        self.simulators: dict[tuple[str, str], tuple[str, Result]] = {}
        self.named: dict[str, tuple[str, list[str]]] = {}

    def problems(self) -> Iterator[str]:
        if not self.case.steps and not self.case.errors:
            raise Failure(f"{self.case.path}: expects nothing")
        if self.case.errors:
            check = [self.oikos, "check", str(self.case.path)]
            as_text = self.execute(check)
            if found := list(judge_errors(self.case, self.execute([*check, "--json"]), as_text)):
                yield describe(f"{self.case.path}: oikos check", found, as_text)
        for step in self.case.steps:
            if problem := self.run_step(step):
                yield problem

    def execute(self, command: list[str]) -> Result:
        done = subprocess.run(command, cwd=self.case.path.parent, stdin=subprocess.DEVNULL, capture_output=True,
                              encoding="utf-8", errors="replace", timeout=600, check=False)
        return Result(done.returncode, done.stdout, done.stderr)

    def simulate(self, command: str, model: str, flags: list[str]) -> Result:
        if (command, model) not in self.simulators:
            program = str(self.scratch / f"simulator{len(self.simulators)}")
            tests = ["--tests"] if command == "test" else []
            self.simulators[command, model] = program, self.execute([self.oikos, "build", model, *tests, "-o", program])
        program, built = self.simulators[command, model]
        if built.status != 0:
            return built
        return self.execute([program, *flags] if command == "run" else [program, command, *flags])

    def runs_a_model(self, step: Step) -> bool:
        return step.program == self.oikos and step.arguments[:1] in (["run"], ["test"]) and not step.want("once")

    def results(self, step: Step) -> Iterator[tuple[str, Result]]:
        """The result of each way to carry out the command, with the way's name."""
        if not self.runs_a_model(step):
            yield "as written", self.execute([step.program, *step.arguments])
            return
        command, model, *flags = step.arguments
        if command == "run" and "--hash" not in flags:
            flags.append("--hash")
        for extra in ["", "--disable tiers", "--reference", *(f"--disable tiers {also}" for also in step.want("also"))]:
            yield f"JIT {extra}".strip(), self.execute([self.oikos, command, model, *flags, *shlex.split(extra)])
        if self.build and not step.want("jit-only"):
            yield "built", self.simulate(command, model, flags)

    def run_step(self, step: Step) -> str | None:
        first: Result | None = None
        for way, result in self.results(step):
            found = []
            for file in map(Path, step.want("file")):
                if result.output or not file.exists():
                    found.append(f"the output did not go to {file}")
                else:
                    result = replace(result, output=file.read_text(encoding="utf-8"))
                    file.unlink()
            found += judge_step(self.case, step, result)
            found += compare(first, result) if first else self.judge_first(step, result)
            if found:
                return describe(f"{self.case.path}:{step.line}: {way}", found, result)
            first = first or result
        return None

    def judge_first(self, step: Step, result: Result) -> Iterator[str]:
        if self.runs_a_model(step) and step.arguments[0] == "run" and result.status == 0 and not result.hashes():
            yield "printed no hash"
        outcome = result.output, result.hashes() if "--hash" in step.arguments else []
        for name in step.want("same"):
            if self.named.setdefault(name, outcome) != outcome:
                yield f"gives {outcome}, but {name} gave {self.named[name]}"
        for name in step.want("unlike"):
            if self.named.get(name, outcome) == outcome:
                yield f"does not differ from {name}"


def compare(first: Result, other: Result) -> Iterator[str]:
    for ours, theirs in zip(first.output.splitlines() + [""], other.output.splitlines() + [""]):
        if ours != theirs:
            yield f"printed {theirs!r} where the JIT printed {ours!r}"
            break
    # A message about the command line may name the program.
    if first.messages != other.messages and first.status != WRONG_COMMAND_LINE:
        yield f"its messages or hash differ from the JIT's:\n{first.messages[:2000]}"


def describe(where: str, problems: list[str], result: Result) -> str:
    lines = [where, *(textwrap.indent(problem, "  ") for problem in problems)]
    return "\n".join([*lines, textwrap.indent(result.messages[:4000], "    > ")])


def run_cases(paths: list[Path], oikos: str, build: bool) -> list[bool]:
    verdicts = []
    for path in paths:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                problems = list(CaseRun(path, oikos, Path(scratch), build).problems())
            except (Failure, OSError, subprocess.TimeoutExpired) as error:
                problems = [f"{path}: {error}"]
        for problem in problems:
            print(problem, flush=True)
        verdicts.append(not problems)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oikos", type=Path, help="the program to test")
    parser.add_argument("paths", nargs="*", type=Path, help="cases, folders of cases, or Markdown pages")
    parser.add_argument("--generated", action="store_true", help="run the generated cases")
    parser.add_argument("--no-build", action="store_true", help="leave out built simulators")
    args = parser.parse_intermixed_args()
    oikos = str(args.oikos.resolve())

    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        for index, path in enumerate(path.resolve() for path in args.paths):
            if path.suffix == ".md":
                verdicts += run_cases(documents.write_cases(path, Path(folder, f"{index}-{path.name}")), oikos, False)
            else:
                verdicts += run_cases(sorted(path.glob("*.oik")) if path.is_dir() else [path], oikos, not args.no_build)
        if args.generated:
            verdicts += run_cases(generated.write_cases(Path(folder)), oikos, not args.no_build)
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
