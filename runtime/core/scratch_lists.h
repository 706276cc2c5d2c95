// The numbered lists in which live kernels keep snapshots and orders.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "runtime/core/hasher.h"

namespace oikos::rt {

class ScratchLists {
 public:
  void put(std::size_t list, std::size_t index, std::int64_t bits) {
    std::vector<std::int64_t>& items = at(list);
    if (index >= items.size()) items.resize(index + 1);
    items[index] = bits;
  }

  [[nodiscard]] std::int64_t get(std::size_t list, std::size_t index) const {
    return list < lists_.size() && index < lists_[list].size() ? lists_[list][index] : 0;
  }

  /// Fisher and Yates's shuffle, since std::shuffle differs between libraries. A list is so much shorter than 2^64
  /// that the remainder has no bias to speak of.
  void shuffle(std::size_t list, std::size_t count, std::uint64_t key) {
    std::vector<std::int64_t>& items = at(list);
    items.resize(count);
    std::iota(items.begin(), items.end(), std::int64_t{0});
    const Hasher stream = Hasher().add(key);
    for (std::size_t left = count; left > 1; --left) {
      std::swap(items[left - 1], items[Hasher(stream).add(left).value() % left]);
    }
  }

 private:
  std::vector<std::int64_t>& at(std::size_t list) {
    if (list >= lists_.size()) lists_.resize(list + 1);
    return lists_[list];
  }

  std::vector<std::vector<std::int64_t>> lists_;
};

}  // namespace oikos::rt
