// What commands keep from one attempt to the next. An aggregate, a search or a costly value of another row is worked
// out by a kernel of its own, and is good until something that it reads is written. Otherwise Act would be quadratic.
#pragma once

#include <map>
#include <set>

#include "compiler/graph/program.h"

namespace oikos::schedule {

struct Cache {
  int number = 0;                   ///< Among the caches. Each needs only those with lower ones.
  std::vector<graph::Keys> keys{};  ///< One, or one for each place of an Iterate or a Pack.
  graph::Keys stamp{};              ///< For each row: the sum of `versions` when it was worked out.
  std::set<int> versions{};         ///< Cells, which only grow.
};

using Caches = std::map<graph::NodeId, Cache>;

/// Adds the columns and cells that they need to the program's schema.
Caches plan_caches(graph::Program& program);

}  // namespace oikos::schedule
