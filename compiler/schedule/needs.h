// What a node needs, seen from outside its loops.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "compiler/graph/graph.h"

namespace oikos::schedule {

using graph::NodeId;
using graph::Nodes;

struct Need {
  NodeId node;
  bool elsewhere;  ///< It is wanted for other rows or from the world, so an earlier kernel must have stored it.
};

struct ColumnRead {
  int column;
  bool own_row;
};

struct Needs {
  std::vector<Need> nodes;
  std::vector<ColumnRead> columns;
  int size = 0;                      ///< About how much code it is.
  std::map<int, std::int64_t> work;  ///< About how many operations it takes for each row of these tables.
  bool reads_home = false;
  std::set<int> summed;  ///< The groups of its own row that it is a Reduce over; -1 for any other Reduce in it.
};

/// It costs no more to work out than to load.
bool is_leaf(const graph::Graph& graph, const graph::Node& node);

class NeedsCache {
 public:
  explicit NeedsCache(const graph::Graph& graph) : graph_(graph) {}

  /// Of a node that is not within a loop.
  const Needs& operator[](NodeId id);

 private:
  const graph::Graph& graph_;
  std::unordered_map<NodeId, Needs> known_;
};

}  // namespace oikos::schedule
