// Only milestones are scheduled: the nodes that other rows read, and the loops over tables. Anything else is done as
// late as it can be, in the first sweep that needs it, so that little has to be stored. The effects come last.
#include "compiler/schedule/sweeps.h"

#include <algorithm>
#include <ranges>

namespace oikos::schedule {
namespace {

using graph::Node;
using graph::Op;

struct Task {
  std::vector<Need> users;
  Nodes reports;  ///< Those that are best done beside it.
  int waiting = 0;
  int height = 0;  ///< The sweeps that must follow its own.
  bool milestone = false;
};

struct Queue {
  Nodes nodes;
  int height = -1;
};

class Planner {
 public:
  Planner(const graph::Graph& graph, NeedsCache& needs, std::unordered_set<NodeId>& placed)
      : graph_(graph), needs_(needs), placed_(placed) {}

  std::vector<Sweep> plan(const Nodes& effects) {
    const Nodes all = gather(effects);
    Nodes free;
    std::ranges::copy_if(all, back_inserter(free), [&](NodeId id) { return tasks_[id].waiting == 0; });
    make_ready(std::move(free));
    while (!ready_.empty()) {
      sweep_milestones(
          std::ranges::max_element(ready_, {}, [](const auto& entry) { return entry.second.height; })->first);
    }
    sweep_effects(effects);
    for (Sweep& sweep : sweeps_) std::ranges::sort(sweep.nodes);
    return std::move(sweeps_);
  }

 private:
  using Shape = std::pair<int, bool>;

  Nodes gather(const Nodes& effects) {
    Nodes all;
    const auto add = [&](NodeId id) {
      if (tasks_.try_emplace(id).second) all.push_back(id);
    };
    for (const NodeId effect : effects) {
      add(effect);
      const Node& node = graph_[effect];
      node.op == Op::Report ? reports_[node.table].push_back(effect) : void(storing_.insert(node.table));
    }
    for (std::size_t i = 0; i < all.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      const NodeId id = all[i];
      tasks_[id].milestone |= graph_[id].reduces && graph_[id].op != Op::Iterate;
      for (const Need& need : needs_[id].nodes) {
        if (placed_.contains(need.node)) continue;
        add(need.node);
        tasks_[need.node].users.push_back({id, need.elsewhere});
        tasks_[need.node].milestone |= need.elsewhere;
        ++tasks_[id].waiting;
      }
    }
    std::ranges::sort(all);
    for (const NodeId id : all | std::views::reverse) {
      Task& task = tasks_[id];
      for (const Need& user : task.users)
        task.height = std::max(task.height, tasks_[user.node].height + (user.elsewhere ? 1 : 0));
      if (graph_[id].op != Op::Report) continue;
      if (const auto anchor = tasks_.find(graph_[id].operands[1]); anchor != tasks_.end())
        anchor->second.reports.push_back(id);
    }
    return all;
  }

  void satisfy(NodeId id, bool elsewhere, Nodes& freed) {
    for (const Need& user : tasks_[id].users) {
      if (user.elsewhere == elsewhere && --tasks_[user.node].waiting == 0) freed.push_back(user.node);
    }
  }

  void make_ready(Nodes freed) {
    while (!freed.empty()) {
      const NodeId id = freed.back();
      freed.pop_back();
      if (!tasks_[id].milestone) {
        satisfy(id, false, freed);
        continue;
      }
      const Node& node = graph_[id];
      Queue& queue = ready_[{node.table, node.reduces && !node.closed()}];
      queue.nodes.push_back(id);
      queue.height = std::max(queue.height, tasks_[id].height);
    }
  }

  /// Puts the node in the open sweep, with all that it needs and that has no place yet.
  void place(NodeId wanted) {
    for (Nodes open{wanted}; !open.empty();) {
      const NodeId id = open.back();
      open.pop_back();
      const bool anywhere = id != wanted && graph_.optimisations.recompute && graph_[id].cheap();
      if (anywhere || !placed_.insert(id).second) continue;
      sweeps_.back().nodes.push_back(id);
      for (const Need& need : needs_[id].nodes) open.push_back(need.node);
    }
  }

  void sweep_milestones(Shape shape) {
    sweeps_.push_back({shape.first, shape.second});
    Nodes done;
    for (auto queue = ready_.find(shape); queue != ready_.end(); queue = ready_.find(shape)) {
      Nodes freed;
      for (const NodeId id : queue->second.nodes) {
        place(id);
        done.push_back(id);
        satisfy(id, false, freed);
      }
      ready_.erase(queue);
      make_ready(std::move(freed));
    }
    const Nodes& nodes = sweeps_.back().nodes;
    for (std::size_t i = 0; i < nodes.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      for (const NodeId report : tasks_[nodes[i]].reports) {
        if (tasks_[report].waiting == 0 && graph_[report].table == shape.first) place(report);
      }
    }
    // A table that stores nothing should not be passed over once more only to report.
    for (const NodeId report : shape.second || storing_.contains(shape.first) ? Nodes{} : reports_[shape.first]) {
      if (tasks_[report].waiting == 0) place(report);
    }
    Nodes freed;
    for (const NodeId id : done) satisfy(id, true, freed);
    make_ready(std::move(freed));
  }

  [[nodiscard]] int generation(int table) const {
    const int home = graph_.schema.tables[table].home;
    return table == rt::world_table ? 0 : 1 + (home >= 0 ? generation(graph_.schema.groups[home].parent) : 0);
  }

  /// Rows read their parents' state, so children go first, and then all can be updated in place.
  void sweep_effects(const Nodes& effects) {
    std::map<std::pair<int, int>, Nodes, std::greater<>> by_table;
    for (const NodeId id : effects) {
      if (!placed_.contains(id)) by_table[{generation(graph_[id].table), graph_[id].table}].push_back(id);
    }
    for (const auto& [table, left] : by_table) {
      sweeps_.push_back({table.second, false});
      for (const NodeId id : left) place(id);
    }
  }

  const graph::Graph& graph_;
  NeedsCache& needs_;
  std::unordered_set<NodeId>& placed_;
  std::unordered_map<NodeId, Task> tasks_;
  std::map<int, Nodes> reports_;  ///< By table.
  std::unordered_set<int> storing_;
  std::map<Shape, Queue> ready_;
  std::vector<Sweep> sweeps_;
};

}  // namespace

std::vector<Sweep> plan_sweeps(const graph::Graph& graph, NeedsCache& needs, const Nodes& effects,
                               std::unordered_set<NodeId>& placed) {
  return Planner(graph, needs, placed).plan(effects);
}

}  // namespace oikos::schedule
