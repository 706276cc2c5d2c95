// Keys, and the draws that take a fixed number of them.
#include <cstdint>
#include <numbers>

#include "compiler/lower/math/functions.h"
#include "compiler/lower/math/precision.h"

namespace oikos::lower::math {
namespace {

// The first 64 bits after the point of three square roots. Among those of small primes, the two multipliers were
// chosen for how evenly each bit of the input flips each bit of the output.
constexpr std::uint64_t root_3 = 0xbb67ae8584caa73b;
constexpr std::uint64_t root_5 = 0x3c6ef372fe94f82b;
constexpr std::uint64_t root_13 = 0x9b05688c2b3e6c1f;

/// One to one.
Term scramble(Term x) {
  x = (x ^ (x >> 32)) * root_3;
  x = (x ^ (x >> 29)) * root_13;
  return x ^ (x >> 32);
}

/// The upper 64 bits of an unsigned product.
Term multiply_high(Term a, Term b) {
  constexpr std::int64_t low = 0xffffffff;
  const Term first = (a >> 32) * (b & low) + (((a & low) * (b & low)) >> 32);
  const Term second = (a & low) * (b >> 32) + (first & low);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

Term sum_carries(Term a, Term b) { return ((a + b) ^ sign_bit) < (a ^ sign_bit); }

/// Box and Muller's method.
Term normal_body(std::span<const Term> parameters) {
  const Term key = parameters[0];
  const Term radius = sqrt(-2.0 * log(1.0 - uniform(key)));
  return radius * cos(uniform(extra_key(key, 0)) * (2 * std::numbers::pi));
}

/// The count of outcomes times a random fraction of 128 bits, so that the bias is under 2^-64. The fraction's second
/// half is drawn only when it could carry into the result.
Term below_body(std::span<const Term> parameters) {
  const Term key = parameters[0];
  const Term span = parameters[1];
  const Term count = span + 1;
  const Term whole = select(count == 0, key, multiply_high(key, count));
  const Term fraction = key * count;
  const auto carried = [&] {
    return whole + select(sum_carries(fraction, multiply_high(extra_key(key, 0), count)), 1, 0);
  };
  return select_rarely(sum_carries(fraction, span), carried, whole);
}

}  // namespace

Term uniform(Term key) { return to_real(key >> 11) * 0x1p-53; }

// Scrambling the salt by itself leaves no change of key that cancels a given change of salt. That half folds away for
// a constant salt, and is shared among all the draws of one row.
Term mix(Term key, Term salt) { return scramble(key + scramble(salt + root_5)); }

// Negative salts, since ticks, ids and turns are not.
Term extra_key(Term key, Term index) { return mix(key, -1 - index.beside(key)); }

Term normal(Term key) { return call({"normal", "a standard normal draw", ir::Scalar::Real, normal_body}, {key}); }
Term below(Term key, Term span) {
  return call({"below", "a draw in 0..span", ir::Scalar::Int, below_body}, {key, span});
}

}  // namespace oikos::lower::math
