// The forms that a report takes.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/sim/output.h"
#include "runtime/sim/selection.h"

namespace oikos::sim {

class Report {
 public:
  virtual ~Report() = default;

  /// Adds a row of the selection's cells.
  virtual void add(std::int64_t tick) = 0;

  /// Writes the rows that need not wait for the end.
  virtual void flush() {}

  virtual void finish() = 0;
};

/// Exact, and written as the run goes.
std::unique_ptr<Report> csv_report(const Selection& selection, Output& output);

/// For a terminal of that width: aligned, rounded, and followed by a sparkline for each number. A long report is
/// shown by its two ends, and a wide one in panels.
std::unique_ptr<Report> table_report(const Selection& selection, Output& output, int width);

}  // namespace oikos::sim
