// Turns `check`, `conserve` and `invariant` into values.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

void declare_guard(Workspace& space, const Scope& scope, const ast::Guard& guard, Span span);

}  // namespace oikos::checking
