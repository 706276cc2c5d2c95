// Says which expressions flow into each port and state.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

/// `key` is set for each member of `node works[s in Sector]`.
void pass_arguments(Workspace& space, const Scope& scope, const ast::InstanceDecl& declaration, int instance,
                    std::optional<KeyChoice> key);

/// Gives the arguments of an `include` to the part's fields and ports, which are among the values from `first` on.
void pass_arguments(Workspace& space, const Scope& scope, const ast::Include& include, int first);

/// Follows the edges among `statements`, whose values start at `first`, and reports the ports that are left open.
void connect(Workspace& space, const Scope& scope, const std::vector<const ast::Statement*>& statements, int first);

void report_memory(Workspace& space, const Scope& node, Span span);

/// The value of an instance's `in` or `out` port. Reports one that is missing.
std::optional<int> expect_port(Workspace& space, const Scope& instance, const ast::Name& name);

}  // namespace oikos::checking
