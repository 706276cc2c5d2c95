// Reads a model's file and those that it uses.
#pragma once

#include <cstdint>
#include <filesystem>

#include "lang/diag/diagnostic.h"
#include "lang/syntax/ast.h"

namespace oikos {

/// Parses `file`, which is already in `sources`, and each file that it uses, once, in the place of its first `use`.
ast::Program load_program(Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

/// A path that the model names at `place`, taken relative to the file that names it.
std::filesystem::path resolve_path(const Sources& sources, const ast::Quoted& place);

}  // namespace oikos
