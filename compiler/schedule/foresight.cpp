#include "compiler/schedule/foresight.h"

#include <algorithm>
#include <unordered_set>

namespace oikos::schedule {
namespace {

using graph::Node;
using graph::Op;
using graph::Walk;

/// More than these, beside the work of the latch itself, do better in a pass of their own.
constexpr std::size_t max_carried_sums = 32;

/// Which nodes are the same in every tick.
class Steadiness {
 public:
  explicit Steadiness(const graph::Graph& graph) : graph_(graph), schema_(graph.schema) {}

  bool operator()(NodeId id) {
    while (steady_.size() <= static_cast<std::size_t>(id)) {
      const Node& node = graph_[static_cast<NodeId>(steady_.size())];
      steady_.push_back(by_itself(node) && std::ranges::all_of(node.operands, std::ref(*this)));
    }
    return steady_[static_cast<std::size_t>(id)];
  }

 private:
  [[nodiscard]] bool column(int number) const {
    const graph::ColumnNote& note = schema_.notes[number];
    if (schema_.churns(schema_.columns[number].table)) return false;
    if (note.derived) return true;  // A Load of it is no steadier than its index.
    if (note.group >= 0) return column(schema_.link_column(note.group));
    return schema_.columns[number].lifetime == rt::Lifetime::State && !note.latched && !note.ruled;
  }

  [[nodiscard]] bool by_itself(const Node& node) const {
    if (node.is_effect() || node.op == Op::Local) return false;
    if (node.op == Op::Load) return column(node.keys.column);
    if (node.op == Op::Cell && node.immediate == rt::tick_cell) return false;
    if (node.asks(rt::Service::Divide)) {
      const int group = rt::Form::of(*graph_.bits(node.operands[0])).group;
      if (group >= 0) return column(schema_.groups[group].order);
    }
    if (node.asks(rt::Service::Trace)) {
      const rt::Link& link = schema_.links[rt::Descent::of(*graph_.bits(node.operands[0])).link];
      return column(schema_.values[link.value].parts[0].value.column);
    }
    if (node.op == Op::Member) return column(schema_.groups[node.subject].order);
    return !schema_.churns(node.is_loop() ? graph_.table_of(node.walk, node.subject) : node.subject);
  }

  const graph::Graph& graph_;
  const graph::Schema& schema_;
  std::vector<bool> steady_;
};

class Seer {
 public:
  Seer(graph::Graph& graph, NeedsCache& needs) : graph_(graph), schema_(graph.schema), needs_(needs), steady_(graph) {}

  Foresight run(const Nodes& effects) && {
    for (const NodeId id : effects) {
      const Node& node = graph_[id];
      if (node.op != Op::Store || node.operands.size() > 1 || schema_.notes[node.keys.column].ruled) continue;
      latched_[{node.keys.column, node.keys.first}] = node.operands[0];
    }
    visit(effects);
    for (auto& [table, sums] : std::exchange(candidates_, {})) {
      std::ranges::sort(sums);
      for (const auto& [sum, term] : sums) sums.size() <= max_carried_sums ? carry(table, sum, term) : visit({sum});
    }
    std::ranges::sort(foresight_.primed);
    return std::move(foresight_);
  }

 private:
  void visit(Nodes open) {
    while (!open.empty()) {
      const Needs& needs = needs_[open.back()];
      open.pop_back();
      for (const auto& [id, elsewhere] : needs.nodes) {
        const Node& node = graph_[id];
        const bool worth_keeping = elsewhere || !node.cheap() || gathered_links(id) > 1;
        if (graph_.optimisations.steady && node.op != Op::Iterate && worth_keeping && steady_(id)) {
          if (primed_.insert(id).second) foresight_.primed.push_back(id);
        } else if (seen_.insert(id).second && !propose(id)) {
          open.push_back(id);
        }
      }
    }
  }

  /// The links that lead to a row. Those that begin at a home are followed once for each parent, and do not count.
  [[nodiscard]] int gathered_links(NodeId row) const {
    const int home = schema_.tables[graph_[row].table].home;
    int links = 0;
    for (; graph_[row].op == Op::Slot && graph_[graph_[row].operands[0]].op == Op::Load; ++links) {
      const NodeId from = graph_[graph_[row].operands[0]].operands[0];
      if (home >= 0 && graph_[from].op == Op::Row && graph_.child_of(row, home)) return 0;
      row = from;
    }
    return links;
  }

  bool propose(NodeId id) {
    const Node& sum = graph_[id];
    if (!graph_.optimisations.carry || sum.op != Op::Reduce || sum.closed() || steady_(id)) return false;
    const int table = graph_.table_of(sum.walk, sum.subject);
    const bool by_parent = sum.walk == Walk::Members && schema_.tables[table].home == sum.subject &&
                           graph_[graph_[sum.operands[0]].operands[0]].op == Op::Row;
    const bool by_block = schema_.tables[sum.table].blocks_of == table && schema_.tables[table].home < 0;
    if ((!by_parent && !by_block) || schema_.churns(table) || schema_.churns(sum.table)) return false;
    if (schema_.tables[table].blocks_of >= 0) return false;
    std::unordered_map<NodeId, std::optional<NodeId>> known;
    const auto term = next_tick(sum.operands.back(), table, known);
    if (term) candidates_[table].emplace_back(id, *term);
    return term.has_value();
  }

  /// What a part of a sum's term will be in the next tick, as a node of the summed row in this one.
  std::optional<NodeId> next_tick(NodeId id, int table, std::unordered_map<NodeId, std::optional<NodeId>>& known) {
    if (const auto found = known.find(id); found != known.end()) return found->second;
    Node node = graph_[id];
    if (!node.inner()) return steady_(id) ? std::optional(from_child(id, table)) : std::nullopt;
    if (node.op == Op::Item) return graph_.row(table);
    if (node.op == Op::Load && node.operands.size() == 1 && graph_[node.operands[0]].op == Op::Item) {
      if (const auto next = latched_.find({node.keys.column, node.keys.first}); next != latched_.end()) {
        return next->second;
      }
    }
    const bool computes = node.op == Op::Compute || node.op == Op::Math || node.op == Op::Data;
    if (node.is_loop() || (!computes && !steady_(id))) return std::nullopt;
    for (std::size_t i = node.op == Op::At ? 1 : 0; i < node.operands.size(); ++i) {
      const auto operand = next_tick(node.operands[i], table, known);
      if (!operand) return std::nullopt;
      node.operands[i] = *operand;
    }
    const bool plain_read = node.op == Op::At && node.operands.size() == 2;
    return known[id] = plain_read ? graph_.at(node.operands[0], node.operands[1]) : graph_.make(std::move(node));
  }

  NodeId from_child(NodeId of_parent, int table) {
    if (graph_[of_parent].closed()) return of_parent;
    const int home = schema_.tables[table].home;
    const NodeId link = graph_.load(ir::Scalar::Int, {schema_.link_column(home)}, graph_.row(table));
    return graph_.at(of_parent, graph_.slot(schema_.groups[home].parent, link));
  }

  void carry(int table, NodeId sum, NodeId term) {
    const Node& node = graph_[sum];
    const int column = schema_.add_column("next", node.table, 1, graph::element_for(node.type), rt::Lifetime::Scratch);
    const NodeId effect = graph_.make({.op = Op::Carry,
                                       .type = ir::Scalar::Void,
                                       .operands = {node.operands[2], term},
                                       .subject = table,
                                       .arithmetic = node.arithmetic,
                                       .keys = {column}});
    foresight_.primed.push_back(sum);
    foresight_.carried.push_back({sum, effect});
    visit({effect});
  }

  graph::Graph& graph_;
  graph::Schema& schema_;
  NeedsCache& needs_;
  Steadiness steady_;
  std::map<std::pair<int, int>, NodeId> latched_;                     ///< What each key of a column is about to hold.
  std::map<int, std::vector<std::pair<NodeId, NodeId>>> candidates_;  ///< For each table: sums, and their next terms.
  std::unordered_set<NodeId> seen_, primed_;
  Foresight foresight_;
};

}  // namespace

Foresight foresee(graph::Graph& graph, NeedsCache& needs, const Nodes& effects) {
  return Seer(graph, needs).run(effects);
}

}  // namespace oikos::schedule
