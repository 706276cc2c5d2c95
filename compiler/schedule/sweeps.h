// Groups the work behind some effects into as few passes over the tables as it can.
#pragma once

#include <unordered_set>

#include "compiler/schedule/needs.h"

namespace oikos::schedule {

struct Sweep {
  int table;
  bool reduces;   ///< It takes one row at a time, and its loops have the lanes.
  Nodes nodes{};  ///< In order. Cheap ones are left out, and are worked out wherever they are used.
};

/// `placed` holds the nodes of earlier sweeps, and gains those of these.
std::vector<Sweep> plan_sweeps(const graph::Graph& graph, NeedsCache& needs, const Nodes& effects,
                               std::unordered_set<NodeId>& placed);

}  // namespace oikos::schedule
