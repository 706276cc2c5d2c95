// Prints a module's code in the terms of runtime/lanes/lanes.h.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compiler/ir/batches.h"

namespace oikos::emit {

/// One for each of a module's kernels.
using KernelNames = std::vector<std::string>;

std::string kernel_name(std::size_t index);
std::string kernel_declaration(const std::string& name);

/// How a file with the module's code begins.
std::string preamble(const ir::Module& module);

/// Appends the module's data and helpers, and those of its kernels, which are in order.
void print_functions(const ir::Module& module, const ir::Batch& kernels, const KernelNames& names, std::string& text);

}  // namespace oikos::emit
