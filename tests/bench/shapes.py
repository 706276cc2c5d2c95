"""Models of any number of equations, in the shapes that large models take. An equation is a `let`, an `out`, a delayed
edge or a step."""
from collections.abc import Callable, Iterator
from pathlib import Path

FORMULAS = (
    "{a} * 0.5 + {b} * {k}",
    "min({a}, {b} + {k})",
    "{a} / (1 + abs({b})) + {k}",
    "if {a} > {b} then {a} - {k} else {b} * 0.9",
    "sqrt(abs({a}) + {k})",
    "({a} + {b}) * rate + {k}",
    "exp(-abs({a}) * {k}) + log(1 + abs({b}))",
    "clamp({a} - {b}, {k}, 10)",
    "(1 + abs({a})) ^ {k}",
)


def equations(count: int, reach: Callable[[int], tuple[int, int]]) -> Iterator[str]:
    """Groups of nine formulas and a state. Formula i reads the two values that `reach(i)` numbers."""
    for i in range(count):
        if i % 10 == 0:
            yield f"state v{i} = {1 + i % 7}"
            yield f"0.9 * v{i} + 0.1 * v{min(i + 9, count - 1)} ~> v{i}"
        else:
            a, b = reach(i)
            yield f"let v{i} = " + FORMULAS[i % 10 - 1].format(a=f"v{a}", b=f"v{b}", k=f"0.{100_001 + i}")


def chained(i: int) -> tuple[int, int]:
    return i - 1, max(0, i - 2 - i * i % 37)


def chain(count: int) -> Iterator[str]:
    """Each value of the world needs the one before it."""
    yield from equations(count, chained)
    yield f"out last = v{count - 1}"


def tangle(count: int) -> Iterator[str]:
    """Each value also reads one from anywhere before it, so that many are live at once."""
    yield from equations(count, lambda i: (i - 1, (i * 7919) % 104_729 % i))
    yield f"out last = v{count - 1}"


def wide(count: int) -> Iterator[str]:
    """Groups that have nothing to do with each other, each with an output."""
    yield from equations(count, lambda i: (i - 1, i - i % 10))
    yield from (f"out o{i} = v{i}" for i in range(0, count, 10))


def instances(count: int) -> Iterator[str]:
    """Instances of a graph of ten equations, each fed by the last."""
    yield "graph Stage {"
    yield "in rate: real"
    yield from equations(10, chained)
    yield "out result = 1 / (1 + v9)"
    yield "}"
    yield "node s0 = Stage(rate: rate)"
    yield from (f"node s{i} = Stage(rate: s{i - 1}.result)" for i in range(1, count // 10))
    yield f"out last = s{count // 10 - 1}.result"


def entity(count: int) -> Iterator[str]:
    """The chain, in each of 100 rows."""
    yield "entity Town rows 100 {"
    yield from equations(count, chained)
    yield "}"
    yield f"out total = sum(Town.v{count - 1})"


def exchanges(count: int) -> Iterator[str]:
    """Exchanges of four steps, each with a rule that attempts it."""
    yield "entity Trader rows 100 {"
    yield "state money = 100"
    yield "state goods = 50"
    yield from (f"when (tick + id) % {2 + i} == 0 attempt trade{i}(self)" for i in range(count // 5))
    yield "}"
    yield "state bank = 0"
    for i in range(count // 5):
        yield f"exchange trade{i}(who: Trader) {{"
        yield f'require who.goods > {i % 40} else "too few"'
        yield f"move rate * 0.{100_001 + i} from who.money to bank"
        yield f"take {1 + i % 3} from who.goods"
        yield f"add {1 + i % 2} to who.money"
        yield "}"
    yield "out total = sum(Trader.money) + bank"


SHAPES = {shape.__name__: shape for shape in (chain, tangle, wide, instances, entity, exchanges)}


def write_model(folder: Path, shape: str, count: int) -> Path:
    path = folder / f"{shape}{count}.oik"
    path.write_text("\n".join(["param rate = 0.25", *SHAPES[shape](count), ""]))
    return path
