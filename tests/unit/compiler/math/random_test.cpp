// Seeds are fixed. Each limit is about five standard deviations, so that a sound change of method still passes.
#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <span>

#include "tests/unit/compiler/math/evaluate.h"

namespace oikos::test {
namespace {

using enum lower::MathFunction;

constexpr std::size_t draws = 40'000;
constexpr std::int64_t most_int = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t most_trials = std::int64_t{1} << 53;

Ints random_keys(std::size_t count) {
  std::mt19937_64 bits(1);
  Ints keys(count);
  for (std::int64_t& key : keys) key = static_cast<std::int64_t>(bits());
  return keys;
}

/// Pearson's test, pooling neighbouring bins until each expects 50.
void check_fit(const Reals& counts, const Reals& chances) {
  double total = 0;
  for (const double count : counts) total += count;
  double chi_square = 0, bins = 0, seen = 0, expected = 0, left = total;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    seen += counts[i];
    expected += chances[i] * total;
    left -= chances[i] * total;
    if (i + 1 < counts.size() && (expected < 50 || left < 50)) continue;
    chi_square += (seen - expected) * (seen - expected) / expected;
    bins += 1;
    seen = expected = 0;
  }
  const double spread = 2 / (9 * std::max(bins - 1, 1.0));  // The cube root of chi-square is nearly normal.
  CHECK(chi_square <= std::max(bins - 1, 1.0) * std::pow(1 - spread + 5 * std::sqrt(spread), 3));
}

void check_even(const Reals& counts) { check_fit(counts, Reals(counts.size(), 1.0 / counts.size())); }

void check_moments(const Reals& values, double mean, double variance, double kurtosis) {
  const auto count = static_cast<double>(values.size());
  double sum = 0, squares = 0;
  for (const double value : values) {
    sum += value - mean;
    squares += (value - mean) * (value - mean);
  }
  CHECK(std::fabs(sum / count) <= 5 * std::sqrt(variance / count));
  CHECK(std::fabs(squares / count - variance) <= 5 * variance * std::sqrt((kurtosis - 1) / count) + 1e-12);
}

void check_normal(const Reals& values, double mean, double variance) {
  constexpr int bins = 200;
  Reals counts(bins);
  for (const double value : values) {
    const double below = std::erfc((mean - value) / std::sqrt(2 * variance)) / 2;
    ++counts.at(std::min(static_cast<int>(below * bins), bins - 1));
  }
  check_even(counts);
  check_moments(values, mean, variance, 3);
}

/// Against exact chances, or where those are too many to list, against the normal curve that they approach.
void check_counts(std::span<const std::int64_t> results, double mean, double variance, double kurtosis, double most,
                  const std::function<double(double)>& log_chance) {
  const Reals values(results.begin(), results.end());
  if (variance > 1e7) {
    Reals last_digits(10);
    for (const std::int64_t result : results) ++last_digits.at(result % 10);
    check_even(last_digits);
    return check_normal(values, mean, variance);
  }
  const double low = std::max(0.0, std::floor(mean - 10 * std::sqrt(variance) - 10));
  const double high = std::min(most, std::floor(mean + 10 * std::sqrt(variance) + 10));
  Reals counts(static_cast<std::size_t>(high - low) + 1), chances(counts.size());
  for (const double value : values) ++counts.at(static_cast<std::int64_t>(value - low));
  for (std::size_t i = 0; i < chances.size(); ++i) chances[i] = std::exp(log_chance(low + static_cast<double>(i)));
  check_fit(counts, chances);
  check_moments(values, mean, variance, kurtosis);
}

/// Each of the values in turn, `draws` times over, so that the lanes of a vector differ.
template <class T>
std::vector<T> interleave(const std::vector<T>& values) {
  std::vector<T> column;
  for (std::size_t i = 0; i < draws; ++i) column.insert(column.end(), values.begin(), values.end());
  return column;
}

Ints results_of_case(const Ints& results, std::size_t index) {
  Ints own;
  for (std::size_t i = index; i < results.size(); i += results.size() / draws) own.push_back(results[i]);
  return own;
}

TEST_CASE("Uniform takes a key's top 53 bits") {
  CHECK(evaluate_reals(Uniform, {Ints{0, 2047, 2048, -most_int - 1, -1}}) == Reals{0, 0, 0x1p-53, 0.5, 1 - 0x1p-53});
}

TEST_CASE("Neighbouring keys and salts give independent keys, and none twice") {
  constexpr int side = 300;
  Ints keys, salts;
  for (int i = 0; i < side * side; ++i) {
    keys.push_back(i / side - 20);
    salts.push_back(i % side - 20);
  }
  Ints mixed = evaluate_ints(Mix, {keys, salts});
  for (const int distance : {1, side - 1, side, side + 1}) {
    for (const int shift : {0, 30, 60}) {
      Reals pairs(256);
      for (int i = 0; i + distance < side * side; ++i)
        ++pairs[(mixed[i] >> shift & 15) * 16 + (mixed[i + distance] >> shift & 15)];
      CAPTURE(distance, shift);
      check_even(pairs);
    }
  }
  std::ranges::sort(mixed);
  CHECK((std::ranges::adjacent_find(mixed) == mixed.end()));
}

TEST_CASE("Flipping a bit of the key, the salt or both flips each bit of the result half the time") {
  constexpr int rounds = 400;
  constexpr int flips = 3 * 64;
  Ints keys, salts;
  for (const std::int64_t key : random_keys(rounds)) {
    const std::int64_t salt = std::ssize(salts);
    keys.push_back(key);
    salts.push_back(salt);
    for (int bit = 0; bit < 64; ++bit) {
      const std::int64_t flip = std::int64_t{1} << bit;
      keys.insert(keys.end(), {key ^ flip, key, key ^ flip});
      salts.insert(salts.end(), {salt, salt ^ flip, salt ^ flip});
    }
  }
  const Ints mixed = evaluate_ints(Mix, {keys, salts});
  double worst = 0;
  for (int flip = 1; flip <= flips; ++flip) {
    for (int bit = 0; bit < 64; ++bit) {
      double changes = 0;
      for (std::size_t i = 0; i < mixed.size(); i += flips + 1) changes += (mixed[i] ^ mixed[i + flip]) >> bit & 1;
      worst = std::max(worst, std::fabs(2 * changes - rounds) / std::sqrt(rounds));
    }
  }
  CHECK(worst < 5.5);
}

TEST_CASE("Mix and Uniform fold when their operands are constant") {
  ir::Module module;
  ir::Builder builder({}, 1);
  const ir::Value key = lower::call_math(module, builder, Mix, std::vector{builder.integer(1), builder.integer(2)});
  CHECK(builder.constant_bits(key) == evaluate_ints(Mix, {Ints{1}, Ints{2}}).front());
  CHECK(builder.constant_bits(lower::call_math(module, builder, Uniform, {&key, 1})).has_value());
  CHECK(module.helpers.empty());
}

TEST_CASE("Normal draws follow the bell curve, and are finite for any key") {
  check_normal(evaluate_reals(Normal, {random_keys(5 * draws)}), 0, 1);
  for (const double value : evaluate_reals(Normal, {Ints{0, 1, -1, most_int, -most_int - 1}}))
    CHECK(std::fabs(value) < 9);
}

TEST_CASE("Below is even over any span") {
  // The counts of outcomes divide by 3, but for the last. With 3 * 2^62, one key alone would favour every third.
  const Ints spans{
      2, 5, 2999, 3 * (std::int64_t{1} << 32) - 1, 3 * (std::int64_t{1} << 61) - 1, -(std::int64_t{1} << 62) - 1, -1};
  const Ints results = evaluate_ints(Below, {random_keys(draws * spans.size()), interleave(spans)});
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const auto span = static_cast<std::uint64_t>(spans[i]);
    Reals thirds(3), remainders(3);
    for (const std::int64_t result : results_of_case(results, i)) {
      ++thirds.at(static_cast<std::uint64_t>(result) / (span / 3 + 1));
      ++remainders[static_cast<std::uint64_t>(result) % 3];
    }
    CAPTURE(span);
    check_even(thirds);
    check_even(remainders);
  }
  CHECK(evaluate_ints(Below, {Ints{0, -1, 0, -1}, Ints{0, 0, 5, 5}}) == Ints{0, 0, 0, 5});
}

TEST_CASE("Poisson draws have the right chances for any mean") {
  const Reals means{0.01, 1, 4.5, 31.99, 32, 33.7, 100, 5000.5, 1e6, 1e10, 1e15};
  const Ints results = evaluate_ints(Poisson, {random_keys(draws * means.size()), interleave(means)});
  for (std::size_t i = 0; i < means.size(); ++i) {
    const double mean = means[i];
    CAPTURE(mean);
    check_counts(results_of_case(results, i), mean, mean, 3 + 1 / mean, 1e300,
                 [&](double k) { return k * std::log(mean) - mean - std::lgamma(k + 1); });
  }
}

TEST_CASE("Binomial draws have the right chances for any n and p") {
  const Ints ns{1, 10, 20, 63, 64, 100, 1000, 1000, 1'000'000, most_trials, most_trials, most_trials, most_trials};
  const Reals ps{0.3, 0.5, 0.95, 0.5, 0.5, 0.6, 0.033, 0.99, 0.25, 3e-17, 1e-14, 0.5, 0.9};
  const Ints results = evaluate_ints(Binomial, {random_keys(draws * ns.size()), interleave(ns), interleave(ps)});
  for (std::size_t i = 0; i < ns.size(); ++i) {
    const auto n = static_cast<double>(ns[i]);
    const double p = ps[i];
    const double variance = n * p * (1 - p);
    CAPTURE(n, p);
    check_counts(results_of_case(results, i), n * p, variance, 3 + (1 - 6 * p * (1 - p)) / variance, n, [&](double k) {
      const double arrangements = n > 1e15 ? k * std::log(n) : std::lgamma(n + 1) - std::lgamma(n - k + 1);
      return arrangements - std::lgamma(k + 1) + k * std::log(p) + (n - k) * std::log1p(-p);
    });
  }
}

TEST_CASE("Counts stay in range at the ends of their domain, and end for operands outside it") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Ints keys, ns;
  Reals reals;
  for (const std::int64_t key : Ints{0, -1, most_int}) {
    for (const std::int64_t n : Ints{0, 1, 7, 63, 1000, most_trials, most_int, -1}) {
      for (const double real :
           {0.0, 5e-324, 0.3, 0.5, 1 - 0x1p-53, 1.0, 31.0, -1.0, 1e300, infinity, -infinity, std::nan("")}) {
        keys.push_back(key);
        ns.push_back(n);
        reals.push_back(real);
      }
    }
  }
  const Ints poissons = evaluate_ints(Poisson, {keys, reals});
  const Ints binomials = evaluate_ints(Binomial, {keys, ns, reals});
  for (std::size_t i = 0; i < keys.size(); ++i) {
    CAPTURE(keys[i], ns[i], reals[i], poissons[i], binomials[i]);
    CHECK((poissons[i] >= 0 && binomials[i] >= 0 && binomials[i] <= std::max<std::int64_t>(ns[i], 0)));
    if (reals[i] == 0) CHECK(poissons[i] + binomials[i] == 0);
    if (reals[i] == 1 && ns[i] >= 0 && ns[i] <= most_trials) CHECK(binomials[i] == ns[i]);
  }
}

}  // namespace
}  // namespace oikos::test
