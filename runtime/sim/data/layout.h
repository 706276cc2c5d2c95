// Finds the table in a file: its separator, and its header below any title rows.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "runtime/sim/data/document.h"
#include "runtime/sim/data/records.h"

namespace oikos::sim::csv {

struct Layout {
  char separator = ',';
  Record header;                 ///< Has no cells when the table has no header.
  std::string_view body;         ///< The text below the header.
  std::size_t first_column = 0;  ///< Those before it are empty.
  std::size_t width = 0;         ///< No row may have anything past this many cells.
  std::size_t usual_cells = 0;   ///< The cells in a row, counting the blank ones that every row ends with.
};

// Each of these throws Failure when the file has no such table.

/// A table whose header has the most of these names. With none of them, it is found as the next function finds it.
Layout find_table(Document& document, std::span<const std::string> headers);

/// A table whose header is known only by its shape. If that leaves a doubt, the first column's likely names settle it.
Layout find_table_by_shape(Document& document, std::span<const std::string> likely_names);

/// Two columns of numbers, which need no header.
Layout find_points(Document& document);

}  // namespace oikos::sim::csv
