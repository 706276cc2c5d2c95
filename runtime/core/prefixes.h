// Gives a number to each pair that is in use, so that a key of any length can be looked up two fields at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/hash_index.h"
#include "runtime/core/hasher.h"

namespace oikos::rt {

struct KeyPair {
  std::int64_t first, second;

  bool operator==(const KeyPair&) const = default;
  /// Pairs that differ only in the lowest bits of `second`, such as the keys of an enum, lie side by side in an index.
  [[nodiscard]] std::uint64_t hash() const { return Hasher().add(first).add(second >> 3).value() + (second & 7); }
};

class Prefixes {
 public:
  /// -1 if nothing holds it.
  [[nodiscard]] std::int32_t find(KeyPair pair) const {
    return index_.find(pair.hash(), [&](std::int32_t number) { return entries_[number].pair == pair; });
  }

  /// Both give its number, which may be reused once each `hold` has had its `release`.
  std::int32_t hold(KeyPair pair) {
    std::int32_t number = find(pair);
    if (number < 0) {
      number = unused_number();
      entries_[number].pair = pair;
      index_.insert(pair.hash(), number);
    }
    ++entries_[number].holders;
    return number;
  }

  std::int32_t release(KeyPair pair) {
    const std::int32_t number = find(pair);
    if (--entries_[number].holders > 0) return number;
    index_.erase(pair.hash(), number);
    unused_.push_back(number);
    return number;
  }

 private:
  struct Entry {
    KeyPair pair{};
    std::int64_t holders = 0;
  };

  std::int32_t unused_number() {
    if (unused_.empty()) {
      entries_.emplace_back();
      return static_cast<std::int32_t>(entries_.size()) - 1;
    }
    const std::int32_t number = unused_.back();
    unused_.pop_back();
    return number;
  }

  std::vector<Entry> entries_;
  std::vector<std::int32_t> unused_;
  HashIndex index_;
};

}  // namespace oikos::rt
