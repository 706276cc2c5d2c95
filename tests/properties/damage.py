#!/usr/bin/env python3
"""A kill or a failed write while saving leaves the old save whole, and a damaged save is refused."""
import contextlib
import resource
import shutil
import signal
import subprocess
from pathlib import Path
from random import Random

from harness import BAD_INPUT, HERE, Bench, Done, execute, require, run_seeds

MODEL = HERE / "pasture.oik"


def run_within(command: list[str], size: int, survives: bool) -> Done:
    """A write past `size` bytes of a file kills the program, or if it `survives`, fails as on a full disk."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN if survives else signal.SIG_DFL)

    return subprocess.run(command, preexec_fn=limit, capture_output=True, encoding="utf-8", timeout=600, check=False)


def kill_when_writing(command: list[str], save: Path) -> None:
    """An empty file is not yet the save: it may be a trial of whether the folder can be written."""

    def sizes() -> set[tuple[Path, int]]:
        found = set()
        for path in save.parent.iterdir():
            with contextlib.suppress(FileNotFoundError):
                found.add((path, path.stat().st_size))
        return {(path, size) for path, size in found if size > 0}

    before = sizes()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and sizes() == before:
            pass
        process.kill()


def damaged(draw: Random, whole: bytes) -> dict[str, bytes]:
    """The header is small, so half of the places are drawn from near the start."""

    def place() -> int:
        return draw.randrange(draw.choice([64, len(whole)]))

    def flipped(at: int) -> bytes:
        return whole[:at] + bytes([whole[at] ^ 1 << draw.randrange(8)]) + whole[at + 1:]

    return {
        **{f"cut to {at} bytes": whole[:at] for at in [place(), place(), place(), len(whole) - 1]},
        **{f"with byte {at} changed": flipped(at) for at in [*(place() for _ in range(8)), len(whole) - 1]},
        "with a byte added": whole + b"\0",
    }


def check(bench: Bench, seed: int) -> None:
    draw = Random(seed)
    folder = bench.folder / f"seed{seed}"
    folder.mkdir()
    save, expected = folder / "game.save", bench.folder / "expected.save"
    built = bench.built(MODEL)
    execute(*built, "--seed", seed, "--ticks", 2, "--save", save)
    execute(*built, "--ticks", 1, "--load", save, "--save", expected)
    old, new = save.read_bytes(), expected.read_bytes()
    program = bench.jit(MODEL) if seed % 4 == 0 else built
    flags = ["--ticks", "1", "--load", str(save), "--save", str(save)]

    for size in [0, draw.randrange(len(new)), len(new) - 1]:
        done = run_within([*program, *flags], size, survives=True)
        require(done.returncode == BAD_INPUT and save.name in done.stderr,
                f"a write that fails at byte {size} gives {done.returncode}: {done.stderr}")
        require(save.read_bytes() == old, f"a write that fails at byte {size} changes the old save")
        require(list(folder.iterdir()) == [save], f"a write that fails at byte {size} leaves a file behind")

    size = draw.randrange(len(new))
    require(run_within([*program, *flags], size, survives=False).returncode != 0, f"a kill at byte {size} is a success")
    require(save.read_bytes() == old, f"a kill at byte {size} changes the old save")
    kill_when_writing([*program, *flags], save)
    require(save.read_bytes() in (old, new), "a kill leaves neither the old save nor the new")

    save.write_bytes(old)
    execute(*built, *flags)
    require(save.read_bytes() == new, "what a kill left behind spoils the next save")

    for how, content in damaged(draw, old).items():
        save.write_bytes(content)
        done = execute(*built, *flags, status=BAD_INPUT)
        require(save.name in done.stderr and not done.stdout, f"a save {how} gives: {done.stdout}{done.stderr}")
        require(save.read_bytes() == content, f"a save {how} is overwritten")
    shutil.rmtree(folder)


if __name__ == "__main__":
    run_seeds(__doc__, range(4), check)
