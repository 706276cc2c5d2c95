// Random programs that use all of the IR, and the memory that they run on.
#pragma once

#include <array>
#include <cstdint>
#include <random>

#include "compiler/ir/ir.h"

namespace oikos::testing {

using Random = std::mt19937_64;

/// A kernel's cell e points to the inputs of rt::Element e, and its cell `output_cell` to its output.
inline constexpr int output_cell = 4;
/// These two cells point to columns of `column_bytes`. Kernels and services write to them, and exchange the pointers.
inline constexpr std::array column_cells{5, 6};
inline constexpr std::int64_t column_bytes = 16;
/// An int that kernels and services change.
inline constexpr int counter_cell = 7;
/// Indices into inputs are less than this, and a vector may start at any of them.
inline constexpr std::int64_t input_count = 64;
inline constexpr std::int64_t output_bytes = 1 << 16;

template <class Items>
auto one_of(Random& random, const Items& items) {
  return items[random() % items.size()];
}

/// The bits of a number of any size, and often of one at the edge of what an operation does.
std::int64_t random_int(Random& random);
std::int64_t random_real(Random& random);

/// Its first two kernels, a hot and a cold one, store every value that they compute. The rest are like rules: scalar,
/// full of jumps, and reading what they, the services and the kernels that they invoke have written.
ir::Module random_module(int width, std::uint64_t seed);

}  // namespace oikos::testing
