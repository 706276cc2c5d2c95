// Ways to keep more bits than a double has, without a fused multiply-add.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "compiler/lower/math/term.h"

namespace oikos::lower::math {

inline constexpr int fraction_bits = 52;
inline constexpr std::int64_t fraction_mask = (std::int64_t{1} << fraction_bits) - 1;
inline constexpr int exponent_bias = 1023;
inline constexpr std::int64_t sign_bit = std::numeric_limits<std::int64_t>::min();

/// Adding this to a real below 2^51 rounds it to a whole number, which then fills the low bits of the sum. Few machines
/// convert whole vectors between ints and reals, and all can do this.
inline constexpr double rounder = 0x1.8p52;

/// The unrounded sum of two reals.
struct Wide {
  Term high, low;
};

/// `x`, with all but its first `count` significant bits cleared.
Term leading_bits(Term x, int count);

/// Exact, when `a` is the larger or is a multiple of b's last place.
Wide add_exactly(Term a, Term b);

/// Good to about 75 bits. `a.low` must be much smaller than `a.high`.
Wide multiply(Wide a, Term b);

/// The coefficients have the lowest power first.
Term polynomial(Term x, std::span<const double> coefficients);

}  // namespace oikos::lower::math
