// From what the grammar recognised to the AST. These throw SyntaxError, unless they say that they report it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/parse/tree.h"
#include "lang/syntax/ast.h"

namespace oikos::parse {

inline ast::Name build_name(Syntax name) { return {std::string(name.word()), name.span()}; }

ast::Number build_number(Syntax number);
ast::Quoted build_text(Syntax text);

ast::TypePtr build_type(Syntax type);
ast::ExprPtr build_expression(Syntax expression);
ast::Call build_call(Syntax call);
std::vector<ast::ForClause> build_loops(Syntax owner);

/// A text whose `{...}` are expressions.
ast::Message build_message(Syntax text);
/// Likewise for a text that is a value, in which `{}` and a `{` that is never closed stand for themselves.
ast::Message build_pieces(Syntax text, const std::function<ast::ExprPtr(Syntax)>& build);

// ---- Parts of statements and steps

/// The enumerator that `word` spells, given the words in the enum's order.
template <class Enum>
Enum spelled(std::string_view word, std::span<const std::string_view> words) {
  return static_cast<Enum>(std::ranges::find(words, word) - words.begin());
}

/// What a clause such as `from "file"` holds. It may be given only once.
std::optional<Syntax> clause(Syntax statement, Kind kind);

inline std::optional<ast::Name> name_if(std::optional<Syntax> name) {
  return name ? std::optional(build_name(*name)) : std::nullopt;
}

inline ast::TypePtr type_if(std::optional<Syntax> type) { return type ? build_type(*type) : nullptr; }

/// Null if there is none. An error is reported, and gives `Invalid`.
ast::ExprPtr build_or_invalid(std::optional<Syntax> expression, Reporter& reporter);

ast::Binding build_binding(Syntax binding, Reporter& reporter);

/// The first token of what could not be read, past any `private` or behaviour.
std::uint32_t keyword_of(Syntax broken);
ast::Broken build_broken(Syntax broken);

// ---- Bodies. These report each error, and put `Invalid` or `Broken` in its place.

ast::Steps build_steps(Syntax body, Reporter& reporter);
ast::Program build_program(Syntax body, Reporter& reporter);

}  // namespace oikos::parse
