// The second pass: a value for everything that holds or computes something, with instances flattened.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

void declare_values(Workspace& space, const ast::Body& statements);

/// Adds an unconnected instance of each kind of node, so that its mistakes are found whatever uses it.
void declare_phantoms(Workspace& space);

}  // namespace oikos::checking
