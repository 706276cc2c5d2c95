// Prints a descriptor as constant data.
#pragma once

#include <cstddef>
#include <string>

#include "runtime/core/descriptor.h"

namespace oikos::emit {

/// Appends the arrays that the descriptor points to, and returns its own initialiser.
std::string print_descriptor(const rt::Descriptor& descriptor, std::size_t kernels, std::string& text);

}  // namespace oikos::emit
