#include "lang/check/cycles.h"

#include <fmt/format.h>

#include <algorithm>

namespace oikos::checking {
namespace {

/// The search for the shortest cycle settles for the best so far after following this many reads.
constexpr std::size_t search_budget = 2'000'000;
constexpr std::size_t max_steps_shown = 40;

/// `value` reads the next step's value at `span`.
struct Step {
  int value;
  Span span;
};

/// Empty if there is none.
std::vector<Step> shortest_cycle(const Values& values, Component component) {
  std::ranges::sort(component, [&](int a, int b) { return std::tie(values[a].span, a) < std::tie(values[b].span, b); });
  std::set<int> left(component.begin(), component.end());
  std::vector<Step> best;
  std::size_t spent = 0;
  for (const int start : component) {
    if (spent > search_budget) break;
    std::unordered_map<int, Step> reached_by;
    std::vector<int> queue{start};
    for (std::size_t i = 0; i < queue.size() && !reached_by.contains(start); ++i) {
      for (const model::Read& read : values[queue[i]].reads) {
        ++spent;
        if (left.contains(read.value) && reached_by.try_emplace(read.value, Step{queue[i], read.span}).second) {
          queue.push_back(read.value);
        }
      }
    }
    left.erase(start);
    if (!reached_by.contains(start)) continue;
    std::vector<Step> cycle{reached_by.at(start)};
    while (cycle.back().value != start) cycle.push_back(reached_by.at(cycle.back().value));
    std::ranges::reverse(cycle);
    if (best.empty() || cycle.size() < best.size()) best = std::move(cycle);
  }
  return best;
}

void report(Workspace& space, const std::vector<Step>& cycle, bool flow) {
  const auto name = [&](std::size_t step) {
    return space.model.full_name(space.model.values[cycle[step % cycle.size()].value]);
  };
  const Span span = space.model.values[cycle[0].value].span;
  space.current_entity = space.model.values[cycle[0].value].entity;
  Diagnostic& diagnostic =
      flow
          ? space.error(Code::Cycle, span, fmt::format("`{}` depends on itself within one tick", name(0)))
          : space.error(Code::StartCycle, span, fmt::format("`{}` is needed to work out its own start value", name(0)));
  if (cycle.size() > max_steps_shown) {
    diagnostic.here(fmt::format("the first {} of {} steps follow", max_steps_shown, cycle.size()));
  }
  for (std::size_t step = 0; step < std::min(cycle.size(), max_steps_shown); ++step) {
    diagnostic.label(cycle[step].span, fmt::format("{}. `{}` reads `{}`", step + 1, name(step), name(step + 1)));
  }
  const int entity = space.current_entity;
  if (std::ranges::any_of(space.model.values,
                          [&](const model::Value& value) { return value.acyclic && value.entity == entity; })) {
    diagnostic.hint(
        flow ? "a value may read itself in the rows above its own along one `acyclic` link, or in those below, but not "
               "both; otherwise use a delayed edge (`~>`)"
             : "only a `let` or an `out` may read itself along an `acyclic` link, but a start value may read that");
    return;
  }
  diagnostic.hint(flow ? "break the cycle with a delayed edge (`~>`), or find the values that agree with `solve`"
                       : "give one of these a start value that does not read the others");
}

}  // namespace

// Tarjan's algorithm.
std::vector<Component> find_components(const Values& values, bool flow) {
  constexpr int unseen = -1;
  const int finished = static_cast<int>(values.size());
  std::vector<int> number(values.size(), unseen);
  std::vector<int> lowest(values.size());
  std::vector<int> open;
  std::vector<std::pair<int, std::size_t>> path;
  std::vector<Component> components;
  const auto enter = [&](int value) {
    number[value] = lowest[value] = static_cast<int>(open.size());
    open.push_back(value);
    path.emplace_back(value, flow && values[value].stored() ? values[value].reads.size() : 0);
  };
  for (int root = 0; root < finished; ++root) {
    if (number[root] == unseen) enter(root);
    while (!path.empty()) {
      auto& [value, next] = path.back();
      if (next < values[value].reads.size()) {
        const int read = values[value].reads[next].value;
        if (number[read] == unseen) {
          enter(read);
        } else {
          lowest[value] = std::min(lowest[value], lowest[read]);
          ++next;
        }
        continue;
      }
      if (const int first = number[value]; lowest[value] == first) {
        components.emplace_back(open.begin() + first, open.end());
        open.resize(first);
        for (const int member : components.back()) lowest[member] = finished;
      }
      path.pop_back();
    }
  }
  return components;
}

bool is_cycle(const Values& values, const Component& component) {
  return component.size() > 1 || std::ranges::count(values[component[0]].reads, component[0], &model::Read::value) > 0;
}

std::vector<int> order_values(Workspace& space) {
  const Values& values = space.model.values;
  std::vector<bool> reported(values.size());
  std::vector<int> order;
  for (const bool flow : {true, false}) {
    for (const Component& component : find_components(values, flow)) {
      if (!flow) order.insert(order.end(), component.begin(), component.end());
      if (!is_cycle(values, component) || (flow && values[component[0]].stored())) continue;
      if (std::ranges::any_of(component, [&](int value) -> bool { return reported[value]; })) continue;
      for (const int value : component) reported[value] = true;
      report(space, shortest_cycle(values, component), flow);
    }
  }
  return order;
}

}  // namespace oikos::checking
