// A file's `##` comments as a page of Markdown.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lang/syntax/ast.h"

namespace oikos::ast {

/// The comment that opens `file`, then a section for each of its declarations that has a `##` comment.
std::string manual(std::string_view title, const Program& program, const Sources& sources, std::uint32_t file);

}  // namespace oikos::ast
