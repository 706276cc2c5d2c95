// From what the grammar recognised to the AST. All but `build_program` throw SyntaxError.
#pragma once

#include <string>
#include <vector>

#include "lang/parse/tree.h"
#include "lang/syntax/ast.h"

namespace oikos::parse {

inline ast::Name build_name(Syntax name) { return {std::string(name.word()), name.span()}; }

ast::Number build_number(Syntax number);
ast::Quoted build_text(Syntax text);

/// A text whose `{...}` are expressions.
ast::Message build_message(Syntax text, Reporter& reporter);

ast::TypePtr build_type(Syntax type);
ast::ExprPtr build_expression(Syntax expression);
std::vector<ast::Argument> build_arguments(Syntax call);

/// Reports each error, and puts `Invalid` or `Broken` in its place.
ast::Program build_program(Syntax body, Reporter& reporter);

}  // namespace oikos::parse
