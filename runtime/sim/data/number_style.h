// Decides from the rest of a table what `1,200` or `1.200` means.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "runtime/sim/data/layout.h"
#include "runtime/sim/data/number.h"

namespace oikos::sim::csv {

class NumberStyle {
 public:
  /// Reads the whole table. `numeric` says of each column whether the model takes numbers from it.
  NumberStyle(const Layout& layout, const std::vector<bool>& numeric);

  /// The decimal mark for a cell that could have either, or Mark::Either if nothing settles it.
  [[nodiscard]] Mark settle(std::size_t column, std::string_view cell, bool must_be_whole) const;

 private:
  struct Evidence {
    Mark marks = Mark::None;     ///< Of the numbers that can be read in only one way.
    bool has_text = false;       ///< Some cell is no number.
    bool has_unmarked = false;   ///< Such as `40`.
    bool has_last_zero = false;  ///< Such as `1,250`.

    void add(std::string_view cell);
  };

  char separator_;
  std::vector<Evidence> columns_;
  Mark file_marks_ = Mark::None;
};

}  // namespace oikos::sim::csv
