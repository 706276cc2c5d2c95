// Bounds on a model's text, so that no file can exhaust the stack or the memory of any later stage.
#pragma once

#include <cstddef>

namespace oikos::parse {

inline constexpr std::size_t most_file_megabytes = 16;
inline constexpr std::size_t most_file_bytes = most_file_megabytes << 20U;

/// Brackets, bodies and branches within one another.
inline constexpr int most_nesting = 200;

/// Levels in the tree of one expression. Each operator of `a + b + c` adds one.
inline constexpr int most_height = 1000;

inline constexpr int most_unit_power = 100;

/// In one file.
inline constexpr int most_errors = 100;

}  // namespace oikos::parse
