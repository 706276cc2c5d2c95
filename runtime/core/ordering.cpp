#include "runtime/core/ordering.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace oikos::rt {

void Orderer::rank(Cells& list, Form form, std::int64_t wanted) {
  const auto better = [](Candidate a, Candidate b) {
    return a.rank != b.rank ? a.rank > b.rank : a.position < b.position;
  };
  const std::int64_t count = std::ssize(list) / form.width;
  wanted = std::clamp<std::int64_t>(wanted, 0, count);
  const auto thin_out = [&] {
    std::ranges::nth_element(candidates_, candidates_.begin() + wanted - 1, better);
    candidates_.resize(wanted);
  };

  // Once there are enough, most of the rest fall at one comparison with the worst of them.
  candidates_.clear();
  bool enough = false;
  for (std::int64_t position = 0; position < count && wanted > 0; ++position) {
    const std::int64_t score = list[position * form.width];
    const std::int64_t rank = rank_of(score, form.real_ranks);
    if (enough && rank <= candidates_[wanted - 1].rank) continue;
    if (form.real_ranks && std::isnan(std::bit_cast<double>(score))) continue;
    candidates_.push_back({rank, position});
    if (std::ssize(candidates_) < 2 * wanted) continue;
    thin_out();
    enough = true;
  }
  if (std::ssize(candidates_) > wanted) thin_out();
  std::ranges::sort(candidates_, better);

  chosen_.clear();
  for (const Candidate candidate : candidates_) {
    const auto record = list.begin() + candidate.position * form.width;
    chosen_.push_back(candidate.position + 1);
    chosen_.insert(chosen_.end(), record + 1, record + form.width);
  }
  list = chosen_;
  list.resize(wanted * form.width);
}

void Orderer::select(Cells& list, std::int64_t place) {
  // This mapping is its own inverse, but for taking -0 to 0.
  const auto flip = [](std::int64_t& cell) { cell = rank_of(cell, true); };
  std::ranges::for_each(list, flip);
  if (place < 0 || place >= std::ssize(list)) {
    std::ranges::sort(list);
  } else {
    std::ranges::nth_element(list, list.begin() + place);
    const auto next = list.begin() + place + 1;
    if (next != list.end()) std::iter_swap(next, std::min_element(next, list.end()));
  }
  std::ranges::for_each(list, flip);
}

void Orderer::apportion(Cells& list, Form form, std::int64_t amount) {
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
