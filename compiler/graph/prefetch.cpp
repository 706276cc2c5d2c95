#include "compiler/graph/prefetch.h"

#include <array>

namespace oikos::graph {
namespace {

/// An exchange that reads more than these is long enough to hide the wait.
constexpr std::size_t max_fetches = 4;

/// A link's column, and a column and key of its target.
using Fetch = std::array<int, 3>;

void find_fetches(const Graph& graph, NodeId row, const Statements& statements, std::set<NodeId>& seen,
                  std::set<Fetch>& found) {
  for (const Statement& statement : statements) {
    for (Nodes open = statement.operands; !open.empty();) {
      const NodeId id = open.back();
      open.pop_back();
      if (!seen.insert(id).second) continue;
      const Node& node = graph[id];
      open.insert(open.end(), node.operands.begin(), node.operands.end());
      if (node.op != Op::Load || node.operands.size() > 1) continue;
      const Node& target = graph[node.operands[0]];
      if (target.op != Op::Slot || graph.schema.tables[target.subject].home >= 0) continue;
      const Node& link = graph[target.operands[0]];
      if (link.op == Op::Load && link.operands == Nodes{row})
        found.insert({link.keys.column, node.keys.column, node.keys.first});
    }
    find_fetches(graph, row, statement.body, seen, found);
  }
}

}  // namespace

void prefetch_linked(Graph& graph, int table, NodeId row, Statements& turn) {
  if (!graph.optimisations.prefetch || graph.schema.tables[table].home >= 0) return;
  std::set<NodeId> seen;
  std::set<Fetch> fetches;
  find_fetches(graph, row, turn, seen, fetches);
  if (fetches.size() > max_fetches) return;
  const NodeId soon = graph.compute(ir::Arithmetic::Add, {row, graph.integer(rt::max_lanes)});
  for (const auto [link, column, key] : fetches)
    turn.push_back({Statement::Is::Prefetch, {graph.load(ir::Scalar::Int, {link}, soon)}, {}, {column, key}});
}

}  // namespace oikos::graph
