// The fields that make an entity's rows unique.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

/// All that the entity holds must have been declared.
void declare_key(Workspace& space, const Scope& entity, const std::vector<ast::Name>& fields);

/// Call it once the values have their types.
void check_keys(Workspace& space);

/// Adds to an error at a step or an edge that would change this field of a key.
void explain_fixed_key(const Workspace& space, int field, Diagnostic& diagnostic);

}  // namespace oikos::checking
