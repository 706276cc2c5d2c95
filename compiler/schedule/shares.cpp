#include "compiler/schedule/shares.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <unordered_set>

namespace oikos::schedule {

using model::Role;

// Last to first, so that a node's users are met before it is.
void Shares::add(const Plan& plan, std::span<const rt::Step> steps) {
  if (owners_.empty() || plan.when == When::Start) return;
  graph::Schema& schema = graph_.schema;
  find_carriers(plan);
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (steps[i].action != rt::Action::Run) continue;
    for (const auto& [place, operations] : work_of(plan, plan.steps[i].subject)) {
      const auto [value, table] = place;
      const auto most = std::min<std::int64_t>(operations, std::numeric_limits<std::int32_t>::max());
      rt::Share share{steps[i].subject, {table, static_cast<std::int32_t>(most)}, entity_of(table), "", "(unnamed)"};
      if (value >= 0) {
        share.table = model_.values[value].entity;
        share.node = model_.values[value].node.c_str();
        share.name = schema.keep(name_of(value));
      }
      shares_.push_back(share);
    }
  }
}

rt::List<rt::Share> Shares::finish(rt::List<rt::Rule> rules) {
  for (std::int32_t i = 0; i < rules.count && !owners_.empty(); ++i) {
    std::vector<std::string> names;
    for (const int exchange : model_.rules[i].exchanges) {
      const std::string& name = model_.exchange_names[model_.exchanges[exchange].name].name;
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    const auto [table, kernel] = rules[i];
    shares_.push_back({kernel, {table, 1}, table, "", graph_.schema.keep(fmt::to_string(fmt::join(names, " or ")))});
  }
  return graph_.schema.keep(std::move(shares_));
}

// A sum for the next tick goes to a column that is then swapped with the one where the sum is kept.
void Shares::find_carriers(const Plan& plan) {
  std::unordered_map<int, int> keepers;
  for (const auto& [id, kept] : plan.kept) keepers[kept.keys.column] = owner(id);
  for (const rt::Step& step : plan.steps) {
    if (step.action == rt::Action::Swap && keepers.contains(step.subject))
      carriers_[step.other] = keepers[step.subject];
  }
}

Shares::Work Shares::work_of(const Plan& plan, int kernel) {
  Work work;
  Nodes open = plan.kernels[kernel].outputs;
  std::unordered_set<NodeId> seen(open.begin(), open.end());
  while (!open.empty()) {
    const int value = owner(open.back());
    const Needs& needs = needs_[open.back()];
    open.pop_back();
    for (const auto& [table, operations] : needs.work) work[{value, table}] += operations;
    for (const auto& [id, elsewhere] : needs.nodes) {
      if (value >= 0 && owner(id) < 0) users_[id] = value;
      const auto kept = plan.kept.find(id);
      const bool loaded = elsewhere || (kept != plan.kept.end() && kept->second.kernel != kernel);
      if (!loaded && seen.insert(id).second) open.push_back(id);
    }
  }
  return work;
}

int Shares::owner(NodeId id) const {
  const auto index = static_cast<std::size_t>(id);
  if (index < owners_.size() && owners_[index] >= 0) return owners_[index];
  if (graph_[id].op == graph::Op::Store) return owner(graph_[id].operands[0]);
  const auto carrier = graph_[id].is_effect() ? carriers_.find(graph_[id].keys.column) : carriers_.end();
  if (carrier != carriers_.end()) return carrier->second;
  const auto user = users_.find(id);
  return user != users_.end() ? user->second : -1;
}

int Shares::entity_of(int table) const {
  const int whole = graph_.schema.tables[table].blocks_of;
  return whole >= 0 ? entity_of(whole) : table;
}

std::string Shares::name_of(int value) const {
  const model::Value& about = model_.values[value];
  if (about.role < Role::Next) return about.name;
  if (about.role == Role::Next) {
    const std::string& target = model_.values[about.target].name;
    return target.substr(0, target.find('~'));
  }
  return fmt::format("{}({} on line {})", about.node, about.role == Role::Rule ? "rule" : "guard",
                     graph_.schema.place(about.span).line);
}

}  // namespace oikos::schedule
