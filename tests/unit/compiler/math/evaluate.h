// Runs a math function in the JIT, over columns of operands.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/lower/math/math.h"

namespace oikos::test {

using Ints = std::vector<std::int64_t>;
using Reals = std::vector<double>;

struct Column {
  Column(Ints ints) : scalar(ir::Scalar::Int), bits(std::move(ints)) {}
  Column(const Reals& reals) : scalar(ir::Scalar::Real) {
    for (const double real : reals) bits.push_back(std::bit_cast<std::int64_t>(real));
  }

  ir::Scalar scalar;
  Ints bits;
};

/// The function of each row, with a bool as 0 or 1. A column of one value is a scalar, shared by all rows. It checks
/// that widths 1, 2, 4 and 8 give the same bits, and that optimising changes none.
Ints evaluate_ints(lower::MathFunction function, const std::vector<Column>& operands);
Reals evaluate_reals(lower::MathFunction function, const std::vector<Column>& operands);

}  // namespace oikos::test
