// Prints a descriptor as constant data.
#pragma once

#include <string>

#include "compiler/emit/functions.h"
#include "runtime/core/descriptor.h"

namespace oikos::emit {

/// Appends the arrays that the descriptor points to, and returns its own initialiser.
std::string print_descriptor(const rt::Descriptor& descriptor, const KernelNames& kernels, std::string& text);

}  // namespace oikos::emit
