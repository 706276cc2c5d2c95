// Poisson and binomial draws: by inversion when the mean is small, and otherwise by rejection. Counts are held in
// reals, which are exact up to 2^53.
#include <functional>
#include <numbers>

#include "compiler/lower/math/constants.h"
#include "compiler/lower/math/functions.h"
#include "compiler/lower/math/precision.h"

namespace oikos::lower::math {
namespace {

using OfCount = std::function<Term(Term)>;

constexpr double least_mean_for_rejection = 32;

/// Also turns a NaN into 0.
Term confine(Term x, double most) { return min(max(x, 0.0), most); }

/// Takes the chances of 0, 1, 2... from a uniform draw until it is used up. The chance of k + 1 is that of k times
/// `growth(k) / (k + 1)`.
Term draw_by_inversion(Term key, Term wanted, Term chance_of_zero, const OfCount& growth) {
  constexpr double negligible = 0x1p-80;  // Ends the search when rounding has left the chances short of 1.
  const Variable left(key, uniform(key) - chance_of_zero);
  const Variable chance(key, chance_of_zero);
  const Variable step(key, 0.0);
  const Variable count(key, 0.0);
  const Variable active(key, wanted && 0.0 <= left.get());
  repeat_while(active, [&] {
    const Term k = step.get();
    const Term next = chance.get() * (growth(k) / (k + 1.0));
    const Term advances = active.get() && negligible < next;
    count.set(select(advances, k + 1.0, count.get()));
    step.set(k + 1.0);
    chance.set(select(advances, next, 0.0));  // Finished lanes would sink into slow subnormals.
    left.set(left.get() - next);
    active.set(advances && 0.0 <= left.get());
  });
  return count.get();
}

struct Bell {
  Term mean, variance, mode;
  OfCount weight;  ///< In proportion to the chance of that count, and 0 for an impossible one.
};

/// The ratio of uniforms: for (u, v) uniform over the region where u^2 <= f(centre + v/u), centre + v/u has density f.
/// A normal curve's region reaches to |v| = sqrt(2 variance / e). From a mean of 32 up, skew and the steps of a
/// histogram add at most 0.45 to that. About 7 in 10 points of the enclosing box are kept.
Term draw_by_rejection(Term key, Term wanted, const Bell& bell) {
  constexpr int most_tries = 128;  // Fewer than one key in 2^180 would need more.
  const Term reach = sqrt(bell.variance * (2 / std::numbers::e)) + 0.5;
  const Term centre = (bell.mean - bell.mode) + 0.5;  // From the mode, so that a huge mean costs no precision.
  const Term peak = bell.weight(bell.mode);
  const Variable tries(key, 0);
  const Variable count(key, bell.mode);
  const Variable active(key, wanted);
  repeat_while(active, [&] {
    const Term attempt = tries.get();
    const Term point = extra_key(key, attempt);
    const Term u = 1.0 - uniform(point);
    const Term v = reach * (2.0 * uniform(extra_key(point, 0)) - 1.0);
    const Term k = bell.mode + floor(centre + v / u);
    const Term kept = u * u * peak <= bell.weight(k);
    count.set(select(active.get() && kept, k, count.get()));
    tries.set(attempt + 1);
    active.set(active.get() && !kept && attempt + 1 < most_tries);
  });
  return count.get();
}

/// mean^k / k!, times a factor that depends only on the mean. Stirling's series is good from 8! up, so it is used for
/// z = k + 8, and k! is z! over the 8 factors between.
Term poisson_weight_body(std::span<const Term> parameters) {
  constexpr int lift = 8;
  const Term k = max(parameters[0], 0.0);
  const Term mean = parameters[1];
  const Term z = k + double{lift};
  Term between = z;
  for (int i = 1; i < lift; ++i) between = between * (k + static_cast<double>(i));

  // z log(z / mean) - (z - mean) cancels badly near a huge mean, so there the log is expanded as 2 atanh(s).
  const Term excess = (k - mean) + double{lift};
  const Term s = excess / (z + mean);
  const Term near = s * (excess + (z + z) * (s * s) * polynomial(s * s, atanh_tail));
  const Term deviance = select_lazily(0.17 < abs(s), [&] { return z * log(z / mean) - excess; }, near);
  const Term inverse = 1.0 / z;
  const Term exponent = deviance + inverse * polynomial(inverse * inverse, stirling_tail);
  const Term weight = exp(-min(exponent, 350.0)) * between * sqrt(inverse);  // The cap keeps clear of subnormals.
  return select(0.0 <= parameters[0] && exponent < 350.0, weight, 0.0);
}

Term poisson_weight(Term k, Term mean) {
  return call({"poisson_weight", "mean^k / k!, scaled", ir::Scalar::Real, poisson_weight_body}, {k, mean});
}

/// Each method runs only when some lane needs it.
Term draw_count(Term key, const Bell& bell, const std::function<Term()>& chance_of_zero, const OfCount& growth) {
  const Term small = bell.mean < least_mean_for_rejection;
  const Term few = select_lazily(small, [&] { return draw_by_inversion(key, small, chance_of_zero(), growth); }, 0.0);
  return to_int(select_lazily(!small, [&] { return draw_by_rejection(key, !small, bell); }, few));
}

Term poisson_body(std::span<const Term> parameters) {
  const Term mean = confine(parameters[1], 1e15);
  const Bell bell{mean, mean, floor(mean), [&](Term k) { return poisson_weight(k, mean); }};
  return draw_count(parameters[0], bell, [&] { return exp(-mean); }, [&](Term) { return mean; });
}

/// Counts the rarer outcome. Its chances are those of two Poisson counts that add up to n.
Term binomial_body(std::span<const Term> parameters) {
  const Term trials = min(max(parameters[1], 0), std::int64_t{1} << 53);
  const Term n = to_real(trials);
  const Term chance = confine(parameters[2], 1);
  const Term p = min(chance, 1.0 - chance);
  const Term q = 1.0 - p;
  const Term mean = n * p;
  const auto weight = [&](Term k) {
    const Term successes = poisson_weight(k, mean);
    return successes * poisson_weight(n - k, n - mean);
  };
  // q was rounded, but log(q) / (1 - q) hardly depends on q.
  const auto chance_of_zero = [&] { return exp(mean * select(q < 1.0, log(q) / (1.0 - q), -1.0)); };
  const Term count = draw_count(parameters[0], {mean, mean * q, floor(mean + p), weight}, chance_of_zero,
                                [&](Term k) { return (n - k) * (p / q); });
  return select(0.5 < chance, trials - count, count);
}

}  // namespace

Term poisson(Term key, Term mean) {
  return call({"poisson", "a Poisson draw", ir::Scalar::Int, poisson_body}, {key, mean});
}

Term binomial(Term key, Term n, Term p) {
  return call({"binomial", "a binomial draw", ir::Scalar::Int, binomial_body}, {key, n, p});
}

}  // namespace oikos::lower::math
