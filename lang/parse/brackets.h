// Finds each bracket's partner, so that a statement can be skipped without being understood.
#pragma once

#include <span>
#include <string_view>

#include "lang/parse/tokens.h"

namespace oikos::parse {

/// `)` for `(`, and so on.
std::string_view closer_of(const Token& opener);

/// Sets `unpaired` and `group_end` in `tokens`, the contents of `file`. Groups always nest properly. Only if the
/// brackets do not balance is indentation used, to guess which of them was left open.
void pair_brackets(const Tokens& file, std::span<Token> tokens);

}  // namespace oikos::parse
