// The first pass: the top-level names that are not values.
#pragma once

#include <functional>

#include "lang/check/workspace.h"

namespace oikos::checking {

/// Declares units, enums, records, curves, functions, kinds of node, parts and entities.
void declare_types(Workspace& space, const ast::Body& statements);

/// A standard record gets its fields when it is first used.
void use_record(Workspace& space, int record);

/// Gives the error type if it reports anything.
Type resolve_type(Workspace& space, const ast::TypeExpr& type);

/// Whether it is within the limits of size. Reports it if not.
bool check_size(Workspace& space, const Type& type, Span span);

/// Calls `read` with the path of a data file, and reports what it throws. Says whether all went well.
bool read_data(Workspace& space, const ast::Quoted& file, const std::function<void(const std::string&)>& read);

}  // namespace oikos::checking
