// Syntax trees as text.
#pragma once

#include <string>

#include "lang/syntax/ast.h"

namespace oikos::ast {

/// One line, fully parenthesised: the same for any spacing or comments in the source.
std::string print(const Expr& expr);
std::string print(const TypeExpr& type);
std::string print(const Call& call);
std::string print(const Step& step);

/// One line for each statement and each outermost step, without comments.
std::string print(const Program& program);

}  // namespace oikos::ast
