// The reference is the host's long double library.
#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <string>

#include "tests/unit/compiler/math/evaluate.h"

namespace oikos::test {
namespace {

using enum lower::MathFunction;
using Limits = std::numeric_limits<double>;

constexpr int samples = 20'000;
constexpr double most_ulps = 1.5;  // The promise is 2, and samples may miss the worst case.
constexpr double infinity = Limits::infinity();

/// Infinite when the two differ in sign, or in being an infinity or a NaN.
double ulps_apart(double result, long double exact) {
  const auto rounded = static_cast<double>(exact);
  if (std::isnan(result) || std::isnan(rounded)) return std::isnan(result) && std::isnan(rounded) ? 0 : infinity;
  if (std::signbit(result) != std::signbit(rounded)) return infinity;
  if (std::isinf(result) || std::isinf(rounded)) return result == rounded ? 0 : infinity;
  const int last_place = std::max(std::ilogb(exact), Limits::min_exponent - 1) - (Limits::digits - 1);
  return static_cast<double>(std::ldexp(std::fabs(result - exact), -last_place));
}

void check_accuracy(lower::MathFunction function, long double (*exact)(long double), const Reals& xs) {
  const Reals results = evaluate_reals(function, {xs});
  Reals errors;
  for (std::size_t i = 0; i < xs.size(); ++i) errors.push_back(ulps_apart(results[i], exact(xs[i])));
  const auto worst = std::ranges::max_element(errors) - errors.begin();
  CAPTURE(xs[worst], results[worst]);
  CHECK(errors[worst] <= most_ulps);
}

struct Powers {
  Reals xs, ys;

  void add(double x, double y) {
    xs.push_back(x);
    ys.push_back(y);
  }

  void check_accuracy() const {
    const Reals results = evaluate_reals(Pow, {xs, ys});
    Reals errors;
    for (std::size_t i = 0; i < xs.size(); ++i) errors.push_back(ulps_apart(results[i], powl(xs[i], ys[i])));
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    CAPTURE(xs[worst], ys[worst], results[worst]);
    CHECK(errors[worst] <= most_ulps);
  }
};

class Sampler {
 public:
  double between(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits_() >> 11) * 0x1p-53);
  }
  /// Even over the binary exponents from `low` to `high`.
  double of_size(double low, double high) {
    const auto exponent = static_cast<int>(std::floor(between(low, high)));
    return std::ldexp(between(1, 2), exponent);
  }

 private:
  std::mt19937_64 bits_{1};
};

void add_neighbourhood(Reals& xs, double x) {
  xs.insert(xs.end(), {std::nextafter(x, -infinity), x, std::nextafter(x, infinity)});
}

Reals with_negatives(Reals xs) {
  for (const double x : Reals(xs)) xs.push_back(-x);
  return xs;
}

Reals extremes() {
  return with_negatives({0, Limits::denorm_min(), Limits::min(), 1, Limits::max(), infinity, Limits::quiet_NaN()});
}

TEST_CASE("exp is accurate, from underflow to overflow") {
  Sampler sample;
  Reals xs = extremes();
  for (int i = 0; i < samples; ++i) {
    xs.insert(xs.end(),
              {sample.between(0, 750), sample.between(707, 746), sample.of_size(-60, 2), sample.of_size(-1074, 1024)});
  }
  for (int k = 0; k < 2200; ++k) add_neighbourhood(xs, k * std::numbers::ln2 / 2);
  check_accuracy(Exp, expl, with_negatives(xs));
}

TEST_CASE("log is accurate, subnormals and the neighbours of 1 included") {
  Sampler sample;
  Reals xs{Limits::denorm_min(), Limits::max(), infinity, Limits::quiet_NaN()};
  for (int i = 0; i < samples; ++i) {
    xs.insert(xs.end(), {sample.of_size(-1074, 1024), sample.between(0.5, 2), 1 + sample.of_size(-53, 0),
                         1 - sample.of_size(-54, -1)});
  }
  for (int k = -2140; k < 2048; ++k) add_neighbourhood(xs, std::exp2(k / 2.0));
  check_accuracy(Log, logl, xs);
}

TEST_CASE("sin and cos are accurate, however large the angle or close to a quarter turn") {
  Sampler sample;
  Reals xs = extremes();
  for (int i = 0; i < samples; ++i) {
    xs.insert(xs.end(), {sample.between(0, 7), sample.of_size(-30, 30), sample.of_size(-1074, 1024)});
    const long double quarters = std::floor(sample.of_size(0, 30));
    add_neighbourhood(xs, static_cast<double>(quarters * std::numbers::pi_v<long double> / 2));
  }
  // Each lies within 2^-58 of a multiple of pi/2.
  xs.insert(xs.end(), {45.553093477052, 14461176.67027838, std::ldexp(6381956970095103.0, 797)});
  add_neighbourhood(xs, 0x1p23);
  check_accuracy(Sin, sinl, with_negatives(xs));
  check_accuracy(Cos, cosl, with_negatives(xs));
}

TEST_CASE("pow is accurate, from underflow to overflow") {
  Sampler sample;
  Powers powers;
  for (int i = 0; i < samples; ++i) {
    // The log's error is greatest near sqrt(2) and sqrt(1/2).
    for (const double x : {sample.of_size(-1074, 1024), sample.between(1.39, 1.43), sample.between(0.69, 0.72),
                           sample.between(0.5, 2), 1 + sample.of_size(-52, 0), 1 - sample.of_size(-53, -1)}) {
      const double y = sample.between(-750, 715) / std::log(x);
      powers.add(x, y);
      powers.add(-x, std::round(y));
      powers.add(x, sample.between(-3, 3));
    }
  }
  powers.check_accuracy();
}

TEST_CASE("pow is accurate for small exponents, on both sides of the limits of its short form") {
  Sampler sample;
  Powers powers;
  Reals limits;
  for (const double limit : {0x1p-250, 0x1p250, 4.0, -4.0}) add_neighbourhood(limits, limit);
  for (int i = 0; i < samples; ++i) {
    for (const double x : {sample.of_size(-260, 260), sample.between(1.39, 1.43), sample.between(0.69, 0.72),
                           1 + sample.of_size(-52, 0), limits[i % 6]}) {
      for (const double y : {sample.between(-4.1, 4.1), sample.of_size(-70, 2), limits[6 + i % 6]}) powers.add(x, y);
    }
  }
  powers.check_accuracy();
}

TEST_CASE("pow treats zeros, infinities and NaNs as C does") {
  Reals values = with_negatives({0.5, 2, 3, 1075, 0x1p53 - 1, 0x1p53, 0x1p64, 1 - 0x1p-53, 1 + 0x1p-52});
  for (const double x : extremes()) values.push_back(x);
  Powers powers;
  for (const double x : values) {
    for (const double y : values) {
      const bool is_root_of_negative = x < 0 && std::isfinite(x) && std::floor(y) < y;
      if (!is_root_of_negative && !(x == 0 && y < 0)) powers.add(x, y);
    }
  }
  powers.check_accuracy();
}

TEST_CASE("A power that a double can hold is exact") {
  Powers powers;
  Reals expected;
  const auto expect = [&](double x, double y, double result) {
    powers.add(x, y);
    expected.push_back(result);
  };
  for (int base = 2; base < 2000; ++base) {
    double power = base;
    for (int n = 1; power < 0x1p53; ++n, power *= base) {
      expect(base, n, power);
      expect(-base, n, n % 2 == 0 ? power : -power);
      if (n % 2 == 1) expect(base * base, n / 2.0, power);
      if (n == 4) expect(power, 0.25, base);
    }
  }
  for (int n = -1074; n < 1024; ++n) expect(2, n, std::ldexp(1.0, n));
  expect(10, 22, 1e22);
  Sampler sample;
  for (int i = 0; i < samples; ++i) {
    const double x = sample.of_size(-1074, 1024);
    const double near_root = sample.between(1.3, 1.5);  // Where the log's error is greatest.
    const double short_root = std::floor(near_root * 0x1p12);
    const double square = short_root * short_root;
    expect(near_root, 1, near_root);
    expect(short_root, 3, square * short_root);
    expect(short_root, 4, square * square);
    expect(x, 1, x);
    expect(x, 0, 1);
    expect(1, x, 1);
    expect(0, x, 0);
  }
  expect(Limits::max(), 1, Limits::max());
  const Reals results = evaluate_reals(Pow, {powers.xs, powers.ys});
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i] != expected[i])
      FAIL(powers.xs[i] << " ^ " << powers.ys[i] << " is off by " << results[i] - expected[i]);
  }
  SUCCEED();
}

TEST_CASE("The plain values of exp, log, sin and cos are exact") {
  CHECK(evaluate_reals(Exp, {Reals{0}}) == Reals{1});
  CHECK(evaluate_reals(Log, {Reals{1, std::numbers::e}}) == Reals{0, 1});
  CHECK(evaluate_reals(Sin, {Reals{0, std::numbers::pi / 2}}) == Reals{0, 1});
  CHECK(evaluate_reals(Cos, {Reals{0, std::numbers::pi}}) == Reals{1, -1});
}

TEST_CASE("A scalar operand joins a vector on either side") {
  CHECK(evaluate_reals(Pow, {Reals{2}, Reals{1, 2, 3}}) == Reals{2, 4, 8});
  CHECK(evaluate_reals(Pow, {Reals{1, 2, 3}, Reals{2}}) == Reals{1, 4, 9});
}

TEST_CASE("A module gets each helper once for scalars and once for vectors, after those that it calls") {
  ir::Module module;
  module.width = 4;
  ir::Builder builder({}, module.width);
  for (const double x : {1.0, 2.0}) {
    for (const ir::Value operand : {builder.real(x), builder.splat(builder.real(x))}) {
      lower::call_math(module, builder, Sin, {&operand, 1});
    }
  }
  std::vector<std::string> names;
  names.reserve(module.helpers.size());
  for (const ir::Function& helper : module.helpers) names.push_back(helper.name);
  CHECK(names == std::vector<std::string>{"math_far_sine", "math_sin", "math_far_sine_lanes", "math_sin_lanes"});
  CHECK(module.data.size() == 1);
}

TEST_CASE("Int powers wrap, and say when they overflow") {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  Ints bases, exponents, wrapped, overflows;
  for (const std::int64_t base :
       Ints{0, 1, -1, 2, -2, 3, -3, -8, 10, 2097152, -2097152, 3037000499, 3037000500, most, -most - 1}) {
    std::int64_t power = 1;
    bool overflowed = false;
    for (int exponent = 0; exponent < 70; ++exponent) {
      bases.push_back(base);
      exponents.push_back(exponent);
      wrapped.push_back(power);
      overflows.push_back(overflowed ? 1 : 0);
      overflowed |= __builtin_mul_overflow(power, base, &power);
    }
  }
  CHECK(evaluate_ints(IntPower, {bases, exponents}) == wrapped);
  CHECK(evaluate_ints(IntPowerOverflows, {bases, exponents}) == overflows);
  CHECK(evaluate_ints(IntPower, {Ints{0, 1, -1, 2}, Ints{most}}) == Ints{0, 1, -1, 0});
  CHECK(evaluate_ints(IntPowerOverflows, {Ints{0, 1, -1, 2}, Ints{most}}) == Ints{0, 0, 0, 1});
  CHECK(evaluate_ints(IntPower, {Ints{1}, Ints{-1, -most - 1}}) == Ints{1, 1});
}

}  // namespace
}  // namespace oikos::test
