// What a starting world is given from outside (params and rows), and what it says about a cell that it cannot use.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt {

/// Many short texts in one buffer.
class TextList {
 public:
  /// The new text's index.
  std::int64_t add(std::string_view text) {
    bytes_ += text;
    starts_.push_back(bytes_.size());
    return size() - 1;
  }

  void remove_last() {
    starts_.pop_back();
    bytes_.resize(starts_.back());
  }

  void reserve(std::size_t texts, std::size_t bytes) {
    starts_.reserve(texts + 1);
    bytes_.reserve(bytes);
  }

  std::string_view operator[](std::int64_t index) const {
    return {bytes_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(starts_.size()) - 1; }

 private:
  std::string bytes_;
  std::vector<std::size_t> starts_{0};
};

/// What is given for one part of one value. Both vectors have an entry for each row, in order of id.
///
/// A cell counts only where `given` is Given::Value, and Given::None is only for optional parts. A Real is in `real`
/// and is finite. The other kinds are in `integer`: a Bool is 0 or 1, an Enum the number of its key, and a Text or a
/// Row an index into `texts`. A Row's text is its target's key as a report shows it. It may be the target's id
/// instead, unless some of that table's keys are whole numbers themselves.
struct InputColumn {
  std::int32_t value = 0;  ///< Index into Descriptor::values.
  std::int32_t part = 0;   ///< Index into that value's parts. The part has a `given` location.
  std::vector<Given> given{};
  std::vector<Cell> cells{};
  TextList texts{};
  bool handles = false;  ///< From a save: a Row's cell is its target's handle, and not a text.
};

/// A table's rows, in place of its `rows` count. A part with no column is given for no row.
struct TableInput {
  std::int32_t table = 0;
  std::int64_t rows = 0;
  std::vector<InputColumn> columns{};
  /// From a save. `ids` rise, and are empty if they count from 0; `next_id` is -1 if it is `rows`.
  std::vector<std::int64_t> ids{};
  std::int64_t next_id = -1;
  /// For a grid: the x and y of each row. The cells left out are given nothing. Otherwise the rows are all its cells.
  std::optional<std::vector<std::array<std::int64_t, 2>>> places{};
};

/// At most one entry for each table. Params and the world's state are the columns of its table, which has one row.
using Input = std::vector<TableInput>;

/// A cell that stops a world from starting.
struct BadCell {
  enum class Cause : std::uint8_t {
    Missing,        ///< The part is required and was not given.
    DuplicateKey,   ///< `other_row` is the first row with the same key.
    UnknownTarget,  ///< The link names no row of its target.
    Loop,           ///< The link is acyclic, and leads back to this row.
    OffGrid,        ///< The row's x, or with `part` 1 its y, is outside its grid.
    SamePlace,      ///< `other_row` is the first row with this place.
  };

  Cause cause = Cause::Missing;
  std::int32_t table = 0;
  std::int32_t value = 0;
  std::int32_t part = 0;
  std::int64_t row = 0;  ///< The index into an InputColumn; -1 for a grid's cell that is given no row.
  std::int64_t other_row = -1;
};

}  // namespace oikos::rt
