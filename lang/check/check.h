// Resolves names, and checks types, units, wiring and cycles.
#pragma once

#include "lang/diag/diagnostic.h"
#include "lang/model/model.h"
#include "lang/syntax/ast.h"

namespace oikos {

/// The model is of use only if no diagnostic is added.
model::Model check(const ast::Program& program, const Sources& sources, Diagnostics& diagnostics);

}  // namespace oikos
