// Finds the nth live row of a table in logarithmic time, while rows come and go: a Fenwick tree over its slots.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace oikos::rt {

class Ranks {
 public:
  [[nodiscard]] bool built() const { return !counts_.empty(); }
  void forget() { counts_.clear(); }

  /// It leaves room for as many births again.
  template <class IsLive>
  void build(std::int64_t slots, const IsLive& is_live) {
    counts_.assign(std::bit_ceil(2 * static_cast<std::uint64_t>(slots) + 1), 0);
    for (std::int64_t at = 1; at < std::ssize(counts_); ++at) {
      if (at <= slots && is_live(at - 1)) ++counts_[at];
      if (const std::int64_t above = at + (at & -at); above < std::ssize(counts_)) counts_[above] += counts_[at];
    }
  }

  void change(std::int64_t slot, std::int32_t by) {
    if (slot + 1 >= std::ssize(counts_)) forget();
    for (std::int64_t at = slot + 1; at < std::ssize(counts_); at += at & -at) counts_[at] += by;
  }

  /// `rank` counts from 0, and is less than the number of live rows.
  [[nodiscard]] std::int64_t slot_of(std::int64_t rank) const {
    std::int64_t slot = 0;
    for (std::int64_t step = std::ssize(counts_) / 2; step > 0; step /= 2) {
      if (counts_[slot + step] > rank) continue;
      slot += step;
      rank -= counts_[slot];
    }
    return slot;
  }

 private:
  std::vector<std::int32_t> counts_;  ///< Entry i counts the live rows among the `i & -i` slots that end before i.
};

}  // namespace oikos::rt
