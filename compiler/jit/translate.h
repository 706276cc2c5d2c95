// Turns the IR's functions and control flow into LLVM's.
#pragma once

#include <span>
#include <string>

#include "compiler/ir/ir.h"
#include "compiler/jit/vectors.h"

namespace llvm {
class Module;
}

namespace oikos::jit {

/// A name that no function of the C library has.
inline std::string symbol(const ir::Function& function) { return "oikos." + function.name; }

/// Writes some of a module's kernels to `output`, with a private copy of the helpers and data that they use. The IR
/// comes shared and hoisted, so to `optimise` is only to inline helpers and keep variables in registers.
void translate(const ir::Module& module, std::span<const ir::Function* const> kernels, Vectors vectors, bool optimise,
               llvm::Module& output);

}  // namespace oikos::jit
