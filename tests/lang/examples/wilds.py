#!/usr/bin/env python3
"""Tests of examples/wilds that take more than one run: `wilds.py OIKOS [unittest arguments]`."""
import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
EXAMPLE = ROOT / "examples/wilds"
SCRATCH = tempfile.TemporaryDirectory()
SIMULATOR = Path(SCRATCH.name, "wilds")
SEEDS = range(20)
WIDTH = 12

Report = list[dict[str, int]]


def setUpModule() -> None:
    # Wider code takes longer to compile than it would save.
    subprocess.run([OIKOS, "build", EXAMPLE / "wilds.oik", "--lanes", "2", "-o", SIMULATOR], check=True)
    unittest.addModuleCleanup(SCRATCH.cleanup)


def output(*command: str | Path) -> str:
    """Any fault fails the test, so every run also shows that metal and gold are conserved."""
    done = subprocess.run([*command, "--threads", "1"], capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise AssertionError(done.stderr)
    return done.stdout


def parsed(report: str) -> Report:
    return [{name: int(cell) for name, cell in row.items()} for row in csv.DictReader(report.splitlines())]


def run(seed: int, ticks: int, *flags: str) -> Report:
    return parsed(output(SIMULATOR, "--seed", str(seed), "--ticks", str(ticks), *flags))


@cache
def history(seed: int) -> tuple[Report, list[dict[str, Any]]]:
    """Every 100th tick up to 5,000, and all the events."""
    events = Path(SCRATCH.name, "events.jsonl")
    report = run(seed, 5001, "--every", "100", "--events", str(events))
    return report[1:], [json.loads(line) for line in events.read_text(encoding="utf-8").splitlines()]


def events_of(seed: int, name: str, kind: str) -> list[dict[str, Any]]:
    return [event for event in history(seed)[1] if event["event"] == name and event.get("kind") == kind]


def fewest(row: dict[str, int]) -> int:
    return min(row["alive.wolf"], row["alive.sheep"], row["alive.deer"])


def species() -> list[dict[str, str]]:
    return list(csv.DictReader((EXAMPLE / "species.csv").read_text(encoding="utf-8").splitlines()))


def write_species(path: Path, rows: list[dict[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)


class Populations(unittest.TestCase):
    def test_predators_and_prey_last_on_twenty_seeds(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                report, _ = history(seed)
                last = report[-1]
                self.assertEqual(last["tick"], 5000)
                self.assertTrue(all(fewest(row) > 0 for row in report))
                self.assertGreater(last["eaten.wolf"], 10_000)
                for kind in ["sheep", "wolf"]:
                    self.assertGreater(last[f"born.{kind}"], last[f"spawned.{kind}"])
        self.assertEqual(len({history(seed)[0][-1]["eaten.sheep"] for seed in SEEDS}), len(SEEDS))

    def test_they_last_with_no_spawning_at_all(self) -> None:
        for seed in range(4):
            [last] = run(seed, 5001, "--last", "--set", "spawning=0")
            self.assertGreater(fewest(last), 0)

    def test_the_jit_and_the_simulator_agree(self) -> None:
        jit = output(OIKOS, "run", EXAMPLE / "wilds.oik", "--ticks", "1001", "--every", "100", "--disable", "tiers")
        self.assertEqual(parsed(jit)[1:], history(0)[0][:10])

    def test_an_empty_world_fills_with_groups(self) -> None:
        [last] = run(0, 1500, "--last", "--set", "settled=false")
        self.assertGreater(last["packs.sheep"] + last["packs.deer"], 2)
        self.assertGreater(last["packs.wolf"], 0)

    def test_herds_move(self) -> None:
        for seed in SEEDS:
            moves = events_of(seed, "Migrated", "sheep")
            self.assertGreater(sum(move["size"] >= 8 for move in moves), 50)
            self.assertGreater(len({(move["x"], move["y"]) for move in moves}), WIDTH * WIDTH / 2)
            for move in moves:
                self.assertGreaterEqual(max(abs(move["x"] - move["from_x"]), abs(move["y"] - move["from_y"])), 4)

    def test_orcs_raid_villages(self) -> None:
        raids = [raid for seed in SEEDS for raid in events_of(seed, "Raided", "orc") if raid["victim"] == "villager"]
        self.assertEqual({(raid["x"], raid["y"]) for raid in raids}, {(6, 3), (1, 9), (9, 11)})
        self.assertGreater(sum(raid["loot"] for raid in raids), 0)
        self.assertGreater(sum(raid["slain"] for raid in raids), 0)

    def test_the_report_agrees_with_the_events(self) -> None:
        report, events = history(0)
        last = report[-1]
        counts = Counter((event["event"], event.get("kind")) for event in events if event["tick"] < 5000)
        for row in species():
            kind = row["kind"]
            self.assertEqual(last[f"alive.{kind}"],
                             last[f"born.{kind}"] + last[f"spawned.{kind}"] - last[f"died.{kind}"])
            self.assertEqual(last[f"spawned.{kind}"], counts["Arrived", kind] * int(row["group"] or 1))
            self.assertEqual(last[f"raids.{kind}"], counts["Raided", kind])
            self.assertEqual(last[f"migrations.{kind}"], counts["Migrated", kind])
        self.assertEqual(counts["Crafted", None], 16 + 5 + 3 * counts["Ruined", None])

    def test_a_hoard_of_gold_draws_the_dragon(self) -> None:
        def visits(seed: int, *flags: str) -> int:
            """For how many of the 100 ticks after the caravan's loss the dragon is at the spot."""
            return sum(row["Chunk[6].heads.dragon"] for row in run(seed, 400, "--watch=Chunk[6].heads", *flags)[300:])

        drawn = [visits(seed, "--scenario", "lost_caravan") for seed in SEEDS]
        control = [visits(seed) for seed in SEEDS]
        self.assertTrue(all(ticks > usual for ticks, usual in zip(drawn, control)), (drawn, control))
        self.assertGreater(sum(drawn), 5 * sum(control))


class Data(unittest.TestCase):
    def test_a_new_species_is_one_line(self) -> None:
        folder = shutil.copytree(EXAMPLE, Path(SCRATCH.name, "boars"))
        boar = {"kind": "boar", "might": "3", "food": "grass", "appetite": "30", "company": "3", "spawn_rate": "1",
                "fertility": "0.02", "start.meat": "100"}
        write_species(folder / "species.csv", [*species(), boar])
        [last] = parsed(output(OIKOS, "run", folder / "wilds.oik", "--ticks", "600", "--last", "--disable", "machine"))
        self.assertGreater(last["eaten.boar"], 0)
        self.assertGreater(last["born.boar"], 0)

    def test_impossible_species_are_refused(self) -> None:
        path = Path(SCRATCH.name, "bad.csv")
        for change, message in [({"bite": "21"}, "at most half of the appetite"),
                                ({"group": "13"}, "the size of the company"),
                                ({"might": "0"}, "might must be above 0"),
                                ({"sight": "-1"}, "cannot be negative"),
                                ({"pace": "2"}, "must be from 0 to 1"),
                                ({"food": "gold"}, "cannot be of a conserved resource"),
                                ({"start.metal": "1"}, "cannot be of a conserved resource"),
                                ({"regrowth.gold": "1"}, "a conserved resource cannot regrow"),
                                ({"start.meat": "-1"}, "is negative"),
                                ({"attitude.gold": "hoard"}, "a hoarder needs a lair"),
                                ({"attitude.wool": "hoard", "keeps_lair": "yes"}, "cannot be made of its loot")]:
            sheep, *rest = species()
            write_species(path, [sheep | change, *rest])
            with self.subTest(change), self.assertRaisesRegex(AssertionError, message):
                run(0, 1, "--data", f"Species={path}")

    def test_the_library_names_no_species_and_searches_no_whole_table_of_creatures(self) -> None:
        for module in ["resources", "species", "ecology"]:
            code = re.sub(r"#.*", "", (ROOT / f"stdlib/{module}.oik").read_text(encoding="utf-8"))
            self.assertNotRegex(code, "|".join(row["kind"] for row in species()))
            self.assertNotRegex(code, r"\bin Creature\b|\(Creature\b")


if __name__ == "__main__":
    OIKOS = sys.argv.pop(1)
    unittest.main()
