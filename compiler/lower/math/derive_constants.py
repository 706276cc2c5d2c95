#!/usr/bin/env python3
"""Prints constants.h, from 1400-bit arithmetic. Needs mpmath.

    ./derive_constants.py | clang-format-19 --assume-filename=constants.h > constants.h

A change to any constant changes the bits that models compute.
"""

from collections.abc import Callable, Sequence

from mpmath import mp, mpf

mp.prec = 1400
DIGIT_BITS = 30


def declare(name: str, comment: str, values: Sequence[float]) -> None:
    print(f"/// {comment}\ninline constexpr std::array {name}{{{', '.join(map(repr, values))}}};\n")


def fit(name: str, comment: str, function: Callable[[mpf], mpf], low: float, high: float, terms: int) -> None:
    """The polynomial through the function's values at the Chebyshev nodes of low..high, lowest power first."""
    coefficients, error = mp.chebyfit(function, [low, high], terms, error=True)
    declare(name, f"{comment} in {low}..{high}, within {float(error):.0e}.", [float(c) for c in coefficients[::-1]])


def series(coefficient: Callable[[int], mpf]) -> Callable[[mpf], mpf]:
    """Power series stand in for the closed forms, which are 0/0 at 0."""
    coefficients = [coefficient(n) for n in range(40)]
    return lambda x: mp.polyval(coefficients[::-1], x)


def alternating(n: int, first_power: int) -> mpf:
    return (-1) ** n / mp.factorial(2 * n + first_power)


def cut(name: str, comment: str, value: mpf, places: Sequence[int]) -> None:
    """Parts that add up to the value: it is rounded at each binary place in turn, and the last part is the rest."""
    parts: list[float] = []
    for place in places:
        parts.append(float(mp.nint(value * 2**place) / 2**place))
        value -= parts[-1]
    declare(name, f"{comment}, cut at {', '.join(f'2^-{place}' for place in places)}.", [*parts, float(value)])


print("""// Written by derive_constants.py. Each polynomial interpolates its function at Chebyshev nodes, which is close
// to the best fit, and lists its lowest power first.
#pragma once

#include <array>

namespace oikos::lower::math {
""")
fit("exp_tail", "(exp(r) - 1 - r) / r^2, for r", series(lambda n: 1 / mp.factorial(n + 2)), -0.3467, 0.3467, 10)
fit("exp_wider_tail", "The same, for r", series(lambda n: 1 / mp.factorial(n + 2)), -0.375, 0.375, 11)
fit("atanh_tail", "(atanh(s) - s) / s^3, for s^2", series(lambda n: 1 / mpf(2 * n + 3)), 0, 0.02944, 7)
fit("atanh_far_tail", "(atanh(s) - s - s^3/3) / s^5, for s^2", series(lambda n: 1 / mpf(2 * n + 5)), 0, 0.02944, 8)
fit("sin_tail", "(r - sin(r)) / r^3, for r^2", series(lambda n: alternating(n, 3)), 0, 0.6169, 6)
fit("cos_tail", "(cos(r) - 1 + r^2/2) / r^4, for r^2", series(lambda n: alternating(n, 4)), 0, 0.6169, 6)
declare(
    "stirling_tail",
    "Stirling's series: z (log z! - z log z + z - log(2 pi z) / 2), for 1 / z^2.",
    [float(mp.bernoulli(n) / (n * (n - 1))) for n in range(2, 14, 2)],
)
cut("ln2_parts", "log 2", mp.ln2, [40])
cut("ln2_short_parts", "log 2", mp.ln2, [20])
cut("half_pi_parts", "pi/2", mp.pi / 2, [29, 53, 83])
print(f"inline constexpr int digit_bits = {DIGIT_BITS};")
declare(
    "two_over_pi_digits",
    "2/pi in base 2^digit_bits, with two zeros before the point.",
    [int(2 / mp.pi * mpf(2) ** (DIGIT_BITS * place)) % 2**DIGIT_BITS for place in range(-1, 40)],
)
print("}  // namespace oikos::lower::math")
