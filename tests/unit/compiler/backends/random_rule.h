// Random kernels of the kind that rules and scripts become.
#pragma once

#include "compiler/ir/ir.h"
#include "tests/unit/compiler/backends/random_module.h"

namespace oikos::testing {

/// A scalar kernel to append to `module`. It invokes the last kernel there, and perhaps the one before.
ir::Function random_rule(const ir::Module& module, Random& random, bool hot);

}  // namespace oikos::testing
