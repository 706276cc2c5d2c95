// What a save holds, read and checked without a model.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/core/save_bytes.h"
#include "runtime/core/save_names.h"

namespace oikos::rt::saves {

struct SavedEnum {
  std::string_view name;
  std::vector<Name> keys;
};

/// Its cell for a turn and a row is at `turn * rows + row`.
struct SavedScalar {
  Path path;
  Kind kind = Kind::Real;
  std::int32_t target = 0;  ///< The save's enum or table.
  std::int64_t turns = 1;
  std::size_t width = 0;
  std::string_view present;  ///< Empty if it is not optional.
  std::string_view cells;
  std::vector<std::string_view> texts;

  [[nodiscard]] bool is_none(std::int64_t at) const { return !present.empty() && present[at] == 0; }

  /// A real's bits, an int, a bool, or an index into `texts`, the enum's keys or the target's rows.
  [[nodiscard]] std::int64_t bits(std::int64_t at) const {
    if (width == 8) return load_little<std::int64_t>(&cells[at * 8]);
    return width == 4 ? load_little<std::uint32_t>(&cells[at * 4]) : load_little<std::uint8_t>(&cells[at]);
  }
};

struct SavedValue {
  Name name;
  bool tally = false;
  std::vector<SavedScalar> scalars;
};

struct SavedTable {
  Name name;
  std::int64_t rows = 1;
  std::int64_t next_id = 1;
  std::vector<std::int64_t> ids;  ///< Empty if they count from 0.
  std::vector<SavedValue> values;
  std::vector<std::int32_t> key;  ///< Values with one scalar each.

  [[nodiscard]] std::int64_t id(std::int64_t row) const { return ids.empty() ? row : ids[row]; }

  /// `Pop.money` for an entity's value, and `gold` for the world's.
  [[nodiscard]] std::string qualify(std::string_view value) const {
    return (name.now.empty() ? "" : std::string(name.now) + '.').append(value);
  }
};

/// Everything is in order of name, so the world's table is the first.
struct Save {
  std::int64_t tick = 0, seed = 0;
  std::vector<SavedEnum> enums;
  std::vector<SavedTable> tables;
};

struct BadSave {
  enum class Cause : std::uint8_t { Foreign, Truncated, Corrupt, Newer };

  Cause cause;
  std::string message;
};

/// The result refers to `bytes`. Time and memory are in proportion to their size, whatever they hold.
std::variant<Save, BadSave> read(std::string_view bytes);

}  // namespace oikos::rt::saves
