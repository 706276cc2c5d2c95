// A world's texts. Equal texts have equal indices, so generated code compares them as integers.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/core/hash_index.h"
#include "runtime/core/input.h"

namespace oikos::rt {

class Texts {
 public:
  /// The model's own texts, which all differ, keep their indices.
  explicit Texts(List<const char*> initial);

  std::string_view operator[](std::int64_t index) const { return list_[index]; }

  /// The text's index, or -1.
  [[nodiscard]] std::int32_t find(std::string_view text) const;
  [[nodiscard]] std::vector<std::int32_t> find_all(const TextList& texts) const;

  /// The index of each. Those that are new are added.
  std::vector<std::int32_t> intern_all(const TextList& texts);
  std::int32_t intern(std::string_view text);

  [[nodiscard]] std::int64_t size() const { return list_.size(); }
  /// Forgets all but the first `count`.
  void truncate(std::int64_t count);

 private:
  [[nodiscard]] std::int32_t find(std::string_view text, std::uint64_t hash) const;
  std::int32_t intern(std::string_view text, std::uint64_t hash);
  std::int32_t add(std::string_view text, std::uint64_t hash);

  TextList list_;
  HashIndex index_;
};

}  // namespace oikos::rt
