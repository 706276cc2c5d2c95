#!/usr/bin/env python3
"""Times each way to divide or order 2 million rows in 30,000 groups, and the same at a tenth of the size."""
import statistics
import tempfile
from pathlib import Path

from race import Racer, benchmark_parser, ticking

MODEL = """
param size: int
enum Good {{ a, b, c, d, e, f, g, h }}
entity Town rows size * 3 // 200 {{
  many pops: Pop.town
  let pot = 1_000_000 + tick
  let result = {town}
}}
entity Pop rows size {{
  link town: Town = Town[(id * id % 1_000_003 + id) % (size * 3 // 200)]
  const good: Good = Good[id % 8]
  state luck = random()
  luck * 1.7 % 1 ~> luck
  let want = floor(luck * 1000) + 1
  let result = {pop}
}}
out result = sum(Town.result) + sum(Pop.result) + {world}
"""

CASES = {
    "share of reals among a link": ("pop", "share(town.pot / 1, among: town, weight: luck)"),
    "share of ints among a link": ("pop", "share(town.pot, among: town, weight: want)"),
    "ration by priority among a link": ("pop", "ration(town.pot // 100, among: town, want: want, priority: luck)"),
    "share of ints among an enum": ("pop", "share(1_000_000_000 + tick, among: good, weight: want)"),
    "share of ints over 8 keys in each row": ("pop", "share(want, {g: want % (ord(g) + 2) + 1 for g in Good}).c"),
    "split in each group": ("town", "max(s.part for s in split(pot, p for p in pops by p.want)) ?? 0"),
    "top 3 in each group": ("town", "sum(p.luck for p in top(3, p for p in pops by p.luck))"),
    "median in each group": ("town", "quantile(pops.luck, 0.5) ?? 0"),
    "top twentieth of the table": ("world", "sum(p.luck for p in top(size // 20, p for p in Pop by p.luck))"),
}


def main() -> None:
    args = benchmark_parser(__doc__, ticks=50).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "dividing.oik"
        for name, (place, formula) in CASES.items():
            model.write_text(MODEL.format_map({"town": "0", "pop": "0", "world": "0", place: formula}))
            figures = []
            for size, threads in (200_000, 1), (2_000_000, 1), (2_000_000, 2):
                racer = Racer(name, ticking([args.oikos, "run", str(model), "--set", f"size={size}"], threads))
                for _ in range(args.rounds):
                    racer.run_round(args.ticks * 2_000_000 // size)
                figures.append(statistics.median(racer.milliseconds) * 1e6 / size)
            print("{}: {:.1f} ns a row at a tenth, {:.1f} at full size, {:.1f} on two threads".format(name, *figures))


if __name__ == "__main__":
    main()
