// A value on the command line, read as the type that its place has.
#pragma once

#include <string>
#include <string_view>

#include "runtime/core/descriptor.h"

namespace oikos::sim {

/// A text or a row's name is only checked, and gives 0. Throws Failure, whose message begins with `failure`.
rt::Cell read_typed(const rt::Descriptor& model, rt::Tag tag, std::string_view text, const std::string& failure);

}  // namespace oikos::sim
