// Turns `check`, `conserve` and tests into values.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

void declare_guard(Workspace& space, const Scope& scope, const ast::Guard& guard, Span span);
void declare_test(Workspace& space, const ast::TestDecl& test);

}  // namespace oikos::checking
