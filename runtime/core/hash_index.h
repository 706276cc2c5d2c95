// Finds items that are kept elsewhere, by their hash. It costs 16 to 32 bytes an item, in one allocation.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/core/buffer.h"

namespace oikos::rt {

class HashIndex {
 public:
  /// The item with this hash for which `matches(item)` holds, or -1.
  template <class Matches>
  [[nodiscard]] std::int32_t find(std::uint64_t hash, Matches matches) const {
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t at = wrap(tag); entries_[at].item >= 0; at = wrap(at + 1)) {
      if (entries_[at].tag == tag && matches(entries_[at].item)) return entries_[at].item;
    }
    return -1;
  }

  /// Calls `use(i, hash_of(i))` for each i below `count`. A large index is far quicker to go through this way, since
  /// the entries for several are on their way at once.
  template <class HashOf, class Use>
  void in_bulk(std::int64_t count, HashOf hash_of, Use use) const {
    std::array<std::uint64_t, prefetch_distance> hashes{};
    for (std::int64_t at = 0; at < count + prefetch_distance; ++at) {
      std::uint64_t& hash = hashes[at % prefetch_distance];
      if (at >= prefetch_distance) use(at - prefetch_distance, hash);
      if (at >= count) continue;
      hash = hash_of(at);
      prefetch(&entries_[wrap(hash)], 0);
    }
  }

  void reserve(std::size_t count) {
    if (count * 2 <= entries_.size()) return;
    const std::size_t size = std::bit_ceil(count * 2);
    const std::vector<Entry> old = std::exchange(entries_, {});
    entries_.reserve(size);
    prefer_huge_pages(entries_.data(), size * sizeof(Entry));
    entries_.resize(size);
    for (const Entry entry : old) {
      if (entry.item >= 0) place(entry);
    }
  }

  void insert(std::uint64_t hash, std::int32_t item) {
    reserve(++count_);
    place({static_cast<std::uint32_t>(hash), item});
  }

  /// The item must be there.
  void erase(std::uint64_t hash, std::int32_t item) {
    std::size_t hole = wrap(static_cast<std::uint32_t>(hash));
    while (entries_[hole].item != item) hole = wrap(hole + 1);
    // An entry that was pushed past the hole moves back into it, so that no search ends too soon.
    for (std::size_t at = wrap(hole + 1); entries_[at].item >= 0; at = wrap(at + 1)) {
      if (wrap(at - entries_[at].tag) >= wrap(at - hole)) {
        entries_[hole] = entries_[at];
        hole = at;
      }
    }
    entries_[hole] = {};
    --count_;
  }

  /// Each item becomes `numbers[item]`.
  void renumber(const std::int32_t* numbers) {
    // Whether an entry is empty cannot be predicted, so this does not branch on it.
    for (Entry& entry : entries_) {
      const std::int32_t empty = entry.item >> 31;
      entry.item = numbers[entry.item & ~empty] | empty;
    }
  }

 private:
  struct Entry {
    std::uint32_t tag = 0;
    std::int32_t item = -1;
  };

  [[nodiscard]] std::size_t wrap(std::size_t at) const { return at & (entries_.size() - 1); }

  void place(Entry entry) {
    std::size_t at = wrap(entry.tag);
    while (entries_[at].item >= 0) at = wrap(at + 1);
    entries_[at] = entry;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(2);  ///< A power of two, and at most half full.
  std::size_t count_ = 0;
};

}  // namespace oikos::rt
