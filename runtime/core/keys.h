// Finds a table's rows by key, and by the names that people give them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/hash_index.h"
#include "runtime/core/input.h"
#include "runtime/core/storage.h"
#include "runtime/core/texts.h"

namespace oikos::rt {

/// Each `find` gives a handle, or -1. Until a table is indexed, its rows have only ids.
class Keys {
 public:
  Keys(const Storage& storage, const Texts& texts);

  /// Returns the rows whose key an earlier row has.
  std::vector<BadCell> index(std::int32_t table);

  /// `key` is an int, the number of an enum's key, or the index of a text.
  [[nodiscard]] std::int64_t find(std::int32_t table, std::int64_t key) const;

  /// `name` is a key as name_of gives it.
  [[nodiscard]] std::int64_t find_key(std::int32_t table, std::string_view name) const;

  /// `name` may also be an id, unless some of the table's keys are whole numbers themselves.
  [[nodiscard]] std::int64_t find_key_or_id(std::int32_t table, std::string_view name) const;

  /// The row's key, or else its id.
  [[nodiscard]] std::string name_of(std::int32_t table, std::int64_t id) const;

 private:
  struct Index {
    const Part* part = nullptr;
    std::vector<std::int64_t> keys;  ///< By id.
    HashIndex rows;
    Texts enum_keys{{}};
    bool has_numbers = false;
  };

  [[nodiscard]] const Texts& names_of(const Index& index) const;

  const Storage& storage_;
  const Texts& texts_;
  std::vector<Index> tables_;
};

}  // namespace oikos::rt
