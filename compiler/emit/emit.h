// Prints the IR as C++.
#pragma once

#include <string>
#include <string_view>

#include "compiler/ir/ir.h"
#include "runtime/core/descriptor.h"

namespace oikos::emit {

/// The only name that the C++ exports: an `extern "C" const rt::Descriptor`.
inline constexpr std::string_view descriptor_symbol = "oikos_model";

/// One translation unit, which includes only runtime/lanes/lanes.h and through it runtime/core/descriptor.h. It holds
/// the module's functions, and the descriptor as constant data, with its files' bytes and with the module's kernels in
/// place of its own.
std::string print_cpp(const ir::Module& module, const rt::Descriptor& descriptor);

}  // namespace oikos::emit
