#include "runtime/core/apportion.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "runtime/core/hasher.h"

namespace oikos::rt {
namespace {

template <class Number, class Total>
Total total_of(std::span<const Claim> claims) {
  Total total = 0;
  for (const Claim& claim : claims) total += std::bit_cast<Number>(claim.want);
  return total;
}

/// Scales real weights by one power of two to ints, which is exact but for what lies below 2^-62 of the greatest.
void make_whole(std::span<Claim> claims) {
  std::int64_t greatest = 0;
  for (const Claim& claim : claims) greatest = std::max(greatest, claim.want);
  if (greatest == 0) return;
  const int scale = 62 - std::ilogb(std::bit_cast<double>(greatest));
  std::uint64_t used = 0;
  for (Claim& claim : claims) {
    used |= claim.want = static_cast<std::int64_t>(std::ldexp(std::bit_cast<double>(claim.want), scale));
  }
  for (Claim& claim : claims) claim.want >>= std::countr_zero(used);
}

}  // namespace

void Apportioner::divide(Form form, std::int64_t amount, std::span<Claim> claims) {
  if (form.ration) {
    for (Claim& claim : claims) claim.priority = rank_of(claim.priority, form.real_ranks);
    return form.real ? ration<double, double>(std::bit_cast<double>(amount), claims)
                     : ration<std::int64_t, Wide>(amount, claims);
  }
  open_.clear();
  for (Claim& claim : claims) {
    if (claim.want != 0) open_.push_back(&claim);
  }
  if (open_.empty()) {
    for (Claim& claim : claims) claim.want = amount != 0 ? no_weights : 0;
  } else if (form.real) {
    pro_rata(std::bit_cast<double>(amount), total_of<double, double>(claims), open_);
  } else {
    if (form.real_ranks) make_whole(claims);
    pro_rata(amount, total_of<std::int64_t, Wide>(claims), open_);
  }
}

// Nothing is sorted. Like a quickselect, each round tries one priority as that at which the amount runs out.
template <class Number, class Total>
void Apportioner::ration(Number amount, std::span<Claim> claims) {
  Total left = amount;
  if (total_of<Number, Total>(claims) <= left) return;
  open_.resize(claims.size());
  std::ranges::transform(claims, open_.begin(), [](Claim& claim) { return &claim; });
  std::span<Claim*> open = open_;
  const auto keep = [&](const auto& holds) {
    std::size_t kept = 0;
    for (Claim* claim : open) {
      open[kept] = claim;
      kept += holds(claim->priority) ? 1 : 0;
    }
    open = open.first(kept);
  };

  std::int64_t last = 0;  // No lower priority gets anything.
  while (!open.empty()) {
    const std::uint64_t fraction = Hasher().add(open.size()).value() >> 32U;
    const std::int64_t tried = open[fraction * open.size() >> 32U]->priority;
    Total ahead = 0;
    Total level = 0;
    for (const Claim* claim : open) {
      ahead += std::bit_cast<Number>(claim->want & -static_cast<std::int64_t>(claim->priority > tried));
      level += std::bit_cast<Number>(claim->want & -static_cast<std::int64_t>(claim->priority == tried));
    }
    last = ahead > left ? tried + 1 : tried;
    if (ahead > left) {
      keep([&](std::int64_t priority) { return priority > tried; });
    } else if (left -= ahead; level > left) {
      keep([&](std::int64_t priority) { return priority == tried; });
      pro_rata(static_cast<Number>(left), level, open);
      break;
    } else {
      left -= level;
      keep([&](std::int64_t priority) { return priority < tried; });
    }
  }
  for (Claim& claim : claims) claim.want &= -static_cast<std::int64_t>(claim.priority >= last);
}

// Rounding must not give a claim more than it wants.
void Apportioner::pro_rata(double amount, double total, std::span<Claim* const> claims) {
  for (Claim* claim : claims) {
    const auto want = std::bit_cast<double>(claim->want);
    const double part = amount * want / total;
    claim->want = std::bit_cast<std::int64_t>(amount < total && !(part < want) ? want : std::abs(part));
  }
}

void Apportioner::pro_rata(std::int64_t amount, Wide total, std::span<Claim* const> claims) {
  if (claims.size() == 1) {
    claims[0]->want = amount;
    return;
  }
  leftovers_.clear();
  std::int64_t left = amount;
  for (Claim* claim : claims) {
    const Wide product = static_cast<Wide>(amount) * static_cast<std::uint64_t>(claim->want);
    const bool narrow = (product | total) >> 64U == 0;
    const Wide part =
        narrow ? static_cast<std::uint64_t>(product) / static_cast<std::uint64_t>(total) : product / total;
    leftovers_.push_back({product - part * total, claim});
    left -= claim->want = static_cast<std::int64_t>(part);
  }
  if (left == 0) return;
  std::ranges::nth_element(leftovers_, leftovers_.begin() + left, [](const Leftover& a, const Leftover& b) {
    return std::tie(b.remainder, a.claim->tie, a.claim) < std::tie(a.remainder, b.claim->tie, b.claim);
  });
  for (const Leftover& leftover : std::span(leftovers_).first(left)) ++leftover.claim->want;
}

}  // namespace oikos::rt
