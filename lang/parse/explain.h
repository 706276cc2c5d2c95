// Words for what the grammar could not accept.
#pragma once

#include <cstdint>
#include <string_view>

#include "lang/diag/diagnostic.h"
#include "lang/parse/tokens.h"

namespace oikos::parse {

/// The place where the grammar wanted something else.
struct Mismatch {
  std::uint32_t token;
  bool at_line_end;  ///< The statement ended before that token.
  std::string_view expected;
  std::string_view hint;  ///< Given unless a known slip explains it better.
};

Diagnostic explain_mismatch(const Tokens& tokens, const Mismatch& mismatch);

Diagnostic explain_unclosed(const Tokens& tokens, std::uint32_t opener);

/// For a statement that has no arrow, and starts with no keyword.
Diagnostic explain_unknown_statement(const Tokens& tokens, std::uint32_t first);

/// For a step that is no call, and starts with no keyword.
Diagnostic explain_unknown_step(const Tokens& tokens, std::uint32_t first);

}  // namespace oikos::parse
