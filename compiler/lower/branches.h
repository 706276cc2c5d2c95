// Every operation is total, so both sides of an `if` may be worked out in every lane. This finds the costly work that
// only one side needs, which is skipped when no lane takes that side.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "compiler/graph/graph.h"

namespace oikos::lower {

/// The operands that are worked out for it, in its own row.
std::span<const graph::NodeId> inputs_of(const graph::Node& node);

struct Branch {
  graph::NodeId condition;
  bool taken;              ///< The work is needed where the condition is this.
  graph::Nodes inputs{};   ///< What it shares with other work.
  graph::Nodes results{};  ///< Nothing depends on their values where the branch is not taken.
  int cost = 0;
  bool open = false;  ///< It is being written.
};

struct Branches {
  std::vector<Branch> all;
  std::unordered_map<graph::NodeId, std::size_t> by_result;
};

/// Of the work behind these outputs, down to the nodes that are `given`. It is outside the loops deeper than `depth`.
Branches find_branches(const graph::Graph& graph, const graph::Nodes& outputs,
                       const std::function<bool(graph::NodeId)>& given, int depth = 0);

}  // namespace oikos::lower
