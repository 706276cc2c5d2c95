// What the IR means, one lane at a time, as plainly as it can be written.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/ir/ir.h"

namespace oikos::testing {

/// Throws std::domain_error if the kernel does something that ir.h leaves undefined.
void interpret(const ir::Module& module, std::size_t kernel, rt::Cell* cells, std::int64_t begin, std::int64_t end,
               rt::Worker* worker);

}  // namespace oikos::testing
