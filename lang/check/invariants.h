// An invariant is tested whenever its row is written, so nothing else that changes may affect it.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

/// Reports those that read more than their own row, constants and params. The model's order must be known.
void check_invariants(Workspace& space);

}  // namespace oikos::checking
