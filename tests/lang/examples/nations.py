#!/usr/bin/env python3
"""Tests of examples/nations that take more than one run: `nations.py OIKOS [unittest arguments]`."""
import csv
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import mean

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/nations"
EVENT = 240
CENTURY = 1200
NATION_VALUES = ["people", "income", "living_standard", "treasury", "price", "supply", "exports", "imports",
                 "import_bill", "export_income"]

Report = list[dict[str, float]]


def attempt(*flags: str, folder: Path = EXAMPLE) -> subprocess.CompletedProcess[str]:
    # A century is over before optimised code would pay for itself.
    command = [OIKOS, "run", str(folder / "nations.oik"), "--threads", "1", "--disable", "machine", *flags]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


@cache
def run(*flags: str, folder: Path = EXAMPLE) -> Report:
    """Any fault fails the test, and so does any of the model's guards."""
    done = attempt(*flags, folder=folder)
    if done.returncode != 0:
        raise AssertionError(done.stderr)
    return [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(done.stdout.splitlines())]


def history(*flags: str) -> Report:
    return run("--ticks", str(EVENT + 120), *(f"--watch=Nation[*].{value}" for value in NATION_VALUES), *flags)


@contextmanager
def world_with(good: str) -> Iterator[Path]:
    """A copy of the example, with one more line in goods.csv."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(EXAMPLE, Path(scratch, "nations"))
        with (folder / "goods.csv").open("a", encoding="utf-8") as goods:
            goods.write(good + "\n")
        yield folder


class Event:
    """A scenario beside the same years, with the same weather, without it."""

    def __init__(self, scenario: str) -> None:
        self.report = history("--scenario", scenario)
        if self.report[:EVENT] != history()[:EVENT]:
            raise AssertionError("the two histories differ before the event")

    def level(self, nation: str, value: str, year: int) -> float:
        return yearly(self.report, nation, value, year)

    def ratio(self, nation: str, value: str, year: int) -> float:
        return self.level(nation, value, year) / usual(nation, value, year)


def yearly(report: Report, nation: str, value: str, year: int) -> float:
    """The mean over that year. Year 1 begins with the event."""
    return mean(row[f"Nation[{nation}].{value}"] for row in report[EVENT + 12 * (year - 1):EVENT + 12 * year])


def usual(nation: str, value: str, year: int = 1) -> float:
    return yearly(history(), nation, value, year)


class Scenarios(unittest.TestCase):
    def test_uranium_embargo(self) -> None:
        embargo = Event("uranium_embargo")
        self.assertEqual(embargo.ratio("Aldmark", "imports.uranium", 1), 0)
        self.assertLess(embargo.ratio("Aldmark", "supply.power", 1), 0.5)
        self.assertLess(embargo.ratio("Aldmark", "living_standard", 1), 0.8)
        self.assertGreater(embargo.ratio("Aldmark", "price.power", 2), 1.5)
        # It learns to mine its own poor ore, and the seller loses a customer.
        self.assertGreater(embargo.ratio("Aldmark", "supply.uranium", 10), 3)
        self.assertLess(embargo.ratio("Aldmark", "living_standard", 10), 0.95)
        self.assertLess(embargo.ratio("Korvath", "export_income.uranium", 10), 0.95)

    def test_oil_deal(self) -> None:
        deal = Event("oil_deal")
        self.assertGreater(deal.ratio("Yunsei", "imports.oil", 5), 1)
        self.assertLess(deal.ratio("Yunsei", "import_bill.oil", 5), 0.8)
        self.assertGreater(deal.ratio("Yunsei", "living_standard", 5), 1.02)
        self.assertLess(deal.ratio("Zahrim", "living_standard", 5), 0.98)

    def test_tourist_island(self) -> None:
        resorts = Event("tourist_island")
        self.assertLess(usual("Maruvo", "export_income.holidays", 10), 0.1 * usual("Maruvo", "income", 10))
        self.assertGreater(resorts.level("Maruvo", "export_income.holidays", 10),
                           0.5 * resorts.level("Maruvo", "income", 10))
        self.assertGreater(resorts.ratio("Maruvo", "living_standard", 10), 1.5)
        self.assertGreater(resorts.ratio("Maruvo", "imports.grain", 10), 1.5)
        self.assertLess(resorts.ratio("Palmara", "income", 10), 0.97)

    def test_failed_harvest(self) -> None:
        blight = Event("failed_harvest")
        self.assertLess(blight.ratio("Brevia", "exports.grain", 1), 0.3)
        self.assertLess(blight.ratio("Brevia", "people", 2), 0.995)
        self.assertGreater(blight.ratio("Zahrim", "price.grain", 1), 1.05)
        self.assertGreater(blight.ratio("Ilvane", "export_income.grain", 1), 1.1)
        self.assertAlmostEqual(blight.ratio("Zahrim", "price.grain", 10), 1, delta=0.02)

    def test_conquest(self) -> None:
        war = Event("conquest")
        gained = war.level("Aldmark", "people", 1) - usual("Aldmark", "people")
        lost = usual("Korvath", "people") - war.level("Korvath", "people", 1)
        self.assertGreater(gained, 1e6)
        self.assertAlmostEqual(gained / lost, 1, delta=0.01)
        self.assertGreater(usual("Aldmark", "imports.uranium", 5), usual("Aldmark", "exports.uranium", 5))
        self.assertGreater(war.level("Aldmark", "exports.uranium", 5), usual("Aldmark", "imports.uranium", 5))
        self.assertGreater(war.ratio("Aldmark", "treasury", 5), 1.1)
        self.assertLess(war.ratio("Korvath", "income", 5), 0.6)


class World(unittest.TestCase):
    def test_a_century_on_twenty_seeds(self) -> None:
        ends = set()
        for seed in range(20):
            with self.subTest(seed=seed):
                first, *_, last = run("--ticks", str(CENTURY), "--every", "120", "--last", "--seed", str(seed))
                self.assertEqual(last["tick"], CENTURY - 1)
                self.assertGreater(last["people"], first["people"])
                self.assertGreater(last["living_standard"], first["living_standard"])
                ends.add(last["price.grain"])
        self.assertEqual(len(ends), 20)

    def test_prices_settle_in_calm_weather(self) -> None:
        *_, before, after = run("--ticks", "360", "--set", "storms=0", "--watch", "Nation[*].price")
        for name in after.keys() - {"tick"}:
            self.assertAlmostEqual(after[name] / before[name], 1, delta=0.001, msg=name)

    def test_a_new_good_is_one_line(self) -> None:
        with world_with("rum,agriculture,0.03,,4,0.02,,0.02,,,0.05") as folder:
            watches = (f"--watch=Nation[*].{value}.rum" for value in ["exports", "price"])
            [last] = run("--ticks", str(CENTURY), "--last", *watches, folder=folder)
        self.assertGreater(sum(value for name, value in last.items() if ".exports." in name), 0)
        self.assertTrue(0.5 < last["Nation[Brevia].price.rum"] < 2)

    def test_a_new_good_that_nobody_wants(self) -> None:
        with world_with("gems,industry,0.01,,,0.02,,,,,") as folder:
            first, *_, last = run("--ticks", str(CENTURY), "--every", "120", "--last",
                                  "--watch=price", "--watch=Nation[Brevia].supply.gems", folder=folder)
        self.assertAlmostEqual(last["price.gems"], 0.001)
        self.assertLess(last["Nation[Brevia].supply.gems"], first["Nation[Brevia].supply.gems"] / 1000)

    def test_the_guards_catch_a_broken_world(self) -> None:
        # Everyone needs it and craves it, and nobody can make it.
        with world_with("dodo,agriculture,0,0.01,1000,0,,,,,") as folder:
            faults = attempt("--ticks", "120", "--last", "--keep-going", folder=folder).stderr
        for message in ["has lost half its people", "a price has run away", "has collapsed"]:
            self.assertIn(message, faults)
        self.assertRegex(faults, r"a price has run away in \w+: .*\d")


if __name__ == "__main__":
    OIKOS = sys.argv.pop(1)
    unittest.main()
