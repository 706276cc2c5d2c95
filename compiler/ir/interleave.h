// A function such as `^` is one long chain of operations, each of which waits for the last, and a CPU looks too little
// ahead to start on the next vector meanwhile. Two vectors whose operations take turns keep it nearly twice as busy.
#pragma once

#include <cstddef>

#include "compiler/ir/ir.h"

namespace oikos::ir {

/// The instructions of the hot helpers that a function calls on vectors, counted for each call.
std::size_t called_size(const Module& module, const Function& function);

/// Writes a kernel of `wide` for `module`, whose width is half as much: each vector becomes two. Helpers are inlined,
/// except where they are cold or rarely called and `module` has them too. The data of the two must be the same.
Function interleave(const Module& wide, const Function& kernel, const Module& module);

}  // namespace oikos::ir
