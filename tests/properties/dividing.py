#!/usr/bin/env python3
"""`share`, `ration`, `split`, `top` and `quantile` give what exact arithmetic does, however the model is run.

Every row emits its values in every tick. A pool's functions are worked out at the start, in the flow, in an exchange
and in a test. Ints are exact, and reals are within 1e-12 of the reference and the same to the bit in every run.
"""
import json
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from among_rows import NAMED, VALUES
from harness import Bench, execute, hash_of, require, run_seeds
from over_arrays import FUNCTIONS, digest
from pools import CHANGES, FIELDS, PREAMBLE, World, random_world

TICKS = 3
#: From 7500 rows, threads share a division. A seed that is also built has fewer, to save time.
CROWD, SMALL_CROWD = 7500, 1000
BUILD_EVERY = 4
AT_START = ("few_keys", "array_ration", "split_by", "top_ties", "real_quantile")
IN_EXCHANGE = ("few_keys", "few_huge", *(name for name, each in FUNCTIONS.items() if each.is_for_exchanges()))
IN_TEST = ("many_wants", "split_by", "top_ties", "huge", "ranked", "several", "gift")

Event = dict[str, object]


def source(seed: int, pools: int) -> str:
    def record(name: str, types: dict[str, str]) -> str:
        return f"record {name} {{ row: int, {', '.join(f'{field}: {type}' for field, type in types.items())} }}"

    def listed(pattern: str, names: Iterable[str]) -> str:
        return ", ".join(pattern.format(name) for name in names)

    return "\n".join([
        PREAMBLE, f"param pools: int = {pools}", NAMED["World"],
        *(f"fn {name}(p: Pool) = {each.source}" for name, each in FUNCTIONS.items()),
        record("Claimed", {name: each.type for name, each in VALUES.items()}),
        *(record(kind, {name: FUNCTIONS[name].type for name in names})
          for kind, names in (("Started", AT_START), ("Flowed", FUNCTIONS), ("Exchanged", IN_EXCHANGE))),
        "exchange tell_claim(values: Claimed) { emit values }",
        "exchange tell_pool(p: Pool, started: Started, flowed: Flowed) {",
        f"  emit started; emit flowed; emit Exchanged(row: p.id, {listed('{0}: {0}(p)', IN_EXCHANGE)})", "}",
        f'entity Pool from "pool{seed}.csv" {{', FIELDS["Pool"], NAMED["Pool"],
        *(f"  const first_{name}: {FUNCTIONS[name].type} = {name}(self)" for name in AT_START),
        f"  attempt tell_pool(self, Started(row: id, {listed('{0}: first_{0}', AT_START)}),",
        f"                    Flowed(row: id, {listed('{0}: {0}(self)', FUNCTIONS)}))", "}",
        f'entity Claim from "claim{seed}.csv" {{', FIELDS["Claim"],
        *(f"  let {name}: {each.type} = {each.source}" for name, each in VALUES.items()),
        f"  attempt tell_claim(Claimed(row: id, {listed('{0}: {0}', VALUES)}))", CHANGES, "}", "",
    ])


def of_pools(world: World, names: tuple[str, ...]) -> list[Event]:
    return [{"row": pool.id, **{name: FUNCTIONS[name].meaning(pool, world.members[FUNCTIONS[name].many, pool])
                                for name in names}} for pool in world.pools]


def of_claims(world: World) -> list[Event]:
    columns = {name: each.column(world) for name, each in VALUES.items()}
    columns["row"] = [claim.id for claim in world.claims]
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


def events(world: World) -> Iterator[Event]:
    started = of_pools(world, AT_START)
    for tick in range(TICKS):
        flowed, claimed = of_pools(world, tuple(FUNCTIONS)), of_claims(world)
        world.latch()
        for three in zip(started, flowed, of_pools(world, IN_EXCHANGE)):
            yield from three
        yield from claimed
        world.act(tick)


def test_block(world: World) -> str:
    """A test that runs up to the world as it now is, and reads some of its ints. A claim is read by itself."""
    lines = [f"run {TICKS}"]
    for name in (name for name in IN_TEST if name in FUNCTIONS):
        values = [int(str(event[name])) for event in of_pools(world, (name,))]
        lines.append(f"expect digest([{name}(p) for p in Pool]) == {digest(values)}")
    for name in (name for name in IN_TEST if name in VALUES):
        column = list(zip(world.claims, VALUES[name].column(world)))
        claim, value = max(column, key=lambda pair: int(str(pair[1])))
        lines.append(f"expect Claim[{claim.id}].{name} == {value}")
    return 'test "after births and deaths" {\n  ' + "\n  ".join(lines) + "\n}\n"


def matches(got: object, wanted: object) -> bool:
    if isinstance(wanted, dict):
        return isinstance(got, dict) and all(matches(got[key], value) for key, value in wanted.items())
    if isinstance(wanted, (Fraction, float)):
        return isinstance(got, (int, float)) and math.isclose(got, wanted, rel_tol=1e-12)
    return got == wanted


def require_events(path: Path, wanted: list[Event]) -> None:
    lines = path.read_text(encoding="utf-8").splitlines()
    require(len(lines) == len(wanted), f"there are {len(lines)} events, not {len(wanted)}")
    wrong: dict[str, str] = {}
    for line, event in zip(lines, wanted):
        got = json.loads(line)
        for name, value in event.items():
            if not matches(got[name], value):
                wrong.setdefault(name, f"{name} is {got[name]}, not {value}, in {line[:60]}")
    require(not wrong, "\n  ".join(wrong.values()))


def check(bench: Bench, seed: int) -> None:
    world = random_world(seed, TICKS, CROWD if seed % BUILD_EVERY else SMALL_CROWD)
    model, written = bench.folder / f"seed{seed}.oik", bench.folder / f"seed{seed}.jsonl"
    flags = [*bench.data(seed, world.tables()), f"--ticks={TICKS}", "--hash", f"--events={written}"]
    wanted = list(events(world))
    model.write_text(source(seed, len(world.pools)) + test_block(world), encoding="utf-8")
    first = hash_of(execute(*bench.jit(model), "--reference", *flags)), written.read_bytes()
    require_events(written, wanted)
    execute(bench.oikos, "test", model, "--disable=tiers")

    ways = [[*bench.jit(model), f"--lanes={lanes}", f"--threads={(1, 2, 7)[(seed + turn) % 3]}"]
            for turn, lanes in enumerate((1, 2, 4, 8))]
    if seed % BUILD_EVERY == 0:
        ways.append([*bench.built(model), "--threads=2"])
    for program in ways:
        written.unlink()
        require((hash_of(execute(*program, *flags)), written.read_bytes()) == first,
                f"{' '.join(program)} differs from --reference")


if __name__ == "__main__":
    run_seeds(__doc__, range(2), check)
