// Follows rows through expressions, to tell whether a cycle of values only ever climbs, or only descends, one link.
#pragma once

#include "lang/check/cycles.h"

namespace oikos::checking {

/// Empty if some row could need one of these values to work out that same value.
std::optional<model::Recursion> as_recursion(const model::Model& model, const Component& cycle);

}  // namespace oikos::checking
