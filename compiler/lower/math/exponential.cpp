// exp, log and pow. They use no tables, since gathers cost more than the arithmetic that they would save.
#include <bit>
#include <limits>
#include <numbers>

#include "compiler/lower/math/constants.h"
#include "compiler/lower/math/functions.h"
#include "compiler/lower/math/precision.h"

namespace oikos::lower::math {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Keeps a NaN.
Term clamp(Term x, double limit) { return min(limit, max(-limit, x)); }

/// exp(r), for r = `r_high` + `r_low` within the range of the polynomial.
Term exp_near_zero(Term r_high, Term r_low, std::span<const double> coefficients) {
  const Term r = r_high + r_low;
  const Wide head = add_exactly(1.0, r_high);
  return head.high + ((head.low + r_low) + r * r * polynomial(r, coefficients));
}

/// exp(x) = 2^k exp(r), with r = x - k log 2 as small as can be. `x.low` is below 1e-4 unless the result is out of
/// range.
Term exp_of(Wide x) {
  // 2^k may be no double, so it is applied in two halves, each with a bias of its own.
  constexpr double biased_rounder = rounder + 2 * exponent_bias;
  const Term high = clamp(x.high, 760);
  const Term rounded = high * std::numbers::log2e + biased_rounder;
  const Term k = rounded - biased_rounder;
  const Term half = bits(rounded) >> 1;
  const Term first_scale = from_bits(half << fraction_bits);
  const Term second_scale = from_bits((bits(rounded) - half) << fraction_bits);

  const Term r_high = high - k * ln2_parts[0];  // Exact.
  return exp_near_zero(r_high, x.low - k * ln2_parts[1], exp_tail) * first_scale * second_scale;
}

/// x = 2^k m, with m in sqrt(1/2)..sqrt(2). Both are finite whatever x is.
struct Factors {
  Term k, m;
};

/// Of x = `normal` / 2^`scaled`.
Factors factor_normal(Term normal, Term scaled) {
  constexpr auto least_m = std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2);
  const Term shifted = bits(normal) + (std::bit_cast<std::int64_t>(1.0) - least_m);
  const Term biased = from_bits((shifted >> fraction_bits) | std::bit_cast<std::int64_t>(rounder));
  return {biased - (scaled + (rounder + exponent_bias)), from_bits((shifted & fraction_mask) + least_m)};
}

Factors factor(Term x) {
  const Term subnormal = x < std::numeric_limits<double>::min();
  return factor_normal(x * select(subnormal, 0x1p52, 1.0), select(subnormal, 52.0, 0.0));
}

/// With f = m - 1 and s = f / (m + 1), log m = 2 atanh(s). Writing 2s as f - s f makes the largest term exact.
Term log_body(std::span<const Term> parameters) {
  const Term x = parameters[0];
  const auto [k, m] = factor(x);
  const Term f = m - 1.0;
  const Term s = f / (m + 1.0);
  const Term shortfall = s * (f - (s + s) * s * polynomial(s * s, atanh_tail));
  return select(x < infinity, k * ln2_parts[0] + (f - (shortfall - k * ln2_parts[1])), x);
}

/// f - h (m + 1), with no cancellation, for an h of at most 19 bits that is near f / (m + 1).
Term left_over(Term f, Term h) {
  const Term f_head = leading_bits(f, 34);
  return ((f - (h + h)) - h * f_head) - h * (f - f_head);
}

/// log x to 63 bits, since pow multiplies its error by up to 745. Here atanh(s) = atanh(h) + atanh(d), where h is s cut
/// so short that its cube is exact, and d = (s - h) / (1 - s h) is tiny.
Wide wide_log(Term x) {
  const auto [k, m] = factor(x);
  const Term f = m - 1.0;
  const Term h = leading_bits(f / (m + 1.0), 17);
  const Term d = left_over(f, h) / ((m + 1.0) - h * f);

  const Term square = h * h;
  const Term cube = square * h;
  const Term head = h + cube * (1.0 / 3);
  const Term cubes_left = (cube - 3.0 * (head - h)) + d * d * d;
  const Term tail = (d + cubes_left * (1.0 / 3)) + cube * square * polynomial(square, atanh_far_tail);

  const Wide sum = add_exactly(k * ln2_parts[0], head + head);
  return {sum.high, (sum.low + k * ln2_parts[1]) + (tail + tail)};
}

/// exp(y log |x|). The error before the last rounding is under half an ulp unless y is in the hundreds, so a power
/// that a double can hold comes out exact.
Term any_pow_body(std::span<const Term> parameters) {
  const Term x = parameters[0];
  const Term y = clamp(parameters[1], 0x1p64);  // Still even, and large enough to take any base but 1 out of range.
  const Term base = abs(x);
  const Wide product = multiply(wide_log(base), y);
  const Term extreme = y * select(base == 0.0, -infinity, base);
  const Term high = select(0.0 < base && base < infinity, product.high, extreme);
  const Term size = select(x == 1.0 || y == 0.0, 1.0, exp_of({high, clamp(product.low, 1)}));
  const auto negated_if_odd = [&] {
    const Term half = abs(y) * 0.5;
    return select(half - floor(half) == 0.5, -size, size);
  };
  return select_lazily(bits(x) < 0, negated_if_odd, size);
}

/// Most powers are mild: the result is far from the ends of the range, and y too small to magnify the log's error much.
Term is_mild(Term x, Term y) { return 0x1p-250 < x && x < 0x1p250 && abs(y) <= 4.0; }

/// As accurate as any_pow, in two thirds of the operations. Half the log is split into a head that is a short multiple
/// of 2^-21, whose product with y's head is exact, and a tail that is below 0.002.
Term mild_pow(Term x, Term y) {
  constexpr double to_grid = rounder * 0x1p-21;
  const auto [k, m] = factor_normal(x, Term(0.0).beside(x));
  const Term f = m - 1.0;
  const Term s = f / (m + 1.0);
  const Term h = (s + to_grid) - to_grid;
  const Term head = k * (ln2_short_parts[0] / 2) + h;
  const Term tail =
      (k * (ln2_short_parts[1] / 2) + left_over(f, h) / (m + 1.0)) + s * s * s * polynomial(s * s, atanh_tail);

  const Term twice_y = y + y;
  const Term y_head = leading_bits(twice_y, 25);
  const Term high = y_head * head;
  const Term rounded = high * std::numbers::log2e + rounder;
  const Term twos = rounded - rounder;
  const Term r_low = ((twice_y - y_head) * head - twos * ln2_parts[1]) + twice_y * tail;
  const Term near_one = exp_near_zero(high - twos * ln2_parts[0], r_low, exp_wider_tail);
  return from_bits(bits(near_one) + (bits(rounded) << fraction_bits));
}

Term pow_body(std::span<const Term> parameters) {
  constexpr Helper any_pow{"any_pow", "x ^ y, for any x and y", ir::Scalar::Real, any_pow_body};
  const Term x = parameters[0];
  const Term y = parameters[1];
  const Term mild = is_mild(x, y);
  const Term usual = select_lazily(mild, [&] { return mild_pow(x, y); }, x);
  return select_rarely(!mild, [&] { return call(any_pow, {x, y}); }, usual);
}

Term exp_body(std::span<const Term> parameters) { return exp_of({parameters[0], -0.0}); }

}  // namespace

Term exp(Term x) { return call({"exp", "exp(x)", ir::Scalar::Real, exp_body}, {x}); }
Term log(Term x) { return call({"log", "log(x)", ir::Scalar::Real, log_body}, {x}); }
Term pow(Term x, Term y) { return call({"pow", "x ^ y", ir::Scalar::Real, pow_body}, {x, y}); }

}  // namespace oikos::lower::math
