#!/usr/bin/env python3
"""Times creatures that each search within 3 chunks of a 512 by 512 map and take a step, in the JIT and built."""
import statistics
import tempfile
from pathlib import Path

from race import Racer, at_most, back_ends, benchmark_parser, ticking

MODEL = """
param size: int
entity Chunk grid 512 by 512 {wrap} {{
  many creatures: Creature.chunk
  state grass = random()
  const danger = random()
  (grass * 1.7 + 0.1) % 1 ~> grass
  {chunk}
}}
entity Creature rows size {{
  link chunk: Chunk = Chunk[roll(0, 511), roll(0, 511)]
  const sight: int = 3
  const strength = random()
  let goal = {goal}
  (if chance(0.5) then chunk.toward(goal ?? chunk) else pick(c for c in chunk.near(1)) ?? chunk) ~> chunk
}}
out spread = mean(Creature.chunk.x)
"""

CASES = {
    "the best grass": {"goal": "best(c for c in chunk.near(3) by c.grass)"},
    "on a torus, by grass, danger and distance": {
        "wrap": "wrap", "goal": "best(c for c in chunk.near(sight) by c.grass - c.danger - chunk.distance(c) / 10)"},
    "the smallest crowd": {
        "chunk": "let crowd = sum(creatures.strength)", "goal": "best(c for c in chunk.near(3) by c.grass - c.crowd)"},
    "the weakest other creature": {
        "goal": "best(o for c in chunk.near(3) for o in c.creatures if o != self by -o.strength)?.chunk"},
}
SIZES = (25_000, 100_000, 400_000)


def main() -> None:
    args = benchmark_parser(__doc__, ticks=40).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "search.oik"
        for name, parts in CASES.items():
            model.write_text(MODEL.format_map({"wrap": "", "chunk": "", **parts}))
            for way, program in back_ends(args.oikos, model, Path(folder)).items():
                racers = [Racer(name, ticking([*program, "--set", f"size={size}"], threads=1)) for size in SIZES]
                for _ in range(args.rounds):
                    for racer in racers:
                        racer.run_round(args.ticks)
                few, usual, many = (statistics.median(racer.milliseconds) for racer in racers)
                at_most(f"{name}, {way}", usual, 20, "ms a tick for 100,000")
                print(f"  a quarter as many take {few / usual:.2f} of that, and four times as many {many / usual:.2f}")


if __name__ == "__main__":
    main()
