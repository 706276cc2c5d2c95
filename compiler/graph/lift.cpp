// Moves a search among one parent's members to that parent, so that it is done once and not by each row that asks.
#include <unordered_set>

#include "compiler/graph/graph.h"

namespace oikos::graph {
namespace {

/// Beyond this many nodes, it is not worth finding out.
constexpr std::size_t max_lifted_nodes = 10'000;

/// The parent row of the first loop over members within these.
std::optional<std::pair<NodeId, int>> find_parent(const Graph& graph, Nodes open) {
  std::unordered_set<NodeId> seen;
  while (!open.empty() && seen.size() < max_lifted_nodes) {
    const Node& node = graph[open.back()];
    const bool fresh = seen.insert(open.back()).second;
    open.pop_back();
    if (!fresh || node.closed() || node.op == Op::At) continue;
    if (node.is_loop() && node.walk == Walk::Members) {
      return std::pair(graph[node.operands[0]].operands[0], graph.schema.groups[node.subject].parent);
    }
    open.insert(open.end(), node.operands.begin(), node.operands.end());
  }
  return std::nullopt;
}

class Rebase {
 public:
  /// `outer` has the bits of the row, locals and loops that must not be met other than through `from`.
  Rebase(Graph& graph, NodeId from, NodeId to, std::uint64_t outer)
      : graph_(graph), outer_(outer), known_{{from, to}} {}

  std::optional<NodeId> operator()(NodeId id) {
    if ((graph_[id].free & outer_) == 0) return id;
    if (const auto found = known_.find(id); found != known_.end()) return found->second;
    Node node = graph_[id];
    const bool holds = node.op == Op::Ask && node.immediate >= static_cast<int>(rt::Service::Recall);
    if (node.operands.empty() || holds || ++visits_ > max_lifted_nodes) return std::nullopt;
    for (std::size_t i = node.op == Op::At ? 1 : 0; i < node.operands.size(); ++i) {
      const auto operand = (*this)(node.operands[i]);
      if (!operand) return std::nullopt;
      node.operands[i] = *operand;
    }
    const bool plain_read = node.op == Op::At && node.operands.size() == 2;
    return known_[id] = plain_read ? graph_.at(node.operands[0], node.operands[1]) : graph_.make(std::move(node));
  }

 private:
  Graph& graph_;
  std::uint64_t outer_;
  std::unordered_map<NodeId, NodeId> known_;
  std::size_t visits_ = 0;
};

}  // namespace

Nodes Graph::lift(Nodes results) {
  const auto found = optimisations.hoist ? find_parent(*this, results) : std::nullopt;
  if (!found) return results;
  const auto [parent, table] = *found;
  std::uint64_t outer = 0;
  for (const NodeId result : results) outer |= (*this)[result].free;
  const Node& asked = (*this)[parent];
  if (asked.op == Op::Row || asked.closed() || asked_once(parent) || (asked.free & ~outer) != 0) return results;
  Rebase rebase(*this, parent, row(table), outer);
  for (NodeId& result : results) {
    if (const auto there = rebase(result)) result = at(*there, parent);
  }
  return results;
}

}  // namespace oikos::graph
