// Combines terms in the logical order. In a sum of reals, term r goes to accumulator r mod 4, and the total is
// (a0 + a2) + (a1 + a3). That is the same however the four are rotated, so a loop rotates them in place of counting.
#pragma once

#include <vector>

#include "compiler/ir/builder.h"

namespace oikos::lower {

inline constexpr int sum_accumulators = 4;

class Accumulator {
 public:
  /// Each term has `rows` neighbouring rows in its lanes. With 1, its lanes may belong to different sums.
  Accumulator(ir::Builder& builder, ir::Arithmetic op, ir::Value identity, int rows);

  void add(ir::Value term);
  [[nodiscard]] const std::vector<ir::Value>& variables() const { return variables_; }
  ir::Value total();

 private:
  std::vector<ir::Value> current();

  ir::Builder& b_;
  ir::Arithmetic op_;
  int rows_;
  bool ordered_;
  std::vector<ir::Value> variables_;
};

}  // namespace oikos::lower
