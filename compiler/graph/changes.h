// All that commands may change, with what follows from removing rows.
#pragma once

#include "lang/model/model.h"

namespace oikos::graph {

model::Changes find_changes(const model::Model& model, bool with_tests);

/// Whether the rows that a link points from, or where it points, may be changed by a command.
bool disturbs(const model::Model& model, const model::Changes& changes, int link);

}  // namespace oikos::graph
