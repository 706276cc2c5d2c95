// A tick of a model with no tables takes less time than a call, and than its state takes to go through memory.
#pragma once

#include <optional>

#include "compiler/ir/ir.h"

namespace oikos::lower {

/// The kernel of an rt::Action::Repeat, made from the world's kernel that is the whole of a tick. Its state stays in
/// variables from tick to tick. Gives nothing if only the run can tell which cells it writes.
std::optional<ir::Function> loop_over_ticks(const ir::Function& tick, int width);

}  // namespace oikos::lower
