// Prints a module's code in the terms of runtime/lanes/lanes.h.
#pragma once

#include <cstddef>
#include <string>

#include "compiler/ir/ir.h"

namespace oikos::emit {

std::string kernel_name(std::size_t index);

/// Appends the module's data, helpers and kernels.
void print_functions(const ir::Module& module, std::string& text);

}  // namespace oikos::emit
