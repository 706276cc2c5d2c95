// Parses one file, without following its `use` statements.
#pragma once

#include <cstdint>

#include "lang/diag/diagnostic.h"
#include "lang/syntax/ast.h"

namespace oikos {

/// Text, then tokens, then the tree that the grammar recognises, then the AST.
ast::Program parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

/// The error for a file past the size limit.
Diagnostic file_too_large(Span place);

}  // namespace oikos
