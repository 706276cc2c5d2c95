#include "runtime/core/apportion.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "runtime/core/quickselect.h"

namespace oikos::rt {
namespace {

constexpr std::size_t most_counted = 8;

/// Scales real weights by one power of two to ints, which is exact but for what lies below 2^-62 of the greatest.
void make_whole(std::span<Claim> claims) {
  std::int64_t greatest = 0;
  for (const Claim& claim : claims) greatest = std::max(greatest, claim.want);
  if (greatest == 0) return;
  const int scale = 62 - std::ilogb(std::bit_cast<double>(greatest));
  // The whole factor may be more than a real can hold.
  const double first = std::ldexp(1.0, scale / 2);
  const double second = std::ldexp(1.0, scale - scale / 2);
  std::uint64_t used = 0;
  for (Claim& claim : claims) {
    used |= claim.want = static_cast<std::int64_t>(std::bit_cast<double>(claim.want) * first * second);
  }
  for (Claim& claim : claims) claim.want >>= std::countr_zero(used);
}

}  // namespace

void Apportioner::divide(Form form, std::int64_t amount, std::span<Claim> claims) {
  if (form.real) return divide<double, double>(form, std::bit_cast<double>(amount), claims);
  if (!form.ration && form.real_ranks) make_whole(claims);
  divide<std::int64_t, Wide>(form, amount, claims);
}

template <class Number, class Total>
void Apportioner::divide(Form form, Number amount, std::span<Claim> claims) {
  Total total = 0;
  for (const Claim& claim : claims) total += std::bit_cast<Number>(claim.want);
  if (form.ration && total <= static_cast<Total>(amount)) return;
  if (total == 0) {
    for (Claim& claim : claims) claim.want = amount != 0 ? no_weights : 0;
  } else if (form.ration && form.ranked) {
    for (Claim& claim : claims) claim.priority = rank_of(claim.priority, form.real_ranks);
    by_priority<Number, Total>(amount, claims);
  } else {
    pro_rata(amount, total, claims);
  }
}

// Nothing is sorted. Like a quickselect, each round tries one priority as that at which the amount runs out.
template <class Number, class Total>
void Apportioner::by_priority(Total amount, std::span<Claim> claims) {
  open_.assign(claims.begin(), claims.end());
  std::span<Claim> open = open_;
  const auto keep = [&](const auto& holds) {
    open = keep_if(open, [&](const Claim& claim) { return holds(claim.priority); });
  };

  std::int64_t last = 0;  // No lower priority gets anything.
  while (!open.empty()) {
    const std::int64_t tried = open[pivot_among(open.size())].priority;
    Total ahead = 0;
    Total level = 0;
    for (const Claim& claim : open) {
      ahead += std::bit_cast<Number>(claim.want & -static_cast<std::int64_t>(claim.priority > tried));
      level += std::bit_cast<Number>(claim.want & -static_cast<std::int64_t>(claim.priority == tried));
    }
    last = ahead > amount ? tried + 1 : tried;
    if (ahead > amount) {
      keep([&](std::int64_t priority) { return priority > tried; });
    } else if (amount -= ahead; level <= amount) {
      amount -= level;
      keep([&](std::int64_t priority) { return priority < tried; });
    } else {
      keep([&](std::int64_t priority) { return priority == tried; });
      pro_rata(static_cast<Number>(amount), level, open);
      break;
    }
  }
  auto cut = open.begin();
  for (Claim& claim : claims) {
    if (claim.priority == last && cut != open.end()) claim.want = (cut++)->want;
    claim.want &= -static_cast<std::int64_t>(claim.priority >= last);
  }
}

// Rounding must not give a claim more than it wants.
void Apportioner::pro_rata(double amount, double total, std::span<Claim> claims) {
  for (Claim& claim : claims) {
    const auto want = std::bit_cast<double>(claim.want);
    const double part = amount * want / total;
    claim.want = std::bit_cast<std::int64_t>(amount < total && !(part < want) ? want : std::abs(part));
  }
}

// Each claim counts those that come before it for a leftover, which takes no branch.
void Apportioner::by_counting(std::uint64_t amount, std::uint64_t total, std::span<Claim> claims) {
  std::array<std::uint64_t, most_counted> ranks{};
  std::uint64_t left = amount;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const std::uint64_t product = amount * claims[i].want;
    ranks[i] = product % total * most_counted + (most_counted - 1 - i);
    left -= claims[i].want = static_cast<std::int64_t>(product / total);
  }
  for (std::size_t i = 0; i < claims.size(); ++i) {
    std::uint64_t ahead = 0;
    for (const std::uint64_t other : ranks) ahead += (ranks[i] - other) >> 63U;
    claims[i].want += static_cast<std::int64_t>((ahead - left) >> 63U);
  }
}

template <class Whole>
void Apportioner::among_many(std::uint64_t amount, Whole total, std::span<Claim> claims) {
  const std::size_t count = claims.size();
  auto& remainders = std::get<std::vector<Whole>>(remainders_);
  if (remainders.size() < 2 * count) remainders.resize(2 * count);
  std::size_t left = amount;
  for (std::size_t i = 0; i < count; ++i) {
    const Whole product = Whole{amount} * static_cast<std::uint64_t>(claims[i].want);
    const auto part = static_cast<std::uint64_t>(product / total);
    remainders[i] = remainders[count + i] = product - part * total;
    claims[i].want = static_cast<std::int64_t>(part);
    left -= part;
  }
  if (left == 0) return;
  const Whole least = nth_least(std::span(remainders).subspan(count, count), count - left);
  for (std::size_t i = 0; i < count; ++i) {
    const int more = remainders[i] > least ? 1 : 0;
    claims[i].want += more;
    left -= more;
  }
  for (std::size_t i = 0; left > 0; ++i) {
    if (remainders[i] != least) continue;
    ++claims[i].want;
    --left;
  }
}

void Apportioner::pro_rata(std::int64_t amount, Wide total, std::span<Claim> claims) {
  const bool narrow = total >> 60U == 0 && total * static_cast<std::uint64_t>(amount) >> 64U == 0;
  if (!narrow) return among_many(amount, total, claims);
  claims.size() <= most_counted ? by_counting(amount, static_cast<std::uint64_t>(total), claims)
                                : among_many(amount, static_cast<std::uint64_t>(total), claims);
}

}  // namespace oikos::rt
