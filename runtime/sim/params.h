// The arguments of --set.
#pragma once

#include <span>
#include <string>

#include "runtime/core/descriptor.h"
#include "runtime/core/input.h"

namespace oikos::sim {

/// The world's row, from settings such as `tax=0.2`, `price=3` (every key), `price.grain=4` and `cap=none`. Of two
/// that set one part, the later counts. Throws Failure for an unknown name or a value that does not fit.
rt::TableInput read_params(const rt::Descriptor& model, std::span<const std::string> settings);

}  // namespace oikos::sim
