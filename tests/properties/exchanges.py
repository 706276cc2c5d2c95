#!/usr/bin/env python3
"""Random exchanges, attempted by rules and a scenario, do what a copy-the-world reference says.

The report shows the state as the flow sees it. The events hold those that the exchanges emit, and every row after
every tick. The scenario states the outcome of each of its attempts.
"""
import json
from random import Random

import tree
from harness import FAULT, Bench, execute, require_same, run_seeds
from inventor import PARAMETERS, Inventor
from reference import Names, Reference

TICKS = 40
MOMENTS = 3
BUILD_EVERY = 4


def play_moment(inventor: Inventor, reference: Reference) -> list[str]:
    """Invents the steps of one `at`, and carries them out. Those that would fail the scenario are passed over."""
    draw, actors = inventor.draw, reference.rows_of("Actor")
    if not actors:
        return []
    a, b = draw.choices(actors, k=2)
    names: Names = {"a": a, "b": b, "n": reference.tick}
    lines = [f'let a = Actor[{a.id}] else "gone"', f'let b = Actor[{b.id}] else "gone"', "let n = tick"]
    for _ in range(4):
        trial = reference.fork()
        if inventor.one_in(2):
            call = inventor.call(PARAMETERS, draw.choice(inventor.invented))
            outcome = trial.attempt(*trial.bind(call, names))
            line, passes = f"attempt {call} is {outcome}", outcome == "aborted" or trial.faults == reference.faults
        else:
            step = inventor.step(dict(PARAMETERS), 1)
            line, passes = str(step), trial.all_or_nothing({0: step}, dict(names)) is None
            passes = passes and trial.faults == reference.faults
        if passes:
            lines.append(line)
            reference.world = trial.world
    return lines


def canonical(event: object) -> str:
    return json.dumps(event, sort_keys=True)


def check(bench: Bench, seed: int) -> None:
    inventor = Inventor(Random(seed))
    reference = Reference(inventor.model)
    scripted = inventor.draw.sample(range(TICKS), MOMENTS)
    moments, report = [], []
    for tick in range(TICKS):
        if tick in scripted and (lines := play_moment(inventor, reference)):
            moments.append(f"at {tick} {tree.block(lines)}")
        report.append(",".join(map(str, reference.run_tick())))

    model, events = bench.folder / f"seed{seed}.oik", bench.folder / f"seed{seed}.jsonl"
    model.write_text(f"{inventor.model}scenario script {tree.block(moments)}\n", encoding="utf-8")
    ways = {"JIT": bench.jit(model), "--reference": [*bench.jit(model), "--reference"]}
    if seed % BUILD_EVERY == 0:
        ways["built"] = bench.built(model)
    for way, program in ways.items():
        events.unlink(missing_ok=True)
        done = execute(*program, "--ticks", TICKS, "--scenario", "script", "--events", events, "--keep-going",
                       status=FAULT if reference.faults else 0)
        written = [canonical(json.loads(line)) for line in events.read_text(encoding="utf-8").splitlines()]
        require_same(f"{way}: events", written, [canonical(event) for event in reference.world.events])
        require_same(f"{way}: report", done.stdout.splitlines()[1:], report)


if __name__ == "__main__":
    run_seeds(__doc__, range(6), check)
