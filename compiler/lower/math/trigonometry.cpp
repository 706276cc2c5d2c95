// sin and cos: an angle is cut into quarter turns and a rest within pi/4, which goes through a polynomial.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "compiler/lower/math/constants.h"
#include "compiler/lower/math/functions.h"
#include "compiler/lower/math/precision.h"

namespace oikos::lower::math {
namespace {

/// `quarters` pi/2 + `rest`. Only the last two bits of `quarters` count. A double can lie within 2^-61 of a multiple of
/// pi/2, so the rest must be right to about 2^-115.
struct Angle {
  Term quarters;
  Wide rest;
};

/// Below this, a count of quarter turns times each leading part of pi/2 is exact.
constexpr double near_limit = 0x1p23;

Angle reduce_near(Term x) {
  const Term rounded = x * (2 / std::numbers::pi) + rounder;
  const Term n = rounded - rounder;
  const Term exact = (x - n * half_pi_parts[0]) - n * half_pi_parts[1];
  const Wide rest = add_exactly(exact, n * -half_pi_parts[2]);
  return {bits(rounded), {rest.high, rest.low - n * half_pi_parts[3]}};
}

constexpr std::int64_t digit_mask = (std::int64_t{1} << digit_bits) - 1;
constexpr int window_digits = 6;

/// The digits of 2/pi from its bit of weight 2^(1 - exponent) on. Times a multiple of 2^exponent, earlier bits only add
/// whole turns.
std::vector<Term> two_over_pi_window(Term exponent) {
  std::array<double, two_over_pi_digits.size()> table{};
  std::ranges::copy(two_over_pi_digits, table.begin());
  const Term start = max(exponent + (2 * digit_bits - 2), 0);
  const Term first = compute(ir::Arithmetic::Quotient, {start, digit_bits});
  const Term shift = digit_bits - (start - first * digit_bits);
  const auto digit = [&](int i) { return to_int(look_up(table, first + i)); };
  std::vector<Term> window;
  window.reserve(window_digits);
  for (int i = 0; i < window_digits; ++i)
    window.push_back((((digit(i) << digit_bits) | digit(i + 1)) >> shift) & digit_mask);
  return window;
}

/// Payne and Hanek's method: x 2/pi modulo 4, by long multiplication of ints.
Angle reduce_far(Term x) {
  const Term significand = (bits(x) & fraction_mask) + (fraction_mask + 1);
  std::vector<Term> digits = two_over_pi_window((bits(x) >> fraction_bits) - (exponent_bias + fraction_bits));
  Term carry = 0;
  for (int i = window_digits - 1; i >= 0; --i) {
    const Term column = digits[i] * (significand & digit_mask) + carry;
    carry = digits[i] * (significand >> digit_bits) + (column >> digit_bits);
    digits[i] = column & digit_mask;
  }

  constexpr int point = digit_bits - 2;
  const Term quarters = (digits[0] + (1 << (point - 1))) >> point;
  digits[0] = digits[0] - (quarters << point);
  Wide fraction{0.0, x - x};  // NaN, for an infinity or a NaN.
  for (int i = 0; i < window_digits; ++i) {
    const Wide sum = add_exactly(fraction.high, to_real(digits[i]) * std::ldexp(1.0, -point - i * digit_bits));
    fraction = {sum.high, fraction.low + sum.low};
  }
  const Wide rest = multiply(fraction, Term(half_pi_parts[0]).beside(x));
  return {quarters, {rest.high, rest.low + fraction.high * (half_pi_parts[1] + half_pi_parts[2])}};
}

Term sine_of(const Angle& angle, Term more_quarters) {
  const auto [r, low] = add_exactly(angle.rest.high, angle.rest.low);
  const Term square = r * r;
  const Term sine = r + (low - r * square * polynomial(square, sin_tail));
  const Term cosine = 1.0 - (0.5 * square - (square * square * polynomial(square, cos_tail) - r * low));
  const Term quarters = angle.quarters + more_quarters;
  return from_bits(bits(select((quarters & 1) == 0, sine, cosine)) ^ ((quarters << 62) & sign_bit));
}

Term far_sine_body(std::span<const Term> parameters) { return sine_of(reduce_far(parameters[0]), parameters[1]); }

/// sin(|x| + quarters pi/2)
Term shifted_sine(Term x, int quarters) {
  constexpr Helper far_sine{"far_sine", "sin(x + quarters * pi/2), for a huge x", ir::Scalar::Real, far_sine_body,
                            false};
  const Term size = abs(x);
  const Term near = sine_of(reduce_near(size), quarters);
  return select_rarely(near_limit <= size, [&] { return call(far_sine, {size, quarters}); }, near);
}

Term sin_body(std::span<const Term> parameters) {
  const Term x = parameters[0];
  const Term sign = bits(x) & sign_bit;
  return from_bits(bits(shifted_sine(x, 0)) ^ sign);
}

Term cos_body(std::span<const Term> parameters) { return shifted_sine(parameters[0], 1); }

}  // namespace

Term sin(Term x) { return call({"sin", "sin(x)", ir::Scalar::Real, sin_body}, {x}); }
Term cos(Term x) { return call({"cos", "cos(x)", ir::Scalar::Real, cos_body}, {x}); }

}  // namespace oikos::lower::math
