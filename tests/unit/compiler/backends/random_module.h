// Random programs that use all of the IR, and the memory that they run on.
#pragma once

#include <cstdint>
#include <random>

#include "compiler/ir/ir.h"

namespace oikos::testing {

using Random = std::mt19937_64;

/// A kernel's cell e points to the inputs of rt::Element e, and its cell `output_cell` to its output.
inline constexpr int output_cell = 4;
/// Indices into inputs are less than this, and a vector may start at any of them.
inline constexpr std::int64_t input_count = 64;
inline constexpr std::int64_t output_bytes = 1 << 16;

/// The bits of a number of any size, and often of one at the edge of what an operation does.
std::int64_t random_int(Random& random);
std::int64_t random_real(Random& random);

/// It has a hot and a cold kernel, and each stores every value that it computes.
ir::Module random_module(int width, std::uint64_t seed);

}  // namespace oikos::testing
