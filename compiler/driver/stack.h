// The checker, the graph and the lowering recurse over expressions, so they need more stack than a thread usually has.
#pragma once

#include <functional>

namespace oikos {

/// Waits for `work`, and throws what it threw. Throws std::system_error if there is no room for such a stack.
void on_large_stack(const std::function<void()>& work);

}  // namespace oikos
