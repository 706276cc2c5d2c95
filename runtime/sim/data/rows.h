// Walks the rows of a table, and refuses those whose cells may not lie under the right headers.
#pragma once

#include <cstddef>
#include <functional>

#include "runtime/sim/data/document.h"
#include "runtime/sim/data/layout.h"
#include "runtime/sim/data/records.h"

namespace oikos::sim::csv {

/// The rows below the header, as they are, less the empty ones.
class RowReader {
 public:
  explicit RowReader(const Layout& layout)
      : records_(layout.body, layout.separator), one_column_(layout.header.cells.size() == 1) {}

  /// Null at the end. The row lasts until the next call.
  const Record* next();

 private:
  RecordReader records_;
  bool one_column_;
  Record row_;
};

/// Visits each row that is well formed and has at least `cells_needed` cells. Any other is an error, and so is a
/// last row of totals.
void read_rows(Document& document, const Layout& layout, std::size_t cells_needed,
               const std::function<void(const Record&)>& visit);

}  // namespace oikos::sim::csv
