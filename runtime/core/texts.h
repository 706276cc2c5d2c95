// A world's texts. Equal texts have equal indices, so generated code compares them as integers.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/core/hash_index.h"
#include "runtime/core/hasher.h"
#include "runtime/core/input.h"

namespace oikos::rt {

class Texts {
 public:
  /// The model's own texts, which all differ, keep their indices.
  explicit Texts(List<const char*> initial) {
    for (const char* text : initial) add(text);
  }

  std::string_view operator[](std::int64_t index) const { return list_[index]; }

  /// The text's index, or -1.
  [[nodiscard]] std::int32_t find(std::string_view text) const {
    return index_.find(Hasher().add(text).value(), [&](std::int32_t item) { return list_[item] == text; });
  }

  std::int32_t intern(std::string_view text) {
    const std::int32_t found = find(text);
    return found >= 0 ? found : add(text);
  }

 private:
  std::int32_t add(std::string_view text) {
    const auto item = static_cast<std::int32_t>(list_.add(text));
    index_.insert(Hasher().add(text).value(), item);
    return item;
  }

  TextList list_;
  HashIndex index_;
};

}  // namespace oikos::rt
