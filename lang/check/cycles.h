// Puts values in the order that data flows, and reports those that depend on themselves.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

using Values = std::deque<model::Value>;
using Component = std::vector<int>;

/// The strongly connected components, each after those that it reads. In the flow, stored values read nothing.
std::vector<Component> find_components(const Values& values, bool flow);
bool is_cycle(const Values& values, const Component& component);

std::vector<int> order_values(Workspace& space);

}  // namespace oikos::checking
