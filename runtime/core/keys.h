// Finds a table's rows by key, and by the names that people give them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/hash_index.h"
#include "runtime/core/input.h"
#include "runtime/core/prefixes.h"
#include "runtime/core/roster.h"
#include "runtime/core/storage.h"
#include "runtime/core/texts.h"

namespace oikos::rt {

/// Each `find` gives a live row's handle, or -1. Until a table is indexed, its rows have only ids.
class Keys {
 public:
  Keys(const Storage& storage, const Roster& roster, const Texts& texts);

  /// Returns the rows whose key an earlier row has.
  std::vector<BadCell> index(std::int32_t table);

  /// Makes a row findable. False if another has its key. These three do nothing to a table with no key.
  bool add(std::int32_t table, std::int64_t handle);
  void erase(std::int32_t table, std::int64_t handle);
  /// Each handle h becomes `handles[h]`.
  void renumber(std::int32_t table, const std::int32_t* handles) { tables_[table].rows.renumber(handles); }

  /// As Service::FindKey. A field is an int, a bool, the number of an enum's key, the index of a text, or an id.
  [[nodiscard]] std::int64_t find(std::int32_t table, KeyPair key) const;
  [[nodiscard]] std::int64_t find_prefix(std::int32_t table, KeyPair prefix) const {
    return tables_[table].prefixes.find(prefix);
  }

  /// `name` is a key as name_of gives it.
  [[nodiscard]] std::int64_t find_key(std::int32_t table, std::string_view name) const;

  /// `name` may also be an id, unless some of the table's keys are whole numbers themselves.
  [[nodiscard]] std::int64_t find_key_or_id(std::int32_t table, std::string_view name) const;

  /// The same for each of many names.
  [[nodiscard]] std::vector<std::int32_t> find_all(std::int32_t table, const TextList& names) const;

  /// Whether some row, now or yet to be born, could go by that name.
  [[nodiscard]] bool could_name(std::int32_t table, std::string_view name) const;

  /// The key of a live or dead row, as key_names.h spells it, or else its id.
  [[nodiscard]] std::string name_of(std::int32_t table, std::int64_t handle) const;
  void append_name(std::string& text, std::int32_t table, std::int64_t handle) const;

  /// Whether name_of gives an id or an int.
  [[nodiscard]] bool named_by_number(std::int32_t table, std::int64_t handle) const;

 private:
  /// Fields are hashed as FindKey takes them, so no hash changes when a link's target is renumbered.
  struct Index {
    std::vector<const Part*> fields, words;
    HashIndex rows;
    Prefixes prefixes;
    bool has_numbers = false;
  };

  [[nodiscard]] bool has_key(std::int32_t table, std::int64_t handle) const;
  [[nodiscard]] std::int64_t stored(const Part& field, std::int32_t table, std::int64_t handle) const;
  /// `number_prefix` is called for each prefix of the row's key, shortest first.
  template <class NumberPrefix>
  KeyPair key_of(std::int32_t table, std::int64_t handle, NumberPrefix number_prefix) const;
  [[nodiscard]] KeyPair key_of(std::int32_t table, std::int64_t handle) const;

  /// Null where the words are whole numbers.
  [[nodiscard]] const Texts* names_of(const Part& word) const;
  /// A number for each word. Empty if no row could go by that name.
  [[nodiscard]] std::vector<std::int64_t> read_name(std::int32_t table, std::string_view name) const;
  /// Takes the words that it needs from the front.
  [[nodiscard]] std::int64_t find_words(std::int32_t table, std::span<const std::int64_t>& words) const;
  void append_words(std::string& text, std::int32_t table, std::int64_t handle, bool several) const;

  const Storage& storage_;
  const Roster& roster_;
  const Texts& texts_;
  Texts bools_;
  std::map<std::int32_t, Texts> enums_;  ///< The keys of those that name rows.
  std::vector<Index> tables_;
};

}  // namespace oikos::rt
