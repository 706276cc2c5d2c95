// Says which column of a table holds each field.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/sim/data/document.h"
#include "runtime/sim/data/layout.h"

namespace oikos::sim::csv {

struct Wanted {
  std::string header;
  std::string field;  ///< Its name in the model.
  bool required;
};

struct Table {
  Layout layout;
  std::vector<std::optional<std::size_t>> columns;  ///< One for each that was wanted.

  /// The cells that a row must have to reach every column found.
  [[nodiscard]] std::size_t cells_needed() const;
};

/// Throws Failure for a column that is there twice, is required and missing, or is missing and seems to be misspelled.
Table find_columns(Document& document, std::span<const Wanted> wanted);

}  // namespace oikos::sim::csv
