#include "runtime/core/ordering.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "runtime/core/quickselect.h"

namespace oikos::rt {

namespace {

/// Up to this many of the best are kept in order as they are found.
constexpr std::int64_t few = 16;

}  // namespace

// Once there are enough, most of the rest fall at one comparison with the worst of them.
Orderer::Cells Orderer::rank(Cells list, Form form, std::int64_t wanted) {
  const auto better = [](Candidate a, Candidate b) {
    return a.rank != b.rank ? a.rank > b.rank : a.position < b.position;
  };
  const std::int64_t count = std::ssize(list) / form.width;
  wanted = std::clamp<std::int64_t>(wanted, 0, count);
  const auto thin_out = [&] {
    std::ranges::nth_element(candidates_, candidates_.begin() + wanted - 1, better);
    candidates_.resize(wanted);
  };

  candidates_.clear();
  bool enough = false;
  for (std::int64_t position = 0; position < count && wanted > 0; ++position) {
    const std::int64_t score = list[position * form.width];
    const Candidate candidate{rank_of(score, form.real_ranks), position};
    if (enough && candidate.rank <= candidates_[wanted - 1].rank) continue;
    if (form.real_ranks && std::isnan(std::bit_cast<double>(score))) continue;
    if (wanted <= few) {
      if (!enough) candidates_.push_back(candidate);
      std::size_t at = candidates_.size() - 1;
      for (; at > 0 && candidates_[at - 1].rank < candidate.rank; --at) candidates_[at] = candidates_[at - 1];
      candidates_[at] = candidate;
      enough = std::ssize(candidates_) == wanted;
    } else if (candidates_.push_back(candidate); std::ssize(candidates_) == 2 * wanted) {
      thin_out();
      enough = true;
    }
  }
  if (std::ssize(candidates_) > wanted) thin_out();
  if (wanted > few) std::ranges::sort(candidates_, better);

  spare_.assign(wanted * form.width, 0);
  for (auto record = spare_.begin(); const Candidate candidate : candidates_) {
    std::copy_n(&list[candidate.position * form.width], form.width, record);
    *record = candidate.position + 1;
    record += form.width;
  }
  std::ranges::copy(spare_, list.begin());
  return list.first(spare_.size());
}

// A real's rank has the real's bits as its own rank.
void Orderer::select(Cells list, std::int64_t place) {
  const auto flip = [](std::int64_t cell) { return rank_of(cell, true); };
  spare_.resize(list.size());
  std::ranges::transform(list, spare_.begin(), flip);
  if (place < 0 || place >= std::ssize(list)) {
    std::ranges::sort(spare_);
    std::ranges::transform(spare_, list.begin(), flip);
    return;
  }
  const auto found = nth_least<std::int64_t>(spare_, place);
  std::int64_t reached = 0;
  std::uint64_t gap = UINT64_MAX;  // To the next greater, less 1. For the others it wraps to more than that.
  for (const std::int64_t cell : list) {
    reached += flip(cell) <= found ? 1 : 0;
    gap = std::min(gap, static_cast<std::uint64_t>(flip(cell)) - found - 1);
  }
  list[place] = flip(found);
  if (place + 1 < std::ssize(list))
    list[place + 1] = flip(reached > place + 1 ? found : static_cast<std::int64_t>(found + gap + 1));
}

void Orderer::apportion(Cells list, Form form, std::int64_t amount) {
  claims_.resize(list.size() / form.width);
  for (std::size_t i = 0; i < claims_.size(); ++i) {
    claims_[i] = {list[i * form.width], form.ranked ? list[i * form.width + 1] : 0, static_cast<std::int32_t>(i)};
  }
  if (!form.ration && !std::ranges::is_sorted(claims_, {}, &Claim::priority)) {
    std::ranges::sort(claims_, {}, [](const Claim& claim) { return std::pair(claim.priority, claim.place); });
  }
  apportioner_.divide(form, amount, claims_);
  for (const Claim& claim : claims_) list[std::int64_t{claim.place} * form.width] = claim.want;
}

}  // namespace oikos::rt
