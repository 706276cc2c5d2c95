// Which link clusters each table, and when each start value can be worked out. The two go together: a sum over a
// whole table goes through its home, so it must wait for that link.
#pragma once

#include <vector>

#include "lang/model/model.h"

namespace oikos::graph {

struct StartOrder {
  std::vector<int> homes;   ///< For each entity: a link, or -1.
  std::vector<int> levels;  ///< For each value: all the stored values that it needs have lower ones.
};

StartOrder order_start(const model::Model& model);

}  // namespace oikos::graph
