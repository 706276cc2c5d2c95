#include "compiler/lower/math/precision.h"

#include <bit>

namespace oikos::lower::math {
namespace {

// Estrin's scheme, whose halves do not wait for each other. The builder shares the repeated squares.
Term estrin(Term x, std::span<const double> coefficients) {
  if (coefficients.size() == 1) return coefficients.front();
  const std::size_t half = std::bit_floor(coefficients.size() - 1);
  Term power = x;
  for (std::size_t degree = 1; degree < half; degree *= 2) power = power * power;
  const Term upper = power * estrin(x, coefficients.subspan(half));
  return estrin(x, coefficients.first(half)) + upper;
}

}  // namespace

Term leading_bits(Term x, int count) { return from_bits(bits(x) & (~std::uint64_t{0} << (fraction_bits + 1 - count))); }

Wide add_exactly(Term a, Term b) {
  const Term sum = a + b;
  return {sum, (a - sum) + b};
}

Wide multiply(Wide a, Term b) {
  const Term a_head = leading_bits(a.high + a.low, 26);
  const Term a_rest = (a.high - a_head) + a.low;
  const Term b_head = leading_bits(b, 26);
  return {a_head * b_head, a_head * (b - b_head) + a_rest * b};
}

// The largest term comes last, so that only one sum is rounded at its size.
Term polynomial(Term x, std::span<const double> coefficients) {
  return coefficients.front() + x * estrin(x, coefficients.subspan(1));
}

}  // namespace oikos::lower::math
