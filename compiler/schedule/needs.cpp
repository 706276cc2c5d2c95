#include "compiler/schedule/needs.h"

#include <algorithm>
#include <unordered_set>

namespace oikos::schedule {
namespace {

using graph::Node;
using graph::Op;

constexpr int math_size = 12;
/// A guess at the turns of a loop that no one table's rows account for.
constexpr int typical_turns = 50;

}  // namespace

bool is_leaf(const graph::Graph& graph, const Node& node) {
  if (node.op == Op::Load)
    return std::ranges::all_of(node.operands, [&](NodeId id) { return graph[id].operands.empty(); });
  return node.operands.empty();
}

const Needs& NeedsCache::operator[](NodeId id) {
  const auto [entry, fresh] = known_.try_emplace(id);
  Needs& needs = entry->second;
  if (!fresh) return needs;

  const Node& top = graph_[id];
  const int home = graph_.schema.tables[top.table].home;
  std::vector<const Node*> loops;
  std::unordered_set<NodeId> seen;
  for (Nodes open{id}; !open.empty();) {
    const NodeId current = open.back();
    const Node& node = graph_[current];
    open.pop_back();
    needs.size += node.op == Op::Math ? math_size : 1;
    if (node.is_loop()) loops.push_back(&node);
    if (node.op == Op::Load) needs.columns.push_back({node.keys.column, graph_[node.operands[0]].op == Op::Row});
    if (const auto child = home >= 0 ? graph_.child_of(current, home) : std::nullopt)
      needs.reads_home |= graph_[*child].op == Op::Row;
    for (std::size_t i = 0; i < (node.op == Op::Report ? 1 : node.operands.size()); ++i) {
      const NodeId next = node.operands[i];
      const Node& operand = graph_[next];
      if (node.op == Op::At && i == 0) {
        needs.nodes.push_back({next, true});
      } else if (operand.operands.empty() || !seen.insert(next).second) {
        continue;
      } else if (operand.free > 1 || is_leaf(graph_, operand)) {
        open.push_back(next);
      } else {
        needs.nodes.push_back({next, operand.table != top.table});
      }
    }
  }

  needs.work[top.table] = needs.size;
  if (top.asks(rt::Service::Divide)) {
    needs.work[top.subject] += rt::operations_a_claim;
    const int group = rt::Form::of(*graph_.bits(top.operands[0])).group;
    if (group >= 0) needs.columns.push_back({graph_.schema.groups[group].order, false});
  }
  for (const Node* loop : loops) {
    const bool blocks = graph_.schema.tables[top.table].blocks_of >= 0;
    if (loop->reduces) {
      const bool own = loop == &top && top.op == Op::Reduce && top.walk == graph::Walk::Members &&
                       graph_[graph_[top.operands[0]].operands[0]].op == Op::Row;
      needs.summed.insert(own ? top.subject : -1);
    }
    if (loop->walk == graph::Walk::List) continue;
    const bool each_row_once = loop->walk == graph::Walk::Members || (loop->walk != graph::Walk::Numbers && blocks);
    const int table = loop->walk == graph::Walk::Numbers ? top.table : graph_.table_of(loop->walk, loop->subject);
    needs.work[table] += std::int64_t{needs.size} * (each_row_once ? 1 : typical_turns);
  }
  return needs;
}

}  // namespace oikos::schedule
