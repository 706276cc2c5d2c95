// `param weight: ton[Good] from "goods.csv"`
#pragma once

#include "lang/check/checker.h"

namespace oikos::checking {

/// The bundle that the file holds. A blank cell takes its key of `start`, if there is one.
ExprPtr read_value_data(Workspace& space, Checker& checker, const ast::ValueDecl& declaration, const Type& type,
                        ExprPtr start);

}  // namespace oikos::checking
