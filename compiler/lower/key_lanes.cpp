#include "compiler/lower/key_lanes.h"

#include <algorithm>
#include <utility>

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using graph::Node;
using graph::NodeId;
using graph::Nodes;
using graph::Op;
using ir::Value;

/// A last vector is staged whole, even if it holds no row.
constexpr std::int64_t stage_stride = KeySums::stage_rows + rt::max_lanes;

Nodes operands_at(const graph::Graph& graph, const Nodes& nodes, std::size_t place) {
  Nodes operands;
  operands.reserve(nodes.size());
  for (const NodeId id : nodes) operands.push_back(graph[id].operands[place]);
  return operands;
}

bool all_same(const Nodes& nodes) { return std::ranges::count(nodes, nodes[0]) == std::ssize(nodes); }

/// Whether they are reals that do not depend on the loop at `depth`.
bool all_invariant(const graph::Graph& graph, const Nodes& nodes, int depth) {
  return std::ranges::all_of(
      nodes, [&](NodeId id) { return graph[id].type == ir::Scalar::Real && graph[id].free >> depth == 0; });
}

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
    return graph.schema.columns[first.keys.column].table == rt::world_table ? std::optional(1) : std::nullopt;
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

Nodes terms_of(const graph::Graph& graph, const Nodes& sums) {
  return operands_at(graph, sums, graph[sums[0]].operands.size() - 1);
}

std::vector<Nodes> pack_sums(const graph::Graph& graph, const Nodes& sums, int width) {
  const auto is_sum = [&](NodeId id) { return graph[id].arithmetic == Add; };
  std::vector<Nodes> packs;
  for (std::size_t i = 0; i < sums.size(); i += packs.back().size()) {
    const Nodes pack(sums.data() + i, sums.data() + std::min(i + width, sums.size()));
    const bool pays = graph.optimisations.key_lanes && std::ssize(pack) == width && std::ranges::all_of(pack, is_sum) &&
                      count_lookups(graph, terms_of(graph, pack), graph[pack[0]].depth) > 0;
    packs.push_back(pays ? pack : Nodes{sums[i]});
  }
  return packs;
}

void KeySums::add(const Nodes& pack) {
  depth_ = graph_[pack[0]].depth;
  packs_.push_back({pack, {b_, Add, b_.splat(b_.real(0)), 1}});
  find_shared(terms_of(graph_, pack));
}

void KeySums::find_shared(const Nodes& terms) {
  const Node& first = graph_[terms[0]];
  if (all_invariant(graph_, terms, depth_)) return;
  if (all_same(terms) || first.op == Op::Load) {
    shared_.try_emplace(all_same(terms) ? terms[0] : first.operands[1], std::ssize(shared_) * stage_stride);
    return;
  }
  for (std::size_t place = 0; place < first.operands.size(); ++place) find_shared(operands_at(graph_, terms, place));
}

Value KeySums::stage_memory() {
  return b_.scratch(std::ssize(shared_) * stage_stride + std::ssize(packs_) * sum_accumulators * b_.width());
}

void KeySums::stage(Value place) {
  for (const auto& [id, start] : shared_) {
    const Value index = b_.compute(Add, {place, b_.integer(start)});
    b_.store(graph::element_for(graph_[id].type), stage_memory(), index, b_.splat(value_(id)));
  }
}

Value KeySums::staged(NodeId id, Value place) {
  const ir::Scalar type = graph_[id].type;
  return b_.fetch({type}, graph::element_for(type), stage_memory(),
                  b_.compute(Add, {place, b_.integer(shared_.at(id))}));
}

// One row's terms, one in each lane.
Value KeySums::across(const Nodes& terms, Value place) {
  const Node& first = graph_[terms[0]];
  std::vector<Value> parts;
  if (all_invariant(graph_, terms, depth_)) {
    for (const NodeId term : terms) parts.push_back(value_(term));
    return all_same(terms) ? b_.splat(parts[0]) : b_.pack(std::move(parts));
  }
  if (all_same(terms)) return b_.splat(staged(terms[0], place));
  if (first.op == Op::Load) return columns_.load_across(first.keys, staged(first.operands[1], place));
  for (std::size_t operand = 0; operand < first.operands.size(); ++operand)
    parts.push_back(across(operands_at(graph_, terms, operand), place));
  return b_.compute(first.arithmetic, std::move(parts));
}

void KeySums::add_row(std::span<Pack> packs, Value place, Value counts) {
  for (auto& [sums, accumulator] : packs) {
    accumulator.add(b_.compute(Select, {counts, across(terms_of(graph_, sums), place), b_.real(0)}));
  }
}

void KeySums::for_each_accumulator(std::span<Pack> packs, const std::function<void(Value, Value)>& visit) {
  std::int64_t index =
      std::ssize(shared_) * stage_stride + (packs.data() - packs_.data()) * sum_accumulators * b_.width();
  for (const Pack& pack : packs) {
    for (const Value variable : pack.accumulator.variables())
      visit(variable, b_.integer(std::exchange(index, index + b_.width())));
  }
}

void KeySums::set_aside() {
  for_each_accumulator(packs_, [&](Value variable, Value index) {
    b_.store(rt::Element::F64, stage_memory(), index, b_.get(variable));
  });
}

void KeySums::add_staged(Value count) {
  // As many packs to a loop as leave registers to spare.
  const std::size_t together = b_.width() == rt::max_lanes ? 4 : 2;
  for (std::size_t first = 0; first < packs_.size(); first += together) {
    const auto packs = std::span(packs_).subspan(first, std::min(together, packs_.size() - first));
    for_each_accumulator(packs, [&](Value variable, Value index) {
      b_.set(variable, b_.fetch(b_.type(variable), rt::Element::F64, stage_memory(), index));
    });
    // A turn takes a row for each accumulator, so that they rotate at no cost.
    b_.count(b_.integer(0), count, sum_accumulators, [&](Value place) {
      for (int row = 0; row < sum_accumulators; ++row)
        add_row(packs, b_.compute(Add, {place, b_.integer(row)}), b_.boolean(true));
    });
  }
}

std::map<NodeId, Value> KeySums::totals(Value count) {
  const Value rest = b_.compute(And, {count, b_.integer(-sum_accumulators)});
  const Value left = b_.splat(b_.compute(Subtract, {count, rest}));
  for (int row = 0; row + 1 < sum_accumulators; ++row) {
    Value place = b_.compute(Add, {rest, b_.integer(row)});
    if (row >= b_.width()) place = b_.compute(Min, {place, count});  // Only so much has been staged.
    add_row(packs_, place, b_.compute(Less, {b_.integer(row), left}));
  }
  std::map<NodeId, Value> results;
  for (auto& [sums, accumulator] : packs_) {
    const Value total = accumulator.total();
    for (int lane = 0; lane < std::ssize(sums); ++lane)
      results[sums[lane]] = b_.first(lane == 0 ? total : b_.swap(total, lane));
  }
  return results;
}

}  // namespace oikos::lower
