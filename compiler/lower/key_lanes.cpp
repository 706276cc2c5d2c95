#include "compiler/lower/key_lanes.h"

#include <algorithm>

namespace oikos::lower {
namespace {

using graph::Node;
using graph::NodeId;
using graph::Nodes;
using graph::Op;

/// The number of lookups that one load each would do for; empty if the terms are not alike.
std::optional<int> count_lookups(const graph::Graph& graph, const Nodes& terms, int depth) {
  const Node& first = graph[terms[0]];
  if (first.type != ir::Scalar::Real) return std::nullopt;
  if (all_same(terms) || all_invariant(graph, terms, depth)) return 0;
  for (int lane = 0; lane < std::ssize(terms); ++lane) {
    const Node& node = graph[terms[lane]];
    if (node.op != first.op || node.arithmetic != first.arithmetic || node.type != first.type) return std::nullopt;
    const graph::Keys next{first.keys.column, first.keys.first + lane, first.keys.step, first.keys.count};
    if (node.op == Op::Load && (node.keys != next || node.operands != first.operands)) return std::nullopt;
  }
  if (first.op == Op::Load) {
    const bool of_world = graph.schema.columns[first.keys.column].table == rt::world_table;
    return of_world && graph[first.operands[1]].cheap() ? std::optional(1) : std::nullopt;
  }
  if (first.op != Op::Compute) return std::nullopt;
  int lookups = 0;
  for (std::size_t place = 0; place < first.operands.size(); ++place) {
    const Nodes operands = operands_at(graph, terms, place);
    const bool small = graph[operands[0]].cheap() || all_same(operands);
    const auto within = small ? count_lookups(graph, operands, depth) : std::nullopt;
    if (!within) return std::nullopt;
    lookups += *within;
  }
  return lookups;
}

}  // namespace

Nodes operands_at(const graph::Graph& graph, const Nodes& nodes, std::size_t place) {
  Nodes operands;
  operands.reserve(nodes.size());
  for (const NodeId id : nodes) operands.push_back(graph[id].operands[place]);
  return operands;
}

Nodes terms_of(const graph::Graph& graph, const Nodes& sums) {
  return operands_at(graph, sums, graph[sums[0]].operands.size() - 1);
}

bool all_same(const Nodes& nodes) { return std::ranges::count(nodes, nodes[0]) == std::ssize(nodes); }

bool all_invariant(const graph::Graph& graph, const Nodes& nodes, int depth) {
  return std::ranges::all_of(
      nodes, [&](NodeId id) { return graph[id].type == ir::Scalar::Real && graph[id].free >> depth == 0; });
}

std::vector<Nodes> pack_sums(const graph::Graph& graph, const Nodes& loops, int width) {
  const auto is_sum = [&](NodeId id) { return graph[id].arithmetic == ir::Arithmetic::Add; };
  std::vector<Nodes> packs;
  for (std::size_t i = 0; i < loops.size(); i += packs.back().size()) {
    const Nodes pack(loops.data() + i, loops.data() + std::min(i + width, loops.size()));
    const bool pays = graph.optimisations.key_lanes && std::ssize(pack) == width && std::ranges::all_of(pack, is_sum) &&
                      count_lookups(graph, terms_of(graph, pack), graph[pack[0]].depth) > 0;
    packs.push_back(pays ? pack : Nodes{loops[i]});
  }
  return packs;
}

}  // namespace oikos::lower
