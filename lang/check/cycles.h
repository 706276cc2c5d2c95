// Puts values in the order that data flows, and reports those that depend on themselves.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

std::vector<int> order_values(Workspace& space);

}  // namespace oikos::checking
