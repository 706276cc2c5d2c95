"""What the language says of `share`, `ration`, `top` and `quantile`, in exact arithmetic."""
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import TypeVar

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)
Real = int | Fraction


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def share_reals(amount: Real, weights: Sequence[Real]) -> list[Fraction]:
    each = Fraction(amount, sum(weights)) if amount else Fraction(0)
    return [each * weight for weight in weights]


def share_ints(amount: int, weights: Sequence[Real]) -> list[int]:
    """Everyone gets the whole part of their due. Leftovers go by largest remainder, and then to the first."""
    dues = share_reals(amount, weights)
    parts = [math.floor(due) for due in dues]
    scale = math.lcm(*{due.denominator for due in dues})
    remainders = [due.numerator * (scale // due.denominator) % scale for due in dues]
    for place in sorted(range(len(dues)), key=lambda place: -remainders[place])[:amount - sum(parts)]:
        parts[place] += 1
    return parts


def levels(priorities: Sequence[Real]) -> list[list[int]]:
    """The places that have each priority, highest first."""
    places = grouped(range(len(priorities)), priorities.__getitem__)
    return [places[priority] for priority in sorted(places, reverse=True)]


def ration_ints(amount: int, wants: Sequence[int], priorities: Sequence[Real] = ()) -> list[int]:
    parts = [0] * len(wants)
    for level in levels(priorities or [0] * len(wants)):
        asked = [wants[place] for place in level]
        for place, part in zip(level, asked if sum(asked) <= amount else share_ints(amount, asked)):
            parts[place] = part
        amount = max(amount - sum(asked), 0)
    return parts


def ration_reals(amount: Real, wants: Sequence[Real], priorities: Sequence[Real] = ()) -> list[Fraction]:
    parts = [Fraction(0)] * len(wants)
    for level in levels(priorities or [0] * len(wants)):
        asked = [wants[place] for place in level]
        served = min(amount, sum(asked))
        for place, part in zip(level, share_reals(served, asked)):
            parts[place] = part
        amount -= served
    return parts


def top(count: int, items: Iterable[T], score: Callable[[T], Real]) -> list[T]:
    return sorted(items, key=lambda item: -score(item))[:count]


def quantile(values: Iterable[Real], level: Fraction) -> Fraction | None:
    ordered = sorted(values)
    if not ordered:
        return None
    place = level * (len(ordered) - 1)
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place % 1)
