#include "compiler/schedule/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/schedule/foresight.h"
#include "compiler/schedule/sweeps.h"

namespace oikos::schedule {
namespace {

using graph::Node;
using graph::Op;

/// Compilers take more than linear time over a function. A table's kernels are larger, as each is a pass over memory.
constexpr int max_world_kernel = 400;
constexpr int max_table_kernel = 1'500;
constexpr std::int64_t max_cost = 1'000'000;

class Scheduler {
 public:
  Scheduler(graph::Graph& graph, NeedsCache& needs, When when) : graph_(graph), needs_(needs), plan_{when} {}

  /// Takes these nodes from where an earlier phase has kept them.
  void inherit(const Plan& earlier, const Nodes& nodes) {
    for (const NodeId id : nodes) {
      plan_.kept[id] = {-1, earlier.kept.at(id).keys};
      owners_[id] = -1;
      placed_.insert(id);
    }
  }

  /// What is not an effect is kept.
  Plan run(const graph::Phase& phase) && {
    std::size_t after_kernels = 0;
    for (const auto& entry : phase) {
      if (const auto* step = std::get_if<rt::Step>(&entry)) {
        plan_.steps.push_back(*step);
        continue;
      }
      for (const Sweep& sweep : plan_sweeps(graph_, needs_, std::get<Nodes>(entry), placed_)) cut(sweep);
      for (const NodeId id : std::get<Nodes>(entry)) {
        if (!graph_[id].is_effect()) keep(id);
      }
      after_kernels = plan_.steps.size();
    }
    for (int kernel = static_cast<int>(plan_.kernels.size()); kernel-- > 0;) complete(kernel);
    if (plan_.when == When::Tick) {
      for (Kernel& kernel : plan_.kernels) keep_once(kernel);
      add_second_buffers(after_kernels);
    }
    std::erase_if(plan_.steps, [&](const rt::Step& step) {
      return step.action == rt::Action::Run && plan_.kernels[step.subject].outputs.empty();
    });
    return std::move(plan_);
  }

 private:
  void cut(const Sweep& sweep) {
    const int limit = sweep.table == rt::world_table ? max_world_kernel : max_table_kernel;
    int size = limit;
    for (const NodeId id : sweep.nodes) {
      const Node& node = graph_[id];
      if (size >= limit && (node.op != Op::Result || id == sweep.nodes[0])) {
        plan_.steps.push_back({rt::Action::Run, static_cast<int>(plan_.kernels.size()), sweep.table, {}});
        plan_.kernels.push_back({sweep.table, sweep.table, sweep.reduces});
        size = 0;
      }
      owners_[id] = static_cast<int>(plan_.kernels.size()) - 1;
      if (node.is_effect()) plan_.kernels.back().outputs.push_back(id);
      if (node.op == Op::Carry) {
        plan_.steps.back().other = plan_.kernels.back().over = graph_.schema.columns[node.keys.column].table;
      }
      size += needs_[id].size;
      for (const Need& need : needs_[id].nodes) size += placed_.contains(need.node) ? 0 : graph_[need.node].cost;
      if (!graph_.optimisations.fuse && (node.is_effect() || node.is_loop())) size = limit;
    }
  }

  void keep(NodeId id) {
    if (plan_.kept.contains(id)) return;
    const Node& node = graph_[id];
    const int count = node.op == Op::Pack ? static_cast<int>(node.operands.size()) : 1;
    const bool for_runtime = node.op == Op::Pack && node.subject != rt::world_table;
    const bool narrow = node.bounds.low >= INT32_MIN && node.bounds.high <= INT32_MAX && !for_runtime;
    const rt::Element element = narrow ? rt::Element::I32 : graph::element_for(node.type);
    const rt::Lifetime lifetime = graph_.is_list(id)          ? rt::Lifetime::Lists
                                  : plan_.when == When::Start ? rt::Lifetime::Start
                                                              : rt::Lifetime::Scratch;
    plan_.kept[id] = {owners_.at(id),
                      {graph_.schema.add_column("kept", node.table, count, element, lifetime), 0, 1, count}};
    plan_.kernels[owners_.at(id)].outputs.push_back(id);
  }

  /// Finds what the kernel takes from earlier ones. All later ones have been completed, so its outputs are known.
  void complete(int number) {
    Kernel& kernel = plan_.kernels[number];
    std::ranges::sort(kernel.outputs);
    std::map<int, std::int64_t> work;
    std::unordered_set<NodeId> seen(kernel.outputs.begin(), kernel.outputs.end());
    for (Nodes open = kernel.outputs; !open.empty();) {
      const Needs& needs = needs_[open.back()];
      open.pop_back();
      kernel.reads_home |= needs.reads_home;
      kernel.summed.insert(needs.summed.begin(), needs.summed.end());
      for (const auto& [table, operations] : needs.work) work[table] += operations;
      for (const ColumnRead& read : needs.columns) {
        if (const int group = graph_.schema.notes[read.column].group; group >= 0)
          graph_.schema.groups[group].in_flow = true;
        // Another row's old value is needed until its kernel has ended.
        const bool same_row = read.own_row || graph_.schema.columns[read.column].table == rt::world_table;
        read_until_[read.column] = std::max(read_until_[read.column], number + (same_row ? 0 : 1));
      }
      for (const auto& [id, elsewhere] : needs.nodes) {
        const auto owner = owners_.find(id);
        if (owner != owners_.end() && owner->second < 0) continue;
        const bool again = graph_[id].op == Op::Iterate || (graph_.optimisations.recompute && graph_[id].cheap());
        if (elsewhere || (!again && owner->second < number)) {
          keep(id);
        } else if (seen.insert(id).second) {
          open.push_back(id);
        }
      }
    }
    for (const auto& [table, operations] : work)
      kernel.costs.push_back({table, static_cast<std::int32_t>(std::min(operations, max_cost))});
  }

  /// What a kernel keeps within a Pack need not be kept beside it too.
  void keep_once(Kernel& kernel) {
    std::unordered_set<NodeId> packed;
    for (const NodeId id : kernel.outputs) {
      if (graph_[id].op != Op::Pack) continue;
      const Kept pack = plan_.kept.at(id);
      int key = 0;
      for (const NodeId part : graph_[id].operands) {
        const auto own = plan_.kept.find(part);
        if (own != plan_.kept.end() && own->second.kernel == pack.kernel && packed.insert(part).second)
          own->second.keys = {pack.keys.column, key};
        ++key;
      }
    }
    std::erase_if(kernel.outputs, [&](NodeId id) { return packed.contains(id); });
  }

  void add_second_buffers(std::size_t position) {
    std::vector<rt::Step> swaps;
    for (int kernel = 0; kernel < std::ssize(plan_.kernels); ++kernel) {
      for (const NodeId id : plan_.kernels[kernel].outputs) {
        const Node& node = graph_[id];
        if (node.op != Op::Store || node.keys.count > 1 || plan_.second_buffers.contains(node.keys.column)) continue;
        const rt::Column column = graph_.schema.columns[node.keys.column];
        if (column.lifetime != rt::Lifetime::State) continue;
        if (graph_.optimisations.in_place && read_until_[node.keys.column] <= kernel) continue;
        const int second =
            graph_.schema.add_column("second", column.table, column.keys, column.element, rt::Lifetime::Scratch);
        plan_.second_buffers[node.keys.column] = second;
        swaps.push_back({rt::Action::Swap, node.keys.column, second, {}});
      }
    }
    plan_.steps.insert(plan_.steps.begin() + static_cast<std::ptrdiff_t>(position), swaps.begin(), swaps.end());
  }

  graph::Graph& graph_;
  NeedsCache& needs_;
  Plan plan_;
  std::unordered_set<NodeId> placed_;
  std::unordered_map<NodeId, int> owners_;
  std::unordered_map<int, int> read_until_;  ///< For each column: the first kernel that may overwrite it.
};

void print(const graph::Graph& graph, const Plan& plan, std::string& text) {
  static constexpr std::array actions{"run",         "swap column",   "group",  "allocate table",
                                      "index table", "resolve value", "cluster"};
  text += fmt::format("{}:\n", name(plan.when));
  for (const rt::Step& step : plan.steps) {
    text += fmt::format("  {}", actions[static_cast<std::size_t>(step.action)]);
    if (step.action != rt::Action::Run) {
      text += step.subject >= 0 ? fmt::format(" {}\n", step.subject) : "\n";
      continue;
    }
    const Kernel& kernel = plan.kernels[step.subject];
    text += fmt::format(" over {}{}\n", graph.schema.tables[kernel.table].name, kernel.reduces ? ", row by row" : "");
    for (const NodeId id : kernel.outputs) text += fmt::format("    {}\n", print(graph, id));
  }
}

}  // namespace

std::string_view name(When when) {
  return std::array{"start", "prime", "tick", "invariants", "watch", "act", "script"}[static_cast<std::size_t>(when)];
}

Schedule make_schedule(graph::Program& program) {
  NeedsCache needs(program.graph);
  const auto plan = [&](const graph::Phase& phase, When when) {
    return Scheduler(program.graph, needs, when).run(phase);
  };
  graph::Phase tick = program.tick;
  const Foresight foresight = foresee(program.graph, needs, std::get<Nodes>(tick[0]));
  const Plan prime = plan({foresight.primed}, When::Prime);
  for (const auto& [sum, carry] : foresight.carried) {
    std::get<Nodes>(tick[0]).push_back(carry);
    tick.emplace_back(rt::Step{rt::Action::Swap, prime.kept.at(sum).keys.column, program.graph[carry].keys.column, {}});
  }
  Scheduler ticker(program.graph, needs, When::Tick);
  ticker.inherit(prime, foresight.primed);
  return {plan(program.start, When::Start), prime,
          std::move(ticker).run(tick),      plan(program.invariants, When::Invariants),
          plan(program.watch, When::Watch), plan_caches(program)};
}

std::string print(const graph::Graph& graph, const Schedule& schedule) {
  std::string text;
  for (const Plan* plan : {&schedule.start, &schedule.prime, &schedule.tick, &schedule.invariants, &schedule.watch})
    print(graph, *plan, text);
  return text;
}

}  // namespace oikos::schedule
