// Prints a simulator as several C++ files, which compile side by side and each for its own instruction set.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/ir/ir.h"
#include "runtime/core/descriptor.h"

namespace oikos::emit {

struct Source {
  std::string text;
  std::string flags{};  ///< For the compiler, apart by spaces.
};

/// The lanes of the vectors that every CPU of this family has, then those that only some have.
std::vector<int> family_widths();

/// `builds` are one model, lowered at any one width or else at family_widths(). The simulator starts on the widest that
/// its CPU can run. The sources are in the order to link them.
std::vector<Source> print_simulator(std::span<const ir::Module> builds, const rt::Descriptor& descriptor);

}  // namespace oikos::emit
