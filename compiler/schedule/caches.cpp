#include "compiler/schedule/caches.h"

#include <unordered_set>

namespace oikos::schedule {
namespace {

using graph::Node;
using graph::NodeId;
using graph::Nodes;
using graph::Op;

class CachePlanner {
 public:
  explicit CachePlanner(graph::Graph& graph) : graph_(graph), schema_(graph.schema) {}

  void add(const graph::Statements& statements) {
    for (const graph::Statement& statement : statements) {
      if (statement.is == graph::Statement::Is::Write) written_.insert(statement.keys.column);
      for (Nodes open = statement.operands; !open.empty();) {
        const NodeId id = open.back();
        open.pop_back();
        if (!seen_.insert(id).second) continue;
        const Node& node = graph_[id];
        if (node.op == Op::At) caches_[node.operands[0]];
        if ((node.is_loop() && node.free <= 1) || node.asks(rt::Service::Divide)) caches_[id];
        open.insert(open.end(), node.operands.begin(), node.operands.end());
      }
      add(statement.body);
    }
  }

  Caches finish() && {
    int number = 0;
    for (auto& [id, cache] : caches_) {
      const Node& node = graph_[id];
      const auto column = [&](ir::Scalar type, bool lists = false, int keys = 1) {
        const int added = schema_.add_column("cache", node.table, keys, graph::element_for(type),
                                             lists ? rt::Lifetime::Lists : rt::Lifetime::Scratch);
        schema_.notes[added].commanded = true;
        return graph::Keys{added};
      };
      cache.number = number++;
      cache.stamp = column(ir::Scalar::Int);
      if (node.op == Op::Pack) {
        const int count = static_cast<int>(node.operands.size());
        for (graph::Keys keys = column(node.type, false, count); keys.first < count; ++keys.first)
          cache.keys.push_back(keys);
      } else if (node.op == Op::Iterate) {
        for (const NodeId start : std::span(node.operands).subspan(3, node.carried()))
          cache.keys.push_back(column(graph_[start].type, node.walk == graph::Walk::List && cache.keys.empty()));
      } else {
        cache.keys.push_back(column(node.type));
      }
      find_versions(id, cache.versions);
    }
    return std::move(caches_);
  }

 private:
  void watch_table(int table, std::set<int>& versions) {
    const int base = schema_.tables[table].blocks_of >= 0 ? schema_.tables[table].blocks_of : table;
    if (schema_.churns(base)) versions.insert(schema_.tables[base].version_cell);
  }

  void watch_column(int column, std::set<int>& versions) {
    if (const int group = schema_.notes[column].group; group >= 0) {
      const rt::Part& link = schema_.values[schema_.groups[group].link_value].parts[0];
      watch_table(schema_.groups[group].table, versions);
      watch_column(link.value.column, versions);
      if (link.present.column >= 0) watch_column(link.present.column, versions);
    } else if (written_.contains(column) || schema_.notes[column].commanded) {
      std::int32_t& cell = schema_.columns[column].version_cell;
      if (cell < 0) cell = schema_.cells++;
      versions.insert(cell);
    }
  }

  void find_versions(NodeId root, std::set<int>& versions) {
    versions.insert(rt::epoch_cell);
    watch_table(graph_[root].table, versions);
    std::unordered_set<NodeId> seen;
    for (Nodes open{root}; !open.empty();) {
      const NodeId id = open.back();
      open.pop_back();
      if (!seen.insert(id).second) continue;
      if (const auto other = caches_.find(id); other != caches_.end() && id != root) {
        versions.insert(other->second.versions.begin(), other->second.versions.end());
        continue;
      }
      const Node& node = graph_[id];
      if (node.op == Op::Load) watch_column(node.keys.column, versions);
      if (node.op == Op::Cell || node.op == Op::Ask || node.op == Op::Ranked) watch_table(node.subject, versions);
      if (node.is_loop()) watch_table(graph_.table_of(node.walk, node.subject), versions);
      open.insert(open.end(), node.operands.begin(), node.operands.end());
    }
  }

  graph::Graph& graph_;
  graph::Schema& schema_;
  Caches caches_;
  std::unordered_set<NodeId> seen_;
  std::set<int> written_;
};

}  // namespace

Caches plan_caches(graph::Program& program) {
  CachePlanner planner(program.graph);
  const auto add = [&](const std::vector<graph::Procedure>& procedures) {
    for (const graph::Procedure& procedure : procedures) planner.add(procedure.body);
  };
  add(program.rules);
  add(program.tests);
  for (const auto& scenario : program.scenarios) add(scenario);
  for (const auto& view : program.views) {
    if (view) planner.add(view->body);
  }
  return std::move(planner).finish();
}

}  // namespace oikos::schedule
